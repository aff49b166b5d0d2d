// SPDX-License-Identifier: MIT
/* The framings of other writers. */
#include "crc32c.h"
#include "harness.h"
#include "message.h"

#include <stdio.h>

#define GUID "\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff"
#define SYST_ORIGIN "origin=00112233-4455-6677-8899-aabbccddeeff unit=0 protocol=sys-t"

static struct encoder e;

static void put(int channel, unsigned int size, unsigned int flags, uint64_t value)
{
	if (!e.out.size)
		encode_sync(&e);
	encode_address(&e, 1, channel);
	encode_data(&e, size, flags, value, 100);
}

/* As Linux's stm class sends a buffer. */
static void put_bytes(int channel, unsigned int flags, const void *bytes, size_t size)
{
	for (size_t at = 0, width; at < size; at += width, flags = 0) {
		width = MIN(8, 1 << (31 - __builtin_clz(size - at)));
		put(channel, width, flags, load_le((const char *)bytes + at, width));
	}
}

static void put_flag(int channel)
{
	encode_address(&e, 1, channel);
	encode_opcode(&e, "FE");
}

static void put_syst(uint32_t header, const void *bytes, size_t size)
{
	put(0, 4, TIMED, header);
	put_bytes(0, 0, bytes, size);
	put_flag(0);
}

static void expect(enum stmdecode_protocol protocol, const char *expected)
{
	struct run run = { .options.protocol = protocol };

	run_over(&run, &e.out);
	expect_lines(&run, expected);
	run_clear(&run);
	buffer_clear(&e.out);
	e = (struct encoder){ 0 };
}

TEST(basic_messages_and_plain_values_keep_their_order)
{
	put(2, 4, TIMED, 1);
	put_bytes(1, TIMED, "hello, w", 8);
	put(2, 4, TIMED, 2);
	put(3, 2, 0, 3);
	put_bytes(1, 0, "orld\n", 5);
	put_flag(1);
	put_bytes(1, TIMED, "\1\2\3", 3);
	put_flag(1);
	put_bytes(1, TIMED, "foo bar", 7);
	put_flag(1);
	put(2, 4, TIMED, 4);
	expect(0,
	       "master 1 port 2: value 0x1\nmaster 1 port 2: value 0x2\nmaster 1 port 3: value 0x3\n"
	       "master 1 port 1: text 'hello, world\n'\nmaster 1 port 1: buffer 010203\n"
	       "master 1 port 1: text 'foo bar'\nmaster 1 port 2: value 0x4\n");
}

TEST(a_message_that_an_overflow_hit_does_not_pass_for_whole)
{
	put_bytes(1, TIMED, "the begi", 8);
	encode_overflow(&e, 1);
	put_bytes(1, 0, "end", 3);
	put_flag(1);
	put_bytes(1, TIMED, "whole", 5);
	put_flag(1);
	expect(0, "loss overflow\nmaster 1 port 1: text 'the begiend' status=incomplete\n"
		  "master 1 port 1: text 'whole'\n");
}

TEST(messages_that_never_end_come_oldest_first)
{
	static const int ports[] = { 9, 3, 7, 1 };

	encode_sync(&e);
	for (size_t i = 0; i < ARRAY_SIZE(ports); i++)
		put_flag(ports[ARRAY_SIZE(ports) - 1 - i]);
	for (size_t i = 0; i < ARRAY_SIZE(ports); i++) {
		encode_address(&e, 1, ports[i]);
		encode_data(&e, 4, TIMED, i, 100 + i);
	}
	expect(0, "master 1 port 1: flag\nmaster 1 port 7: flag\n"
		  "master 1 port 3: flag\nmaster 1 port 9: flag\n"
		  "master 1 port 9: value 0\nmaster 1 port 3: value 0x1\n"
		  "master 1 port 7: value 0x2\nmaster 1 port 1: value 0x3\n");
}

TEST(stpv1_text_ends_at_its_timestamp)
{
	e.v1 = true;
	put(5, 4, 0, 0x6c6c6548);
	put(5, 1, TIMED, 0x6f);
	put(5, 4, 0, 1);
	put(5, 4, TIMED, 2);
	expect(0,
	       "master 1 port 5: text 'Hello'\nmaster 1 port 5: value 0x1\nmaster 1 port 5: value 0x2\n");
}

TEST(syst_as_linux_sends_it)
{
	static const uint64_t clock[] = { 5, 1000000000 };

	put_syst(0x01800042, GUID "no NUL", 16 + 6);
	put_syst(0x01000008, clock, sizeof(clock));
	put(0, 4, MARKED | TIMED, 0x1231);
	put_syst(0x01800442, GUID "x\0\1\2\3\4", 16 + 6);
	expect(0,
	       "master 1 port 0: text 'no NUL' kind=STRING:GENERIC severity=INFO " SYST_ORIGIN
	       " length=0x1a\n"
	       "master 1 port 0: instant clock sync kind=CLOCK:SYNC severity=MAX clock=0x5 hz=0x3b9aca00 module=0 unit=0 protocol=sys-t length=0x14\n"
	       "master 1 port 0: value 0x123 kind=SHORT32 protocol=sys-t length=0x4\n"
	       "master 1 port 0: buffer 7800 kind=STRING:GENERIC severity=INFO origin=00112233-4455-6677-8899-aabbccddeeff unit=0 crc=0x4030201 protocol=sys-t length=0x1a status=bad CRC\n");
}

/* The check value of the CRC's definition, and the examples in RFC 3720. */
TEST(the_crc_is_castagnolis)
{
	uint8_t bytes[32] = { 0 };

	assert_int_equal(crc32c((const uint8_t *)"123456789", 9), 0xe3069283);
	assert_int_equal(crc32c(bytes, sizeof(bytes)), 0x8a9136aa);
	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = i;
	assert_int_equal(crc32c(bytes, sizeof(bytes)), 0x46dd794e);
	for (size_t size = 0; size <= sizeof(bytes); size++)
		assert_int_equal(crc32c_by_table(bytes, size), crc32c(bytes, size));
}

TEST(each_syst_log_has_its_own_format_however_many_and_long_they_are)
{
	struct buffer expected = { 0 };

	random_state = 1;
	for (int i = 0; i < 8 * KEPT_FORMATS; i++) {
		int number = random_below(2 * KEPT_FORMATS), width = 4 + number % 250;
		char payload[300];
		size_t size = sprintf(payload, "%0*d %%d", width, number) + 1;

		store_le(payload + size, i, 4);
		put_syst(0x0b000002, payload, size + 4);
		add_line(
			&expected,
			"master 1 port 0: log '%0*d %d' kind=STRING:PRINTF32 severity=MAX module=0 unit=0 protocol=sys-t length=%#zx\n",
			width, number, i, size + 8);
	}
	expect(0, lines_of(&expected));
	buffer_clear(&expected);
}

/* Each port is new, so that only what follows on it can tell a message from a value. */
TEST(a_writer_is_followed_past_others_in_its_slot)
{
	struct buffer expected = { 0 };
	unsigned int rivals = 0;

	random_state = 1;
	for (uint32_t port = 1; port <= 300; port++) {
		uint32_t rival = 2 << 16;

		while (address_slot(rival) != address_slot(1 << 16 | port))
			rival++;
		put(port, 4, TIMED, load_le("text", 4));
		if (port % 2)
			add_line(&expected, "master 1 port %u: value 0x74786574\n", port);
		for (int i = random_below(FAR_REACH - 2); i > 0; i--) {
			uint32_t address = random_below(4) ? 3 << 16 : rival;

			encode_address(&e, address >> 16, address & 0xffff);
			encode_opcode(&e, "FE");
			add_line(&expected, "master %u port %u: flag\n", address >> 16,
				 address & 0xffff);
			rivals += address == rival;
		}
		if (port % 2)
			continue;
		put_flag(port);
		add_line(&expected, "master 1 port %u: text 'text'\n", port);
	}
	assert_in_range(rivals, 1 << 16, UINT32_MAX);
	expect(0, lines_of(&expected));
	buffer_clear(&expected);
}

TEST(the_protocol_can_be_forced)
{
	put(0, 4, MARKED | TIMED, 0x40000ab0);
	expect(STMDECODE_PROTOCOL_SYST,
	       "master 1 port 0: text '0x00000000001000ab' kind=BUILD:COMPACT32 protocol=sys-t length=0x4\n");
	put_syst(0x01000002, "hi", 3);
	expect(STMDECODE_PROTOCOL_BASIC, "master 1 port 0: buffer 02000001686900\n");
	put_syst(0x01000002, "hi", 2);
	expect(STMDECODE_PROTOCOL_NONE,
	       "master 1 port 0: value 0x1000002\nmaster 1 port 0: value 0x6968\n"
	       "master 1 port 0: flag\n");
}

TEST(ost_in_both_of_its_layouts)
{
	static const uint64_t prefix[] = { 0x0000000259530003, 77, 88 };

	for (int odd = 0; odd < 2; odd++) {
		put(0, 4, MARKED, odd ? 0x10000012 : 0x00021010);
		put_bytes(0, 0, prefix, sizeof(prefix));
		put_bytes(0, 0, "boot", 4);
		put_flag(0);
		expect(0,
		       "master 1 port 0: text 'boot' protocol=ost entity=0x2 sched_clock=0x4d tgid=0x58\n");
	}
}

TEST(a_trickle_of_noise_is_not_searched_again_at_each_pause)
{
	static const uint8_t noise[16] = { 0xee, 0xdd, 0xee, 0xdd };
	size_t attempts = 0;
	struct run run = { .hides_loss = true };

	run_begin(&run);
	for (int i = 0; i < 2000; i++) {
		size_t attempted = run.decoder->input.attempted;

		assert_int_equal(stmdecode_feed(run.decoder, noise, sizeof(noise)), 0);
		assert_true(stmdecode_flush(run.decoder, 0));
		attempts += run.decoder->input.attempted != attempted;
	}
	assert_in_range(attempts, 1, 50);

	put(2, 4, TIMED, 7);
	encode_opcode(&e, e.in_mid_byte ? "0" : "");
	run_feed(&run, e.out.bytes, e.out.size);
	for (int waited_ms = 0; stmdecode_flush(run.decoder, waited_ms); waited_ms += 1000)
		assert_in_range(waited_ms, 0, 10000);
	expect_lines(&run, "master 1 port 2: value 0x7\n");
	run_finish(&run);
	run_clear(&run);
	buffer_clear(&e.out);
	e = (struct encoder){ 0 };
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(basic_messages_and_plain_values_keep_their_order),
		cmocka_unit_test(a_message_that_an_overflow_hit_does_not_pass_for_whole),
		cmocka_unit_test(messages_that_never_end_come_oldest_first),
		cmocka_unit_test(stpv1_text_ends_at_its_timestamp),
		cmocka_unit_test(syst_as_linux_sends_it),
		cmocka_unit_test(the_crc_is_castagnolis),
		cmocka_unit_test(each_syst_log_has_its_own_format_however_many_and_long_they_are),
		cmocka_unit_test(a_writer_is_followed_past_others_in_its_slot),
		cmocka_unit_test(the_protocol_can_be_forced),
		cmocka_unit_test(ost_in_both_of_its_layouts),
		cmocka_unit_test(a_trickle_of_noise_is_not_searched_again_at_each_pause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
