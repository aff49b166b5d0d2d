// SPDX-License-Identifier: MIT
/* Events as JSON Lines. */
#include "fragment.h"
#include "mmio.h"
#include "views.h"

#define KEY(name) ",\"" name "\":"
/* Longer strings of a site's are not worth remembering. */
#define SHORT_STRINGS 256

static struct output *const out = &standard_output;
static struct fragment_cache types, writers, sites;

static char *put_text(char *at, const char *text, size_t size)
{
	return put_literal(output_escaped(out, put_literal(at, "\""), text, size, FOR_JSON), "\"");
}

static char *put_string(char *at, const char *string)
{
	return put_text(at, string, strlen(string));
}

/* Unlike put_string(), it never flushes. */
static char *put_short_string(char *at, const char *string)
{
	return put_literal(put_escaped(put_literal(at, "\""), string, strlen(string), FOR_JSON),
			   "\"");
}

static char *put_type(char *at, enum stmdecode_event_type type)
{
	char *start = at;

	if (fragment_recall(&types, type + 1, &at))
		return at;
	at = put_short_string(put_literal(at, "{\"type\":"), stmdecode_event_name(type));
	return fragment_keep(&types, type + 1, start, put_literal(at, KEY("channel")));
}

static char *put_writer(char *at, const struct stmdecode_writer *writer)
{
	char *start = at;

	if (fragment_recall(&writers, writer_key(writer), &at))
		return at;
	if (writer->pid != STMDECODE_NONE)
		at = put_decimal(put_literal(at, KEY("pid")), writer->pid);
	if (writer->tid != STMDECODE_NONE)
		at = put_decimal(put_literal(at, KEY("tid")), writer->tid);
	if (writer->comm[0])
		at = put_short_string(put_literal(at, KEY("comm")), writer->comm);
	if (writer->kind == STMDECODE_WRITER_KERNEL || writer->kind == STMDECODE_WRITER_KERNEL_TASK)
		at = put_literal(at, KEY("kernel") "true");
	return fragment_keep(&writers, writer_key(writer), start, at);
}

static char *put_origin(char *at, const struct stmdecode_event *event,
			char *(*put)(char *at, const char *string))
{
	if (event->name)
		at = put(put_literal(at, KEY("name")), event->name);
	if (!event->site || event->type == STMDECODE_END || !event->site->file[0])
		return at;
	at = put(put_literal(at, KEY("file")), event->site->file);
	return put_decimal(put_literal(at, KEY("line")), event->site->line);
}

static char *put_site(char *at, const struct stmdecode_event *event)
{
	const struct stmdecode_site *site = event->site;
	uint64_t key =
		(uint64_t)event->type << 32 | (2 * site->id + (event->type == STMDECODE_END));
	char *start = at;

	if (fragment_recall(&sites, key, &at))
		return at;
	if (strlen(site->name) + strlen(site->file) > SHORT_STRINGS)
		return put_origin(at, event, put_string);
	return fragment_keep(&sites, key, start, put_origin(at, event, put_short_string));
}

static char *put_loss(char *at, const struct stmdecode_loss *loss)
{
	at = put_short_string(put_literal(at, KEY("cause")), loss->cause);
	if (loss->count)
		at = put_decimal(put_literal(at, KEY("count")), loss->count);
	if (loss->bytes)
		at = put_decimal(put_literal(at, KEY("bytes")), loss->bytes);
	if (!loss->writer_count)
		return at;
	at = put_literal(at, KEY("writers") "[");
	for (size_t i = 0; i < loss->writer_count; i++) {
		at = put_signed(put_literal(at, "{\"channel\":"), loss->writers[i]->channel);
		at = put_literal(put_writer(at, loss->writers[i]), "},");
	}
	return put_literal(at - 1, "]");
}

static char *put_fields(char *at, const struct stmdecode_event *event, bool follows)
{
	for (size_t i = 0; i < event->field_count; i++) {
		const struct stmdecode_field *field = &event->fields[i];

		at = put_literal(
			put_short_string(i || follows ? put_literal(at, ",") : at, field->name),
			":");
		if (field->kind == STMDECODE_FIELD_STRING)
			at = put_string(at, field->string);
		else if (field->kind == STMDECODE_FIELD_SIGNED)
			at = put_signed(at, field->value);
		else
			at = put_decimal(at, field->value);
	}
	return at;
}

/* A trace event's fields may have any name, so they get an object of their own. */
static char *put_own_fields(char *at, const struct stmdecode_event *event)
{
	at = put_literal(at, KEY("fields") "{");
	return put_literal(put_fields(at, event, false), "}");
}

static char *put_stack(char *at, const char *const *stack)
{
	at = put_string(put_literal(at, KEY("stack") "["), *stack);
	while (*++stack)
		at = put_string(put_literal(at, ","), *stack);
	return put_literal(at, "]");
}

static char *put_content(char *at, const struct stmdecode_event *event)
{
	if (event->stream)
		at = put_string(put_literal(at, KEY("stream")), event->stream);
	if (event->text)
		at = put_text(put_literal(at, KEY("text")), event->text, event->text_size);
	if (event->flags & STMDECODE_HAS_VALUE)
		at = put_value(put_literal(at, KEY("value")), event);
	if (event->flags & STMDECODE_HAS_DURATION)
		at = put_decimal(put_literal(at, KEY("duration_ns")), event->duration);
	if (event->size || event->data)
		at = put_decimal(put_literal(at, KEY("size")), event->size);
	if (event->data)
		at = put_literal(output_hex(out, put_literal(at, KEY("data") "\""), event->data,
					    event->size),
				 "\"");
	if (event->stack)
		at = put_stack(at, event->stack);
	if (event->type == STMDECODE_TRACE_EVENT)
		return put_own_fields(at, event);
	return event->loss ? put_loss(at, event->loss) : put_fields(at, event, true);
}

static void show(const struct stmdecode_event *event)
{
	char *at = put_decimal(put_type(output_reserve(out), event->type), event->channel);

	if (event->flags & STMDECODE_FOREIGN)
		at = put_decimal(put_literal(at, KEY("master")), event->master);
	if (event->flags & STMDECODE_HAS_TIME)
		at = put_decimal(put_literal(at, KEY("time_ns")), event->time);
	if (event->flags & STMDECODE_APPROXIMATE)
		at = put_literal(at, KEY("approximate") "true");
	if (event->flags & STMDECODE_HAS_TICKS)
		at = put_decimal(put_literal(at, KEY("ticks")), event->time);
	if (event->cpu != STMDECODE_NONE)
		at = put_decimal(put_literal(at, KEY("cpu")), event->cpu);
	if (event->writer)
		at = put_writer(at, event->writer);
	at = event->site ? put_site(at, event) : put_origin(at, event, put_string);
	output_commit(out, put_literal(put_content(at, event), "}\n"));
}

static void take_event(void *job __maybe_unused, const struct stmdecode_event *event)
{
	if (unlikely(event->mmio))
		mmio_show_named(event, show);
	else
		show(event);
}

const struct view report_json_view = {
	.command = "report",
	.format = "jsonl",
	.help = "the same, as a JSON object a line",
	.event = take_event,
};
