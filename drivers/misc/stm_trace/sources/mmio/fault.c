// SPDX-License-Identifier: GPL-2.0
/* Carries out an access that has faulted on an armed page. Any context, and no locks. */
#include <linux/rculist.h>

#include <asm/esr.h>
#include <asm/ptrace.h>

#include "decode.h"
#include "mmio.h"

static __always_inline struct stm_mmio_mapping *stm_mmio_find(unsigned long virt)
{
	struct stm_mmio_mapping *mapping;

	list_for_each_entry_rcu(mapping, &stm_mmio_mappings, list, irqs_disabled())
		if (virt - mapping->pages.virt < mapping->pages.size)
			return mapping;
	return NULL;
}

static __always_inline u64 stm_mmio_read(const void __iomem *from, unsigned int order)
{
	/*
	 * Only normal memory gets here unaligned. For an erratum of the Cortex-A57, the
	 * accessors below become load-acquires, which fault unless they are aligned.
	 */
	if (unlikely(!IS_ALIGNED((__force unsigned long)from, 1 << order)))
		return stm_trace_load((__force const void *)from, 1 << order);
	if (order == 2)
		return __raw_readl(from);
	if (order == 3)
		return __raw_readq(from);
	return order ? __raw_readw(from) : __raw_readb(from);
}

static __always_inline void stm_mmio_record_access(u32 type, const struct stm_mmio_mapping *mapping,
						   phys_addr_t phys, unsigned int order, u64 pc,
						   u64 value)
{
	struct stm_trace_mmio_access access = {
		.place = STM_TRACE_MMIO_PLACE(mapping->id, order, phys),
		.pc = pc,
		.value = value,
	};

	stm_mmio_record(type, &access, sizeof(access));
}

/* A write is recorded first: it then precedes its effects, even if it hangs the bus. */
static __always_inline void stm_mmio_transfer(const struct stm_mmio_mapping *mapping,
					      const struct stm_mmio_insn *insn, size_t offset,
					      unsigned int reg, struct pt_regs *regs)
{
	phys_addr_t phys = mapping->pages.phys + offset;
	unsigned int size = 1 << insn->order;
	u64 value;

	if (insn->load) {
		value = stm_mmio_read(mapping->alias + offset, insn->order);
		pt_regs_write_reg(regs, reg, stm_mmio_loaded(insn, value));
	} else {
		value = pt_regs_read_reg(regs, reg) & (U64_MAX >> (64 - 8 * size));
	}
	/* A page may hold other devices' registers too. */
	if (stm_mmio_is_wanted(phys, size))
		stm_mmio_record_access(insn->load ? STM_TRACE_MMIO_READ : STM_TRACE_MMIO_WRITE,
				       mapping, phys, insn->order, regs->pc, value);
	if (!insn->load)
		stm_trace_put(mapping->alias + offset, value, size);
}

static __always_inline bool stm_mmio_emulate(const struct stm_mmio_mapping *mapping,
					     const struct stm_mmio_insn *insn, struct pt_regs *regs)
{
	size_t offset = insn->address - mapping->pages.virt, size = 1 << insn->order;
	unsigned int i;

	/* These would fault on the alias. The driver's own instruction should take the blame. */
	if (offset + insn->count * size > mapping->pages.size ||
	    (!IS_ALIGNED(offset, size) && (mapping->needs_alignment || insn->ordered)))
		return false;

	if (insn->ordered)
		dma_mb();
	for (i = 0; i < insn->count; i++)
		stm_mmio_transfer(mapping, insn, offset + i * size, i ? insn->reg[1] : insn->reg[0],
				  regs);
	if (insn->ordered)
		dma_mb();
	if (insn->writeback)
		regs->regs[insn->base] = insn->new_base;
	regs->pc += AARCH64_INSN_SIZE;
	return true;
}

static void stm_mmio_let_through(struct stm_mmio_mapping *mapping, unsigned long virt, u64 pc,
				 u32 opcode)
{
	stm_mmio_record_access(STM_TRACE_MMIO_UNKNOWN, mapping,
			       mapping->pages.phys + (virt - mapping->pages.virt), 0, pc, opcode);
	stm_mmio_suspend(mapping);
}

static bool stm_mmio_was_translation_fault(void)
{
	unsigned long esr = read_sysreg(esr_el1);

	return ESR_ELx_EC(esr) == ESR_ELx_EC_DABT_CUR && esr_fsc_is_translation_fault(esr);
}

/*
 * Lets the CPU retry an instruction that cannot be emulated, if it touches a
 * mapping of ours. The fault registers tell, unless an exception has come
 * between; then the instruction's pointers do. A wrong guess faults again, finds
 * the mapping suspended, and is left to the kernel.
 */
static noinline bool stm_mmio_handle_unknown(struct pt_regs *regs, u32 opcode)
{
	unsigned long pointers = stm_mmio_pointer_registers(opcode);
	unsigned long virt = read_sysreg(far_el1);
	struct stm_mmio_mapping *mapping = stm_mmio_find(virt);
	unsigned int reg;

	if (mapping && stm_mmio_was_translation_fault()) {
		stm_mmio_let_through(mapping, virt, regs->pc, opcode);
		return true;
	}
	for_each_set_bit(reg, &pointers, STM_MMIO_R31) {
		mapping = stm_mmio_find(regs->regs[reg]);
		if (mapping && !READ_ONCE(mapping->suspended)) {
			stm_mmio_let_through(mapping, regs->regs[reg], regs->pc, opcode);
			return true;
		}
	}
	return false;
}

bool stm_mmio_handle_fault(struct pt_regs *regs)
{
	struct stm_mmio_mapping *mapping = NULL;
	struct stm_mmio_insn insn;
	unsigned long flags;
	bool handled;
	u32 opcode;

	/* Firmware's code, which has its own mappings. */
	if (!is_ttbr1_addr(regs->pc))
		return false;
	opcode = le32_to_cpup((__le32 *)regs->pc);

	/* Keeps an access and its record together, and is the list's read lock. */
	raw_local_irq_save(flags);
	if (stm_mmio_decode(opcode, regs->regs, &insn))
		mapping = stm_mmio_find(insn.address);
	handled = (mapping && stm_mmio_emulate(mapping, &insn, regs)) ||
		  stm_mmio_handle_unknown(regs, opcode);
	raw_local_irq_restore(flags);
	return handled;
}
