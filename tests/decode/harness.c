// SPDX-License-Identifier: MIT
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

void add_line(struct buffer *lines, const char *format, ...)
{
	va_list arguments;
	char *text;
	int size;

	va_start(arguments, format);
	size = vasprintf(&text, format, arguments);
	va_end(arguments);
	assert_true(size >= 0);
	append(lines, text, size);
	free(text);
}

static void add_content(struct buffer *lines, const struct stmdecode_event *event)
{
	if (event->stream)
		add_line(lines, " [%s]", event->stream);
	if (event->name)
		add_line(lines, " %s", event->name);
	if (event->flags & STMDECODE_HAS_VALUE)
		add_line(lines, " %#jx", (uintmax_t)event->value);
	if (event->text)
		add_line(lines, " '%.*s'", event->text_size, event->text);
	for (size_t i = 0; event->data && i < event->size; i++)
		append(lines,
		       (char[]){ ' ', "0123456789abcdef"[event->data[i] >> 4],
				 "0123456789abcdef"[event->data[i] & 0xf] } +
			       !!i,
		       3 - !!i);
	for (size_t i = 0; i < event->field_count; i++) {
		const struct stmdecode_field *field = &event->fields[i];

		if (field->kind == STMDECODE_FIELD_STRING)
			add_line(lines, " %s=%s", field->name, field->string);
		else
			add_line(lines, " %s=%#jx", field->name, (uintmax_t)field->value);
	}
}

static void take_event(void *context, const struct stmdecode_event *event)
{
	struct run *run = context;

	run->losses += !!event->loss;
	if (event->loss && run->hides_loss)
		return;
	if (event->writer)
		add_line(&run->lines, "%s: ", event->writer->label);
	add_line(&run->lines, "%s", stmdecode_event_name(event->type));
	if (event->loss) {
		add_line(&run->lines, " %s", event->loss->cause);
		for (size_t i = 0; i < event->loss->writer_count; i++)
			add_line(&run->lines, " <%s>", event->loss->writers[i]->label);
	} else {
		add_content(&run->lines, event);
		append(&run->moments, &(struct moment){ event->time, event->flags },
		       sizeof(struct moment));
	}
	if (run->shows_time && event->flags & STMDECODE_HAS_TIME)
		add_line(&run->lines, " @%s%ju", event->flags & STMDECODE_APPROXIMATE ? "~" : "",
			 (uintmax_t)event->time);
	add_line(&run->lines, "\n");
}

void run_begin(struct run *run)
{
	run->options.event = run->options.packets ? NULL : take_event;
	run->options.context = run;
	run->decoder = stmdecode_new(&run->options);
	assert_non_null(run->decoder);
}

void run_feed(struct run *run, const uint8_t *bytes, size_t size)
{
	for (size_t piece; size; bytes += piece, size -= piece) {
		piece = 1 + random_below(1 << random_below(15));
		piece = MIN(piece, size);
		if (stmdecode_feed(run->decoder, bytes, piece))
			fail_msg("%s", stmdecode_error(run->decoder));
	}
}

void run_finish(struct run *run)
{
	if (stmdecode_finish(run->decoder))
		fail_msg("%s", stmdecode_error(run->decoder));
}

void run_over(struct run *run, const struct buffer *capture)
{
	const size_t piece = 50000;

	run_begin(run);
	for (size_t at = 0; run->previews && at < capture->size; at += piece)
		if (!stmdecode_preview(run->decoder, capture->bytes + at,
				       MIN(capture->size - at, piece)))
			break;
	run_feed(run, capture->bytes, capture->size);
	run_finish(run);
}

const char *lines_of(struct buffer *lines)
{
	append(lines, "", 1);
	lines->size--;
	return (const char *)lines->bytes;
}

void expect_lines(struct run *run, const char *expected)
{
	const char *actual = lines_of(&run->lines);
	size_t line = 1, start = 0, at;

	for (at = 0; actual[at] && actual[at] == expected[at]; at++) {
		line += actual[at] == '\n';
		start = actual[at] == '\n' ? at + 1 : start;
	}
	if (actual[at] != expected[at])
		fail_msg("from line %zu, expected:\n%.400s\nbut got:\n%.400s", line,
			 expected + start, actual + start);
	run->lines.size = 0;
}

void run_clear(struct run *run)
{
	stmdecode_free(run->decoder);
	buffer_clear(&run->lines);
	buffer_clear(&run->moments);
}
