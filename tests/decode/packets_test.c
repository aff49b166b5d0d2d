// SPDX-License-Identifier: MIT
/* Frames, packets and detection. */
#include "harness.h"
#include "stp.h"

#include <zstd.h>

#define ID 0x21

static const struct kind {
	const char *name, *opcode;
	unsigned int nibbles;
} kinds[] = {
	{ "M8", "1", 2 },	   { "MERR", "2", 2 },
	{ "C8", "3", 2 },	   { "D8", "4", 2 },
	{ "D16", "5", 4 },	   { "D32", "6", 8 },
	{ "D64", "7", 16 },	   { "D8MTS", "8", 2 },
	{ "D16MTS", "9", 4 },	   { "D32MTS", "A", 8 },
	{ "D64MTS", "B", 16 },	   { "D4", "C", 1 },
	{ "D4MTS", "D", 1 },	   { "FLAG_TS", "E", 0 },
	{ "M16", "F1", 4 },	   { "GERR", "F2", 2 },
	{ "C16", "F3", 4 },	   { "D8TS", "F4", 2 },
	{ "D16TS", "F5", 4 },	   { "D32TS", "F6", 8 },
	{ "D64TS", "F7", 16 },	   { "D8M", "F8", 2 },
	{ "D16M", "F9", 4 },	   { "D32M", "FA", 8 },
	{ "D64M", "FB", 16 },	   { "D4TS", "FC", 1 },
	{ "D4M", "FD", 1 },	   { "FLAG", "FE", 0 },
	{ "NULL_TS", "F01", 0 },   { "USER", "F020", 1 },
	{ "USER", "F02F", 16 },	   { "USER_TS", "F036", 7 },
	{ "TRIG", "F06", 2 },	   { "TRIG_TS", "F07", 2 },
	{ "FREQ", "F08", 8 },	   { "FREQ_TS", "F09", 8 },
	{ "XSYNC", "F0A", 2 },	   { "XSYNC_TS", "F0B", 2 },
	{ "FREQ_40", "F0F0", 10 }, { "FREQ_40_TS", "F0F1", 10 },
	{ "CERR", "F0F3", 2 },
};

#define V1_KINDS 11

static void add_packet(struct buffer *lines, const char *name, unsigned int master,
		       unsigned int channel, uint64_t value, const uint64_t *ticks)
{
	add_line(lines, "%s %x:%x %jx", name, master, channel, (uintmax_t)value);
	if (ticks)
		add_line(lines, " @%jx", (uintmax_t)*ticks);
	add_line(lines, "\n");
}

static void take_packets(void *context, const struct stmdecode_packet *packet, size_t count)
{
	struct run *run = context;

	for (; count--; packet++) {
		char text[200];

		if (packet->type == STMDECODE_BREAK) {
			stmdecode_describe_break(text, sizeof(text), packet);
			add_line(&run->lines, "%s\n", text);
			run->losses++;
		} else if (packet->type != STMDECODE_NULL && packet->type != STMDECODE_ASYNC &&
			   packet->type != STMDECODE_VERSION) {
			add_packet(&run->lines, stmdecode_packet_name(packet->type), packet->master,
				   packet->channel, packet->value,
				   packet->flags & STMDECODE_PACKET_TIMED ? &packet->timestamp :
									    NULL);
		}
	}
}

static void follow_address(const char *name, uint64_t value, unsigned int *master,
			   unsigned int *channel)
{
	if (!strcmp(name, "M8"))
		*master = (*master & 0xff00) | value;
	if (!strcmp(name, "M16") || !strcmp(name, "GERR"))
		*master = *name == 'M' ? value : 0;
	if (*name == 'M' || *name == 'G')
		*channel = 0;
	if (!strcmp(name, "C8"))
		*channel = (*channel & 0xff00) | value;
	if (!strcmp(name, "C16"))
		*channel = value;
}

static struct buffer encode_random(struct encoder *e, size_t count)
{
	unsigned int master = 0, channel = 0;
	struct buffer expected = { 0 };
	uint64_t ticks = 0;

	for (size_t i = 0; i < count; i++) {
		const struct kind *kind =
			&kinds[random_below(e->v1 ? V1_KINDS : ARRAY_SIZE(kinds))];
		/* Runs of ones try to pass for a sync. */
		uint64_t value = random_below(8) ? random_bits() : UINT64_MAX;
		bool timed;

		if (!e->v1 && i % 200 == 0) {
			encode_sync(e);
			master = 0;
			channel = 0;
		}
		if (e->v1 && i < 3)
			kind = &kinds[i ? i + 1 : 0];
		timed = strstr(kind->name, "TS");
		value = kind->nibbles ? value >> (64 - 4 * kind->nibbles) : 0;
		ticks = e->v1 ? random_below(256) :
				ticks + (random_bits() >> random_below(64) >> 1);
		encode_opcode(e, random_below(10) ? "" : "0");
		encode_opcode(e, kind->opcode);
		encode_value(e, value, kind->nibbles);
		if (timed)
			encode_stamp(e, ticks);
		follow_address(kind->name, value, &master, &channel);
		add_packet(&expected, kind->name, master, channel, value, timed ? &ticks : NULL);
	}
	return expected;
}

static void replace(struct buffer *buffer, struct buffer with)
{
	buffer_clear(buffer);
	*buffer = with;
}

static struct buffer delayed(const struct buffer *in, unsigned int bits)
{
	struct buffer out = { 0 };
	unsigned int carry = 0;

	append(&out, "\x12\x34\x56\x78\x9a", bits / 8);
	for (size_t i = 0; i <= in->size; i++) {
		carry = carry >> 8 | (i < in->size ? in->bytes[i] : 0) << bits % 8;
		append(&out, &(uint8_t){ carry }, i < in->size || bits % 8);
	}
	return out;
}

static struct buffer compressed(const struct buffer *in)
{
	struct buffer out = { 0 };

	assert_true(buffer_reserve(&out, ZSTD_compressBound(in->size)));
	out.size = ZSTD_compress(out.bytes, out.capacity, in->bytes, in->size, 1);
	return out;
}

static void expect_packets(const struct buffer *capture, const char *expected)
{
	struct run run = { .options.packets = take_packets };

	run_over(&run, capture);
	expect_lines(&run, expected);
	run_clear(&run);
}

TEST(random_streams_in_random_pieces_decode_to_what_was_encoded)
{
	for (unsigned int seed = 0; seed < 240; seed++) {
		struct encoder e = { .v1 = seed % 10 == 9,
				     .gray = seed & 1,
				     .little_endian = seed % 10 < 3 };
		struct framing framing = { ID, seed & 2, seed % 3 == 2 };
		struct buffer expected;

		random_state = seed;
		expected = encode_random(&e, 3 + random_below(3000));
		if (!e.v1 && seed % 3)
			replace(&e.out, frame(&e.out, framing));
		if (!e.v1 && seed % 3)
			replace(&e.out, delayed(&e.out, framing.port ? random_below(40) :
								       8 * random_below(5)));
		if (seed % 7 == 0)
			replace(&e.out, compressed(&e.out));
		expect_packets(&e.out, lines_of(&expected));
		buffer_clear(&expected);
		buffer_clear(&e.out);
	}
}

static void expect_of_nibbles(const char *nibbles, const char *expected)
{
	struct encoder e = { 0 };

	encode_opcode(&e, nibbles);
	expect_packets(&e.out, expected);
	buffer_clear(&e.out);
}

#define SYNC "FFFFFFFFFFFFFFFFFFFFF0F003"

TEST(an_unknown_opcode_costs_only_the_bytes_up_to_the_next_sync)
{
	expect_of_nibbles(
		SYNC "141 F0C123456" SYNC "499",
		"M8 41:0 41\n"
		"an invalid or unknown packet, at byte 14 of the STM's stream: 5 bytes lost\n"
		"D8 0:0 99\n");
}

TEST(a_sync_is_found_although_a_cut_packet_swallowed_its_start)
{
	expect_of_nibbles(SYNC "612" SYNC "499",
			  "D32 0:0 12ffffff\n"
			  "an invalid or unknown packet, at byte 17 of the STM's stream\n"
			  "D8 0:0 99\n");
}

TEST(old_versions_have_short_or_relative_timestamps)
{
	expect_of_nibbles("FFFFFFFFFFFFFFFFFFFFF0F001 811F5 82203",
			  "D8MTS 0:0 11 @f5\nD8MTS 0:0 22 @3\n");
	expect_of_nibbles("FFFFFFFFFFFFFFFFFFFFF0F002 811210 82213",
			  "D8MTS 0:0 11 @10\nD8MTS 0:0 22 @13\n");
}

TEST(a_capture_that_ends_within_a_packet_says_so)
{
	expect_of_nibbles(
		SYNC "499 71234",
		"D8 0:0 99\n"
		"the capture ends within a packet, at byte 14 of the STM's stream: 3 bytes lost\n");
}

static bool ends_with(struct buffer *lines, const struct buffer *whole, size_t tail)
{
	return lines->size >= tail &&
	       !memcmp(lines->bytes + lines->size - tail, whole->bytes + whole->size - tail, tail);
}

TEST(decoding_resumes_after_dropped_bytes)
{
	for (unsigned int seed = 0; seed < 64; seed++) {
		struct run run = { .options.packets = take_packets };
		size_t dropped = 1 + seed / 4 % 15, at;
		struct encoder e = { .v1 = seed % 4 == 3 };
		struct buffer expected;

		random_state = seed;
		expected = encode_random(&e, 12000);
		if (seed % 4 < 2)
			replace(&e.out, frame(&e.out, (struct framing){ ID, false, seed % 4 }));
		at = e.out.size / 4;
		e.out.size -= dropped;
		memmove(e.out.bytes + at, e.out.bytes + at + dropped, e.out.size - at);
		run_over(&run, &e.out);
		assert_true(ends_with(&run.lines, &expected, expected.size / 3));
		run_clear(&run);
		buffer_clear(&expected);
		buffer_clear(&e.out);
	}
}

TEST(a_barrier_in_memory_is_a_wrap)
{
	struct buffer dump = { 0 }, frames;
	struct encoder e = { 0 };

	encode_opcode(&e, SYNC "499");
	frames = frame(&e.out, (struct framing){ .id = ID });
	append(&dump, frames.bytes, frames.size);
	for (int i = 0; i < 4; i++)
		append(&dump, "\xff\xff\xff\x7f", 4);
	append(&dump, frames.bytes, frames.size);
	expect_packets(
		&dump,
		"D8 0:0 99\n"
		"the buffer wrapped, losing its oldest data, at byte 15 of the STM's stream\n"
		"D8 0:0 99\n");
	buffer_clear(&dump);
	buffer_clear(&frames);
	buffer_clear(&e.out);
}

/* Nothing but speed would show a wrong guess. */
TEST(the_length_of_each_common_packet_is_guessed)
{
	static struct stp stp;
	size_t checked = 0;

	if (!stp_can_guess())
		skip();
	random_state = 1;
	for (int round = 0; round < 100; round++) {
		struct encoder e = { 0 };
		struct buffer lines = encode_random(&e, 100);
		struct stmdecode_packet packet;
		size_t at;

		stp_init(&stp, 0);
		assert_int_equal(stp_push(&stp, e.out.bytes, e.out.size), e.out.size);
		for (at = stp.at; stp_pull(&stp, &packet, 1); at = stp.at) {
			/* Syncs, and opcodes of three nibbles or more. */
			if (stp.pairs[at] == 0xff || stp.pairs[at] == 0xf0)
				continue;
			assert_int_equal(stp.guesses[at], stp.at - at);
			checked++;
		}
		buffer_clear(&lines);
		buffer_clear(&e.out);
	}
	assert_in_range(checked, 5000, SIZE_MAX);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_streams_in_random_pieces_decode_to_what_was_encoded),
		cmocka_unit_test(an_unknown_opcode_costs_only_the_bytes_up_to_the_next_sync),
		cmocka_unit_test(a_sync_is_found_although_a_cut_packet_swallowed_its_start),
		cmocka_unit_test(old_versions_have_short_or_relative_timestamps),
		cmocka_unit_test(a_capture_that_ends_within_a_packet_says_so),
		cmocka_unit_test(decoding_resumes_after_dropped_bytes),
		cmocka_unit_test(a_barrier_in_memory_is_a_wrap),
		cmocka_unit_test(the_length_of_each_common_packet_is_guessed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
