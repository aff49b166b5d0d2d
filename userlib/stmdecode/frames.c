// SPDX-License-Identifier: MIT
/*
 * An even byte of a frame is a new ID if its low bit is set. Otherwise it is data, and its low
 * bit is in the frame's last byte. ID 0x7f is forbidden, so 0xff there begins a sync word.
 */
#include "frames.h"
#include "bytes.h"

#define EVEN_LOW_BITS 0x0001000100010001ULL
#define FRAME_DATA (FRAME_SIZE - 1)
#define BARRIER_SYNCS 4

/* Moves four bits to the low bits of four even bytes. */
static inline uint64_t spread_bits(unsigned int bits)
{
	return bits * 0x0000200040008001ULL & EVEN_LOW_BITS;
}

static inline unsigned int gather_bits(uint64_t half)
{
	return (half & EVEN_LOW_BITS) * 0x0001000200040008ULL >> 48;
}

/* @visit may read FRAME_SIZE bytes, whatever size it is given. */
static __always_inline uint8_t split(const uint8_t *frame, uint8_t id, frame_visitor *visit,
				     void *context)
{
	uint64_t low = load_le(frame, 8), high = load_le(frame + 8, 8);
	unsigned int auxiliary = frame[FRAME_DATA], start = 0;
	uint8_t data[2 * FRAME_SIZE];

	store_le(data, low | spread_bits(auxiliary & 0xf), 8);
	store_le(data + 8, high | spread_bits(auxiliary >> 4), 8);
	memset(data + FRAME_SIZE, 0, FRAME_SIZE);

	for (unsigned int ids = gather_bits(low) | gather_bits(high) << 4; ids; ids &= ids - 1) {
		unsigned int at = 2 * __builtin_ctz(ids);
		/* The byte after an ID may still be the old source's. */
		unsigned int late = (auxiliary & 0x7f) >> at / 2 & 1;

		data[at] = frame[at + 1];
		visit(context, id, data + start, at + late - start);
		start = at + 1 + late;
		id = frame[at] >> 1;
	}
	visit(context, id, data + start, FRAME_DATA - start);
	return id;
}

uint8_t frame_split(const uint8_t *frame, uint8_t id, frame_visitor *visit, void *context)
{
	return split(frame, id, visit, context);
}

struct collector {
	uint8_t *out;
	uint64_t *source_bytes;
	uint8_t wanted_id;
};

static __always_inline void collect(void *context, uint8_t id, const uint8_t *bytes, size_t size)
{
	struct collector *collector = context;

	memcpy(collector->out, bytes, 8);
	memcpy(collector->out + 8, bytes + 8, 8);
	collector->out += size & -(size_t)(id == collector->wanted_id);
	collector->source_bytes[id] += size;
}

static void deliver(struct deframer *d)
{
	if (d->out_size)
		d->ops->data(d->context, d->out, d->out_size);
	d->out_size = 0;
}

static void take_frames(struct deframer *d, const uint8_t *frames, size_t count)
{
	struct collector collector = { d->out + d->out_size, d->source_bytes, d->wanted_id };
	uint8_t id = d->id;

	if (d->ops->frames)
		d->ops->frames(d->context, frames, count);
	if (!d->ops->data)
		return;
	for (; count; count--, frames += FRAME_SIZE) {
		if (collector.out > d->out + sizeof(d->out) - 2 * FRAME_SIZE) {
			d->out_size = collector.out - d->out;
			deliver(d);
			collector.out = d->out;
		}
		id = split(frames, id, collect, &collector);
	}
	d->out_size = collector.out - d->out;
	d->id = id;
}

static void report_break(struct deframer *d, enum stmdecode_break reason)
{
	deliver(d);
	d->id = 0;
	if (d->ops->broken)
		d->ops->broken(d->context, reason);
}

/* An idle port repeats its sync word any number of times; memory has none but barriers. */
static void end_syncs(struct deframer *d)
{
	if (d->syncs != BARRIER_SYNCS)
		d->from_port = true;
	if (!d->from_port)
		report_break(d, STMDECODE_BREAK_WRAPPED);
	d->syncs = 0;
}

static void add_to_partial(struct deframer *d, uint8_t byte)
{
	if (d->syncs)
		end_syncs(d);
	d->partial[d->partial_size++] = byte;
	if (d->partial_size == FRAME_SIZE) {
		d->partial_size = 0;
		take_frames(d, d->partial, 1);
	}
}

static void take_sync(struct deframer *d)
{
	if (d->ones == 1) {
		d->from_port = true; /* a half sync, which may pad a frame anywhere */
	} else if (d->ones == 3 && !d->partial_size) {
		d->syncs = MIN(d->syncs, BARRIER_SYNCS) + 1;
	} else {
		d->partial_size = 0;
		report_break(d, STMDECODE_BREAK_BAD_FRAME);
	}
	d->ones = 0;
}

static void take_byte(struct deframer *d, uint8_t byte)
{
	if (byte == 0xff && (d->ones || d->partial_size % 2 == 0)) {
		/* Of a long run, only the length within a frame matters. */
		d->ones = d->ones < 2 * FRAME_SIZE ? d->ones + 1 : FRAME_SIZE + 1;
		return;
	}
	if (d->ones && byte == 0x7f) {
		take_sync(d);
		return;
	}
	if (d->ones)
		report_break(d, STMDECODE_BREAK_BAD_FRAME);
	for (; d->ones; d->ones--)
		add_to_partial(d, 0xff);
	add_to_partial(d, byte);
}

static inline bool has_sync(const uint8_t *frame)
{
	const uint64_t even = EVEN_LOW_BITS * 0xff;

	return (((load_le(frame, 8) & even) + EVEN_LOW_BITS) |
		((load_le(frame + 8, 8) & even) + EVEN_LOW_BITS)) &
	       EVEN_LOW_BITS << 8;
}

void deframer_feed(struct deframer *d, const void *bytes, size_t size)
{
	const uint8_t *at = bytes, *end = at + size;

	while (at < end) {
		const uint8_t *first = at;

		if (!d->partial_size && !d->ones)
			while (end - at >= FRAME_SIZE && !has_sync(at))
				at += FRAME_SIZE;
		if (at == first) {
			take_byte(d, *at++);
			continue;
		}
		if (d->syncs)
			end_syncs(d);
		take_frames(d, first, (at - first) / FRAME_SIZE);
	}
	deliver(d);
}

void deframer_restart(struct deframer *d)
{
	d->id = 0;
	d->partial_size = 0;
	d->ones = 0;
	d->syncs = 0;
}

void deframer_init(struct deframer *d, uint8_t wanted_id, const struct deframer_ops *ops,
		   void *context)
{
	*d = (struct deframer){ .ops = ops, .context = context, .wanted_id = wanted_id };
}
