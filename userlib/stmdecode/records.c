// SPDX-License-Identifier: MIT
/* Turns whole records into events and metadata. */
#include "events.h"
#include "sources.h"

#define CONTEXT_SIZE 4

void records_show_raw(struct stmdecode *d, const struct record *record, const char *why)
{
	bool of_site = record->trailer & STM_TRACE_SITE_BIT;
	const struct site *site =
		of_site ? dictionary_site(&d->dictionary, STM_TRACE_SITE_ID(record->trailer)) :
			  NULL;
	struct stmdecode_field field = { "trailer", STMDECODE_FIELD_HEX, record->trailer, NULL };
	struct stmdecode_event event;

	event_on(d, &event, STMDECODE_RAW, record->packet, record->channel);
	event_set_text(&event, why, strlen(why));
	event_set_data(&event, record->payload, record->size);
	event.site = site ? &site->shown : NULL;
	event.name = site ? site->shown.name : NULL;
	event.fields = &field;
	event.field_count = 1;
	event_deliver(d, &event);
}

static void show_misfit(struct stmdecode *d, const struct record *record)
{
	records_show_raw(d, record, "the payload does not fit");
}

/* Whether the payload is nothing, or a context on a channel of the kernel's. */
static inline bool holds_at_most_context(const struct record *record)
{
	return !record->size || (record->size == CONTEXT_SIZE && record->channel->trusted);
}

/* Credits the event to the context in the payload, if there is one. Returns its writer. */
static inline struct writer *credit(struct stmdecode *d, struct stmdecode_event *event,
				    const struct record *record)
{
	if (!record->size)
		return record->channel->writer;
	return event_in_context(d, event, load_le(record->payload, CONTEXT_SIZE));
}

static const struct format *format_of(struct stmdecode *d, struct site *site)
{
	if (unlikely(!site->compiled)) {
		site->compiled = true;
		site->format = dictionary_allocate(&d->dictionary, format_size(site->shown.name));
		if (site->format && !format_compile(site->format, site->shown.name, site->kernel))
			site->format = NULL;
	}
	return site->format;
}

static inline bool read_log(struct stmdecode *d, struct stmdecode_event *event,
			    const struct record *record, struct site *site)
{
	const struct format *format = format_of(d, site);
	struct arguments arguments;
	ptrdiff_t used;

	if (!format)
		return false;
	if (format->all_decimal && record->size == 4 * format->count &&
	    !d->options.without_log_text) {
		event_set_text(event, d->text,
			       format_print_decimals(d->text, format, record->payload));
		return true;
	}
	used = format_unpack(format, &site->packing, record->payload, record->size, &arguments);
	if (used < 0 || STM_TRACE_PADDED((uint32_t)used) != record->size)
		return false;
	if (!d->options.without_log_text)
		event_set_text(event, d->text, format_print(d->text, format, &arguments));
	return true;
}

static inline bool read_site(struct stmdecode *d, struct stmdecode_event *event,
			     const struct record *record, struct site *site)
{
	if (site->kind == STM_TRACE_SITE_LOG)
		return read_log(d, event, record, site);

	if (site->kind == STM_TRACE_SITE_BEGIN && holds_at_most_context(record)) {
		event->type = STMDECODE_BEGIN;
		slice_begin(d, event, credit(d, event, record), record->channel, site);
	} else if (site->kind == STM_TRACE_SITE_INSTANT && holds_at_most_context(record)) {
		event->type = STMDECODE_INSTANT;
		credit(d, event, record);
	} else if (site->kind == STM_TRACE_SITE_COUNTER && record->size == 8) {
		event->type = STMDECODE_COUNTER;
		event_set_value(event, load_le(record->payload, 8), 0);
		event->flags |= STMDECODE_SIGNED;
	} else {
		return false;
	}
	event->name = site->shown.name;
	return true;
}

static void take_unknown_site(struct stmdecode *d, const struct record *record)
{
	struct writer *writer = NULL;

	records_show_raw(d, record, "unknown call site");
	/* It may have been a begin, whose end must not close another. */
	if (!record->size)
		writer = record->channel->writer;
	else if (holds_at_most_context(record))
		writer = map_get(&d->dictionary.contexts, load_le(record->payload, CONTEXT_SIZE));
	if (writer)
		writer->slices.size = 0;
}

static noinline void take_site(struct stmdecode *d, const struct record *record)
{
	struct site *site = dictionary_site(&d->dictionary, STM_TRACE_SITE_ID(record->trailer));
	struct stmdecode_event event;

	/* This work hides the wait for the site's kind, on which the next branch turns. */
	event_on(d, &event, STMDECODE_LOG, record->packet, record->channel);
	if (unlikely(!site)) {
		take_unknown_site(d, record);
	} else if (likely(read_site(d, &event, record, site))) {
		event.site = &site->shown;
		event_deliver(d, &event);
	} else {
		show_misfit(d, record);
	}
}

static void take_value64(struct stmdecode *d, const struct record *record)
{
	struct stmdecode_event event;

	event_on(d, &event, STMDECODE_VALUE, record->packet, record->channel);
	event_set_value(&event, load_le(record->payload, 8), 8);
	event_deliver(d, &event);
}

static void take_buffer(struct stmdecode *d, const struct record *record)
{
	struct stmdecode_event event;

	event_on(d, &event, STMDECODE_BUFFER, record->packet, record->channel);
	event_set_data(&event, record->payload, record->size);
	event_deliver(d, &event);
}

static void take_end(struct stmdecode *d, const struct record *record)
{
	struct stmdecode_event event;

	if (!holds_at_most_context(record)) {
		show_misfit(d, record);
		return;
	}
	event_on(d, &event, STMDECODE_END, record->packet, record->channel);
	slice_end(d, &event, credit(d, &event, record), record->channel);
	event_deliver(d, &event);
}

static void take_text(struct stmdecode *d, const struct record *record)
{
	const uint8_t *context = record->payload + STM_TRACE_PADDED(record->size) - CONTEXT_SIZE;
	size_t size = record->size - CONTEXT_SIZE;
	struct stmdecode_event event;

	event_on(d, &event, STMDECODE_TEXT, record->packet, record->channel);
	event_in_context(d, &event, load_le(context, CONTEXT_SIZE));
	if (STM_TRACE_TYPE(record->trailer) == STM_TRACE_NAMED_TEXT) {
		const struct site *console =
			dictionary_site(&d->dictionary, load_le(context - 4, 4));

		size -= 4;
		event.stream = console && console->kind == STM_TRACE_SITE_CONSOLE ?
				       console->shown.name :
				       NULL;
	}
	event_set_text(&event, record->payload, size);
	event_deliver(d, &event);
}

static void take_trigger(struct stmdecode *d, const struct record *record)
{
	struct stmdecode_event event;

	event_on(d, &event, STMDECODE_TRIGGER, record->packet, record->channel);
	credit(d, &event, record);
	event_deliver(d, &event);
}

static void take_device(struct stmdecode *d, const struct record *record)
{
	const uint8_t *device = record->payload;

	if (LOAD_MEMBER(device, stm_trace_device_state, recording) != d->layout.recording)
		return;
	d->layout.device_flags = LOAD_MEMBER(device, stm_trace_device_state, flags);
	d->losses.victims_known = false;
	if (LOAD_MEMBER(device, stm_trace_device_state, phase) == STM_TRACE_PHASE_SUSPEND) {
		channels_cut(d, record->packet);
		loss_note(d, LOSS_SUSPEND, record->packet, NULL, 0);
		channels_note_gap(d, false);
	}
}

static void take_loss(struct stmdecode *d, const struct record *record)
{
	loss_add_told(d, record->payload);
}

static void leave_to_scout(struct stmdecode *d __maybe_unused,
			   const struct record *record __maybe_unused)
{
}

#define EXACTLY(size) .least = (size), .most = (size)
#define AT_LEAST(size) .least = (size), .most = STM_TRACE_MAX_PAYLOAD

static const struct record_type {
	void (*take)(struct stmdecode *d, const struct record *record);
	void (*define)(struct dictionary *dictionary, const uint8_t *payload, size_t size,
		       bool correct);
	uint32_t least, most;
	bool from_anyone;
} record_types[STM_TRACE_FIRST_SOURCE_TYPE] = {
	[STM_TRACE_VALUE64] = { take_value64, EXACTLY(8), .from_anyone = true },
	[STM_TRACE_BUFFER] = { take_buffer, AT_LEAST(0), .from_anyone = true },
	[STM_TRACE_END] = { take_end, AT_LEAST(0), .from_anyone = true },
	[STM_TRACE_RESET] = { owners_take_reset, EXACTLY(sizeof(struct stm_trace_reset)),
			      .from_anyone = true },
	[STM_TRACE_TEXT] = { take_text, AT_LEAST(CONTEXT_SIZE) },
	[STM_TRACE_NAMED_TEXT] = { take_text, AT_LEAST(4 + CONTEXT_SIZE) },
	[STM_TRACE_TRIGGER] = { take_trigger, EXACTLY(CONTEXT_SIZE) },
	[STM_TRACE_HELLO] = { leave_to_scout, AT_LEAST(0) },
	[STM_TRACE_DEVICE] = { take_device, AT_LEAST(sizeof(struct stm_trace_device_state)) },
	[STM_TRACE_CLOCK_MARK] = { leave_to_scout, AT_LEAST(0) },
	[STM_TRACE_CLOCK] = { leave_to_scout, AT_LEAST(0) },
	[STM_TRACE_OWNER] = { .define = dictionary_add_owner,
			      AT_LEAST(sizeof(struct stm_trace_owner)) },
	[STM_TRACE_THREAD] = { .define = dictionary_add_thread,
			       AT_LEAST(sizeof(struct stm_trace_thread)) },
	[STM_TRACE_SITES] = { .define = dictionary_add_sites,
			      AT_LEAST(sizeof(struct stm_trace_sites)) },
	[STM_TRACE_LOSS] = { take_loss, AT_LEAST(sizeof(struct stm_trace_loss)) },
	[STM_TRACE_HW_EVENT_NAME] = { .define = dictionary_add_hw_event, AT_LEAST(4) },
};

/* Returns NULL unless a trailer is of a known type and has a length that suits it. */
static inline const struct record_type *type_of(uint32_t trailer)
{
	const struct record_type *type = record_types;

	if (STM_TRACE_TYPE(trailer) < ARRAY_SIZE(record_types))
		type += STM_TRACE_TYPE(trailer);
	if (!type->take && !type->define)
		return NULL;
	return STM_TRACE_BYTES(trailer) - type->least <= type->most - type->least ? type : NULL;
}

void records_take(struct stmdecode *d, const struct record *record)
{
	const struct record_type *type;

	if (record->trailer & STM_TRACE_SITE_BIT) {
		take_site(d, record);
		return;
	}
	type = type_of(record->trailer);
	if (!type) {
		if (!record->channel->trusted || !sources_take_record(d, record))
			records_show_raw(d, record, "unknown type or length");
	} else if (!type->from_anyone && !record->channel->trusted) {
		records_show_raw(d, record, "a record of the kernel's on a channel that is not");
	} else if (type->take) {
		type->take(d, record);
	} else {
		type->define(&d->dictionary, record->payload, record->size, true);
	}
}

static void define(struct stmdecode *d, uint32_t trailer, const uint8_t *payload, bool correct)
{
	const struct record_type *type = type_of(trailer);

	if (type && type->define)
		type->define(&d->dictionary, payload, STM_TRACE_BYTES(trailer), correct);
	else if (type == &record_types[STM_TRACE_LOSS])
		loss_add_told(d, payload);
}

void records_take_early(struct stmdecode *d, uint32_t trailer, const uint8_t *payload)
{
	if (STM_TRACE_TYPE(trailer) < STM_TRACE_FIRST_SOURCE_TYPE)
		define(d, trailer, payload, false);
	else
		sources_take_record(d, &(struct record){ NULL, NULL, trailer,
							 STM_TRACE_BYTES(trailer), payload });
}

void records_take_metadata(struct stmdecode *d, uint32_t trailer, const uint8_t *payload)
{
	if (type_of(trailer) == &record_types[STM_TRACE_DEVICE])
		scout_take_announcement(d, payload);
	else if (STM_TRACE_TYPE(trailer) < STM_TRACE_FIRST_SOURCE_TYPE)
		define(d, trailer, payload, true);
	else if (!d->previewing)
		sources_take_record(d, &(struct record){ NULL, NULL, trailer,
							 STM_TRACE_BYTES(trailer), payload });
}
