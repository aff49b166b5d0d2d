// SPDX-License-Identifier: MIT
/* Takes the sink's bytes through the frame and packet layers, into the queue. */
#include "decoder.h"

static void pass_trace(struct stmdecode *d, const void *bytes, size_t size)
{
	if (d->options.trace && !d->previewing)
		d->options.trace(d->options.context, bytes, size);
}

static void take_stp(void *context, const uint8_t *bytes, size_t size)
{
	struct stmdecode *d = context;
	struct stp *stp = &d->input.stream.stp;

	d->summary.stp_bytes += size;
	for (size_t at = 0; at < size && !decoder_stopped(d);) {
		size_t room, count;

		at += stp_push(stp, bytes + at, size - at);
		do {
			struct stmdecode_packet *packets = queue_room(d, &room);

			count = stp_pull(stp, packets, room);
			queue_commit(d, count);
		} while (count == room);
	}
}

static void queue_packet(struct stmdecode *d, struct stmdecode_packet packet)
{
	size_t room;

	*queue_room(d, &room) = packet;
	queue_commit(d, 1);
}

/* A packet that a break cut in two is part of that break. */
static void cut(struct stmdecode *d, enum stmdecode_break reason, uint64_t bytes)
{
	struct stp *stp = &d->input.stream.stp;
	struct stmdecode_packet unread;

	if (stp_cut(stp, &unread) && unread.channel != STMDECODE_BREAK_CUT_PACKET)
		queue_packet(d, unread);
	queue_packet(d, stp_break(stp, reason, bytes));
	if (d->summary.encoding == STMDECODE_FRAMES && reason != STMDECODE_BREAK_CUT_FILE)
		pass_trace(d, FRAME_BARRIER, FRAME_SIZE);
}

static void take_frames(void *context, const uint8_t *frames, size_t count)
{
	pass_trace(context, frames, count * FRAME_SIZE);
}

static void take_broken_frames(void *context, enum stmdecode_break reason)
{
	cut(context, reason, 0);
}

void stream_open(struct stmdecode *d, const struct reading *reading)
{
	static const struct deframer_ops ops = { take_frames, take_stp, take_broken_frames };
	struct stream *s = &d->input.stream;

	s->open = true;
	s->bytes_to_skip = reading->skipped_bits / 8;
	s->shifter.bits = reading->skipped_bits % 8;
	d->summary.encoding = reading->encoding;
	d->summary.trace_id = reading->encoding == STMDECODE_FRAMES ? reading->trace_id : 0;
	deframer_init(&s->deframer, reading->trace_id, &ops, d);
	stp_init(&s->stp, (reading->encoding == STMDECODE_STPV1 ? STP_V1 : 0) |
				  (d->options.packets ? 0 : STP_CONTENT_ONLY));
	if (reading->in_mid_packet)
		stp_cut(&s->stp, &(struct stmdecode_packet){ 0 });
}

/*
 * Memory has no sync words, so once bytes go missing from a dump, only the STM's own sync can
 * show where frames begin: it is in this block, yet no packet came of the block.
 */
static void end_block(struct stmdecode *d)
{
	struct stream *s = &d->input.stream;
	int offset = -1;

	if (!s->stp.synced && s->stp.packets == s->packets_before_block && !s->deframer.from_port)
		offset = detect_frame_offset(s->block, s->block_size, s->deframer.wanted_id);
	if (offset >= 0 &&
	    (offset + s->deframer.partial_size) % FRAME_SIZE != s->block_size % FRAME_SIZE) {
		cut(d, STMDECODE_BREAK_BAD_FRAME, 0);
		deframer_restart(&s->deframer);
		s->deframer.id = s->deframer.wanted_id;
		deframer_feed(&s->deframer, s->block + offset, s->block_size - offset);
	}
	s->block_size = 0;
	s->packets_before_block = s->stp.packets;
}

static size_t feed_block(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
	struct stream *s = &d->input.stream;
	uint8_t *copy = s->block + s->block_size;
	size_t taken = MIN(size, STREAM_BLOCK - s->block_size);

	size = taken;
	if (s->shifter.bits)
		size = shift_bits(&s->shifter, copy, bytes, taken);
	else
		memcpy(copy, bytes, taken);
	deframer_feed(&s->deframer, copy, size);
	s->block_size += size;
	if (s->block_size == STREAM_BLOCK)
		end_block(d);
	return taken;
}

void stream_feed(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
	struct stream *s = &d->input.stream;
	size_t at = MIN(size, s->bytes_to_skip);

	if (d->summary.encoding != STMDECODE_FRAMES) {
		pass_trace(d, bytes, size);
		take_stp(d, bytes, size);
		return;
	}
	s->bytes_to_skip -= at;
	while (at < size && !decoder_stopped(d))
		at += feed_block(d, bytes + at, size - at);
}

void stream_break(struct stmdecode *d, enum stmdecode_break reason, uint64_t bytes)
{
	end_block(d);
	deframer_restart(&d->input.stream.deframer);
	cut(d, reason, bytes);
}

void stream_finish(struct stmdecode *d)
{
	struct stream *s = &d->input.stream;
	struct stmdecode_packet unread;

	end_block(d);
	if (stp_cut(&s->stp, &unread))
		queue_packet(d, unread);
	else if (s->deframer.partial_size)
		queue_packet(
			d, stp_break(&s->stp, STMDECODE_BREAK_CUT_FILE, s->deframer.partial_size));
}
