// SPDX-License-Identifier: MIT
/* Tells a message from a value, by what follows it on its channel: a flag, or text and a mark. */
#include "message.h"

#include <wchar.h>

#define SHORTEST_MARKED_TEXT 4
/* Addresses are copied this far past what is asked for, so that it is done in runs. */
#define EXTRA 256

/* Makes @count addresses from the queue's @index on searchable, and returns the first. */
static inline const wchar_t *addresses_from(struct stmdecode *d, size_t index, size_t count)
{
	struct lookahead *l = &d->lookahead;
	uint64_t start = d->queue.origin + index - l->origin;
	/* In a recording, a writer may change master. */
	uint32_t mask = d->layout.known ? ADDRESS_CHANNEL : UINT32_MAX;
	size_t end;

	if (likely(start < l->count && count <= l->count - start))
		return l->addresses + start;
	if (start > l->count || start + count > ARRAY_SIZE(l->addresses)) {
		l->origin += start;
		l->count = 0;
		start = 0;
	}
	end = MIN(start + MIN(count + EXTRA, d->queue.count - index), ARRAY_SIZE(l->addresses));
	for (size_t i = l->count; i < end; i++)
		l->addresses[i] = address_of(&d->queue.packets[index + i - start]) & mask;
	l->count = end;
	return l->addresses + start;
}

static noinline size_t find_far(struct stmdecode *d, size_t index, size_t at, size_t reach)
{
	const wchar_t *addresses = addresses_from(d, index, reach);
	const wchar_t *found = wmemchr(addresses + at, addresses[0], reach - at);

	return found ? (size_t)(found - addresses) : reach;
}

/* The distance, from @at on, to the next packet at the address of the one at @index; or @reach. */
static inline size_t find_next(struct stmdecode *d, size_t index, size_t at, size_t reach)
{
	const struct stmdecode_packet *first = d->queue.packets + index;

	if (at < reach && address_of(first + at) == address_of(first))
		return at;
	return find_far(d, index, at, reach);
}

static inline bool is_flag(const struct stmdecode_packet *packet)
{
	return packet->type == STMDECODE_FLAG || packet->type == STMDECODE_FLAG_TS;
}

static inline bool is_printable(const struct stmdecode_packet *packet)
{
	return word_is_text(packet->value, packet->size);
}

static noinline bool is_text(const struct stmdecode *d, const struct stmdecode_packet *first,
			     const struct stmdecode_packet *last)
{
	if (!(is_printable(first) & is_printable(last)))
		return false;
	for (const struct stmdecode_packet *next = first + 1; next < last; next++)
		if (next->size && writer_key(d, next) == writer_key(d, first) &&
		    !is_printable(next))
			return false;
	return true;
}

bool begins_message(struct stmdecode *d, const struct stmdecode_packet *first, size_t reach,
		    uint64_t *values_until)
{
	size_t index = first - d->queue.packets, size = first->size, count = 1, at = 0;
	bool timed = first->flags & STMDECODE_PACKET_TIMED, halved = false;

	if (d->queue.origin + index < *values_until)
		return false;
	reach = MIN(reach, d->queue.count - index);
	for (;;) {
		const struct stmdecode_packet *next;

		at = find_next(d, index, at + 1, reach);
		/* With no end in sight, a stamp and a train of plain packets are a message. */
		if (at == reach && count > 2 && timed)
			return true;
		if (at == reach)
			break;
		next = first + at;
		if (d->layout.known && writer_key(d, next) != writer_key(d, first))
			continue;
		if (!next->size) {
			if (is_flag(next))
				return true;
			continue;
		}
		size += next->size;
		if (unlikely((count == 1) & is_second_half(first, next))) {
			halved = true;
		} else if (next->flags & (STMDECODE_PACKET_MARKED | STMDECODE_PACKET_TIMED)) {
			/* The last test is the cheap part of is_text(), and spares most calls. */
			if (unlikely((next->flags & STMDECODE_PACKET_MARKED) & !timed &
				     (size >= SHORTEST_MARKED_TEXT) &
				     !(lone_high_bytes(0, first->value) |
				       lone_high_bytes(0, next->value))) &&
			    is_text(d, first, next))
				return true;
			break;
		}
		count++;
	}
	/* The second half may begin a message itself. */
	*values_until = halved ? 0 : d->queue.origin + index + at;
	return false;
}
