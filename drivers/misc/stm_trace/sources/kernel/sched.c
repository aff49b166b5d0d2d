// SPDX-License-Identifier: GPL-2.0
/* Switches and wake-ups, straight from their tracepoints. */
#include <linux/mm_types.h>
#include <trace/events/sched.h>

#include "hooks.h"

static DEFINE_STATIC_KEY_FALSE(sched_stack_key);

static __always_inline u32 sched_task(struct stm_trace_cpu *cpu, const struct task_struct *task)
{
	return STM_TRACE_TASK(stm_trace_task_id(cpu, task), task->prio);
}

/* As the sched_switch event reports it: one bit, or none for a task that can still run. */
static __always_inline u32 sched_state(bool preempted, unsigned int state,
				       const struct task_struct *task)
{
	return preempted ? TASK_REPORT_MAX : BIT(__task_state_index(state, task->exit_state)) >> 1;
}

static void sched_switch_probe(void *data, bool preempted, struct task_struct *prev,
			       struct task_struct *next, unsigned int state)
{
	struct stm_trace_cpu *cpu = stm_trace_this_cpu();
	const struct stm_trace_port *port = READ_ONCE(cpu->channel.port);
	u32 bytes = 3 * sizeof(u32);

	if (static_branch_unlikely(&sched_stack_key))
		bytes += stm_trace_put_stack(port, _RET_IP_);
	stm_trace_put_pair(port, sched_task(cpu, prev), sched_task(cpu, next));
	stm_trace_put_end(port, sched_state(preempted, state, prev), STM_TRACE_SWITCH, bytes);
}

static __always_inline void sched_put_wakeup(const struct task_struct *task, u32 type)
{
	struct stm_trace_cpu *cpu = stm_trace_this_cpu();
	const struct stm_trace_port *port = READ_ONCE(cpu->channel.port);

	stm_trace_put_pair(port, sched_task(cpu, task), task_cpu(task));
	stm_trace_put_end(port, stm_trace_task_id(cpu, current), type, 3 * sizeof(u32));
}

static void sched_waking_probe(void *data, struct task_struct *task)
{
	sched_put_wakeup(task, STM_TRACE_WAKING);
}

static void sched_new_probe(void *data, struct task_struct *task)
{
	sched_put_wakeup(task, STM_TRACE_WAKEUP_NEW);
}

static struct stm_trace_hook sched_hooks[STM_TRACE_SCHED_HOOKS] = {
	[STM_TRACE_SCHED_SWITCH] = { "sched_switch", sched_switch_probe },
	[STM_TRACE_SCHED_WAKING] = { "sched_waking", sched_waking_probe },
	[STM_TRACE_SCHED_NEW] = { "sched_wakeup_new", sched_new_probe },
};

static int sched_command(struct stm_trace_source *source, u32 command, void *data, u32 size,
			 char *message)
{
	int error = stm_trace_check_start(command, data, size, STM_TRACE_HOOK_STACK, message);
	const struct stm_trace_hook_options *options = data;

	check_trace_callback_type_sched_switch(sched_switch_probe);
	check_trace_callback_type_sched_waking(sched_waking_probe);
	check_trace_callback_type_sched_wakeup_new(sched_new_probe);
	if (error)
		return error;
	if (options->flags & STM_TRACE_HOOK_STACK)
		static_branch_enable(&sched_stack_key);
	return stm_trace_hooks_attach(sched_hooks, ARRAY_SIZE(sched_hooks), options->select,
				      message);
}

static void sched_stop(struct stm_trace_source *source)
{
	stm_trace_hooks_detach(sched_hooks, ARRAY_SIZE(sched_hooks));
	static_branch_disable(&sched_stack_key);
}

static struct stm_trace_source sched_source = {
	.name = STM_TRACE_SCHED_SOURCE,
	.command = sched_command,
	.stop = sched_stop,
};
module_stm_trace_source(sched_source);

MODULE_DESCRIPTION("Scheduling through stm_trace");
MODULE_LICENSE("GPL");
