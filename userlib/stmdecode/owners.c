// SPDX-License-Identifier: MIT
/* Follows who owns each channel: by resets, or by time where they are lost. */
#include "events.h"
#include "sources.h"

#define NEXT_TIMESTAMP_REACH 256
/* An owner is described just before its reset. This allows for a poor clock. */
#define SINCE_SLACK_NS 50000000

static void set_owner(struct stmdecode *d, struct channel *channel, struct owner *owner)
{
	if (owner != channel->owner)
		d->losses.victims_known = false;
	channel->owner = owner;
	channel->writer = owner ? &owner->writer : NULL;
	channel->has_stream = owner && owner->writer.shown.stream[0];
	channel->trusted =
		owner ? owner_is_kernel(owner) : channel - d->channels == d->layout.driver_channel;
	channel->has_source = false;
	/* Not knowing better, take it for lossy. */
	channel->flags = owner ? owner->flags : STM_TRACE_CHANNEL_LOSSY;
	if (owner) {
		owner->source = sources_find(owner);
		channel->has_source = owner->source;
		channel->last_owner = owner;
		channel->released = false;
	}
}

/* The earliest and latest time at which a packet may have been written. */
static void bound_time(const struct stmdecode *d, const struct stmdecode_packet *packet,
		       uint64_t *earliest, uint64_t *latest)
{
	const struct stmdecode_packet *end = d->queue.packets + d->queue.count, *next = packet;

	*earliest = 0;
	*latest = UINT64_MAX;
	if (!(d->time_flags & STMDECODE_HAS_TIME))
		return;
	if (d->span.approximate) {
		*earliest = d->span.direction == CLOCK_FORWARD ? d->span.ns : 0;
		*latest = d->span.direction == CLOCK_FORWARD ? d->span.latest_ns : d->span.ns;
		return;
	}
	/* Unless one has come since the gap, the last timestamp may be long past. */
	while (d->timed_epoch != d->epoch && !(next->flags & STMDECODE_PACKET_TIMED))
		if (++next == end || next - packet > NEXT_TIMESTAMP_REACH)
			return;
	*earliest = time_of(d, next->timestamp);
	*latest = *earliest;
}

void owners_infer(struct stmdecode *d, struct channel *channel,
		  const struct stmdecode_packet *packet)
{
	struct owner *const *owners;
	size_t count = dictionary_owners(&d->dictionary, channel - d->channels, &owners);
	size_t first, last; /* the possible owners, counted from 1 */
	uint64_t earliest, latest;

	if (!count) {
		set_owner(d, channel, NULL);
		return;
	}
	bound_time(d, packet, &earliest, &latest);
	first = MAX(count_owners_by(owners, count, earliest), 1);
	if (channel->last_owner)
		first = MAX(first, count_owners_by(owners, count, channel->last_owner->since_ns) +
					   channel->released);
	/* Somebody wrote this, even if the clock says that it was a little early. */
	last = MIN(MAX(count_owners_by(owners, count, latest), first), count);

	/* No name is better than a wrong one. */
	channel->owner_in_doubt = first != last;
	set_owner(d, channel, first == last ? owners[last - 1] : NULL);
}

/* Anyone who can write on a channel can write a reset there. */
static bool is_credible(const struct stmdecode *d, const struct record *record,
			const struct owner *owner)
{
	const struct channel *channel = record->channel;
	ptrdiff_t number = channel - d->channels;
	uint64_t earliest, latest;

	if (LOAD_MEMBER(record->payload, stm_trace_reset, version) != STM_TRACE_RECORD_VERSION ||
	    (ptrdiff_t)LOAD_MEMBER(record->payload, stm_trace_reset, channel) != number)
		return false;
	if (!owner)
		return true;
	/* One who has left never comes back under the same ID. */
	if (channel->released && owner == channel->last_owner)
		return false;
	bound_time(d, record->packet, &earliest, &latest);
	return owner->channel == number &&
	       owner->flags == LOAD_MEMBER(record->payload, stm_trace_reset, flags) &&
	       (!channel->last_owner || owner->since_ns >= channel->last_owner->since_ns) &&
	       (owner->since_ns <= latest || owner->since_ns - latest <= SINCE_SLACK_NS);
}

void owners_take_reset(struct stmdecode *d, const struct record *record)
{
	uint32_t id = LOAD_MEMBER(record->payload, stm_trace_reset, owner);
	struct owner *owner = id ? map_get(&d->dictionary.owners, id) : NULL;
	struct channel *channel = record->channel;

	if (!is_credible(d, record, owner)) {
		records_show_raw(d, record, "a reset that is not the driver's");
		return;
	}
	if (channel->stack.size)
		loss_note(d, LOSS_UNFINISHED, record->packet, channel, channel->stack.size);
	channel->stack.size = 0;
	channel->fresh = true;
	channel->owner_in_doubt = false;
	channel->released = true;
	set_owner(d, channel, owner);
	if (id)
		channel->flags = LOAD_MEMBER(record->payload, stm_trace_reset, flags);
}
