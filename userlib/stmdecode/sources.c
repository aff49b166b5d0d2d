// SPDX-License-Identifier: MIT
#include "sources.h"

#include <stdlib.h>

void *sources_state(struct stmdecode *d, const struct source *source)
{
	void *state =
		map_get(&d->source_states, (uintptr_t)source) ?:
			map_add(&d->source_states, (uintptr_t)source, MAX(source->state_size, 1));

	decoder_has_memory(d, state);
	return state;
}

const struct source *sources_find(const struct owner *owner)
{
	for (const struct source *const *row = source_table; *row; row++)
		if (owner->kind == STM_TRACE_OWNER_SOURCE && (*row)->take_raw &&
		    !strcmp((*row)->name, owner->writer.shown.comm))
			return *row;
	return NULL;
}

bool sources_take_record(struct stmdecode *d, const struct record *record)
{
	uint32_t type = STM_TRACE_TYPE(record->trailer);

	for (const struct source *const *row = source_table; *row; row++) {
		if ((*row)->take_record && type >= (*row)->first_record_type &&
		    type <= (*row)->last_record_type) {
			void *state = sources_state(d, *row);

			return state && (*row)->take_record(d, state, record);
		}
	}
	return false;
}

bool sources_take_raw(struct stmdecode *d, struct channel *channel,
		      const struct stmdecode_packet *packet)
{
	void *state = sources_state(d, channel->owner->source);

	if (state)
		channel->owner->source->take_raw(d, state, channel, packet);
	return state;
}

static const struct source *reader_of_chunk(uint32_t type)
{
	for (const struct source *const *row = source_table; *row; row++)
		if ((*row)->take_chunk && type >= (*row)->first_chunk_type &&
		    type <= (*row)->last_chunk_type)
			return *row;
	return NULL;
}

bool sources_want_chunk(const struct stmdecode *d, uint32_t type)
{
	return d->options.event && !d->previewing && reader_of_chunk(type);
}

void sources_take_chunk(struct stmdecode *d, uint32_t type, const uint8_t *bytes, size_t size)
{
	const struct source *source = reader_of_chunk(type);
	void *state = sources_state(d, source);

	if (state)
		source->take_chunk(d, state, type, bytes, size);
}

void sources_clear(struct stmdecode *d)
{
	for (const struct source *const *row = source_table; *row; row++) {
		void *state = map_get(&d->source_states, (uintptr_t)*row);

		if (state && (*row)->clear)
			(*row)->clear(state);
	}
	map_clear(&d->source_states, free);
}
