// SPDX-License-Identifier: MIT
#include "encoder.h"

#include <stdlib.h>

#define OTHER_SOURCE 0x12
#define FRAMES_PER_ID 8

uint64_t random_state = 1;

uint64_t random_bits(void)
{
	uint64_t bits = random_state += 0x9e3779b97f4a7c15; /* SplitMix64 */

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

unsigned int random_below(unsigned int limit)
{
	return random_bits() % limit;
}

void append(struct buffer *buffer, const void *bytes, size_t size)
{
	if (size && !buffer_append(buffer, bytes, size))
		abort();
}

static void put_nibble(struct encoder *e, uint8_t nibble)
{
	if (e->in_mid_byte)
		e->out.bytes[e->out.size - 1] |= nibble << 4;
	else
		append(&e->out, &nibble, 1);
	e->in_mid_byte = !e->in_mid_byte;
}

void encode_opcode(struct encoder *e, const char *hex)
{
	for (; *hex; hex++)
		if (*hex != ' ')
			put_nibble(e, *hex <= '9' ? *hex - '0' : *hex - 'A' + 10);
}

void encode_value(struct encoder *e, uint64_t value, unsigned int nibbles)
{
	for (unsigned int i = 0; i < nibbles; i++)
		put_nibble(e, value >> 4 * (e->little_endian ? i : nibbles - 1 - i) & 0xf);
}

void encode_stamp(struct encoder *e, uint64_t ticks)
{
	uint64_t stamp = e->gray ? ticks ^ ticks >> 1 : ticks;
	unsigned int nibbles = 0;

	if (e->v1) {
		encode_value(e, ticks, 2);
		return;
	}
	while (nibbles < 16 && (!e->stamp_known || (stamp ^ e->stamp) >> 4 * nibbles))
		nibbles++;
	nibbles += nibbles > 12 && nibbles % 2;
	put_nibble(e, nibbles <= 12 ? nibbles : 6 + nibbles / 2);
	encode_value(e, stamp, nibbles);
	e->stamp = stamp;
	e->stamp_known = true;
}

void encode_sync(struct encoder *e)
{
	e->last_sync = e->out.size;
	e->master = -1;
	e->stamp_known = false;
	if (e->v1)
		return;
	encode_opcode(e, "FFFFFFFFFFFFFFFFFFFFF0F00");
	if (e->little_endian)
		encode_opcode(e, e->gray ? "C81" : "B81");
	else
		encode_opcode(e, e->gray ? "4" : "3");
	if (e->frequency) {
		encode_opcode(e, "F08");
		encode_value(e, e->frequency, 8);
	}
}

void encode_address(struct encoder *e, int master, int channel)
{
	if (e->sync_period && e->out.size - e->last_sync >= e->sync_period)
		encode_sync(e);
	if (master != e->master) {
		encode_opcode(e, "1");
		encode_value(e, master, 2);
		e->channel = e->v1 ? -1 : 0;
	}
	if (channel != e->channel) {
		bool near = e->v1 || channel >> 8 == e->channel >> 8;

		encode_opcode(e, near ? "3" : "F3");
		encode_value(e, channel, near ? 2 : 4);
	}
	e->master = master;
	e->channel = channel;
}

void encode_data(struct encoder *e, unsigned int size, unsigned int flags, uint64_t value,
		 uint64_t ticks)
{
	static const char *const opcodes[4][4] = {
		{ "4", "5", "6", "7" },
		[MARKED] = { "F8", "F9", "FA", "FB" },
		[TIMED] = { "F4", "F5", "F6", "F7" },
		[MARKED | TIMED] = { "8", "9", "A", "B" },
	};

	if (e->v1 && flags)
		flags = MARKED | TIMED;
	encode_opcode(e, opcodes[flags][__builtin_ctz(size)]);
	encode_value(e, value, 2 * size);
	if (flags & TIMED)
		encode_stamp(e, ticks);
}

void encode_overflow(struct encoder *e, int master)
{
	encode_address(e, master, master == e->master ? e->channel : 0);
	encode_opcode(e, "200");
	e->channel = e->v1 ? -1 : 0;
}

/* Hands out the bytes of all sources, in bursts. */
struct mixer {
	const struct buffer *stp;
	struct framing framing;
	size_t at;
	bool other;
};

static uint8_t id_of_next(const struct mixer *m)
{
	return m->at == m->stp->size ? 0 : m->other ? OTHER_SOURCE : m->framing.id;
}

static uint8_t take_next(struct mixer *m)
{
	uint8_t byte = !id_of_next(m) ? 0 : m->other ? random_below(0xf0) : m->stp->bytes[m->at++];

	m->other ^= m->framing.other_sources && !random_below(m->other ? 4 : 12);
	return byte;
}

/* @id is the one that the reader has; 0xff makes the frame say it again. */
static void fill_frame(struct mixer *m, uint8_t *frame, uint8_t *id)
{
	frame[15] = 0;
	for (unsigned int at = 0; at < 15; at += 2) {
		uint8_t byte;

		if (id_of_next(m) != *id) {
			*id = id_of_next(m);
			frame[at] = *id << 1 | 1;
			if (at < 14)
				frame[at + 1] = take_next(m);
			continue;
		}
		byte = take_next(m);
		if (at < 14 && id_of_next(m) != *id) {
			/* An odd byte cannot be an ID, so the ID comes a byte early. */
			*id = id_of_next(m);
			frame[at] = *id << 1 | 1;
			frame[at + 1] = byte;
			frame[15] |= 1 << at / 2;
			continue;
		}
		frame[at] = byte & ~1;
		frame[15] |= (byte & 1) << at / 2;
		if (at < 14)
			frame[at + 1] = take_next(m);
	}
}

struct buffer frame(const struct buffer *stp, struct framing framing)
{
	struct mixer mixer = { stp, framing, 0, false };
	struct buffer out = { 0 };
	uint8_t bytes[16], id = 0;

	for (size_t count = 0; mixer.at < stp->size; count++) {
		size_t before_half_sync =
			framing.port && !random_below(4) ? 2 * random_below(8) : 16;

		if (count % FRAMES_PER_ID == 0)
			id = 0xff;
		for (int syncs = framing.port && count % 5 == 0 ? 1 + count % 6 : 0; syncs; syncs--)
			append(&out, "\xff\xff\xff\x7f", 4);
		fill_frame(&mixer, bytes, &id);
		append(&out, bytes, before_half_sync);
		append(&out, "\xff\x7f", before_half_sync < 16 ? 2 : 0);
		append(&out, bytes + before_half_sync, 16 - before_half_sync);
	}
	return out;
}
