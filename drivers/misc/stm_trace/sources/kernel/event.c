// SPDX-License-Identifier: GPL-2.0
/*
 * Any trace event, as the kernel lays it out. Events come through perf, which
 * delivers each once and touches nothing in tracefs; a trace_export would hear
 * one for every instance that enables it. Only trace_marker, which perf does
 * not see, comes through an export.
 */
#include <linux/cpuhotplug.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/trace.h>

#include "hooks.h"

struct event {
	struct list_head list;
	struct stm_trace_event_choice choice;
	struct perf_event *counters[]; /* by CPU */
};

static DEFINE_MUTEX(event_lock);
static LIST_HEAD(event_list);
static int event_hotplug_state;
/* CPUs that have come online, where perf does not resume what it was counting. */
static struct cpumask event_new_cpus;

static void event_put(const void *entry, u32 size, u32 flags, unsigned long first_frame)
{
	struct stm_trace_cpu *cpu = stm_trace_this_cpu();
	const struct stm_trace_port *port = READ_ONCE(cpu->channel.port);
	u32 bytes = STM_TRACE_PADDED(size) + sizeof(u32);

	stm_trace_task_id(cpu, current);
	stm_trace_put_bytes(port->data, entry, size);
	if (flags & STM_TRACE_HOOK_STACK)
		bytes += stm_trace_put_stack(port, first_frame);
	stm_trace_put_end(port, size, STM_TRACE_EVENT_HIT, bytes);
}

static void event_hit(struct perf_event *counter, struct perf_sample_data *sample,
		      struct pt_regs *regs)
{
	const struct event *event = counter->overflow_handler_context;

	preempt_disable_notrace();
	event_put(sample->raw->frag.data, sample->raw->frag.size, event->choice.flags, _RET_IP_);
	preempt_enable_notrace();
}

static u32 marker_flags;

static void marker_write(struct trace_export *export, const void *entry, unsigned int size)
{
	event_put(entry, size, marker_flags, _RET_IP_);
}

static struct trace_export marker_export = { .write = marker_write, .flags = TRACE_EXPORT_MARKER };

static void event_close(struct event *event, unsigned int cpu)
{
	if (event->counters[cpu])
		perf_event_release_kernel(event->counters[cpu]);
	event->counters[cpu] = NULL;
}

static int event_open(struct event *event, unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = event->choice.id,
		.sample_period = 1,
		/* With the period, an event that carries a count is still one sample. */
		.sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD,
		.pinned = 1,
	};
	struct perf_event *counter;

	event_close(event, cpu);
	counter = perf_event_create_kernel_counter(&attr, cpu, NULL, event_hit, event);
	if (IS_ERR(counter))
		return cpu_online(cpu) ? PTR_ERR(counter) : 0;
	event->counters[cpu] = counter;
	return 0;
}

static void event_reopen(struct work_struct *work)
{
	struct event *event;
	unsigned int cpu;

	mutex_lock(&event_lock);
	for_each_possible_cpu(cpu) {
		if (!cpumask_test_and_clear_cpu(cpu, &event_new_cpus))
			continue;
		list_for_each_entry(event, &event_list, list)
			if (event_open(event, cpu))
				pr_warn("stm_trace: cannot trace %s on CPU %u\n",
					event->choice.name, cpu);
		/* The CPU has been running meanwhile. */
		stm_trace_source_loss(STM_TRACE_EVENT_SOURCE, 0);
	}
	mutex_unlock(&event_lock);
}

static DECLARE_WORK(event_reopen_work, event_reopen);

/* Enabling a tracepoint takes the hotplug lock, so that cannot be done from here. */
static int event_cpu_online(unsigned int cpu)
{
	cpumask_set_cpu(cpu, &event_new_cpus);
	queue_work(system_dfl_wq, &event_reopen_work);
	return 0;
}

static int event_add(const struct stm_trace_event_choice *choice)
{
	struct event *event;
	unsigned int cpu;
	int error = 0;

	if (choice->flags & ~(STM_TRACE_HOOK_STACK | STM_TRACE_HOOK_MARKER))
		return -EINVAL;
	if (choice->flags & STM_TRACE_HOOK_MARKER) {
		if (marker_flags)
			return -EEXIST;
		marker_flags = choice->flags;
		return register_ftrace_export(&marker_export);
	}

	list_for_each_entry(event, &event_list, list)
		if (event->choice.id == choice->id)
			return -EEXIST;
	if (!event_hotplug_state) {
		error = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "stm_trace/event:online",
						  event_cpu_online, NULL);
		if (error < 0)
			return error;
		event_hotplug_state = error;
	}

	event = kzalloc(struct_size(event, counters, nr_cpu_ids), GFP_KERNEL);
	if (!event)
		return -ENOMEM;
	event->choice = *choice;
	list_add_tail(&event->list, &event_list);
	for_each_online_cpu(cpu) {
		error = event_open(event, cpu);
		if (error)
			return error;
	}
	return 0;
}

static int event_start(struct stm_trace_event_choice *choice, u32 size, char *message)
{
	int error = size % sizeof(*choice) ? -EINVAL : 0;

	mutex_lock(&event_lock);
	for (; size && !error; size -= sizeof(*choice), choice++) {
		choice->name[sizeof(choice->name) - 1] = '\0';
		error = event_add(choice);
		if (error)
			error = stm_trace_refuse(message, error, "the kernel refuses %s: %pe",
						 choice->name, ERR_PTR(error));
	}
	mutex_unlock(&event_lock);
	return error;
}

static int event_command(struct stm_trace_source *source, u32 command, void *data, u32 size,
			 char *message)
{
	const u32 head = sizeof(struct stm_trace_hook_options);

	switch (command) {
	case STM_TRACE_EVENT_ADD_FORMAT:
		stm_trace_add_metadata(STM_TRACE_EVENT_FORMAT, data, size);
		return 0;
	case STM_TRACE_EVENT_ADD_STRINGS:
		stm_trace_add_metadata(STM_TRACE_EVENT_STRINGS, data, size);
		return 0;
	default:
		return stm_trace_check_start(command, data, size, 0, message) ?:
			       event_start(data + head, size - head, message);
	}
}

static void event_stop(struct stm_trace_source *source)
{
	struct event *event, *next;
	unsigned int cpu;

	if (event_hotplug_state)
		cpuhp_remove_state_nocalls(event_hotplug_state);
	event_hotplug_state = 0;
	flush_work(&event_reopen_work);
	if (marker_flags)
		unregister_ftrace_export(&marker_export);

	/* Closing waits for a grace period for each event, so all fall silent first. */
	list_for_each_entry(event, &event_list, list)
		for_each_possible_cpu(cpu)
			if (event->counters[cpu])
				perf_event_disable(event->counters[cpu]);
	synchronize_rcu();
	marker_flags = 0;

	list_for_each_entry_safe(event, next, &event_list, list) {
		for_each_possible_cpu(cpu)
			event_close(event, cpu);
		list_del(&event->list);
		kfree(event);
	}
}

static struct stm_trace_source event_source = {
	.name = STM_TRACE_EVENT_SOURCE,
	.command = event_command,
	.stop = event_stop,
};
module_stm_trace_source(event_source);

MODULE_DESCRIPTION("Trace events through stm_trace");
MODULE_LICENSE("GPL");
