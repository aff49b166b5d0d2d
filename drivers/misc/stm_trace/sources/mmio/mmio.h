/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A traced mapping is "armed": its page table entries are invalid, so that each
 * access faults. The fault handler makes the access through an alias, records
 * it and steps over the instruction. The entries stay invalid meanwhile, so
 * other CPUs cannot slip past.
 */
#ifndef STM_MMIO_H
#define STM_MMIO_H

#include <stm_trace/mmio.h>

#include "../source.h"

struct pt_regs;

/* Virtual addresses that lead to consecutive physical ones. */
struct stm_mmio_extent {
	unsigned long virt;
	phys_addr_t phys;
	size_t size;
};

struct stm_mmio_mapping {
	struct list_head list;
	struct stm_mmio_extent pages;
	struct stm_mmio_extent asked; /* by ioremap()'s caller, if that is known */
	unsigned long armed_start, armed_end;
	void __iomem *alias; /* of @pages */
	unsigned int id;
	bool needs_alignment;
	bool suspended; /* disarmed for an instruction that the CPU must run itself */
};

/* ranges.c: what the user asked for. Constant while the hooks are in place. */
extern struct stm_trace_mmio_range stm_mmio_ranges[STM_TRACE_MMIO_MAX_RANGES];
extern unsigned int stm_mmio_range_count;

int stm_mmio_ranges_set(const struct stm_trace_mmio_range *wanted, unsigned int count,
			char *message);

static __always_inline bool stm_mmio_overlap(u64 a, u64 a_size, u64 b, u64 b_size)
{
	return a < b + b_size && b < a + a_size;
}

static __always_inline bool stm_mmio_is_wanted(phys_addr_t phys, size_t size)
{
	unsigned int i;

	for (i = 0; i < stm_mmio_range_count; i++)
		if (stm_mmio_overlap(phys, size, stm_mmio_ranges[i].address,
				     stm_mmio_ranges[i].size))
			return true;
	return false;
}

/* forbidden.c: what is in these pages that must not be armed, or NULL. */
const char *stm_mmio_forbidden(phys_addr_t phys, size_t size);

/* tables.c: the kernel's page tables. Any context, but for the search. */
bool stm_mmio_is_io(unsigned long virt);
bool stm_mmio_next_extent(unsigned long from, struct stm_mmio_extent *extent);
pgprot_t stm_mmio_protection(unsigned long virt);
void stm_mmio_widen_to_entries(unsigned long *start, unsigned long *end);
void stm_mmio_set_valid(unsigned long start, unsigned long end, bool valid);

/* mappings.c */
extern struct list_head stm_mmio_mappings; /* RCU */

int stm_mmio_mappings_arm(char *message);
void stm_mmio_mappings_disarm(void);
void stm_mmio_mappings_free(void);
bool stm_mmio_is_own_call(void);
void stm_mmio_suspend(struct stm_mmio_mapping *mapping);
void __iomem *stm_mmio_ioremap(phys_addr_t phys, size_t size, pgprot_t prot, unsigned long caller);
void stm_mmio_vunmap(const void *address, unsigned long caller);

/* fault.c: returns whether the faulting context can resume. */
bool stm_mmio_handle_fault(struct pt_regs *regs);

/* hooks.c */
int stm_mmio_hooks_install(char *message);
void stm_mmio_hooks_remove(void);

/* With preemption off. @size is a multiple of 8. */
static __always_inline void stm_mmio_record(u32 type, const void *record, unsigned int size)
{
	u32 context = stm_trace_context();
	const struct stm_trace_port *port = READ_ONCE(raw_cpu_ptr(&stm_trace_cpus)->channel.port);

	stm_trace_put_bytes(port->data, record, size);
	stm_trace_put_last(port, context, STM_TRACE_TRAILER(type, size + sizeof(context)),
			   stm_trace_is_wide());
}

#endif
