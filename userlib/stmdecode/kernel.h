/* SPDX-License-Identifier: MIT */
/* What the decoders of <stm_trace/kernel.h> and <stm_trace/console.h> share. */
#ifndef STMDECODE_KERNEL_H
#define STMDECODE_KERNEL_H

#include "events.h"
#include "symbols.h"

#include <stm_trace/kernel.h>

#define KERNEL_FIELDS 32

extern const struct source console_source, sched_source, formats_source, trace_event_source;
extern const struct source function_source, graph_source;

/* An event, and room for what it points to. */
struct kernel_event {
	struct stmdecode_event event;
	struct stmdecode_field fields[KERNEL_FIELDS];
	const char *stack[STM_TRACE_MAX_FRAMES + 1];
};

/* Whether a record is in the stream, and is from @least to @most whole words. */
static inline bool record_has_words(const struct record *record, size_t least, size_t most)
{
	return record->packet && record->size % 4 == 0 && record->size / 4 >= least &&
	       record->size / 4 <= most;
}

/* Records are read from their end: the last word is number 1. */
static inline uint32_t word_from_end(const struct record *record, size_t number)
{
	return load_le(record->payload + record->size - 4 * number, 4);
}

static inline void kernel_begin(struct stmdecode *d, struct kernel_event *k,
				enum stmdecode_event_type type,
				const struct stmdecode_packet *packet, struct channel *channel)
{
	event_on(d, &k->event, type, packet, channel);
	k->event.fields = k->fields;
}

/* Credits it to the thread that was running, which may be its CPU's idle task. */
static inline void kernel_by_thread(struct stmdecode *d, struct kernel_event *k, uint32_t tid)
{
	if (tid || k->event.cpu != STMDECODE_NONE)
		event_in_context(d, &k->event,
				 tid ? tid & INT32_MAX : STM_TRACE_CPU_CONTEXT(0, k->event.cpu));
}

static inline void kernel_add_number(struct kernel_event *k, const char *name, int64_t value)
{
	k->fields[k->event.field_count++] =
		(struct stmdecode_field){ name, STMDECODE_FIELD_SIGNED, value, NULL };
}

static inline void kernel_add_string(struct kernel_event *k, const char *name, const char *string)
{
	k->fields[k->event.field_count++] =
		(struct stmdecode_field){ name, STMDECODE_FIELD_STRING, 0, string };
}

/* @count is at most STM_TRACE_MAX_FRAMES. */
void kernel_add_stack(struct stmdecode *d, struct kernel_event *k, const uint8_t *frames,
		      size_t count);

#endif
