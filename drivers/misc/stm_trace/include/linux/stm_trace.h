/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writes trace events from the kernel to the first STM. The calls that write are
 * in <stm_trace/calls.h>: they are safe in any context, NMI included, and cost
 * one no-op while nothing is recording.
 */
#ifndef _LINUX_STM_TRACE_H
#define _LINUX_STM_TRACE_H

#include <linux/io.h>
#include <linux/jump_label.h>
#include <linux/llist.h>
#include <linux/percpu.h>
#include <linux/preempt.h>

#include <stm_trace/encode.h>
#include <stm_trace/ioctl.h>
#include <stm_trace/site.h>

struct stm_trace_channel {
	/* Read once for each record, so that a start or a stop never splits one. */
	const struct stm_trace_port *port;
};

/**
 * stm_trace_channel_alloc() - get a named channel
 * @name: shown in reports; up to 31 bytes
 * @flags: STM_TRACE_CHANNEL_LOSSY, STM_TRACE_CHANNEL_GUARANTEED, or 0 for the device's mode
 *
 * One CPU at a time may write on it; interrupts on that CPU may too.
 *
 * Context: Process context, as for stm_trace_channel_free().
 * Return: the channel, or an error pointer: -ENODEV before any STM has probed,
 * -ENOSPC, -EINVAL, -ENAMETOOLONG, -ENOMEM, or -EOPNOTSUPP if this part's
 * channels have no modes of their own.
 */
struct stm_trace_channel *stm_trace_channel_alloc(const char *name, unsigned int flags);
void stm_trace_channel_free(struct stm_trace_channel *channel);

/* Marks the timeline, and makes a flight recorder save. Any context. */
void stm_trace_trigger(void);

/* These may sleep. See <stm_trace/ioctl.h> for the structures and the errors. */
int stm_trace_get_info(struct stm_trace_info *info);
int stm_trace_get_config(struct stm_trace_config *config);
int stm_trace_set_config(struct stm_trace_config *config);
int stm_trace_enable(void);
int stm_trace_disable(void);

/*
 * The rest serves the inline calls. A port points at the hardware only while it
 * is powered, and a grace period separates the two; hence preemption is off
 * around every store.
 */

struct stm_trace_cpu {
	struct stm_trace_channel channel;
	unsigned long named[16]; /* the threads that this CPU has lately named in the stream */
};

DECLARE_STATIC_KEY_FALSE(stm_trace_key);
DECLARE_STATIC_KEY_TRUE(stm_trace_wide_key);
DECLARE_PER_CPU(struct stm_trace_cpu, stm_trace_cpus);

#define STM_TRACE_DEFAULT NULL
#define STM_TRACE_SITE(kind, text) \
	static struct stm_trace_site stm_trace_this_site = STM_TRACE_SITE_INIT(kind, text)

static __always_inline unsigned int stm_trace_state(const struct stm_trace_channel *channel)
{
	return static_branch_unlikely(&stm_trace_key);
}

/* Slices name their task, which takes a call. */
static __always_inline bool stm_trace_allows(unsigned int state, unsigned int needed, bool is_slice)
{
	if (needed == STM_TRACE_STATE_WIDE)
		return static_branch_likely(&stm_trace_wide_key);
	return !is_slice;
}

static __always_inline const struct stm_trace_port *stm_trace_enter(
	struct stm_trace_channel *channel)
{
	preempt_disable_notrace();
	if (likely(!channel))
		return READ_ONCE(raw_cpu_ptr(&stm_trace_cpus)->channel.port);
	return READ_ONCE(channel->port);
}

static __always_inline void stm_trace_leave(void)
{
	preempt_enable_notrace();
}

#include <stm_trace/calls.h>

#endif /* _LINUX_STM_TRACE_H */
