// SPDX-License-Identifier: GPL-2.0
/* The traced mappings, from when they are found or made until they or the recording end. */
#include <linux/idr.h>
#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "mmio.h"

/* At least one whole tick, in which the instruction is retried. */
#define STM_MMIO_SUSPEND_JIFFIES 2

LIST_HEAD(stm_mmio_mappings);

/* Also held while the kernel maps or unmaps I/O memory, so that a search sees none half done. */
static DEFINE_MUTEX(stm_mmio_mutex);
static struct task_struct *stm_mmio_holder;
static DEFINE_IDR(stm_mmio_ids);
static bool stm_mmio_arming;

static void stm_mmio_lock(void)
{
	mutex_lock(&stm_mmio_mutex);
	WRITE_ONCE(stm_mmio_holder, current);
}

static void stm_mmio_unlock(void)
{
	WRITE_ONCE(stm_mmio_holder, NULL);
	mutex_unlock(&stm_mmio_mutex);
}

/* The hooks must let the mapping and unmapping that is done from here pass. */
bool stm_mmio_is_own_call(void)
{
	return READ_ONCE(stm_mmio_holder) == current;
}

static void stm_mmio_record_mapping(u32 type, const struct stm_mmio_mapping *mapping,
				    unsigned long caller)
{
	struct stm_trace_mmio_mapping record = {
		.place = STM_TRACE_MMIO_PLACE(mapping->id, 0, mapping->asked.phys),
		.pc = caller,
		.size = mapping->asked.size,
		.virtual_address = mapping->asked.virt,
	};

	preempt_disable();
	stm_mmio_record(type, &record, sizeof(record));
	preempt_enable();
}

static void stm_mmio_set_armed(const struct stm_mmio_mapping *mapping, bool armed)
{
	stm_mmio_set_valid(mapping->armed_start, mapping->armed_end, !armed);
}

/* From the first wanted byte to the last. The rest of a large mapping keeps its speed. */
static void stm_mmio_choose_armed_part(struct stm_mmio_mapping *mapping)
{
	const struct stm_mmio_extent *pages = &mapping->pages;
	u64 start = U64_MAX, end = 0;
	unsigned int i;

	for (i = 0; i < stm_mmio_range_count; i++) {
		const struct stm_trace_mmio_range *range = &stm_mmio_ranges[i];

		if (stm_mmio_overlap(pages->phys, pages->size, range->address, range->size)) {
			start = min(start, range->address);
			end = max(end, range->address + range->size);
		}
	}
	mapping->armed_start = pages->virt + (max(start, pages->phys) - pages->phys);
	mapping->armed_end = pages->virt + min_t(u64, end - pages->phys, pages->size);
	stm_mmio_widen_to_entries(&mapping->armed_start, &mapping->armed_end);
}

static void stm_mmio_free(struct stm_mmio_mapping *mapping)
{
	if (mapping->alias)
		iounmap(mapping->alias);
	idr_remove(&stm_mmio_ids, mapping->id);
	kfree(mapping);
}

/* Lists a mapping, which the caller then arms. */
static struct stm_mmio_mapping *stm_mmio_add(const struct stm_mmio_extent *asked)
{
	struct stm_mmio_mapping *mapping = kzalloc(sizeof(*mapping), GFP_KERNEL);
	pgprot_t prot = stm_mmio_protection(asked->virt);
	pteval_t type = pgprot_val(prot) & PTE_ATTRINDX_MASK;
	int id;

	if (!mapping)
		return ERR_PTR(-ENOMEM);
	mapping->asked = *asked;
	mapping->pages.virt = asked->virt & PAGE_MASK;
	mapping->pages.phys = asked->phys & PAGE_MASK;
	mapping->pages.size = PAGE_ALIGN(offset_in_page(asked->phys) + asked->size);
	mapping->needs_alignment =
		type == PTE_ATTRINDX(MT_DEVICE_nGnRE) || type == PTE_ATTRINDX(MT_DEVICE_nGnRnE);
	stm_mmio_choose_armed_part(mapping);

	mapping->alias =
		__ioremap_prot(mapping->pages.phys, mapping->pages.size, IOREMAP_PROT(prot));
	id = idr_alloc_cyclic(&stm_mmio_ids, mapping, 1, STM_TRACE_MMIO_MAX_ID + 1, GFP_KERNEL);
	mapping->id = max(id, 0);
	if (id < 0 || !mapping->alias) {
		stm_mmio_free(mapping);
		return ERR_PTR(id < 0 ? id : -ENOMEM);
	}
	list_add_tail_rcu(&mapping->list, &stm_mmio_mappings);
	return mapping;
}

static void stm_mmio_begin(const struct stm_mmio_mapping *mapping, unsigned long caller)
{
	stm_mmio_record_mapping(STM_TRACE_MMIO_MAP, mapping, caller);
	stm_mmio_set_armed(mapping, true);
}

static bool stm_mmio_is_alias(unsigned long virt)
{
	struct stm_mmio_mapping *mapping;

	list_for_each_entry(mapping, &stm_mmio_mappings, list)
		if (virt == (__force unsigned long)mapping->alias)
			return true;
	return false;
}

/* Arms the mappings that exist, or none, and from then on those that are made. */
int stm_mmio_mappings_arm(char *message)
{
	struct stm_mmio_extent extent = { .virt = VMALLOC_START };
	struct stm_mmio_mapping *mapping;
	int error = 0;

	stm_mmio_lock();
	idr_set_cursor(&stm_mmio_ids, 0);
	while (!error && stm_mmio_next_extent(extent.virt + extent.size, &extent))
		if (stm_mmio_is_wanted(extent.phys, extent.size) && !stm_mmio_is_alias(extent.virt))
			error = PTR_ERR_OR_ZERO(stm_mmio_add(&extent));
	stm_mmio_arming = !error;
	if (!error)
		list_for_each_entry(mapping, &stm_mmio_mappings, list)
			stm_mmio_begin(mapping, 0);
	stm_mmio_unlock();

	if (error == -ENOSPC)
		return stm_trace_refuse(message, error, "these ranges have more than %u mappings",
					STM_TRACE_MMIO_MAX_ID);
	return error;
}

void __iomem *stm_mmio_ioremap(phys_addr_t phys, size_t size, pgprot_t prot, unsigned long caller)
{
	struct stm_mmio_extent asked = { .phys = phys, .size = size };
	struct stm_mmio_mapping *mapping = NULL;
	void __iomem *address;

	stm_mmio_lock();
	address = __ioremap_prot(phys, size, IOREMAP_PROT(prot));
	asked.virt = (__force unsigned long)address;
	if (stm_mmio_arming && stm_mmio_is_wanted(phys, size) && stm_mmio_is_io(asked.virt))
		mapping = stm_mmio_add(&asked);
	if (!IS_ERR_OR_NULL(mapping))
		stm_mmio_begin(mapping, caller);
	stm_mmio_unlock();

	/* The driver gets its mapping all the same. */
	if (IS_ERR(mapping))
		stm_trace_source_loss(STM_TRACE_MMIO_SOURCE, 0);
	return address;
}

/* An area from vmap() may hold several extents. They end at its guard page. */
void stm_mmio_vunmap(const void *address, unsigned long caller)
{
	unsigned long start = (unsigned long)address, end = start;
	struct stm_mmio_mapping *mapping, *next;

	stm_mmio_lock();
	while (stm_mmio_is_io(end))
		end += PAGE_SIZE;
	list_for_each_entry_safe(mapping, next, &stm_mmio_mappings, list) {
		if (mapping->pages.virt < start || mapping->pages.virt >= end)
			continue;
		stm_mmio_record_mapping(STM_TRACE_MMIO_UNMAP, mapping, caller);
		stm_mmio_set_armed(mapping, false);
		list_del_rcu(&mapping->list);
		synchronize_rcu_expedited();
		stm_mmio_free(mapping);
	}
	vunmap(address);
	stm_mmio_unlock();
}

static void stm_mmio_resume(struct work_struct *work)
{
	struct stm_mmio_mapping *mapping;

	stm_mmio_lock();
	list_for_each_entry(mapping, &stm_mmio_mappings, list) {
		if (stm_mmio_arming && xchg(&mapping->suspended, false)) {
			stm_mmio_set_armed(mapping, true);
			stm_mmio_record_mapping(STM_TRACE_MMIO_RESUME, mapping, 0);
		}
	}
	stm_mmio_unlock();
}

static DECLARE_DELAYED_WORK(stm_mmio_resume_work, stm_mmio_resume);

static void stm_mmio_resume_later(struct irq_work *work)
{
	schedule_delayed_work(&stm_mmio_resume_work, STM_MMIO_SUSPEND_JIFFIES);
}

static DEFINE_IRQ_WORK(stm_mmio_resume_irq_work, stm_mmio_resume_later);

/* Any context. Disarms a mapping for a moment. */
void stm_mmio_suspend(struct stm_mmio_mapping *mapping)
{
	stm_mmio_set_armed(mapping, false);
	/* Last, so that a resume that races with this is followed by another. */
	smp_store_release(&mapping->suspended, true);
	irq_work_queue(&stm_mmio_resume_irq_work);
}

/* Afterwards no access faults, and none that did is still on its way to the handler. */
void stm_mmio_mappings_disarm(void)
{
	struct stm_mmio_mapping *mapping;

	stm_mmio_lock();
	stm_mmio_arming = false;
	list_for_each_entry(mapping, &stm_mmio_mappings, list)
		stm_mmio_set_armed(mapping, false);
	stm_mmio_unlock();

	/* A fault can be preempted before it reaches the hook, or interrupt the idle task. */
	synchronize_rcu_tasks();
	synchronize_rcu();
}

/* Once the hooks are gone. */
void stm_mmio_mappings_free(void)
{
	struct stm_mmio_mapping *mapping, *next;

	irq_work_sync(&stm_mmio_resume_irq_work);
	cancel_delayed_work_sync(&stm_mmio_resume_work);
	list_for_each_entry_safe(mapping, next, &stm_mmio_mappings, list)
		stm_mmio_free(mapping);
	INIT_LIST_HEAD(&stm_mmio_mappings);
	idr_destroy(&stm_mmio_ids);
}
