// SPDX-License-Identifier: MIT
/* Events as aligned lines: time, CPU, writer, type, and whatever else the event has. */
#include "fragment.h"
#include "mmio.h"
#include "views.h"

#define TIME_COLUMNS 16
#define WRITER_COLUMNS 26
#define TYPE_COLUMNS 9
#define MAX_INDENT 16

#define PLAIN "\e[m"
#define FAINT "\e[2m"

static struct output *const out = &standard_output;
static struct fragment_cache writers, types;
static bool colour;

static const char *colour_of(enum stmdecode_event_type type)
{
	static const char *const colours[] = {
		[STMDECODE_BEGIN] = "\e[32m",	[STMDECODE_END] = "\e[32m",
		[STMDECODE_INSTANT] = "\e[35m", [STMDECODE_COUNTER] = "\e[36m",
		[STMDECODE_LOSS] = "\e[1;31m",	[STMDECODE_RAW] = "\e[33m",
	};

	return type < ARRAY_SIZE(colours) && colours[type] ? colours[type] : "\e[34m";
}

static inline char *paint(char *at, const char *code)
{
	return colour ? stpcpy(at, code) : at;
}

static inline char *put_spaces(char *at, size_t count)
{
	memset(at, ' ', 2 * MAX_INDENT);
	return at + count;
}

static inline size_t count_digits(uint64_t number)
{
	size_t digits = 1;

	for (; number >= 10; number /= 10)
		digits++;
	return digits;
}

static char *put_time(char *at, const struct stmdecode_event *event)
{
	bool approximate = event->flags & STMDECODE_APPROXIMATE;
	size_t size;

	if (event->flags & STMDECODE_HAS_TIME) {
		size = approximate + count_digits(event->time / NS_PER_SECOND) +
		       strlen(".123456789");
		at = put_spaces(at, TIME_COLUMNS - MIN(size, TIME_COLUMNS));
		*at = '~';
		return put_seconds(at + approximate, event->time);
	}
	if (!(event->flags & STMDECODE_HAS_TICKS))
		return put_spaces(at, TIME_COLUMNS);
	at = put_spaces(at, TIME_COLUMNS - MIN(count_digits(event->time) + 1, TIME_COLUMNS));
	return put_literal(put_decimal(at, event->time), "t");
}

static char *put_cpu(char *at, int cpu)
{
	if (cpu == STMDECODE_NONE)
		return put_literal(at, "      ");
	at = put_literal(put_decimal(put_literal(at, " ["), cpu), "] ");
	return put_spaces(at, cpu < 10);
}

static char *put_writer(char *at, const struct stmdecode_writer *writer)
{
	char *start = at;

	if (!writer)
		return put_spaces(at, WRITER_COLUMNS + 1);
	if (fragment_recall(&writers, writer_key(writer), &at))
		return at;
	at = put_escaped(at, writer->label, strlen(writer->label), FOR_PEOPLE);
	at = put_literal(put_padding(start, at, WRITER_COLUMNS), " ");
	return fragment_keep(&writers, writer_key(writer), start, at);
}

static char *put_type(char *at, enum stmdecode_event_type type)
{
	char *start = at, *name;

	if (fragment_recall(&types, type + 1, &at))
		return at;
	name = paint(at, colour_of(type));
	at = put_padding(name, stpcpy(name, stmdecode_event_name(type)), TYPE_COLUMNS - 1);
	return fragment_keep(&types, type + 1, start, paint(at, PLAIN));
}

static char *put_string(char *at, const char *string)
{
	return output_escaped(out, at, string, strlen(string), FOR_PEOPLE);
}

static char *put_fields(char *at, const struct stmdecode_event *event)
{
	at = put_literal(paint(at, FAINT), " ");
	for (size_t i = 0; i < event->field_count; i++) {
		const struct stmdecode_field *field = &event->fields[i];

		at = put_literal(stpcpy(put_literal(at, " "), field->name), "=");
		if (field->kind == STMDECODE_FIELD_STRING)
			at = put_string(at, field->string);
		else if (field->kind == STMDECODE_FIELD_HEX)
			at = put_hex(put_literal(at, "0x"), field->value, hex_digits(field->value));
		else if (field->kind == STMDECODE_FIELD_SIGNED)
			at = put_signed(at, field->value);
		else
			at = put_decimal(at, field->value);
	}
	return paint(at, PLAIN);
}

static char *put_details(char *at, const struct stmdecode_event *event)
{
	if (event->stream)
		at = put_literal(put_string(put_literal(at, " ["), event->stream), "]");
	at = put_spaces(at, 2 * MIN(event->depth, MAX_INDENT));
	if (event->name && !event->loss)
		at = put_string(put_literal(at, " "), event->name);
	if (event->flags & STMDECODE_HAS_DURATION)
		at = put_literal(put_duration(put_literal(at, " ("), event->duration), ")");
	if (event->flags & STMDECODE_HAS_VALUE && event->size) {
		at = put_hex(put_literal(at, " 0x"), event->value, 2 * event->size);
		at = put_literal(put_value(put_literal(at, " ("), event), ")");
	} else if (event->flags & STMDECODE_HAS_VALUE) {
		at = put_value(event->name ? put_literal(at, " = ") : put_literal(at, " "), event);
	}
	if (event->text)
		at = output_escaped(out, put_literal(at, " "), event->text,
				    without_newline(event->text, event->text_size), FOR_PEOPLE);
	if (event->data) {
		at = event->text ? put_literal(at, "; ") : put_literal(at, " ");
		at = put_literal(put_decimal(at, event->size), " bytes ");
		at = output_hex(out, at - !event->size, event->data, event->size);
	}
	if (event->field_count && !(event->type == STMDECODE_TRACE_EVENT && event->text))
		at = put_fields(at, event);
	for (const char *const *frame = event->stack; frame && *frame; frame++)
		at = put_string(
			put_literal(put_spaces(put_literal(at, "\n"), TIME_COLUMNS), " <- "),
			*frame);
	return at;
}

static void show(const struct stmdecode_event *event)
{
	char *at = paint(output_reserve(out), FAINT);

	at = paint(put_cpu(put_time(at, event), event->cpu), PLAIN);
	at = put_type(put_writer(at, event->writer), event->type);
	output_commit(out, put_literal(put_details(at, event), "\n"));
}

static void take_event(void *job, const struct stmdecode_event *event)
{
	if (unlikely(event->mmio)) {
		mmio_show_line(event, !((const struct job *)job)->unfolded, show);
		return;
	}
	if (unlikely(mmio_held))
		mmio_flush(show);
	show(event);
}

static void show_held(const struct job *job __maybe_unused)
{
	mmio_flush(show);
}

static void begin(const struct job *job)
{
	colour = job->colour;
}

const struct view report_text_view = {
	.command = "report",
	.format = "text",
	.help = "events in order",
	.begin = begin,
	.pause = show_held,
	.end = show_held,
	.event = take_event,
};
