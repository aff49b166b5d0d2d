// SPDX-License-Identifier: MIT
/* The kernel's log. */
#include "kernel.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <stm_trace/console.h>

#define MAX_MESSAGE 8192

struct console {
	bool begun;
	uint32_t next; /* sequence number */
	char line[MAX_MESSAGE + 1];
	char text[MAX_MESSAGE];
};

/* "<6>[   12.345678][   T70] ", of which the kernel may be set to leave out either bracket. */
struct prefix {
	int length;
	unsigned int priority;
	bool timed;
	uint64_t time_ns;
};

static struct prefix read_prefix(const char *line)
{
	struct prefix prefix = { 0 };
	unsigned int seconds, micros;
	int more = 0, level_length;

	sscanf(line, "<%4u>%n", &prefix.priority, &prefix.length);
	level_length = prefix.length;
	sscanf(line + prefix.length, "[%9u.%6u]%n", &seconds, &micros, &more);
	if (more) {
		prefix.timed = true;
		prefix.time_ns = (uint64_t)seconds * NS_PER_SECOND + micros * 1000ULL;
		prefix.length += more;
	}
	more = 0;
	sscanf(line + prefix.length, "[ %*1[TC]%*9u]%n", &more);
	prefix.length += more;
	prefix.length += prefix.length > level_length && line[prefix.length] == ' ';
	return prefix;
}

/* Each line of a message repeats the prefix. Returns the size of the text, less its newline. */
static size_t join_lines(char *text, const char *lines, size_t prefix_length)
{
	char *at = text;

	for (const char *end, *line = lines; *line; line = end + !!*end) {
		if (line != lines)
			*at++ = '\n';
		if (!strncmp(line, lines, prefix_length))
			line += prefix_length;
		end = strchrnul(line, '\n');
		at = mempcpy(at, line, end - line);
	}
	return at - text;
}

static void report_missed(struct stmdecode *d, const struct record *record, uint32_t count)
{
	struct stmdecode_loss loss = { .cause = "source", .count = count };
	struct stmdecode_event event;
	char text[64];

	event_on(d, &event, STMDECODE_LOSS, record->packet, record->channel);
	event.writer = NULL;
	event.name = STM_TRACE_CONSOLE_SOURCE;
	event.loss = &loss;
	event_set_text(&event, text,
		       snprintf(text, sizeof(text),
				"%" PRIu32 " of the kernel's messages %s missing", count,
				count == 1 ? "is" : "are"));
	event_deliver(d, &event);
}

static bool take_message(struct stmdecode *d, void *state, const struct record *record)
{
	static const char *const levels[] = { "emerg",	 "alert",  "crit", "err",
					      "warning", "notice", "info", "debug" };
	size_t size = record->size - sizeof(struct stm_trace_message);
	struct console *console = state;
	uint32_t sequence, flags;
	struct kernel_event k;
	struct prefix prefix;

	if (!record->packet || size > MAX_MESSAGE)
		return false;
	sequence = LOAD_MEMBER(record->payload, stm_trace_message, sequence);
	flags = LOAD_MEMBER(record->payload, stm_trace_message, flags);
	if (console->begun && !(flags & STM_TRACE_MESSAGE_FIRST) &&
	    (int32_t)(sequence - console->next) > 0)
		report_missed(d, record, sequence - console->next);
	console->begun = true;
	console->next = sequence + 1;

	memcpy(console->line, record->payload + sizeof(struct stm_trace_message), size);
	console->line[size] = '\0';
	prefix = read_prefix(console->line);

	kernel_begin(d, &k, STMDECODE_CONSOLE, record->packet, record->channel);
	event_set_text(&k.event, console->text,
		       join_lines(console->text, console->line, prefix.length));
	k.event.name = levels[prefix.priority % ARRAY_SIZE(levels)];
	kernel_add_number(&k, "level", prefix.priority % ARRAY_SIZE(levels));
	if (prefix.priority / ARRAY_SIZE(levels))
		kernel_add_number(&k, "facility", prefix.priority / ARRAY_SIZE(levels));
	/* The event's own time is when it was sent. */
	if (flags & STM_TRACE_MESSAGE_EARLIER)
		kernel_add_number(&k, "earlier", true);
	if (flags & STM_TRACE_MESSAGE_EARLIER && prefix.timed)
		kernel_add_number(&k, "logged_ns", prefix.time_ns);
	event_deliver(d, &k.event);
	return true;
}

const struct source console_source = {
	.name = STM_TRACE_CONSOLE_SOURCE,
	.first_record_type = STM_TRACE_MESSAGE,
	.last_record_type = STM_TRACE_MESSAGE,
	.state_size = sizeof(struct console),
	.take_record = take_message,
};
