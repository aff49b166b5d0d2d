/* SPDX-License-Identifier: GPL-2.0 */
/* For modules that feed the first STM with records of their own, or that drain it. */
#ifndef _LINUX_STM_TRACE_SOURCE_H
#define _LINUX_STM_TRACE_SOURCE_H

#include <linux/list.h>
#include <linux/sched.h>
#include <linux/stm_trace.h>

struct coresight_device;

#define STM_TRACE_MESSAGE_SIZE sizeof_field(struct stm_trace_source_command, message)

/**
 * struct stm_trace_source - a producer of records that is switched on for one recording
 * @name: as in STM_TRACE_IOC_SOURCE
 * @command: handles that ioctl, only while recording. It may change @data, and
 *	explain an error in @message, which holds STM_TRACE_MESSAGE_SIZE bytes.
 * @stop: undoes every command, and returns once nothing more will be written.
 *	Called before the recording ends or the source is unregistered, if any
 *	command was tried.
 * @active: private
 * @list: private
 *
 * The callbacks of all sources are serialised, and may sleep.
 */
struct stm_trace_source {
	const char *name;
	int (*command)(struct stm_trace_source *source, u32 command, void *data, u32 size,
		       char *message);
	void (*stop)(struct stm_trace_source *source);
	bool active;
	struct list_head list;
};

int stm_trace_source_register(struct stm_trace_source *source);
void stm_trace_source_unregister(struct stm_trace_source *source);
int stm_trace_source_command(const char *name, u32 command, void *data, u32 size, char *message);

/*
 * Any context. Writes a record of any length on @channel, or on the CPU's own if
 * that is NULL. For a short one, stm_trace_enter() and <stm_trace/encode.h> are faster.
 */
void stm_trace_write_record(struct stm_trace_channel *channel, u32 type, const void *data,
			    size_t length);

/* With preemption off: the caller's context word, whose thread this names in the stream. */
u32 stm_trace_context(void);

/* The same word, without the naming. */
static __always_inline u32 stm_trace_current_context(void)
{
	if (likely(in_task() && current->pid))
		return current->pid;
	return STM_TRACE_CPU_CONTEXT(interrupt_context_level(), raw_smp_processor_id());
}

/* The name is part of the key, so that exec() and renaming show. */
static __always_inline unsigned long stm_trace_name_key(const struct task_struct *task)
{
	unsigned long key = (u32)task->pid;
	unsigned int i;

	for (i = 0; i < TASK_COMM_LEN; i += sizeof(long))
		key += stm_trace_load(task->comm + i, sizeof(long)) << i / sizeof(long);
	return key;
}

static __always_inline unsigned long *stm_trace_named(struct stm_trace_cpu *cpu,
						      const struct task_struct *task)
{
	return &cpu->named[(u32)task->pid % ARRAY_SIZE(cpu->named)];
}

static __always_inline bool stm_trace_is_named(struct stm_trace_cpu *cpu,
					       const struct task_struct *task)
{
	return *stm_trace_named(cpu, task) == stm_trace_name_key(task);
}

void stm_trace_send_name(struct stm_trace_cpu *cpu, const struct task_struct *task);

/* With preemption off. Names @task, which is not idle, unless this CPU has done so lately. */
static __always_inline void stm_trace_name_task(struct stm_trace_cpu *cpu,
						const struct task_struct *task)
{
	if (unlikely(!stm_trace_is_named(cpu, task)))
		stm_trace_send_name(cpu, task);
}

/* Whether an 8-byte store is one packet. */
static __always_inline bool stm_trace_is_wide(void)
{
	return IS_ENABLED(CONFIG_64BIT) && static_branch_likely(&stm_trace_wide_key);
}

/* These three may sleep. */

/* A channel whose raw values the decoder reads as the source @name defines. */
struct stm_trace_channel *stm_trace_source_channel(const char *name, unsigned int cpu);
/* Adds to what the recorder saves or, with pads, to what is sent and repeated. */
void stm_trace_add_metadata(u32 type, const void *data, u32 length);
/* Reports that @count events (0: an unknown number) of the source @name are missing. */
void stm_trace_source_loss(const char *name, u64 count);

/* After a panic, with the other CPUs stopped: sends all metadata and flushes. Takes no lock. */
void stm_trace_panic_flush(void);

/* Any context. Sends the kernel's messages that are not yet in the stream. */
void stm_trace_log_send(void);
/* Makes the next send begin with the oldest message that the kernel still has. */
void stm_trace_log_rewind(void);

/* The first STM's CoreSight source, or NULL. */
struct coresight_device *stm_trace_coresight_source(void);

/* Whether @source is an STM of ours on which no store can stall. */
bool stm_trace_is_forced_lossy(struct coresight_device *source);

#endif /* _LINUX_STM_TRACE_SOURCE_H */
