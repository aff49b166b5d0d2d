// SPDX-License-Identifier: MIT
/* Tells a message from a value, by what follows it on its channel: a flag, or text and a mark. */
#include "message.h"

#define SHORTEST_MARKED_TEXT 4

/*
 * Links each of a run of packets, from the queue's @index on, to the next in its slot. The last
 * one's link is stale and may lead anywhere, but never to a packet of the same writer.
 */
static noinline void link_packets(struct stmdecode *d, size_t index)
{
	const struct stmdecode_packet *packets = d->queue.packets + index;
	size_t count = MIN(d->queue.count - index, LINKED_PACKETS);
	/* In a recording, a writer may change master. */
	uint32_t mask = d->layout.known ? ADDRESS_CHANNEL : UINT32_MAX;
	struct lookahead *l = &d->lookahead;
	uint64_t origin = d->queue.origin + index;

	l->origin = origin;
	l->until = origin + count;
	for (size_t i = count; i--;) {
		uint16_t *first = &l->firsts[address_slot(address_of(packets + i) & mask)];

		l->links[i] = *first - (origin + i) - 1;
		*first = origin + i;
	}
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
	uint64_t position = d->queue.origin + index;
	const uint16_t *links;

	reach = MIN(reach, d->queue.count - index);
	if (unlikely(position + reach > d->lookahead.until))
		link_packets(d, index);
	links = d->lookahead.links + (position - d->lookahead.origin);
	for (;;) {
		const struct stmdecode_packet *next;

		at += links[at] + 1;
		if (at >= reach) {
			/* With no end in sight, a stamp and a train of plain packets are a message. */
			if ((count > 2) & timed)
				return true;
			at = reach;
			break;
		}
		next = first + at;
		if (unlikely(address_of(next) != address_of(first)) &&
		    writer_key(d, next) != writer_key(d, first))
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
	*values_until = halved ? 0 : position + at;
	return false;
}
