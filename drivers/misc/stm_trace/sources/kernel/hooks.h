/* SPDX-License-Identifier: GPL-2.0 */
/* What the sources that hook into the kernel have in common. */
#ifndef STM_TRACE_HOOKS_H
#define STM_TRACE_HOOKS_H

#include <stm_trace/kernel.h>

#include "../source.h"

/* Checks a command that should be STM_TRACE_HOOK_START, with no other flags than @flags. */
int stm_trace_check_start(u32 command, const void *data, u32 size, u32 flags, char *message);

/* A probe for one of vmlinux's tracepoints, most of which are not exported. */
struct stm_trace_hook {
	const char *name;
	void *probe;
	struct tracepoint *attached;
};

/* Attaches hook N for each bit N of @mask. After an error, detach them. */
int stm_trace_hooks_attach(struct stm_trace_hook *hooks, size_t count, u32 mask, char *message);
/* Returns once no probe is running. */
void stm_trace_hooks_detach(struct stm_trace_hook *hooks, size_t count);

/*
 * With preemption off. Sends the call stack, from the frame that returns to
 * @first, as the next part of a record. Returns how many bytes that was.
 */
u32 stm_trace_put_stack(const struct stm_trace_port *port, unsigned long first);
/* Whether this context is in the above, whose calls are no part of the traced work. */
bool stm_trace_is_unwinding(void);

/* With preemption off. */
static __always_inline struct stm_trace_cpu *stm_trace_this_cpu(void)
{
	return raw_cpu_ptr(&stm_trace_cpus);
}

/* Around the stores of a probe whose tracepoint can be reached with preemption on. */
static __always_inline struct stm_trace_cpu *stm_trace_probe_enter(void)
{
	if (TRACEPOINTS_ARE_PREEMPTIBLE)
		preempt_disable_notrace();
	return stm_trace_this_cpu();
}

static __always_inline void stm_trace_probe_leave(void)
{
	if (TRACEPOINTS_ARE_PREEMPTIBLE)
		preempt_enable_notrace();
}

/* Names @task in the stream, and gives its ID. Readers know the idle tasks. */
static __always_inline u32 stm_trace_task_id(struct stm_trace_cpu *cpu,
					     const struct task_struct *task)
{
	u32 id = task->pid;

	if (id)
		stm_trace_name_task(cpu, task);
	return id;
}

static __always_inline void stm_trace_put_pair(const struct stm_trace_port *port, u32 first,
					       u32 second)
{
	struct stm_trace_packer packer = {};

	stm_trace_pack_word(port->data, &packer, first);
	stm_trace_pack_word(port->data, &packer, second);
}

/* Ends a record of @bytes, which count the word @last. */
static __always_inline void stm_trace_put_end(const struct stm_trace_port *port, u32 last, u32 type,
					      u32 bytes)
{
	stm_trace_put_last(port, last, STM_TRACE_TRAILER(type, bytes), stm_trace_is_wide());
}

#endif
