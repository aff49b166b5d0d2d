/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The core's view of one STM.
 *
 * Locks, outermost first: stm->control, the CoreSight core's, the sources',
 * the CPU hotplug lock, mmap_lock, stm->lock, the dictionary's, client->map_lock.
 * Writers take none of them.
 */
#ifndef STM_TRACE_DEVICE_H
#define STM_TRACE_DEVICE_H

#include <linux/irq_work.h>
#include <linux/miscdevice.h>
#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "channel_map.h"
#include "hardware.h"
#include "journal.h"

#define STM_TRACE_MAX_DEVICES 8
#define STM_TRACE_POOL_SIZE 4

struct stm_trace_client;

/* Somebody's use of a channel, as recordings describe it. */
struct stm_trace_tenant {
	struct stm_trace_owner owner;
	u32 recording; /* the one in which owner.id counts */
};

struct stm_trace_kernel_channel {
	struct stm_trace_channel channel;
	struct stm_trace_channel *handle; /* what its writers use: the above, or a CPU's */
	struct stm_trace_port port;
	struct stm_trace_tenant tenant;
	struct list_head list;
};

/* One cause of loss, for debugfs. */
struct stm_trace_tally {
	u64 count;
	bool blind; /* an earlier recording had nothing that could see this cause */
	bool unseen; /* and so far, neither has the latest */
};

enum stm_trace_cause {
	STM_TRACE_CAUSE_FIFO,
	STM_TRACE_CAUSE_SINK,
	STM_TRACE_CAUSE_NO_CHANNEL,
	STM_TRACE_CAUSE_DICTIONARY,
	STM_TRACE_CAUSE_SOURCE,
	STM_TRACE_CAUSES,
};

/* The hellos, clock pairs and repeated metadata that make a stream readable. */
struct stm_trace_beacon {
	struct delayed_work work;
	unsigned long period;
	unsigned long next_hello;
	unsigned long next_repeat;
	u64 spent; /* bytes of trace */
};

/*
 * It outlives the binding, until the module goes: open files, mappings and kernel
 * channels survive an unbind, and work again when the same STM is bound again.
 */
struct stm_trace_device {
	/* Read by writers. */
	struct stm_trace_cpu __percpu *cpus;
	struct stm_trace_hw *live; /* set while running; good until preemption is next enabled */
	struct stm_trace_hw *powered; /* likewise, while the STM is enabled */
	struct stm_trace_channel *pool[STM_TRACE_POOL_SIZE];
	unsigned long pool_busy;
	bool writable;
	bool wide;

	/* Fixed by the first binding. */
	unsigned int index;
	phys_addr_t window_phys;
	u32 window_size;
	u32 first_channel;
	u32 channels_per_page; /* of a process's mapping */
	u32 client_pages;
	bool shared_page;
	struct stm_trace_map map;
	unsigned int driver_channel;
	unsigned int *channel_of_cpu;
	struct stm_trace_class *class;

	/* Serialises starting, stopping and unbinding. */
	struct mutex control;
	struct miscdevice misc;
	char name[16];

	/* Guards all that follows. */
	struct mutex lock;
	struct stm_trace_hw *hw;
	struct stm_trace_info info;
	struct coresight_device *coresight; /* only to compare with */
	struct stm_trace_config config;
	struct list_head kernel_channels;
	struct list_head clients;
	bool leaving; /* being unbound */
	bool connecting; /* the core itself is calling connect() */
	bool holds_connection;
	bool connected; /* powered, with a way out, unless suspended */
	bool suspended;
	bool forced_lossy;
	bool starved; /* some slot is waiting for a channel */

	/* The current or latest recording. */
	bool recording;
	bool was_lossy;
	u32 recording_id;
	u32 last_owner;
	u32 last_loss;
	struct stm_trace_start options;
	struct stm_trace_client *holder;
	pid_t holder_pid;
	char holder_comm[TASK_COMM_LEN];
	struct stm_trace_journal journal;
	struct stm_trace_beacon beacon;
	struct stm_trace_tally tally[STM_TRACE_CAUSES];
	u32 overflowed_masters;

	bool triggered;
	struct irq_work trigger_work;
	wait_queue_head_t trigger_wait;
};

static inline bool stm_trace_is_inband(const struct stm_trace_device *stm)
{
	return !(stm->options.flags & STM_TRACE_START_READ_METADATA);
}

/* Whether a channel with these flags is lossy. */
static inline bool stm_trace_is_lossy(const struct stm_trace_device *stm, unsigned int flags)
{
	return flags ? flags & STM_TRACE_CHANNEL_LOSSY :
		       READ_ONCE(stm->config.mode) == STM_TRACE_MODE_LOSSY;
}

/* core.c */
extern struct stm_trace_device *stm_trace_devices[STM_TRACE_MAX_DEVICES];

static inline struct stm_trace_device *stm_trace_device(unsigned int index)
{
	/* Pairs with the release that publishes a device, which then stays. */
	return smp_load_acquire(&stm_trace_devices[index]);
}

/* recording.c; these take the locks. @client is NULL for the kernel. */
int stm_trace_start(struct stm_trace_device *stm, const struct stm_trace_start *options,
		    struct stm_trace_client *client);
int stm_trace_stop(struct stm_trace_device *stm, struct stm_trace_client *client);
void stm_trace_holder_gone(struct stm_trace_device *stm, struct stm_trace_client *client);

/* config.c; these take the lock. */
void stm_trace_query(struct stm_trace_device *stm, struct stm_trace_info *info);
int stm_trace_read_config(struct stm_trace_device *stm, struct stm_trace_config *config);
int stm_trace_configure(struct stm_trace_device *stm, struct stm_trace_config *config);

/* channel.c */
extern const struct stm_trace_port stm_trace_void_port;
void stm_trace_port_offsets(const struct stm_trace_device *stm, const struct stm_trace_hw *hw,
			    unsigned int flags, struct stm_trace_slot *offsets);
void stm_trace_port_at(const struct stm_trace_hw *hw, unsigned int channel, unsigned int flags,
		       struct stm_trace_port *port);
int stm_trace_check_channel(const struct stm_trace_device *stm, const char *name,
			    unsigned int flags);
void stm_trace_tenant_enter(struct stm_trace_device *stm, struct stm_trace_tenant *tenant);
void stm_trace_tenant_leave(struct stm_trace_device *stm, struct stm_trace_tenant *tenant);
int stm_trace_kernel_channels_init(struct stm_trace_device *stm);
void stm_trace_kernel_channels_destroy(struct stm_trace_device *stm);
void stm_trace_kernel_channels_announce(struct stm_trace_device *stm);
void stm_trace_kernel_channels_point(struct stm_trace_device *stm, const struct stm_trace_hw *hw);

/* metadata.c */
void stm_trace_send(struct stm_trace_device *stm, unsigned int channel, u32 type, const void *data,
		    u32 length);
void stm_trace_send_metadata(struct stm_trace_device *stm, u32 type, const void *data, u32 length);
void stm_trace_guarantee(struct stm_trace_device *stm, bool on);
void stm_trace_note(struct stm_trace_device *stm, u32 type, const void *data, u32 length);
void stm_trace_note_loss(struct stm_trace_device *stm, struct stm_trace_loss *loss);
void stm_trace_note_hw_events(struct stm_trace_device *stm);
void stm_trace_repeat_metadata(struct stm_trace_device *stm);
int stm_trace_read_metadata(struct stm_trace_device *stm, struct stm_trace_metadata *request);

/* beacon.c */
void stm_trace_beacon_init(struct stm_trace_device *stm);
void stm_trace_beacon_start(struct stm_trace_device *stm, enum stm_trace_phase phase);
void stm_trace_beacon_stop(struct stm_trace_device *stm, enum stm_trace_phase phase);
void stm_trace_send_state(struct stm_trace_device *stm, enum stm_trace_phase phase);
void stm_trace_send_hello(void *device);
int stm_trace_sync(struct stm_trace_device *stm);

/* dictionary.c */
int stm_trace_dictionary_add(struct stm_trace_client *client, struct stm_trace_sites *sites,
			     u32 size);
void stm_trace_dictionary_drop(struct stm_trace_client *client);
void stm_trace_dictionary_begin(struct stm_trace_device *stm);
void stm_trace_dictionary_end(struct stm_trace_device *stm);

/* kernel_log.c */
void stm_trace_log_init(void);
void stm_trace_log_exit(void);
void stm_trace_log_begin(void);

/* kernel_sites.c */
#define STM_TRACE_KERNEL_SITES 0x20000 /* IDs below this are the kernel's */
int stm_trace_kernel_sites_init(void);
void stm_trace_kernel_sites_exit(void);
u32 stm_trace_kernel_site_id(struct stm_trace_device *stm, struct stm_trace_site *site);
void stm_trace_kernel_sites_collect(struct stm_trace_device *stm);
void stm_trace_kernel_sites_forget(struct stm_trace_device *stm);

/* write.c */
void stm_trace_write_text(struct stm_trace_device *stm, const void *text, u32 length, u32 name_id);
void stm_trace_trigger_on(struct stm_trace_device *stm);
void stm_trace_writers_prepare(const struct stm_trace_device *stm);

/* source.c */
void stm_trace_sources_stop_and_lock(struct stm_trace_device *stm);
void stm_trace_sources_unlock(void);

/* overflow.c */
void stm_trace_overflow_begin(struct stm_trace_device *stm);
void stm_trace_overflow_poll(struct stm_trace_device *stm);
int stm_trace_overflow_report(struct stm_trace_device *stm, const struct stm_trace_overflow *seen);
void stm_trace_overflow_show(struct stm_trace_device *stm, struct seq_file *seq);
void stm_trace_overflow_reset(struct stm_trace_device *stm);

/* debugfs.c */
void stm_trace_debugfs_init(void);
void stm_trace_debugfs_exit(void);
void stm_trace_debugfs_add(struct stm_trace_device *stm);
void stm_trace_debugfs_remove(struct stm_trace_device *stm);

#endif
