// SPDX-License-Identifier: MIT
/* Trace events: their fields by their formats, and their text by libtraceevent. */
#include "digits.h"
#include "kernel_formats.h"

#include <stdlib.h>

struct scratch {
	/* Zeros follow the entry, as far as a 16-bit offset and length can reach. */
	uint8_t entry[2 * (UINT16_MAX + 1) + MAX_EVENT_SIZE];
	char strings[2 * MAX_EVENT_SIZE + KERNEL_FIELDS + DIGITS_ROOM];
	struct trace_seq text;
};

/* Where in an entry of @size bytes a field's bytes are. Returns false if that is outside. */
static bool locate(const struct tep_format_field *field, const uint8_t *entry, size_t size,
		   size_t *offset, size_t *length)
{
	*offset = field->offset;
	*length = (size_t)field->size ?: size - field->offset;
	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		*offset = load_le(entry + field->offset, 2);
		*length = load_le(entry + field->offset + 2, 2);
		if (field->flags & TEP_FIELD_IS_RELATIVE)
			*offset += field->offset + field->size;
	}
	return *offset + *length <= size;
}

static bool is_number(const struct tep_format_field *field)
{
	return !(field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC)) && field->size &&
	       field->size <= 8 && powerof2(field->size);
}

static struct stmdecode_field read_number(const struct tep_format_field *field,
					  const uint8_t *bytes)
{
	struct stmdecode_field number = { field->name, STMDECODE_FIELD_UNSIGNED,
					  load_le(bytes, field->size), NULL };
	unsigned int unused = 64 - 8 * field->size;

	if (field->flags & TEP_FIELD_IS_POINTER) {
		number.kind = STMDECODE_FIELD_HEX;
	} else if (field->flags & TEP_FIELD_IS_SIGNED) {
		number.kind = STMDECODE_FIELD_SIGNED;
		number.value = (int64_t)(number.value << unused) >> unused;
	}
	return number;
}

/* Arrays of anything but characters are given in hex. Returns false if a field is outside. */
static bool read_fields(struct kernel_event *k, const struct tep_event *event,
			struct scratch *scratch, size_t size)
{
	char *at = scratch->strings, *end = at + sizeof(scratch->strings);
	size_t offset, length;

	for (const struct tep_format_field *field = event->format.fields; field;
	     field = field->next) {
		const uint8_t *bytes;

		if (!locate(field, scratch->entry, size, &offset, &length))
			return false;
		bytes = scratch->entry + offset;
		if (k->event.field_count == KERNEL_FIELDS)
			continue;
		if (is_number(field)) {
			k->fields[k->event.field_count++] = read_number(field, bytes);
			continue;
		}
		if (2 * length + DIGITS_ROOM >= (size_t)(end - at))
			return false;
		kernel_add_string(k, field->name, at);
		if (field->flags & TEP_FIELD_IS_STRING)
			at = mempcpy(at, bytes, strnlen((const char *)bytes, length));
		else
			for (size_t i = 0; i < length; i++)
				at = put_hex(at, bytes[i], 2);
		*at++ = '\0';
	}
	return true;
}

static void print_entry(struct kernel_event *k, const struct event_format *format,
			struct scratch *scratch, size_t size)
{
	struct tep_record record = { .data = scratch->entry, .size = size };
	struct trace_seq *text = &scratch->text;

	if (!text->buffer)
		trace_seq_init(text);
	trace_seq_reset(text);
	tep_print_event(format->event->tep, text, &record, "%s", TEP_PRINT_INFO);
	/* libtraceevent marks a format that it finds it cannot print after all. */
	if (text->state == TRACE_SEQ__GOOD && !(format->event->flags & TEP_EVENT_FL_FAILED))
		event_set_text(&k->event, text->buffer,
			       text->len - (text->len && text->buffer[text->len - 1] == '\n'));
}

static bool take_hit(struct stmdecode *d, void *state, const struct record *record)
{
	const struct event_format *format;
	struct scratch *scratch = state;
	size_t size, frames;
	struct kernel_event k;
	bool whole;

	if (!record_has_words(record, 1 + EVENT_HEAD_SIZE / 4, SIZE_MAX))
		return false;
	size = word_from_end(record, 1);
	if (size < EVENT_HEAD_SIZE || size > MIN(MAX_EVENT_SIZE, record->size - 4))
		return false;
	frames = (record->size - 4 - STM_TRACE_PADDED(size)) / 4;
	format = formats_find(d, load_le(record->payload, 2));
	if (!format) {
		records_show_raw(d, record, "a trace event whose format is not known");
		return true;
	}
	if (size < format->least_size || frames > STM_TRACE_MAX_FRAMES)
		return false;

	kernel_begin(d, &k, STMDECODE_TRACE_EVENT, record->packet, record->channel);
	kernel_by_thread(d, &k, load_le(record->payload + 4, 4));
	k.event.site = &format->site.shown;
	k.event.name = format->name;
	kernel_add_stack(d, &k, record->payload + STM_TRACE_PADDED(size), frames);

	memcpy(scratch->entry, record->payload, size);
	whole = read_fields(&k, format->event, scratch, size);
	if (whole && format->printable && !d->options.without_log_text)
		print_entry(&k, format, scratch, size);
	memset(scratch->entry, 0, size);
	if (whole)
		event_deliver(d, &k.event);
	return whole;
}

static void clear(void *state)
{
	struct scratch *scratch = state;

	if (scratch->text.buffer)
		trace_seq_destroy(&scratch->text);
}

const struct source trace_event_source = {
	.name = STM_TRACE_EVENT_SOURCE,
	.first_record_type = STM_TRACE_EVENT_HIT,
	.last_record_type = STM_TRACE_EVENT_HIT,
	.state_size = sizeof(struct scratch),
	.take_record = take_hit,
	.clear = clear,
};
