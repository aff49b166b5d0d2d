// SPDX-License-Identifier: GPL-2.0
/* Tells ordinary memory from devices, by how the page is mapped. */
#include <linux/irqflags.h>
#include <linux/pgtable.h>

#include "memory.h"

#ifdef CONFIG_ARM64

#define PAR_OUTER_ATTRIBUTES(par) ((par) >> 60)
#define OUTER_DEVICE 0x0
#define OUTER_NON_CACHEABLE 0x4

static bool stm_trace_gdb_page_is_cacheable(unsigned long address)
{
	unsigned long flags;
	u64 saved, par;

	if (!(address & BIT(55)))
		return false;

	/* The probed code may be between a translation of its own and reading the result. */
	local_irq_save(flags);
	saved = read_sysreg_par();
	asm volatile("at s1e1r, %0" : : "r"(address));
	isb();
	par = read_sysreg_par();
	write_sysreg(saved, par_el1);
	local_irq_restore(flags);

	return !(par & SYS_PAR_EL1_F) && PAR_OUTER_ATTRIBUTES(par) != OUTER_DEVICE &&
	       PAR_OUTER_ATTRIBUTES(par) != OUTER_NON_CACHEABLE;
}

#else

/* Without LPAE, a process's table gets vmalloc's entries only as it faults on them. */
static pgd_t *stm_trace_gdb_kernel_table(void)
{
	unsigned long ttbr1;

	if (IS_ENABLED(CONFIG_ARM_LPAE))
		return cpu_get_pgd();
	asm("mrc p15, 0, %0, c2, c0, 1" : "=r"(ttbr1));
	return phys_to_virt(round_down(ttbr1, PTRS_PER_PGD * sizeof(pgd_t)));
}

static bool stm_trace_gdb_page_is_cacheable(unsigned long address)
{
	pteval_t type;
	pud_t *pud;
	pmd_t *pmd;
	pte_t pte;

	if (address >= MODULES_VADDR && address < MODULES_END)
		return true;
	if (address >= PAGE_OFFSET && address < (unsigned long)high_memory)
		return true;
	if (address < VMALLOC_START || address >= VMALLOC_END)
		return false;

	pud = pud_offset(p4d_offset(stm_trace_gdb_kernel_table() + pgd_index(address), address),
			 address);
	if (pud_none(*pud))
		return false;
	/* Only devices are mapped here by sections. */
	pmd = pmd_offset(pud, address);
	if (pmd_none(*pmd) || pmd_bad(*pmd))
		return false;
	pte = ptep_get(pte_offset_kernel(pmd, address));
	type = pte_val(pte) & L_PTE_MT_MASK;
	return pte_present(pte) && (type == L_PTE_MT_WRITEALLOC || type == L_PTE_MT_WRITEBACK ||
				    type == L_PTE_MT_WRITETHROUGH);
}

#endif

bool stm_trace_gdb_is_cacheable(unsigned long address, unsigned int size)
{
	unsigned long page, last = address + size - 1;

	if (last < address)
		return false;
	for (page = address >> PAGE_SHIFT; page <= last >> PAGE_SHIFT; page++)
		if (!stm_trace_gdb_page_is_cacheable(page << PAGE_SHIFT))
			return false;
	return true;
}

/* Returns the length with the NUL, at most @size, or 0. The page after the NUL may be anything. */
unsigned int stm_trace_gdb_read_string(u8 *to, unsigned long address, unsigned int size)
{
	u8 *at = to, *end = to + size;

	while (at < end) {
		unsigned int part = min_t(size_t, end - at, PAGE_SIZE - offset_in_page(address));
		u8 *part_end = at + part;

		if (!stm_trace_gdb_is_memory(address, part))
			return 0;
		do {
			STM_TRACE_GDB_COPY(u8, at, address, fault);
			if (!at[-1])
				return at - to;
		} while (at != part_end);
	}
	return size;
fault:
	return 0;
}
