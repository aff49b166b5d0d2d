// SPDX-License-Identifier: MIT
/*
 * Channels that stmtrace did not write. Nothing announces their framing, so a packet begins a
 * message if the queue shows that an end follows it, and is a value otherwise.
 */
#include "message.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_FOREIGN_CHANNELS 65536
#define MAX_MESSAGE (128 << 10)
/* How many packets ahead to look: on a new channel, and on one that has been sending values. */
#define FAR_REACH 2048
#define NEAR_REACH 16
#define SHORTEST_MARKED_TEXT 4

#define TIMED STMDECODE_PACKET_TIMED
#define MARKED STMDECODE_PACKET_MARKED

struct foreign_channel {
	enum {
		UNDECIDED,
		SENDS_VALUES,
		SENDS_MESSAGES
	} habit;
	enum stmdecode_protocol protocol; /* of its last message */
	uint8_t guid[16]; /* of its last SyS-T message */
	uint64_t values_until; /* the position up to which its packets are known to be values */
	uint64_t gaps; /* as counted when its last message began */

	/* The open message. */
	struct buffer bytes;
	struct stmdecode_packet first;
	size_t packets;
	uint64_t time;
	uint32_t time_flags;
	bool headless;

	struct stmdecode_writer writer;
};

bool looks_like_text(const uint8_t *bytes, size_t size)
{
	size_t high = 0, i = 0;

	size -= size && !bytes[size - 1];
	while (i + 8 <= size && !bytes_not_plain_ascii(load_le(bytes + i, 8)))
		i += 8;
	if (i + 8 > size && size >= 8 && !bytes_not_plain_ascii(load_le(bytes + size - 8, 8)))
		return true;
	for (; i < size; i++) {
		if (bytes[i] < ' ' ? !bytes[i] || !strchr("\t\n\r\e", bytes[i]) :
				     bytes[i] == 0x7f || bytes[i] > 0xf4)
			return false;
		/* In UTF-8, a byte from 0x80 up has another beside it. */
		if (bytes[i] < 0x80 && high == 1)
			return false;
		high = bytes[i] < 0x80 ? 0 : high + 1;
	}
	return size && high != 1;
}

void message_set_content(struct message *message, const uint8_t *bytes, size_t size)
{
	if (looks_like_text(bytes, size)) {
		message->event.type = STMDECODE_TEXT;
		event_set_text(&message->event, bytes, size - !bytes[size - 1]);
	} else {
		message->event.type = STMDECODE_BUFFER;
		event_set_data(&message->event, bytes, size);
	}
}

/* A writer on one of our CPUs changes master when it migrates. */
static bool share_channel(const struct stmdecode *d, const struct stmdecode_packet *a,
			  const struct stmdecode_packet *b)
{
	return a->channel == b->channel &&
	       (a->master == b->master ||
		(is_our_master(&d->layout, a->master) && is_our_master(&d->layout, b->master)));
}

static struct foreign_channel *channel_of(struct stmdecode *d,
					  const struct stmdecode_packet *packet)
{
	bool on_our_cpus = is_our_master(&d->layout, packet->master);
	uint64_t key = (on_our_cpus ? 1ULL << 16 : packet->master) << 16 | packet->channel;
	struct foreign_channel *channel = map_get(&d->foreigners.channels, key);

	if (channel || d->foreigners.channels.count >= MAX_FOREIGN_CHANNELS)
		return channel;
	channel = map_add(&d->foreigners.channels, key, sizeof(*channel));
	if (!channel)
		return NULL;
	channel->writer = writer_blank(&d->dictionary, STMDECODE_WRITER_FOREIGN);
	channel->writer.channel = packet->channel;
	if (on_our_cpus)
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

static void deliver_lone(struct stmdecode *d, const struct foreign_channel *channel,
			 enum stmdecode_event_type type, const struct stmdecode_packet *packet)
{
	struct stmdecode_event event;

	event_at(d, &event, type, packet);
	event.flags |= STMDECODE_FOREIGN;
	event.writer = channel ? &channel->writer : &d->nobody.shown;
	if (packet->nibbles)
		event_set_value(&event, packet->value, packet->size);
	event_deliver(d, &event);
}

static enum stmdecode_protocol interpret(struct stmdecode *d, struct message *message,
					 enum stmdecode_protocol habitual)
{
	static const struct {
		enum stmdecode_protocol protocol;
		bool (*read)(struct stmdecode *d, struct message *message);
	} readers[] = {
		{ STMDECODE_PROTOCOL_OST, ost_read },
		{ STMDECODE_PROTOCOL_SYST, syst_read },
	};

	for (size_t i = 0; i < ARRAY_SIZE(readers); i++) {
		if (d->options.protocol && d->options.protocol != readers[i].protocol)
			continue;
		message->certain = d->options.protocol || habitual == readers[i].protocol;
		if (readers[i].read(d, message))
			return readers[i].protocol;
	}
	message_set_content(message, message->bytes, message->size);
	return STMDECODE_PROTOCOL_BASIC;
}

/* @last ends the open message; NULL if its end never came. */
static void close_message(struct stmdecode *d, struct foreign_channel *channel,
			  const struct stmdecode_packet *last)
{
	struct stmdecode_packet at = last ? *last : channel->first;
	struct message message;

	message.bytes = channel->bytes.bytes;
	message.size = channel->bytes.size;
	message.first = channel->first;
	message.guid = channel->guid;
	at.flags &= last && !channel->time_flags ? TIMED : 0;
	event_at(d, &message.event, STMDECODE_BUFFER, &at);
	if (channel->time_flags) {
		message.event.time = channel->time;
		message.event.flags = channel->time_flags;
	}
	message.event.flags |= STMDECODE_FOREIGN;
	message.event.writer = &channel->writer;
	message.event.fields = message.fields;

	if (last && !channel->headless && channel->gaps == gaps_on(d, channel->first.master)) {
		channel->protocol = interpret(d, &message, channel->protocol);
	} else if (!last && channel->packets == 1) {
		message.event.type = STMDECODE_VALUE;
		event_set_value(&message.event, channel->first.value, channel->first.size);
	} else {
		message_set_content(&message, message.bytes, message.size);
		message_add_string(&message, "status", "incomplete");
	}
	event_deliver(d, &message.event);
	channel->bytes.size = 0;
	channel->packets = 0;
}

static __always_inline void append(struct stmdecode *d, struct foreign_channel *channel,
				   const struct stmdecode_packet *packet)
{
	if (channel->bytes.size >= MAX_MESSAGE) {
		close_message(d, channel, NULL);
		channel->gaps--; /* so that the rest does not pass for a whole message */
	}
	if (!stack_push(d, &channel->bytes, packet->value, packet->size)) {
		loss_note_limit(d, packet, "no room for more unfinished messages");
		deliver_lone(d, channel, STMDECODE_VALUE, packet);
		channel->headless = true;
		return;
	}
	if (channel->packets++)
		return;
	/* A message opens with a timestamp or a mark; after a gap, one that does not has lost it. */
	channel->headless =
		!(packet->flags & (TIMED | MARKED)) && channel->gaps != gaps_on(d, packet->master);
	channel->gaps = gaps_on(d, packet->master);
	channel->first = *packet;
	channel->time_flags = packet->flags & TIMED ? d->time_flags : 0;
	if (channel->time_flags)
		channel->time = d->now = time_of(d, packet->timestamp);
}

/* A 32-bit STM stamps both halves of an 8-byte store. */
static bool is_second_half(const struct stmdecode_packet *first,
			   const struct stmdecode_packet *second)
{
	return first->type == STMDECODE_D32TS && second->type == STMDECODE_D32TS;
}

static bool is_flag(const struct stmdecode_packet *packet)
{
	return packet->type == STMDECODE_FLAG || packet->type == STMDECODE_FLAG_TS;
}

static bool is_printable(const struct stmdecode_packet *packet)
{
	uint8_t bytes[8];

	store_le(bytes, packet->value, sizeof(bytes));
	return looks_like_text(bytes, packet->size);
}

/* Looks ahead for a flag, or for a mark that ends a piece of text. */
static bool begins_message(struct stmdecode *d, struct foreign_channel *channel,
			   const struct stmdecode_packet *first)
{
	size_t reach = channel->habit == SENDS_VALUES ? NEAR_REACH : FAR_REACH;
	size_t index = first - d->queue.packets, size = first->size, count = 1;
	const struct stmdecode_packet *end = first + MIN(reach, d->queue.count - index), *next;
	bool text = !(first->flags & TIMED);

	if (d->queue.origin + index < channel->values_until)
		return false;
	for (next = first + 1; next < end; next++) {
		if (!share_channel(d, first, next) || !(next->size || is_flag(next)))
			continue;
		if (is_flag(next))
			return true;
		text = text && is_printable(next);
		size += next->size;
		if (next->flags & MARKED && text && size >= SHORTEST_MARKED_TEXT &&
		    is_printable(first))
			return true;
		/* The next packet may begin a message itself. */
		if (count == 1 && is_second_half(first, next))
			reach = 0;
		else if (next->flags & (MARKED | TIMED))
			break;
		count++;
	}
	/* With no end in sight, a stamped packet and a train of plain ones are still a message. */
	if (next == end && first->flags & TIMED && count > 2)
		return true;
	channel->values_until = reach ? d->queue.origin + (next - d->queue.packets) : 0;
	return false;
}

static bool allows(const struct stmdecode *d, enum stmdecode_protocol protocol)
{
	return !d->options.protocol || d->options.protocol == protocol;
}

static void take_marked(struct stmdecode *d, struct foreign_channel *channel,
			const struct stmdecode_packet *packet)
{
	bool opens_ost = allows(d, STMDECODE_PROTOCOL_OST) &&
			 (ost_is_header(packet) ||
			  (ost_is_odd_header(packet) && begins_message(d, channel, packet)));
	/* Nothing but its company tells a short message from a value. */
	bool is_short = syst_is_short(packet) && allows(d, STMDECODE_PROTOCOL_SYST) &&
			(d->options.protocol || d->options.collateral ||
			 channel->protocol == STMDECODE_PROTOCOL_SYST);

	if (channel->packets && (opens_ost || is_short))
		close_message(d, channel, NULL);
	if (!channel->packets && !opens_ost && !is_short) {
		deliver_lone(d, channel, STMDECODE_VALUE, packet);
		return;
	}
	append(d, channel, packet);
	if (!opens_ost && channel->packets)
		close_message(d, channel, packet);
}

static void take_unmarked(struct stmdecode *d, struct foreign_channel *channel,
			  const struct stmdecode_packet *packet)
{
	if (channel->packets && packet->flags & TIMED &&
	    !(channel->packets == 1 && is_second_half(&channel->first, packet))) {
		close_message(d, channel, NULL);
		channel->habit = UNDECIDED;
	}
	if (channel->packets || channel->habit == SENDS_MESSAGES ||
	    begins_message(d, channel, packet)) {
		append(d, channel, packet);
	} else {
		channel->habit = SENDS_VALUES;
		deliver_lone(d, channel, STMDECODE_VALUE, packet);
	}
}

void foreign_take(struct stmdecode *d, const struct stmdecode_packet *packet)
{
	struct foreign_channel *channel = channel_of(d, packet);

	if (is_flag(packet)) {
		if (channel)
			channel->habit = SENDS_MESSAGES;
		if (channel && channel->packets)
			close_message(d, channel, packet);
		else
			deliver_lone(d, channel, STMDECODE_LONE_FLAG, packet);
	} else if (!packet->size) {
		deliver_lone(d, channel, STMDECODE_TRIGGER, packet);
	} else if (!channel || packet->nibbles == 1 ||
		   d->options.protocol == STMDECODE_PROTOCOL_NONE) {
		deliver_lone(d, channel, STMDECODE_VALUE, packet);
	} else if (packet->flags & MARKED) {
		take_marked(d, channel, packet);
	} else {
		take_unmarked(d, channel, packet);
	}
}

void foreign_finish(struct stmdecode *d)
{
	struct foreign_channel *channel;

	for (size_t at = 0; (channel = map_next(&d->foreigners.channels, &at));)
		if (channel->packets)
			close_message(d, channel, NULL);
	foreign_clear(d);
}

void foreign_clear(struct stmdecode *d)
{
	struct foreign_channel *channel;

	for (size_t at = 0; (channel = map_next(&d->foreigners.channels, &at));)
		stack_free(d, &channel->bytes);
	map_clear(&d->foreigners.channels, free);
	map_clear(&d->foreigners.builds, free);
	buffer_clear(&d->foreigners.format);
}
