/* SPDX-License-Identifier: GPL-2.0 */
/* An open /dev/stm. */
#ifndef STM_TRACE_CLIENT_H
#define STM_TRACE_CLIENT_H

#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/xarray.h>

#include "device.h"

/* A place in a process's mapping, which a recording backs with a channel. */
struct stm_trace_user_slot {
	struct stm_trace_tenant tenant;
	struct task_struct *thread; /* NULL for a named channel */
	u64 exec_id; /* after exec(), the thread's name is another program's */
	u32 refused_in; /* the recording that had no channel for it */
	bool starved; /* and it still has none */
};

/* A page of the mapping. */
struct stm_trace_page {
	u16 channel; /* its first, or STM_TRACE_NO_CHANNEL */
	u8 slots;
	bool live; /* faults get the hardware; changes under map_lock too */
};

/* What a file needs for plain stores. One that only calls write() never has it. */
struct stm_trace_space {
	struct mm_struct *mm;
	struct stm_trace_status_page *status;
	struct page *dummy;
	DECLARE_BITMAP(used, STM_TRACE_MAX_SLOTS);
	struct xarray slots;
	unsigned int bound_pages;
	bool window_live; /* changes under map_lock too */
	struct stm_trace_page pages[];
};

/* Guarded by the device's lock, except where it says otherwise. */
struct stm_trace_client {
	struct stm_trace_device *stm;
	u32 console_id; /* the site that names its text, or 0 */
	u64 cookie;
	kuid_t uid;
	bool privileged; /* exempt from per-user limits */
	struct list_head list;
	struct xarray tables; /* under the dictionary's lock */

	struct mutex map_lock; /* orders faults against revoking */
	struct stm_trace_space *space; /* set once */
	struct address_space mapping; /* its own, so that revoking spares other files */
};

/* cdev.c */
extern const struct file_operations stm_trace_fops;

/* console.c */
ssize_t stm_trace_console_write(struct file *file, const char __user *from, size_t length,
				loff_t *position);
ssize_t stm_trace_console_write_iter(struct kiocb *iocb, struct iov_iter *from);
int stm_trace_console_name(struct stm_trace_client *client, const struct stm_trace_name *name);

/* mmap.c */
int stm_trace_mmap_init(void);
void stm_trace_mmap_exit(void);
int stm_trace_mmap(struct file *file, struct vm_area_struct *vma);
struct stm_trace_space *stm_trace_space_get(struct stm_trace_client *client);
void stm_trace_space_free(struct stm_trace_space *space);
void stm_trace_map_page(struct stm_trace_client *client, unsigned int page, bool live);
void stm_trace_map_window(struct stm_trace_client *client, bool live);

/* slots.c; the first five take the device's lock. */
int stm_trace_slot_alloc(struct stm_trace_client *client, struct stm_trace_alloc *request);
int stm_trace_slot_free(struct stm_trace_client *client, const struct stm_trace_slot *request);
int stm_trace_slot_attach(struct stm_trace_client *client, struct stm_trace_slot *request);
void stm_trace_slots_close(struct stm_trace_client *client);
void stm_trace_refuse_thread(struct stm_trace_device *stm);
void stm_trace_client_invite(struct stm_trace_client *client);
void stm_trace_clients_invite(struct stm_trace_device *stm);
void stm_trace_clients_dismiss(struct stm_trace_device *stm, bool release);
void stm_trace_reclaim_all(struct stm_trace_device *stm);
int stm_trace_claim_channels(struct stm_trace_device *stm, unsigned int count);
void stm_trace_release_channels(struct stm_trace_device *stm, unsigned int first,
				unsigned int count);
bool stm_trace_matches_selection(const struct stm_trace_start *options);

/* Whether the recording takes the calling thread. */
static inline bool stm_trace_is_selected(const struct stm_trace_device *stm)
{
	return !(stm->options.pid_count | stm->options.process_patterns[0]) ||
	       stm_trace_matches_selection(&stm->options);
}

#endif
