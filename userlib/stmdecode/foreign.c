// SPDX-License-Identifier: MIT
/*
 * Channels that stmtrace did not write. Nothing announces their framing, so a packet begins a
 * message if the queue shows that an end follows it, and is a value otherwise.
 *
 * Packets may follow no pattern, so the common paths branch as little as they can.
 */
#include "message.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_FOREIGN_CHANNELS 65536
#define MAX_MESSAGE (128 << 10)
/* How many packets ahead to look on a channel that has been sending values. */
#define NEAR_REACH 16
#define BLOCK 64

#define TIMED STMDECODE_PACKET_TIMED
#define MARKED STMDECODE_PACKET_MARKED

/* A channel's state: its habit, plus how many packets its open message has. */
enum {
	UNDECIDED = 0,
	SENDS_VALUES = 1,
	SENDS_MESSAGES = 2, /* overrides the other */
	HABIT = SENDS_VALUES | SENDS_MESSAGES,
	HOLDS_ONE = 4,
	HOLDS_MORE = 8,
	OPEN = HOLDS_ONE | HOLDS_MORE,
};

enum role {
	CONTROL,
	ALONE, /* never part of a message */
	FLAG,
	MARK,
	STAMP,
	PLAIN,
};

static const struct packet_use {
	uint8_t role;
	uint8_t habit; /* that it shows */
	uint8_t ends; /* the states in which it ends a message */
	/* When it stands alone. */
	uint8_t event_type;
	uint8_t event_flags;
} __attribute__((__aligned__(8))) uses[STMDECODE_PACKET_TYPES] = {
#define VALUED (STMDECODE_FOREIGN | STMDECODE_HAS_VALUE)
#define DATA(role)                                                        \
	{                                                                 \
		role, 0, role == MARK ? OPEN : 0, STMDECODE_VALUE, VALUED \
	}
	[STMDECODE_D4] = DATA(ALONE),
	[STMDECODE_D4M] = DATA(ALONE),
	[STMDECODE_D4TS] = DATA(ALONE),
	[STMDECODE_D4MTS] = DATA(ALONE),
	[STMDECODE_D8... STMDECODE_D64] = DATA(PLAIN),
	[STMDECODE_D8M... STMDECODE_D64M] = DATA(MARK),
	[STMDECODE_D8TS... STMDECODE_D64TS] = DATA(STAMP),
	[STMDECODE_D8MTS... STMDECODE_D64MTS] = DATA(MARK),
	[STMDECODE_FLAG... STMDECODE_FLAG_TS] = { FLAG, SENDS_MESSAGES, OPEN, STMDECODE_LONE_FLAG,
						  STMDECODE_FOREIGN },
	[STMDECODE_TRIG... STMDECODE_TRIG_TS] = { ALONE, 0, 0, STMDECODE_TRIGGER, VALUED },
};

struct foreign_channel {
	uint8_t state;
	uint8_t protocol; /* of its last message */
	bool headless;
	uint8_t time_flags;
	uint32_t address; /* of its first packet */
	uint64_t values_until; /* the position up to which its packets are known to be values */
	struct buffer bytes; /* of the open message */
	uint64_t gaps; /* as counted when its last message began */
	uint64_t time;
	struct stmdecode_packet first;
	uint8_t guid[16]; /* of its last SyS-T message */
	struct stmdecode_writer writer;
};

static bool is_open(const struct foreign_channel *channel)
{
	return channel->state >= HOLDS_ONE;
}

static noinline struct foreign_channel *add_channel(struct stmdecode *d,
						    const struct stmdecode_packet *packet)
{
	struct foreign_channel *channel;

	if (d->foreigners.channels.count >= MAX_FOREIGN_CHANNELS)
		return NULL;
	channel = map_add(&d->foreigners.channels, writer_key(d, packet), sizeof(*channel));
	if (!decoder_has_memory(d, channel))
		return NULL;
	channel->address = address_of(packet);
	channel->writer = writer_blank(&d->dictionary, STMDECODE_WRITER_FOREIGN);
	channel->writer.channel = packet->channel;
	if (is_our_master(&d->layout, packet->master))
		snprintf(channel->writer.label, sizeof(channel->writer.label), "port %u",
			 packet->channel);
	else
		snprintf(channel->writer.label, sizeof(channel->writer.label), "master %u port %u",
			 packet->master, packet->channel);
	return channel;
}

static uint64_t gaps_on(const struct stmdecode *d, unsigned int master)
{
	return d->foreigners.gaps + d->foreigners.master_gaps[foreign_group(d, master)];
}

/* Advances the time if the packet is timed, and returns the flags of an event at that packet. */
static __always_inline uint32_t pass_time(struct stmdecode *d,
					  const struct stmdecode_packet *packet, bool wanted)
{
	bool timed = wanted & !!(packet->flags & TIMED);

	d->now = either(timed, time_of(d, packet->timestamp), d->now);
	return either(timed, d->time_flags, 0);
}

static __always_inline void deliver_packet(struct stmdecode *d,
					   const struct stmdecode_writer *writer,
					   const struct stmdecode_packet *packet,
					   uint32_t time_flags, uint64_t time)
{
	struct stmdecode_event *event = &d->foreigners.lone;

	event->type = uses[packet->type].event_type;
	event->flags = uses[packet->type].event_flags | time_flags;
	event->time = time;
	event->channel = packet->channel;
	event->master = packet->master;
	event->cpu = cpu_of(d, packet);
	event->writer = writer;
	event->value = packet->value;
	event->size = packet->size;
	event_deliver(d, event);
}

static __always_inline void deliver_lone(struct stmdecode *d, const struct stmdecode_writer *writer,
					 const struct stmdecode_packet *packet)
{
	uint32_t time_flags = pass_time(d, packet, true);

	deliver_packet(d, writer, packet, time_flags, d->now);
}

static inline uint64_t message_time(const struct stmdecode *d,
				    const struct foreign_channel *channel)
{
	return either(channel->time_flags, channel->time, d->now);
}

static inline void forget_message(struct foreign_channel *channel)
{
	channel->bytes.size = 0;
	channel->state &= HABIT;
}

/* @last ends the open message; NULL if its end never came. */
static __always_inline void close_message(struct stmdecode *d, struct foreign_channel *channel,
					  const struct stmdecode_packet *last)
{
	const struct stmdecode_packet *at = last ?: &channel->first;
	struct message message;

	message.bytes = channel->bytes.bytes;
	message.size = channel->bytes.size;
	message.first = &channel->first;
	message.guid = channel->guid;
	message.event = blank_event;
	message.event.flags = STMDECODE_FOREIGN | channel->time_flags |
			      (last ? pass_time(d, last, !channel->time_flags) : 0);
	message.event.time = message_time(d, channel);
	message.event.channel = at->channel;
	message.event.master = at->master;
	message.event.cpu = cpu_of(d, at);
	message.event.writer = &channel->writer;
	message.event.fields = message.fields;

	if (last && !channel->headless && channel->gaps == gaps_on(d, channel->first.master)) {
		channel->protocol = message_interpret(d, &message, channel->protocol);
	} else {
		message_set_content(&message, message.bytes, message.size);
		message_add_string(&message, "status", "incomplete");
	}
	event_deliver(d, &message.event);
	forget_message(channel);
}

/* What opened it was a value after all, if nothing followed. */
static __always_inline void abandon_message(struct stmdecode *d, struct foreign_channel *channel)
{
	if (channel->state >= HOLDS_MORE) {
		close_message(d, channel, NULL);
		return;
	}
	deliver_packet(d, &channel->writer, &channel->first, channel->time_flags,
		       message_time(d, channel));
	forget_message(channel);
}

static noinline void refuse(struct stmdecode *d, struct foreign_channel *channel,
			    const struct stmdecode_packet *packet)
{
	loss_note_limit(d, packet, "no room for more unfinished messages");
	deliver_lone(d, &channel->writer, packet);
	channel->headless = true;
}

static __always_inline void open_message(struct stmdecode *d, struct foreign_channel *channel,
					 const struct stmdecode_packet *packet)
{
	uint64_t gaps = gaps_on(d, packet->master);

	if (unlikely(!stack_push(d, &channel->bytes, packet->value, packet->size))) {
		refuse(d, channel, packet);
		return;
	}
	channel->state |= HOLDS_ONE;
	/* A message opens with a timestamp or a mark; after a gap, one that does not has lost it. */
	channel->headless = channel->gaps != gaps && !(packet->flags & (TIMED | MARKED));
	channel->gaps = gaps;
	channel->first = *packet;
	channel->time_flags = pass_time(d, packet, true);
	channel->time = d->now;
}

static noinline void split_message(struct stmdecode *d, struct foreign_channel *channel,
				   const struct stmdecode_packet *packet)
{
	abandon_message(d, channel);
	channel->gaps--; /* so that the rest does not pass for a whole message */
	open_message(d, channel, packet);
}

static __always_inline void append(struct stmdecode *d, struct foreign_channel *channel,
				   const struct stmdecode_packet *packet)
{
	if (unlikely(channel->bytes.size >= MAX_MESSAGE))
		split_message(d, channel, packet);
	else if (likely(stack_push(d, &channel->bytes, packet->value, packet->size)))
		channel->state = (channel->state & HABIT) | HOLDS_MORE;
	else
		refuse(d, channel, packet);
}

static inline bool has_end_ahead(struct stmdecode *d, struct foreign_channel *channel,
				 const struct stmdecode_packet *packet)
{
	size_t reach = either((channel->state & HABIT) == SENDS_VALUES, NEAR_REACH, FAR_REACH);

	return position_of(d, packet) >= channel->values_until &&
	       begins_message(d, packet, reach, &channel->values_until);
}

/* Nothing but its company tells a short SyS-T message from a value. */
static inline bool expects_syst(const struct stmdecode *d, const struct foreign_channel *channel)
{
	if (d->options.protocol)
		return d->options.protocol == STMDECODE_PROTOCOL_SYST;
	return d->options.collateral || channel->protocol == STMDECODE_PROTOCOL_SYST;
}

/* Returns false unless the packet opens a message of OST's, or is a whole one of SyS-T's. */
static noinline bool take_marked_header(struct stmdecode *d, struct foreign_channel *channel,
					const struct stmdecode_packet *packet)
{
	bool opens_ost = allows_protocol(d, STMDECODE_PROTOCOL_OST) &&
			 (ost_is_header(packet) ||
			  (ost_is_odd_header(packet) && has_end_ahead(d, channel, packet)));

	if (!opens_ost && !(expects_syst(d, channel) && syst_is_short(packet)))
		return false;
	if (is_open(channel))
		abandon_message(d, channel);
	open_message(d, channel, packet);
	if (!opens_ost && is_open(channel))
		close_message(d, channel, packet);
	return true;
}

static __always_inline void take_unmarked(struct stmdecode *d, struct foreign_channel *channel,
					  const struct stmdecode_packet *packet)
{
	if (is_open(channel)) {
		if (!(packet->flags & TIMED) || unlikely((channel->state < HOLDS_MORE) &
							 is_second_half(&channel->first, packet))) {
			append(d, channel, packet);
			return;
		}
		abandon_message(d, channel);
		channel->state = UNDECIDED;
	}
	if (channel->state & SENDS_MESSAGES || has_end_ahead(d, channel, packet)) {
		open_message(d, channel, packet);
	} else {
		channel->state = SENDS_VALUES;
		deliver_lone(d, &channel->writer, packet);
	}
}

static __always_inline void take(struct stmdecode *d, struct foreign_channel *channel,
				 const struct stmdecode_packet *packet)
{
	unsigned int role = uses[packet->type].role;

	if (role >= STAMP) {
		take_unmarked(d, channel, packet);
		return;
	}
	if (unlikely(ost_is_header(packet) || ost_is_odd_header(packet) ||
		     expects_syst(d, channel)) &&
	    role == MARK && take_marked_header(d, channel, packet))
		return;
	channel->state |= uses[packet->type].habit;
	if (!(channel->state & uses[packet->type].ends)) {
		deliver_lone(d, &channel->writer, packet);
		return;
	}
	/* A flag adds no bytes. */
	append(d, channel, packet);
	if (likely(is_open(channel)))
		close_message(d, channel, packet);
}

void foreign_take(struct stmdecode *d, const struct stmdecode_packet *packet)
{
	struct foreign_channel *channel =
		map_get(&d->foreigners.channels, writer_key(d, packet)) ?: add_channel(d, packet);

	if (!channel || d->options.protocol == STMDECODE_PROTOCOL_NONE)
		deliver_lone(d, channel ? &channel->writer : &d->nobody.shown, packet);
	else
		take(d, channel, packet);
}

/*
 * Done ahead of take() and its branches, look-ups and their cache misses overlap. This stops at
 * a control packet or a new channel.
 */
static size_t find_channels(struct stmdecode *d, const struct stmdecode_packet *packet, size_t most,
			    struct foreign_channel **channels)
{
	size_t count;

	for (count = 0; count < most; count++, packet++) {
		uint32_t address = address_of(packet);
		struct foreign_channel **recent = &d->foreigners.recent[address_slot(address)];

		if (unlikely(!*recent || (*recent)->address != address))
			*recent = map_get(&d->foreigners.channels, address);
		if (unlikely(!*recent || uses[packet->type].role == CONTROL))
			break;
		channels[count] = *recent;
		__builtin_prefetch(&(*recent)->first.type);
	}
	return count;
}

const struct stmdecode_packet *foreign_read(struct stmdecode *d,
					    const struct stmdecode_packet *packet,
					    const struct stmdecode_packet *end)
{
	size_t block = d->options.protocol == STMDECODE_PROTOCOL_NONE ? 0 : BLOCK;
	struct foreign_channel *channels[BLOCK];

	while (packet < end && uses[packet->type].role != CONTROL) {
		size_t count =
			find_channels(d, packet, MIN((size_t)(end - packet), block), channels);

		if (!count)
			foreign_take(d, packet++);
		for (size_t i = 0; i < count; i++)
			take(d, channels[i], packet++);
	}
	return packet;
}

static int oldest_first(const void *a, const void *b)
{
	const struct foreign_channel *x = *(void *const *)a, *y = *(void *const *)b;

	if (x->time != y->time)
		return x->time < y->time ? -1 : 1;
	return x->writer.id < y->writer.id ? -1 : 1;
}

void foreign_finish(struct stmdecode *d)
{
	struct foreign_channel *channel, **open;
	size_t count = 0;

	open = malloc((d->foreigners.channels.count + 1) * sizeof(*open));
	if (!decoder_has_memory(d, open))
		return;
	for (size_t at = 0; (channel = map_next(&d->foreigners.channels, &at));)
		if (is_open(channel))
			open[count++] = channel;
	qsort(open, count, sizeof(*open), oldest_first);
	for (size_t i = 0; i < count; i++)
		abandon_message(d, open[i]);
	free(open);
	foreign_clear(d);
}

void foreign_clear(struct stmdecode *d)
{
	struct foreign_channel *channel;

	for (size_t at = 0; (channel = map_next(&d->foreigners.channels, &at));)
		stack_free(d, &channel->bytes);
	map_clear(&d->foreigners.channels, free);
	map_clear(&d->foreigners.builds, free);
	for (size_t i = 0; i < ARRAY_SIZE(d->foreigners.formats); i++)
		buffer_clear(&d->foreigners.formats[i]);
	d->lookahead.until = 0;
	memset(d->foreigners.recent, 0, sizeof(d->foreigners.recent));
}
