/* SPDX-License-Identifier: MIT */
/* Making and delivering events. */
#ifndef STMDECODE_EVENTS_H
#define STMDECODE_EVENTS_H

#include "decoder.h"

extern const struct stmdecode_event blank_event;

static __always_inline uint64_t time_of(const struct stmdecode *d, uint64_t ticks)
{
	uint64_t time;

	if (d->time_flags == STMDECODE_HAS_TICKS)
		return ticks;
	if (likely(clock_is_usual(&d->span, ticks)))
		time = clock_convert_usual(&d->span, ticks);
	else if (d->time_flags)
		time = clock_convert_unusual(&d->span, ticks);
	else
		return d->now;
	/* A better clock pair must not turn a recording's time back. */
	return MAX(time, either(d->layout.known, d->now, 0));
}

static inline int cpu_of(const struct stmdecode *d, const struct stmdecode_packet *packet)
{
	return is_our_master(&d->layout, packet->master) ? d->layout.masters[packet->master].cpu :
							   STMDECODE_NONE;
}

/* Fills in what any packet tells. */
static __always_inline void event_at(struct stmdecode *d, struct stmdecode_event *event,
				     enum stmdecode_event_type type,
				     const struct stmdecode_packet *packet)
{
	*event = blank_event;
	event->type = type;
	event->channel = packet->channel;
	event->master = packet->master;
	if (packet->flags & STMDECODE_PACKET_TIMED) {
		event->flags = d->time_flags;
		d->now = time_of(d, packet->timestamp);
		d->timed_epoch = d->epoch;
	}
	event->time = d->now;
	event->cpu = cpu_of(d, packet);
}

static inline struct writer *writer_of(struct stmdecode *d, struct channel *channel)
{
	if (unlikely(!channel->writer))
		channel->writer =
			dictionary_stranger(&d->dictionary, channel - d->channels) ?: &d->nobody;
	return channel->writer;
}

static inline void event_by(struct stmdecode_event *event, const struct writer *writer)
{
	event->writer = &writer->shown;
	if (writer->cpu != STMDECODE_NONE)
		event->cpu = writer->cpu;
}

/* An event of the owner of one of stmtrace's channels. */
static __always_inline void event_on(struct stmdecode *d, struct stmdecode_event *event,
				     enum stmdecode_event_type type,
				     const struct stmdecode_packet *packet, struct channel *channel)
{
	event_at(d, event, type, packet);
	event->channel = channel - d->channels;
	if (unlikely(channel->has_stream))
		event->stream = channel->writer->shown.stream;
	event_by(event, writer_of(d, channel));
}

/* Credits an event to a context of the kernel's instead. */
static inline struct writer *event_in_context(struct stmdecode *d, struct stmdecode_event *event,
					      uint32_t context)
{
	struct writer *writer = dictionary_context(&d->dictionary, context) ?: &d->nobody;

	event_by(event, writer);
	return writer;
}

static inline void event_set_value(struct stmdecode_event *event, uint64_t value, unsigned int size)
{
	event->flags |= STMDECODE_HAS_VALUE;
	event->value = value;
	event->size = size;
}

static inline void event_set_text(struct stmdecode_event *event, const void *text, size_t size)
{
	event->text = text;
	event->text_size = size;
}

static inline void event_set_data(struct stmdecode_event *event, const uint8_t *data, size_t size)
{
	event->data = data ?: (const uint8_t *)"";
	event->size = size;
}

static inline void event_deliver(struct stmdecode *d, const struct stmdecode_event *event)
{
	if (unlikely(event->time >= d->losses.due))
		loss_deliver(d, event->time);
	d->options.event(d->options.context, event);
}

/* slices.c: these complete a begin or an end that @writer wrote on @channel. */
void slice_begin(struct stmdecode *d, struct stmdecode_event *event, struct writer *writer,
		 const struct channel *channel, const struct site *site);
void slice_end(struct stmdecode *d, struct stmdecode_event *event, struct writer *writer,
	       const struct channel *channel);

#endif
