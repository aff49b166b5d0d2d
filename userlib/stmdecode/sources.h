/* SPDX-License-Identifier: MIT */
/*
 * Decoders of the kernel's sources. Each is a file that defines a struct source, and a row in
 * source_table.c. Its hooks, which may be NULL, make events with the helpers in events.h. They
 * are given only what the kernel wrote, in order.
 */
#ifndef STMDECODE_SOURCES_H
#define STMDECODE_SOURCES_H

#include "decoder.h"

struct source {
	const char *name; /* as in the STM_TRACE_OWNER_SOURCE owners of its channels */
	uint32_t first_record_type, last_record_type;
	uint32_t first_chunk_type, last_chunk_type;
	size_t state_size; /* zeroed at first use, and kept for one recording */

	/* Returns false for a record that it cannot read, which is then shown raw. */
	bool (*take_record)(struct stmdecode *d, void *state, const struct record *record);
	/* Takes a data packet on the raw port of one of its channels. */
	void (*take_raw)(struct stmdecode *d, void *state, struct channel *channel,
			 const struct stmdecode_packet *packet);
	/* Takes a chunk of a recording, ahead of the trace around it. It makes no events. */
	void (*take_chunk)(struct stmdecode *d, void *state, uint32_t type, const uint8_t *bytes,
			   size_t size);
	void (*clear)(void *state);
};

/* Types up to this one are metadata, which a source may be given early, and more than once. */
#define LAST_SOURCE_METADATA 0x22

extern const struct source tracepoint_source;
extern const struct source mmio_source;

/* Ends with NULL. */
extern const struct source *const source_table[];

/* NULL when out of memory. */
void *sources_state(struct stmdecode *d, const struct source *source);
const struct source *sources_find(const struct owner *owner);
/* These return whether a source took it. */
bool sources_take_record(struct stmdecode *d, const struct record *record);
bool sources_take_raw(struct stmdecode *d, struct channel *channel,
		      const struct stmdecode_packet *packet);
bool sources_want_chunk(const struct stmdecode *d, uint32_t type);
void sources_take_chunk(struct stmdecode *d, uint32_t type, const uint8_t *bytes, size_t size);
void sources_clear(struct stmdecode *d);

#endif
