// SPDX-License-Identifier: MIT
/* Scheduling and interrupts as Perfetto's ftrace events, from which it makes the CPUs' tracks. */
#include "perfetto_kernel.h"
#include "output.h"
#include "protobuf.h"

#define MAX_STRING 256

/* Field numbers, by message. */
enum {
	PACKET_FTRACE_EVENTS = 1
};
enum {
	BUNDLE_CPU = 1,
	BUNDLE_EVENT,
	BUNDLE_LAST_READ_TIMESTAMP = 9,
	BUNDLE_PREVIOUS_END_TIMESTAMP
};
enum {
	FTRACE_TIMESTAMP = 1,
	FTRACE_PID
};

#define WAKEUP_FIELDS                                          \
	{                                                      \
		"comm", "pid", "prio", "success", "target_cpu" \
	}

static const struct ftrace_form {
	const char *name;
	unsigned int number;
	const char *fields[7]; /* from number 1 */
} forms[] = {
	{ "sched:sched_switch",
	  4,
	  { "prev_comm", "prev_pid", "prev_prio", "prev_state", "next_comm", "next_pid",
	    "next_prio" } },
	{ "sched:sched_waking", 20, WAKEUP_FIELDS },
	{ "sched:sched_wakeup_new", 114, WAKEUP_FIELDS },
	{ "irq:irq_handler_entry", 36, { "irq", "name" } },
	{ "irq:irq_handler_exit", 37, { "irq", "ret" } },
	{ "irq:softirq_entry", 24, { "vec" } },
	{ "irq:softirq_exit", 25, { "vec" } },
	{ "irq:softirq_raise", 26, { "vec" } },
	{ "power:cpu_frequency", 11, { "state", "cpu_id" } },
	{ "power:cpu_idle", 13, { "state", "cpu_id" } },
};

static const struct stmdecode_field *field_named(const struct stmdecode_event *event,
						 const char *name)
{
	for (size_t i = 0; name && i < event->field_count; i++)
		if (!strcmp(event->fields[i].name, name))
			return &event->fields[i];
	return NULL;
}

const struct ftrace_form *perfetto_ftrace_form(const struct stmdecode_event *event)
{
	if (event->type != STMDECODE_TRACE_EVENT || event->cpu == STMDECODE_NONE)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++)
		if (!strcmp(forms[i].name, event->name))
			return &forms[i];
	return NULL;
}

static char *put_field(char *at, unsigned int number, const struct stmdecode_field *field)
{
	char *text;

	if (field->kind != STMDECODE_FIELD_STRING)
		return pb_number(at, number, field->value);
	text = pb_open(at, number);
	return pb_close(text,
			put_clipped_text(text, field->string, strlen(field->string), MAX_STRING));
}

char *perfetto_put_ftrace(char *at, const struct ftrace_form *form,
			  const struct stmdecode_event *event)
{
	char *bundle = pb_open(at, PACKET_FTRACE_EVENTS), *outer, *inner;

	/* Without these, Perfetto drops what precedes the first event of the last CPU to have one. */
	at = pb_number(bundle, BUNDLE_LAST_READ_TIMESTAMP, 0);
	at = pb_number(at, BUNDLE_PREVIOUS_END_TIMESTAMP, 0);
	outer = pb_open(pb_number(at, BUNDLE_CPU, event->cpu), BUNDLE_EVENT);
	at = pb_number(outer, FTRACE_TIMESTAMP, MIN(event->time, INT64_MAX));
	at = inner = pb_open(pb_number(at, FTRACE_PID, MAX(event->writer->tid, 0)), form->number);
	for (size_t i = 0; i < ARRAY_SIZE(form->fields); i++) {
		const struct stmdecode_field *field = field_named(event, form->fields[i]);

		if (field)
			at = put_field(at, i + 1, field);
	}
	return pb_close(bundle, pb_close(outer, pb_close(inner, at)));
}

unsigned int perfetto_console_priority(const struct stmdecode_event *event)
{
	enum {
		DEBUG = 3,
		INFO,
		WARN,
		ERROR,
		FATAL
	};
	static const unsigned int by_level[] = {
		FATAL, FATAL, FATAL, ERROR, WARN, INFO, INFO, DEBUG
	};

	return by_level[field_named(event, "level")->value % ARRAY_SIZE(by_level)];
}
