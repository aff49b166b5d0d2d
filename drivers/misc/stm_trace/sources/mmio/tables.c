// SPDX-License-Identifier: GPL-2.0
/* Reads and edits the kernel's page tables. Pages and blocks keep their fields in the same bits. */
#include <linux/mm.h>
#include <linux/pgtable.h>
#include <linux/sched.h>

#include <asm/tlbflush.h>

#include "mmio.h"

/* Modules cannot name init_mm. */
static pgd_t *stm_mmio_root(void)
{
	return phys_to_virt(read_sysreg(ttbr1_el1) & GENMASK(47, PAGE_SHIFT));
}

/* The last entry on the way to @virt, which may be empty, and the @size that it spans. */
static pte_t *stm_mmio_walk(unsigned long virt, size_t *size)
{
	pgd_t *pgd = pgd_offset_pgd(stm_mmio_root(), virt);
	p4d_t *p4d;
	pud_t *pud;
	pmd_t *pmd;

	*size = PGDIR_SIZE;
	if (pgd_none(READ_ONCE(*pgd)))
		return (pte_t *)pgd;
	p4d = p4d_offset(pgd, virt);
	*size = P4D_SIZE;
	if (p4d_none(READ_ONCE(*p4d)))
		return (pte_t *)p4d;
	pud = pud_offset(p4d, virt);
	*size = PUD_SIZE;
	/* With 64 KiB pages, pud_table() is true of any entry. */
	if (pud_none(READ_ONCE(*pud)) || !pud_table(READ_ONCE(*pud)))
		return (pte_t *)pud;
	pmd = pmd_offset(pud, virt);
	*size = PMD_SIZE;
	if (!pmd_table(READ_ONCE(*pmd)))
		return (pte_t *)pmd;
	*size = PAGE_SIZE;
	return pte_offset_kernel(pmd, virt);
}

static pte_t stm_mmio_entry(unsigned long virt, size_t *size)
{
	return READ_ONCE(*stm_mmio_walk(virt, size));
}

static bool stm_mmio_entry_is_io(pte_t entry)
{
	return pte_write(entry) && !pfn_is_map_memory(pte_pfn(entry));
}

/* Whether @virt is mapped, or armed, and leads to something else than RAM. */
bool stm_mmio_is_io(unsigned long virt)
{
	size_t size;

	return is_vmalloc_addr((void *)virt) && stm_mmio_entry_is_io(stm_mmio_entry(virt, &size));
}

/* Finds the first mapping of I/O memory at or after @from. A guard page ends each. May sleep. */
bool stm_mmio_next_extent(unsigned long from, struct stm_mmio_extent *extent)
{
	unsigned long virt;
	size_t size;

	extent->size = 0;
	for (virt = from; virt >= from && virt < VMALLOC_END;
	     virt = ALIGN_DOWN(virt, size) + size) {
		pte_t entry = stm_mmio_entry(virt, &size);
		phys_addr_t phys = PFN_PHYS(pte_pfn(entry));
		bool io = pte_valid(entry) && stm_mmio_entry_is_io(entry);

		if (extent->size && (!io || phys != extent->phys + extent->size))
			break;
		if (io && !extent->size)
			*extent = (struct stm_mmio_extent){ .virt = virt, .phys = phys };
		if (io)
			extent->size += size;
		cond_resched();
	}
	return extent->size;
}

/* For a second mapping with the memory type of @virt. */
pgprot_t stm_mmio_protection(unsigned long virt)
{
	size_t size;

	return __pgprot_modify(__pgprot(PROT_DEVICE_nGnRE), PTE_ATTRINDX_MASK,
			       pte_val(stm_mmio_entry(virt, &size)) & PTE_ATTRINDX_MASK);
}

/* Entries with the contiguous hint must change together. */
static size_t stm_mmio_granule(unsigned long virt)
{
	size_t size;

	if (!pte_cont(stm_mmio_entry(virt, &size)))
		return size;
	return size == PAGE_SIZE ? CONT_PTE_SIZE : CONT_PMD_SIZE;
}

void stm_mmio_widen_to_entries(unsigned long *start, unsigned long *end)
{
	*start = round_down(*start, stm_mmio_granule(*start));
	*end = round_up(*end, stm_mmio_granule(*end - 1));
}

/* Changes one bit of each entry, so it can race with itself and needs no saved state. */
void stm_mmio_set_valid(unsigned long start, unsigned long end, bool valid)
{
	unsigned long virt;
	size_t size;

	for (virt = start; virt < end; virt += size) {
		pteval_t *entry = &pte_val(*stm_mmio_walk(virt, &size));
		pteval_t old = READ_ONCE(*entry);

		if (old)
			cmpxchg(entry, old, valid ? old | PTE_VALID : old & ~PTE_VALID);
	}
	if (valid) {
		/* No TLB holds an invalid entry, but the table walker must see the new one. */
		dsb(ishst);
		isb();
	} else {
		flush_tlb_kernel_range(start, end);
	}
}
