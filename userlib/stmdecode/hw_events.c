// SPDX-License-Identifier: MIT
/* The STM's hardware events: one by its number if marked, otherwise a bitmap. */
#include "events.h"

#define EVENTS_PER_CHANNEL 32

static void deliver(struct stmdecode *d, const struct stmdecode_packet *packet, uint64_t number)
{
	struct stmdecode_event event;

	event_at(d, &event, STMDECODE_HW_EVENT, packet);
	event.flags |= STMDECODE_FOREIGN;
	event.writer = &d->hardware;
	event.name = map_get(&d->dictionary.hw_event_names, number);
	event_set_value(&event, number, 0);
	event_deliver(d, &event);
}

void hw_events_take(struct stmdecode *d, const struct stmdecode_packet *packet)
{
	if (!packet->size)
		return;
	if (packet->flags & STMDECODE_PACKET_MARKED) {
		deliver(d, packet, packet->channel / 8 * 256 + packet->value);
		return;
	}
	for (uint64_t bits = packet->value; bits; bits &= bits - 1)
		deliver(d, packet, EVENTS_PER_CHANNEL * packet->channel + __builtin_ctzll(bits));
}
