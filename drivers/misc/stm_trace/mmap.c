// SPDX-License-Identifier: GPL-2.0
/*
 * A process's mappings. Pages are faulted in and can be taken back at any time:
 * a mapping is no reason to keep the STM powered, or to hold its ports.
 */
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "client.h"

#define STM_TRACE_PORTS_PGOFF (STM_TRACE_MAP_PORTS >> PAGE_SHIFT)
#define STM_TRACE_WINDOW_PGOFF (STM_TRACE_MAP_WINDOW >> PAGE_SHIFT)

/* The status page that a forked child sees: every state byte asks it to attach. */
static struct page *stm_trace_child_status;

int __init stm_trace_mmap_init(void)
{
	struct stm_trace_status_page *status;

	stm_trace_child_status = alloc_page(GFP_KERNEL | __GFP_ZERO);
	if (!stm_trace_child_status)
		return -ENOMEM;
	status = page_address(stm_trace_child_status);
	memset(status->slot, STM_TRACE_STATE_ATTACH, sizeof(status->slot));
	status->process = STM_TRACE_STATE_ATTACH;
	status->refused = STM_TRACE_STATE_ATTACH;
	return 0;
}

void stm_trace_mmap_exit(void)
{
	if (stm_trace_child_status)
		__free_page(stm_trace_child_status);
}

void stm_trace_space_free(struct stm_trace_space *space)
{
	xa_destroy(&space->slots);
	free_page((unsigned long)space->status);
	if (space->dummy)
		__free_page(space->dummy);
	mmdrop(space->mm);
	kfree(space);
}

static struct stm_trace_space *stm_trace_space_new(const struct stm_trace_device *stm)
{
	struct stm_trace_space *space;
	unsigned int i;

	space = kzalloc(struct_size(space, pages, stm->client_pages), GFP_KERNEL_ACCOUNT);
	if (!space)
		return NULL;
	space->mm = current->mm;
	mmgrab(space->mm);
	xa_init_flags(&space->slots, XA_FLAGS_ACCOUNT);
	for (i = 0; i < stm->client_pages; i++)
		space->pages[i].channel = STM_TRACE_NO_CHANNEL;

	space->status = (void *)get_zeroed_page(GFP_KERNEL_ACCOUNT);
	space->dummy = alloc_page(GFP_KERNEL_ACCOUNT | __GFP_ZERO);
	if (space->status && space->dummy)
		return space;
	stm_trace_space_free(space);
	return NULL;
}

/* The calling process's space in this file, made on first use. Takes the device's lock. */
struct stm_trace_space *stm_trace_space_get(struct stm_trace_client *client)
{
	struct stm_trace_device *stm = client->stm;
	struct stm_trace_space *space;

	mutex_lock(&stm->lock);
	if (!client->space) {
		client->space = stm_trace_space_new(stm);
		if (client->space) {
			list_add_tail(&client->list, &stm->clients);
			if (stm->writable)
				stm_trace_client_invite(client);
		}
	}
	space = client->space;
	mutex_unlock(&stm->lock);

	if (!space)
		return ERR_PTR(-ENOMEM);
	return space->mm == current->mm ? space : ERR_PTR(-ESTALE);
}

/* On return, no store can reach what the pages showed before. */
static void stm_trace_switch(struct stm_trace_client *client, bool *flag, bool live, pgoff_t first,
			     size_t size)
{
	if (*flag == live)
		return;
	mutex_lock(&client->map_lock);
	*flag = live;
	unmap_mapping_range(&client->mapping, (loff_t)first << PAGE_SHIFT, size, 1);
	mutex_unlock(&client->map_lock);
}

void stm_trace_map_page(struct stm_trace_client *client, unsigned int page, bool live)
{
	stm_trace_switch(client, &client->space->pages[page].live, live,
			 STM_TRACE_PORTS_PGOFF + page, PAGE_SIZE);
}

void stm_trace_map_window(struct stm_trace_client *client, bool live)
{
	stm_trace_switch(client, &client->space->window_live, live, STM_TRACE_WINDOW_PGOFF,
			 client->stm->window_size);
}

/* The page of the STM's window that belongs at @pgoff, or -1 if none does just now. */
static long stm_trace_window_page(const struct stm_trace_client *client, pgoff_t pgoff)
{
	const struct stm_trace_space *space = client->space;
	const struct stm_trace_page *page;

	if (pgoff >= STM_TRACE_WINDOW_PGOFF)
		return space->window_live ? pgoff - STM_TRACE_WINDOW_PGOFF : -1;
	page = &space->pages[pgoff - STM_TRACE_PORTS_PGOFF];
	if (!page->live)
		return -1;
	return client->stm->shared_page ? 0 : page->channel / client->stm->channels_per_page;
}

static vm_fault_t stm_trace_fault(struct vm_fault *vmf)
{
	struct vm_area_struct *vma = vmf->vma;
	struct stm_trace_client *client = vma->vm_file->private_data;
	struct stm_trace_space *space = client->space;
	bool is_owner = vma->vm_mm == space->mm;
	vm_fault_t result;
	long page;

	if (vmf->pgoff < STM_TRACE_PORTS_PGOFF)
		return vmf_insert_pfn(vma, vmf->address,
				      page_to_pfn(is_owner ? virt_to_page(space->status) :
							     stm_trace_child_status));

	mutex_lock(&client->map_lock);
	page = is_owner ? stm_trace_window_page(client, vmf->pgoff) : -1;
	if (page < 0)
		result = vmf_insert_pfn(vma, vmf->address, page_to_pfn(space->dummy));
	else
		result = vmf_insert_pfn_prot(vma, vmf->address,
					     PHYS_PFN(client->stm->window_phys) + page,
					     pgprot_device(vma->vm_page_prot));
	mutex_unlock(&client->map_lock);
	return result;
}

/* Changing the protection would rewrite a live page's memory type along with it. */
static int stm_trace_mprotect(struct vm_area_struct *vma, unsigned long start, unsigned long end,
			      unsigned long flags)
{
	return (flags ^ vma->vm_flags) & VM_ACCESS_FLAGS ? -EACCES : 0;
}

static const struct vm_operations_struct stm_trace_vm_ops = {
	.fault = stm_trace_fault,
	.mprotect = stm_trace_mprotect,
};

static int stm_trace_check_mapping(const struct stm_trace_device *stm, struct vm_area_struct *vma)
{
	unsigned long pages = vma_pages(vma);

	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;

	switch (vma->vm_pgoff) {
	case STM_TRACE_MAP_STATUS:
		if (vma->vm_flags & VM_WRITE)
			return -EACCES;
		vm_flags_clear(vma, VM_MAYWRITE);
		return pages > 1 ? -ENXIO : 0;
	case STM_TRACE_PORTS_PGOFF:
		return pages > stm->client_pages ? -ENXIO : 0;
	case STM_TRACE_WINDOW_PGOFF:
		if (!capable(CAP_SYS_RAWIO))
			return -EPERM;
		return pages > stm->window_size >> PAGE_SHIFT ? -ENXIO : 0;
	default:
		return -ENXIO;
	}
}

int stm_trace_mmap(struct file *file, struct vm_area_struct *vma)
{
	struct stm_trace_client *client = file->private_data;
	int error = stm_trace_check_mapping(client->stm, vma);

	if (!error)
		error = PTR_ERR_OR_ZERO(stm_trace_space_get(client));
	if (error)
		return error;

	/* VM_WIPEONFORK keeps a child from inheriting page table entries: it faults instead. */
	vm_flags_set(vma, VM_PFNMAP | VM_IO | VM_DONTEXPAND | VM_DONTDUMP | VM_WIPEONFORK);
	vm_flags_clear(vma, VM_MAYEXEC);
	vma->vm_ops = &stm_trace_vm_ops;
	return 0;
}
