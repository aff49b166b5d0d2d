// SPDX-License-Identifier: MIT
/* The records of "sched" and "irq", with the names, fields and text of Linux's own events. */
#include "digits.h"
#include "kernel.h"

#include <stdarg.h>
#include <stdio.h>

#define MAX_HANDLER_NAME 64
#define STATE_PREEMPTED 0x100

struct task {
	const char *comm;
	int tid, priority;
	char idle_name[sizeof("swapper/-2147483648")];
};

static const char *const sched_events[] = STM_TRACE_SCHED_EVENTS;
static const char *const irq_events[] = STM_TRACE_IRQ_EVENTS;

static __printf(3, 4) void deliver(struct stmdecode *d, struct kernel_event *k, const char *format,
				   ...)
{
	va_list arguments;

	if (!d->options.without_log_text) {
		va_start(arguments, format);
		event_set_text(&k->event, d->text,
			       vsnprintf(d->text, sizeof(d->text), format, arguments));
		va_end(arguments);
	}
	event_deliver(d, &k->event);
}

static void begin(struct stmdecode *d, struct kernel_event *k, const struct record *record,
		  const char *name, uint32_t running)
{
	kernel_begin(d, k, STMDECODE_TRACE_EVENT, record->packet, record->channel);
	kernel_by_thread(d, k, running);
	k->event.name = name;
}

static void read_task(struct stmdecode *d, struct task *task, uint32_t word, int cpu)
{
	const struct writer *writer;

	task->tid = STM_TRACE_TASK_ID(word);
	task->priority = STM_TRACE_TASK_PRIORITY(word);
	if (task->tid) {
		writer = map_get(&d->dictionary.contexts, task->tid);
		task->comm = writer && writer->named ? writer->shown.comm : "<...>";
	} else {
		*put_signed(stpcpy(task->idle_name, "swapper/"), cpu) = '\0';
		task->comm = task->idle_name;
	}
}

static const char *state_name(uint32_t state)
{
	static const char *const names[] = { "R", "S", "D", "T", "t", "X", "Z", "P", "I" };

	return state & STATE_PREEMPTED ? "R+" : names[__builtin_ffs(state % STATE_PREEMPTED)];
}

static bool take_switch(struct stmdecode *d, const struct record *record)
{
	struct kernel_event k;
	struct task prev, next;
	uint32_t state;

	if (!record_has_words(record, 3, 3 + STM_TRACE_MAX_FRAMES))
		return false;
	state = word_from_end(record, 1);
	begin(d, &k, record, sched_events[STM_TRACE_SCHED_SWITCH],
	      STM_TRACE_TASK_ID(word_from_end(record, 3)));
	read_task(d, &prev, word_from_end(record, 3), k.event.cpu);
	read_task(d, &next, word_from_end(record, 2), k.event.cpu);
	kernel_add_string(&k, "prev_comm", prev.comm);
	kernel_add_number(&k, "prev_pid", prev.tid);
	kernel_add_number(&k, "prev_prio", prev.priority);
	kernel_add_number(&k, "prev_state", state);
	kernel_add_string(&k, "next_comm", next.comm);
	kernel_add_number(&k, "next_pid", next.tid);
	kernel_add_number(&k, "next_prio", next.priority);
	kernel_add_stack(d, &k, record->payload, record->size / 4 - 3);
	deliver(d, &k,
		"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s ==> next_comm=%s next_pid=%d next_prio=%d",
		prev.comm, prev.tid, prev.priority, state_name(state), next.comm, next.tid,
		next.priority);
	return true;
}

static bool take_wakeup(struct stmdecode *d, const struct record *record, const char *name)
{
	struct kernel_event k;
	struct task task;
	int cpu;

	if (!record_has_words(record, 3, 3))
		return false;
	cpu = word_from_end(record, 2);
	begin(d, &k, record, name, word_from_end(record, 1));
	read_task(d, &task, word_from_end(record, 3), cpu);
	kernel_add_string(&k, "comm", task.comm);
	kernel_add_number(&k, "pid", task.tid);
	kernel_add_number(&k, "prio", task.priority);
	kernel_add_number(&k, "target_cpu", cpu);
	deliver(d, &k, "comm=%s pid=%d prio=%d target_cpu=%03d", task.comm, task.tid, task.priority,
		cpu);
	return true;
}

static bool take_interrupt(struct stmdecode *d, const struct record *record)
{
	static const char *const actions[] = { "HI",	   "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
					       "IRQ_POLL", "TASKLET", "SCHED",	"HRTIMER", "RCU" };
	char name[MAX_HANDLER_NAME + 1] = "";
	struct kernel_event k;
	uint32_t hook, value;

	if (!record_has_words(record, 2, 2 + MAX_HANDLER_NAME / 4))
		return false;
	hook = STM_TRACE_INTERRUPT_HOOK(word_from_end(record, 1));
	value = STM_TRACE_INTERRUPT_VALUE(word_from_end(record, 1));
	if (hook >= ARRAY_SIZE(irq_events))
		return false;
	begin(d, &k, record, irq_events[hook], word_from_end(record, 2));

	if (hook == STM_TRACE_IRQ_ENTRY) {
		memcpy(name, record->payload, record->size - 8);
		kernel_add_number(&k, "irq", value);
		kernel_add_string(&k, "name", name);
		deliver(d, &k, "irq=%u name=%s", value, name);
	} else if (hook == STM_TRACE_IRQ_EXIT) {
		kernel_add_number(&k, "irq", value / 4);
		kernel_add_number(&k, "ret", value % 4);
		deliver(d, &k, "irq=%u ret=%s", value / 4, value % 4 ? "handled" : "unhandled");
	} else {
		kernel_add_number(&k, "vec", value);
		deliver(d, &k, "vec=%u [action=%s]", value,
			value < ARRAY_SIZE(actions) ? actions[value] : "?");
	}
	return true;
}

static bool take_record(struct stmdecode *d, void *state __maybe_unused,
			const struct record *record)
{
	switch (STM_TRACE_TYPE(record->trailer)) {
	case STM_TRACE_SWITCH:
		return take_switch(d, record);
	case STM_TRACE_WAKING:
		return take_wakeup(d, record, sched_events[STM_TRACE_SCHED_WAKING]);
	case STM_TRACE_WAKEUP_NEW:
		return take_wakeup(d, record, sched_events[STM_TRACE_SCHED_NEW]);
	default:
		return take_interrupt(d, record);
	}
}

const struct source sched_source = {
	.name = STM_TRACE_SCHED_SOURCE,
	.first_record_type = STM_TRACE_SWITCH,
	.last_record_type = STM_TRACE_INTERRUPT,
	.take_record = take_record,
};
