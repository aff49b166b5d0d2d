// SPDX-License-Identifier: MIT
/* Sorts released packets by channel, and rebuilds records on each channel's stack. */
#include "events.h"
#include "sources.h"

#include <stdlib.h>

/* The longest record, and some that interrupt it. */
#define MAX_STACK (STM_TRACE_MAX_PAYLOAD + (1 << 20))
#define MAX_STACKED_BYTES (40 << 20)
/* An empty stack gives back any more than this. */
#define KEPT_STACK (64 << 10)
#define PREFETCH_DISTANCE 4
#define CACHED_CHANNELS 128

bool stack_grow(struct stmdecode *d, struct buffer *stack)
{
	size_t before = stack->capacity;

	if (stack->size >= MAX_STACK || d->stacked_bytes + before / 2 > MAX_STACKED_BYTES ||
	    !buffer_reserve(stack, STACK_SLACK))
		return false;
	d->stacked_bytes += stack->capacity - before;
	return true;
}

void stack_free(struct stmdecode *d, struct buffer *stack)
{
	d->stacked_bytes -= stack->capacity;
	buffer_clear(stack);
}

void channels_note_gap(struct stmdecode *d, bool spares_guaranteed)
{
	d->epoch++;
	if (!spares_guaranteed)
		d->break_epoch = d->epoch;
}

void channels_open(struct stmdecode *d)
{
	/* The one beyond the last stays empty, for prefetch(). */
	size_t size = (d->layout.channels + 1) * sizeof(*d->channels);

	d->channels = aligned_alloc(CACHE_LINE, size);
	if (decoder_has_memory(d, d->channels))
		memset(d->channels, 0, size);
	else
		d->layout = (struct layout){ 0 };
	d->summary.recordings++;
	d->losses.victims_known = false;
	d->losses.earliest = 0;
	d->now = 0;
	channels_note_gap(d, false);
}

void channels_close(struct stmdecode *d)
{
	for (size_t i = 0; i < d->layout.channels; i++)
		stack_free(d, &d->channels[i].stack);
	free(d->channels);
	d->channels = NULL;
	d->layout = (struct layout){ 0 };
	d->lookahead.until = 0;
	d->losses.victims_known = false;
	clock_clear(&d->clock);
	/* A file's metadata is that of its one recording, wherever in the trace that begins. */
	if (d->summary.recording_file)
		return;
	dictionary_clear(&d->dictionary);
	d->losses.dictionary_full = false;
	sources_clear(d);
}

/* Whether what was written on a channel in @epoch is still followed by all that came after. */
bool channel_survived(const struct stmdecode *d, const struct channel *channel, uint64_t epoch)
{
	return epoch == d->epoch || (epoch >= d->break_epoch && !channel_is_lossy(d, channel));
}

/* Gaps are applied to a channel when it is next used, so that a storm of them costs little. */
static void catch_up(struct stmdecode *d, struct channel *channel,
		     const struct stmdecode_packet *packet)
{
	if (!channel_survived(d, channel, channel->epoch)) {
		channel->stack.size = 0;
		channel->fresh = !channel->epoch;
		/* Resets are guaranteed, unless the hardware overrides that. */
		channel->owner_in_doubt |= channel->epoch < d->break_epoch ||
					   d->layout.device_flags & STM_TRACE_DEVICE_FORCED_LOSSY;
	}
	channel->epoch = d->epoch;
	if (channel->owner_in_doubt)
		owners_infer(d, channel, packet);
}

void channels_cut(struct stmdecode *d, const struct stmdecode_packet *packet)
{
	for (struct channel *channel = d->channels; channel < d->channels + d->layout.channels;
	     channel++) {
		if (channel->stack.size && channel_survived(d, channel, channel->epoch))
			loss_note(d, LOSS_CUT_BY_STOP, packet, channel, channel->stack.size);
		channel->stack.size = 0;
	}
}

static __always_inline void push(struct stmdecode *d, struct channel *channel,
				 const struct stmdecode_packet *packet, size_t size)
{
	if (likely(stack_push(d, &channel->stack, packet->value, size)))
		return;
	loss_note_limit(d, packet, "no room for more unfinished records");
	stack_free(d, &channel->stack);
}

static void take_broken_record(struct stmdecode *d, struct channel *channel,
			       const struct stmdecode_packet *packet)
{
	loss_note(d, channel->fresh ? LOSS_CUT_BY_START : LOSS_BROKEN_RECORD, packet, channel,
		  channel->stack.size);
	channel->stack.size = 0;
}

static inline void take_trailer(struct stmdecode *d, struct channel *channel,
				const struct stmdecode_packet *packet)
{
	struct record record = { packet, channel, trailer_of(packet), 0, NULL };
	struct buffer *stack = &channel->stack;

	record.size = payload_size(record.trailer);
	/* The low half of a 64-bit packet; nothing of a 32-bit one. */
	if (unlikely(packet->size == 8 || !stack->bytes))
		push(d, channel, packet, (packet->size & 8) / 2);
	if (unlikely(packet->size < 4 || STM_TRACE_PADDED(record.size) > stack->size ||
		     !stack->bytes)) {
		take_broken_record(d, channel, packet);
		return;
	}
	stack->size -= STM_TRACE_PADDED(record.size);
	record.payload = stack->bytes + stack->size;
	channel->fresh = false;
	records_take(d, &record);
	if (unlikely(stack->capacity > KEPT_STACK) && !stack->size)
		stack_free(d, stack);
}

static inline void take_value(struct stmdecode *d, struct channel *channel,
			      const struct stmdecode_packet *packet)
{
	struct stmdecode_event event;

	if (unlikely(channel->has_source) && sources_take_raw(d, channel, packet))
		return;
	event_on(d, &event, STMDECODE_VALUE, packet, channel);
	event_set_value(&event, packet->value, packet->size);
	event_deliver(d, &event);
}

/* A CPU that is coming online takes interrupts, and is traced, before it can say hello. */
static bool awaits_hello(struct stmdecode *d, const struct stmdecode_packet *packet)
{
	uint32_t channel = port_of(&d->layout, packet) / 2;

	if (!is_our_channel(&d->layout, channel) || packet->master >= MAX_MASTERS ||
	    d->layout.masters[packet->master].foreign || is_hw_event(&d->layout, packet) ||
	    !dictionary_had_owner(&d->dictionary, channel, true))
		return false;
	d->queue.awaits_hello = d->queue.may_await_hello;
	d->layout.masters[packet->master].foreign = !d->queue.awaits_hello;
	return d->queue.awaits_hello;
}

static void take_other(struct stmdecode *d, const struct stmdecode_packet *packet)
{
	if (is_hw_event(&d->layout, packet))
		hw_events_take(d, packet);
	else
		foreign_take(d, packet);
}

static void take_overflow(struct stmdecode *d, const struct stmdecode_packet *packet)
{
	if (packet->type == STMDECODE_GERR)
		d->foreigners.gaps++;
	else
		d->foreigners.master_gaps[foreign_group(d, packet->master)]++;
	loss_note_overflow(d, packet);
	if (packet->type == STMDECODE_GERR || is_our_master(&d->layout, packet->master))
		channels_note_gap(d, true);
}

/* Returns whether the clock has changed. */
static bool take_control(struct stmdecode *d, const struct stmdecode_packet *packet)
{
	switch (packet->type) {
	case STMDECODE_MERR:
	case STMDECODE_GERR:
	case STMDECODE_CERR:
		take_overflow(d, packet);
		break;
	case STMDECODE_BREAK:
		d->foreigners.gaps++;
		loss_note_break(d, packet);
		channels_note_gap(d, false);
		break;
	case STMDECODE_TRIG:
	case STMDECODE_TRIG_TS:
		/* The driver's triggers come with a record that says more. */
		if (is_our_master(&d->layout, packet->master) &&
		    is_our_channel(&d->layout, port_of(&d->layout, packet) / 2))
			break;
		/* fallthrough */
	case STMDECODE_FLAG:
	case STMDECODE_FLAG_TS:
		take_other(d, packet);
		break;
	case STMDECODE_FREQ ... STMDECODE_FREQ_40_TS:
		if (packet->value == d->stream_frequency || !packet->value)
			break;
		d->stream_frequency = packet->value;
		return true;
	}
	return false;
}

static inline const struct channel *channel_near(const struct stmdecode *d,
						 const struct stmdecode_packet *packet)
{
	return &d->channels[MIN(port_of(&d->layout, packet) / 2, d->layout.channels)];
}

/* With thousands of writers, most of an event's time would go to following these pointers. */
static __always_inline void prefetch(const struct stmdecode *d,
				     const struct stmdecode_packet *packet)
{
	const struct channel *sooner = channel_near(d, packet + PREFETCH_DISTANCE);
	const struct channel *later = channel_near(d, packet + 2 * PREFETCH_DISTANCE);

	__builtin_prefetch(channel_near(d, packet + 3 * PREFETCH_DISTANCE));
	__builtin_prefetch(later->stack.bytes);
	__builtin_prefetch(later->writer);
	if (sooner->writer)
		__builtin_prefetch(sooner->writer->slices.bytes);
}

/* Outside a recording, there are no channels of ours to look for. */
static const struct stmdecode_packet *read_all_as_foreign(struct stmdecode *d,
							  const struct stmdecode_packet *packet,
							  const struct stmdecode_packet *end)
{
	while ((packet = foreign_read(d, packet, end)) < end)
		if (take_control(d, packet++))
			break;
	return packet;
}

const struct stmdecode_packet *channels_read(struct stmdecode *d,
					     const struct stmdecode_packet *packet,
					     const struct stmdecode_packet *end)
{
	bool crowded = d->dictionary.tenancies.count > CACHED_CHANNELS;

	if (!d->layout.known)
		return read_all_as_foreign(d, packet, end);
	for (; packet < end; packet++) {
		uint32_t port = port_of(&d->layout, packet);
		struct channel *channel;

		if (unlikely(!packet->size)) {
			if (take_control(d, packet))
				return packet + 1;
			continue;
		}
		if (unlikely(!is_our_master(&d->layout, packet->master) ||
			     !is_our_channel(&d->layout, port / 2))) {
			if (awaits_hello(d, packet))
				return packet;
			take_other(d, packet);
			continue;
		}

		if (crowded && end - packet > 3 * PREFETCH_DISTANCE)
			prefetch(d, packet);
		channel = &d->channels[port / 2];
		if (unlikely(channel->epoch != d->epoch || channel->owner_in_doubt))
			catch_up(d, channel, packet);
		if (port % 2)
			take_value(d, channel, packet);
		else if (packet->flags & STMDECODE_PACKET_MARKED)
			take_trailer(d, channel, packet);
		else
			push(d, channel, packet, packet->size);
	}
	return end;
}
