// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's call sites. A module cannot list its sites for us without a
 * kernel patch, so each gets its ID when it is first reached in a recording,
 * in whatever context that is, and joins the journal later.
 */
#include <linux/module.h>
#include <linux/slab.h>

#include "device.h"

#include <stm_trace/payload.h>

/* A definition is built on the stack, so it keeps this much of the text and of the file. */
#define STM_TRACE_SITE_TEXT_SIZE 384
#define STM_TRACE_SITE_FILE_SIZE 64

struct stm_trace_definition {
	struct stm_trace_sites sites;
	char entry[STM_TRACE_SITE_ENTRY_HEAD + STM_TRACE_SITE_TEXT_SIZE + STM_TRACE_SITE_FILE_SIZE];
};

static atomic_t stm_trace_last_site;
static LLIST_HEAD(stm_trace_new_sites);
/* Those already in the journal; under the first device's lock. */
static LLIST_HEAD(stm_trace_noted_sites);

/* Sends the definition of @site on the CPU's channel, or adds it to the journal. */
static noinline void stm_trace_define_site(struct stm_trace_device *stm,
					   const struct stm_trace_site *site, bool send)
{
	struct stm_trace_definition definition = {
		.sites = { site->id, 1, sizeof(long), STM_TRACE_LONG_DOUBLE_SIZE,
			   STM_TRACE_SITES_KERNEL },
	};
	size_t file_length = strlen(site->file);
	size_t file_skip = file_length - min_t(size_t, file_length, STM_TRACE_SITE_FILE_SIZE - 1);
	char *at = definition.entry + STM_TRACE_SITE_ENTRY_HEAD;
	u32 length;

	stm_trace_site_entry_head(definition.entry, site);
	strscpy(at, site->text, STM_TRACE_SITE_TEXT_SIZE);
	at += strlen(at) + 1;
	at += strscpy(at, site->file + file_skip, STM_TRACE_SITE_FILE_SIZE) + 1;
	length = at - (char *)&definition;

	if (send)
		stm_trace_send(stm, stm->channel_of_cpu[raw_smp_processor_id()], STM_TRACE_SITES,
			       &definition, length);
	else if (stm_trace_journal_add(&stm->journal, STM_TRACE_SITES, &definition, length))
		stm_trace_send_metadata(stm, STM_TRACE_SITES, &definition, length);
}

/* With preemption off, while the device is writable. */
u32 stm_trace_kernel_site_id(struct stm_trace_device *stm, struct stm_trace_site *site)
{
	u32 id = READ_ONCE(site->id);

	if (!id) {
		id = atomic_inc_return(&stm_trace_last_site);
		if (id >= STM_TRACE_KERNEL_SITES)
			id = STM_TRACE_SITE_UNKNOWN;
		if (!cmpxchg(&site->id, 0, id))
			llist_add(&site->node, &stm_trace_new_sites);
		id = READ_ONCE(site->id);
	}
	/* Whoever comes here sends it: the one who chose the ID may have been interrupted. */
	if (stm_trace_is_inband(stm) && id != STM_TRACE_SITE_UNKNOWN)
		stm_trace_define_site(stm, site, true);
	/* Another CPU's event must not overtake the definition. */
	wmb();
	WRITE_ONCE(site->defined_id, id);
	return id;
}

void stm_trace_kernel_sites_collect(struct stm_trace_device *stm)
{
	struct stm_trace_site *site, *next;

	lockdep_assert_held(&stm->lock);
	if (stm->index)
		return;
	llist_for_each_entry_safe(site, next, llist_del_all(&stm_trace_new_sites), node) {
		if (site->id == STM_TRACE_SITE_UNKNOWN)
			stm->tally[STM_TRACE_CAUSE_DICTIONARY].count++;
		else
			stm_trace_define_site(stm, site, false);
		__llist_add(&site->node, &stm_trace_noted_sites);
	}
}

/* After the last writer of a recording. */
void stm_trace_kernel_sites_forget(struct stm_trace_device *stm)
{
	struct stm_trace_site *site, *next;

	if (stm->index)
		return;
	stm_trace_kernel_sites_collect(stm);
	llist_for_each_entry_safe(site, next, __llist_del_all(&stm_trace_noted_sites), node) {
		WRITE_ONCE(site->trailer, 0);
		WRITE_ONCE(site->defined_id, 0);
		WRITE_ONCE(site->id, 0);
	}
	atomic_set(&stm_trace_last_site, 0);
}

/* A module's names must be in the journal, and its sites off the lists, before it goes. */
static int stm_trace_module_event(struct notifier_block *block, unsigned long state, void *module)
{
	struct stm_trace_device *stm = stm_trace_device(0);
	struct stm_trace_site *site, *next;

	if (state != MODULE_STATE_GOING || !stm)
		return NOTIFY_DONE;

	mutex_lock(&stm->lock);
	stm_trace_kernel_sites_collect(stm);
	llist_for_each_entry_safe(site, next, __llist_del_all(&stm_trace_noted_sites), node)
		if (!within_module((unsigned long)site, module))
			__llist_add(&site->node, &stm_trace_noted_sites);
	mutex_unlock(&stm->lock);
	return NOTIFY_OK;
}

static struct notifier_block stm_trace_module_notifier = {
	.notifier_call = stm_trace_module_event,
};

int __init stm_trace_kernel_sites_init(void)
{
	return register_module_notifier(&stm_trace_module_notifier);
}

void stm_trace_kernel_sites_exit(void)
{
	unregister_module_notifier(&stm_trace_module_notifier);
}
