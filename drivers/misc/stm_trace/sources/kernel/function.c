// SPDX-License-Identifier: GPL-2.0
/*
 * Function calls, one store each. The callback calls nothing that is traced, and
 * its stores nest, so it needs no guard against recursion.
 */
#include <linux/ctype.h>
#include <linux/ftrace.h>
#include <linux/slab.h>
#include <trace/events/task.h>

#include "hooks.h"

/* How soon a reader that joins late, or has lost data, learns who is running. */
#define FUNCTION_REMINDER_PERIOD (HZ / 10)

struct function_cpu {
	struct stm_trace_channel *channel;
	unsigned long announced; /* a function_key() */
};

static DEFINE_PER_CPU(struct function_cpu, function_cpus);
static DEFINE_MUTEX(function_lock);
static char *function_globs;
static u32 function_globs_size;
static bool function_with_stack;

/* A filter is replaced by a whole new one, so that no call is missed or told twice. */
static struct ftrace_ops *function_ops;

/* Changes with the thread and with the filter, so that one test covers both. */
static __always_inline unsigned long function_key(const struct ftrace_ops *ops)
{
	return (unsigned long)ops + current->pid;
}

/*
 * With preemption off. Says who is running, if that is news. Returns false if
 * @ops is not the filter in force.
 */
static bool function_announce(struct function_cpu *cpu, const struct ftrace_ops *ops)
{
	if (ops != READ_ONCE(function_ops))
		return false;
	if (cpu->announced == function_key(ops))
		return true;
	stm_trace_put_end(READ_ONCE(cpu->channel->port),
			  stm_trace_task_id(stm_trace_this_cpu(), current), STM_TRACE_RUNNING,
			  sizeof(u32));
	WRITE_ONCE(cpu->announced, function_key(ops));
	return true;
}

/* A BPF program, for one, may lie too far away for half an address. */
static __always_inline bool function_is_near(unsigned long ip, unsigned long parent)
{
	long distance = parent - ip;

	return distance == (s32)distance;
}

static __always_inline void function_put(const struct stm_trace_channel *channel, u32 ip,
					 u32 parent)
{
	const struct stm_trace_port *port = READ_ONCE(channel->port);

	if (stm_trace_is_wide()) {
		stm_trace_put(port->value, (u64)ip << 32 | parent, sizeof(u64));
	} else {
		stm_trace_put(port->value_nots, parent & ~STM_TRACE_CALLEE_BIT, sizeof(u32));
		stm_trace_put(port->value, ip | STM_TRACE_CALLEE_BIT, sizeof(u32));
	}
}

static noinline void function_unusual_call(unsigned long ip, unsigned long parent,
					   const struct ftrace_ops *ops)
{
	struct function_cpu *cpu = raw_cpu_ptr(&function_cpus);

	if (function_announce(cpu, ops))
		function_put(cpu->channel, ip, function_is_near(ip, parent) ? parent : 0);
}

static void function_call(unsigned long ip, unsigned long parent, struct ftrace_ops *ops,
			  struct ftrace_regs *regs)
{
	struct function_cpu *mine, cpu;

	preempt_disable_notrace();
	mine = raw_cpu_ptr(&function_cpus);
	/* Then both members are one load. */
	OPTIMIZER_HIDE_VAR(mine);
	cpu = *mine;
	if (likely(function_is_near(ip, parent) && cpu.announced == function_key(ops)))
		function_put(cpu.channel, ip, parent);
	else
		function_unusual_call(ip, parent, ops);
	preempt_enable_notrace();
}

static void function_call_with_stack(unsigned long ip, unsigned long parent, struct ftrace_ops *ops,
				     struct ftrace_regs *regs)
{
	struct function_cpu *cpu;

	preempt_disable_notrace();
	cpu = raw_cpu_ptr(&function_cpus);
	if (!stm_trace_is_unwinding() && function_announce(cpu, ops)) {
		const struct stm_trace_port *port = READ_ONCE(cpu->channel->port);
		u32 bytes = stm_trace_put_stack(port, parent) + 2 * sizeof(u32);

		stm_trace_put(port->data, function_is_near(ip, parent) ? parent : 0, sizeof(u32));
		stm_trace_put_end(port, ip, STM_TRACE_STACKED_CALL, bytes);
	}
	preempt_enable_notrace();
}

static void function_forget(void *unused)
{
	raw_cpu_write(function_cpus.announced, 0);
}

static void function_rename_probe(void *data, struct task_struct *task, const char *name)
{
	function_forget(NULL);
}

static struct stm_trace_hook function_rename_hook = { "task_rename", function_rename_probe };

static void function_remind(struct work_struct *work)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		WRITE_ONCE(per_cpu(function_cpus, cpu).announced, 0);
	queue_delayed_work(system_dfl_wq, to_delayed_work(work), FUNCTION_REMINDER_PERIOD);
}

static DECLARE_DELAYED_WORK(function_reminder, function_remind);

static void function_ops_free(struct ftrace_ops *ops)
{
	ftrace_free_filter(ops);
	kfree(ops);
}

static void function_ops_replace(struct ftrace_ops *ops)
{
	struct ftrace_ops *old = function_ops;

	lockdep_assert_held(&function_lock);
	WRITE_ONCE(function_ops, ops);
	if (old) {
		on_each_cpu(function_forget, NULL, true);
		unregister_ftrace_function(old);
		function_ops_free(old);
	}
}

/* Returns how many globs match. *@unmatched is the last that does not. */
static int function_filter(struct ftrace_ops *ops, const char **unmatched)
{
	const char *glob, *end = function_globs + function_globs_size;
	int error, matched = 0;

	for (glob = function_globs; glob < end; glob += strlen(glob) + 1) {
		/* ftrace cuts up what it is given. */
		char *copy = kstrdup(glob, GFP_KERNEL);

		error = copy ? ftrace_set_filter(ops, (u8 *)copy, strlen(copy), 0) : -ENOMEM;
		kfree(copy);
		if (error && error != -EINVAL)
			return error;
		if (error)
			*unmatched = glob;
		else
			matched++;
	}
	return matched;
}

/* ftrace's empty filter passes everything, in modules yet to load too. */
static bool function_wants_all(void)
{
	return function_globs_size == sizeof("*") && *function_globs == '*';
}

/* With @message, each glob must match. */
static int function_attach(char *message)
{
	struct ftrace_ops *ops = kzalloc(sizeof(*ops), GFP_KERNEL);
	const char *unmatched = NULL;
	int result;

	if (!ops)
		return -ENOMEM;
	ops->func = function_with_stack ? function_call_with_stack : function_call;
	result = function_wants_all() ? 1 : function_filter(ops, &unmatched);
	if (message && unmatched)
		result = stm_trace_refuse(message, -ENOENT, "no traceable function matches '%s'",
					  unmatched);
	if (result > 0)
		result = register_ftrace_function(ops) ?: 1;
	if (result <= 0)
		function_ops_free(ops);
	if (result >= 0)
		function_ops_replace(result ? ops : NULL);
	return min(result, 0);
}

/* The new module may match, or may lie where one that matched used to. */
static int function_module_event(struct notifier_block *block, unsigned long state, void *module)
{
	mutex_lock(&function_lock);
	if (state == MODULE_STATE_COMING && function_globs && !function_wants_all() &&
	    function_attach(NULL))
		stm_trace_source_loss(STM_TRACE_FUNCTION_SOURCE, 0);
	mutex_unlock(&function_lock);
	return NOTIFY_DONE;
}

static struct notifier_block function_notifier = { .notifier_call = function_module_event };

static int function_open_channels(char *message)
{
	struct stm_trace_channel *channel;
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		channel = stm_trace_source_channel(STM_TRACE_FUNCTION_SOURCE, cpu);
		if (IS_ERR(channel))
			return stm_trace_refuse(message, PTR_ERR(channel),
						"the STM has no channel left for CPU %u", cpu);
		per_cpu(function_cpus, cpu) = (struct function_cpu){ channel };
	}
	return 0;
}

static void function_stop(struct stm_trace_source *source)
{
	unsigned int cpu;

	mutex_lock(&function_lock);
	function_ops_replace(NULL);
	kvfree(function_globs);
	function_globs = NULL;
	mutex_unlock(&function_lock);

	stm_trace_hooks_detach(&function_rename_hook, 1);
	cancel_delayed_work_sync(&function_reminder);
	for_each_possible_cpu(cpu) {
		stm_trace_channel_free(per_cpu(function_cpus, cpu).channel);
		per_cpu(function_cpus, cpu).channel = NULL;
	}
}

static int function_start(const char *globs, u32 size, bool with_stack, char *message)
{
	int error = function_open_channels(message) ?:
			    stm_trace_hooks_attach(&function_rename_hook, 1, 1, message);

	check_trace_callback_type_task_rename(function_rename_probe);
	if (error)
		return error;
	queue_delayed_work(system_dfl_wq, &function_reminder, FUNCTION_REMINDER_PERIOD);

	mutex_lock(&function_lock);
	function_globs = kvmemdup(globs, size, GFP_KERNEL);
	function_globs_size = size;
	function_with_stack = with_stack;
	error = function_globs ? function_attach(message) : -ENOMEM;
	mutex_unlock(&function_lock);
	return error;
}

static int function_command(struct stm_trace_source *source, u32 command, void *data, u32 size,
			    char *message)
{
	int error = stm_trace_check_start(command, data, size, STM_TRACE_HOOK_STACK, message);
	const struct stm_trace_hook_options *options = data;
	const char *glob, *globs = data + sizeof(*options), *end = data + size;

	if (error)
		return error;
	if (globs == end || end[-1])
		return -EINVAL;
	/* To ftrace these are no globs; they could leave the filter empty. */
	for (glob = globs; glob < end; glob += strlen(glob) + 1)
		if (!*glob || *glob == '!' || isdigit(*glob))
			return stm_trace_refuse(message, -EINVAL, "'%s' cannot name a function",
						glob);
	if (function_globs)
		return -EBUSY;

	error = function_start(globs, end - globs, options->flags, message);
	if (error)
		function_stop(source);
	return error;
}

static struct stm_trace_source function_source = {
	.name = STM_TRACE_FUNCTION_SOURCE,
	.command = function_command,
	.stop = function_stop,
};
module_stm_trace_watching_source(function_source, function_notifier);

MODULE_DESCRIPTION("Function calls through stm_trace");
MODULE_LICENSE("GPL");
