// SPDX-License-Identifier: MIT
/*
 * Other writers' protocols: SyS-T with its collateral, OST and p_basic. The input is a decoding
 * and steps, each a kind, a port and bytes.
 */
#include "decode.h"
#include "script.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define GUID "\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff"

enum kind {
	SYST, /* a stamped header of four bytes, the rest, a flag */
	BASIC, /* the same without a header */
	OST, /* the same with a marked header */
	STORES,
	FLAG,
	OVERFLOW,
	COLLATERAL,
	KINDS
};

static uint64_t sent, received; /* digests of messages, apart from NULs */

static void digest_message(uint64_t *digest, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		digest_bytes(digest, bytes + i, !!bytes[i]);
	digest_number(digest, 0);
}

static void watch(const struct stmdecode_event *event)
{
	if (event->text)
		digest_message(&received, (const uint8_t *)event->text, event->text_size);
	else if (event->data)
		digest_message(&received, event->data, event->size);
}

static void send_message(struct board *b, unsigned int port, enum kind kind,
			 struct input_bytes bytes)
{
	if (bytes.size)
		digest_message(&sent, bytes.at, bytes.size);
	for (bool first = true; bytes.size; first = false) {
		size_t width = first && kind != BASIC ? 4 : 8;

		while (width > bytes.size)
			width /= 2;
		board_store(b, port, width, first ? (kind == OST ? MARKED : TIMED) : 0,
			    take_number(&bytes, width));
	}
}

static void load_collateral(struct stmdecode_collateral *collateral, struct input_bytes xml)
{
	int fd = memfd_create("collateral", 0);
	uint64_t digest = 0;
	char path[32];

	require(write(fd, xml.at, xml.size) == (ssize_t)xml.size);
	sprintf(path, "/proc/self/fd/%d", fd);
	digest_string(&digest, stmdecode_collateral_load(collateral, path));
	close(fd);
}

void fuzz_one(struct input_bytes input)
{
	struct stmdecode_collateral *collateral = stmdecode_collateral_new();
	struct decoding decoding = take_decoding(&input);
	bool only_basic = decoding.options.protocol == STMDECODE_PROTOCOL_BASIC;
	struct board b = { 0 };
	struct input_bytes step;

	sent = 0;
	received = 0;
	encode_sync(&b.stp);
	while (take_step(&input, &step)) {
		enum kind kind = take_number(&step, 1) % KINDS;
		unsigned int port = take_number(&step, 1) % 4;

		only_basic &= kind <= BASIC;
		board_wait(&b, 100);
		if (kind <= OST)
			send_message(&b, port, kind, step);
		while (kind == STORES && step.size)
			store_shaped(&b, port, &step);
		if (kind <= OST || kind == FLAG) {
			encode_address(&b.stp, BOARD_MASTER, port);
			encode_opcode(&b.stp, "FE");
		} else if (kind == OVERFLOW) {
			encode_overflow(&b.stp, BOARD_MASTER + port);
		} else if (kind == COLLATERAL) {
			load_collateral(collateral, step);
			decoding.options.collateral = collateral;
		}
	}
	decoding.options.encoding = STMDECODE_STPV2;
	decoding.watch = watch;
	check_decoding(&decoding, &b.stp.out);
	require(!only_basic || sent == received);
	stmdecode_collateral_free(collateral);
	board_clear(&b);
}

#define seed_step(kind, literal) \
	(seed_array(uint8_t, kind, 0), seed_text(literal), seed_separator())

static void seed_catalogs(void)
{
	seed_step(
		COLLATERAL,
		"<c><s:Client><Guids><g ID='{00112233-4455-6677-8899-aabbccddeeff}'>app</g>\n"
		"<g ID='00000000000000000000000000000000' Mask='ff000000000000000000000000000000'/>\n"
		"</Guids><Builds><b ID='0x1'/></Builds><SourceFiles><f ID='1'>a.c</f></SourceFiles>\n"
		"<Catalog32><f ID='7' File='1' Line='9'>%d %s</f></Catalog32>\n"
		"<Catalog64><f ID='7'>%lx %f</f></Catalog64><Modules><m ID='1'>one</m></Modules>\n"
		"<Short32><f ID='0x10' Mask='0xf0'>%x</f></Short32><Write><p ID='2'>raw</p></Write>\n"
		"</s:Client></c>");
	seed_step(SYST, "\x00\x00\x80\x02" GUID "\1\0\0\0\0\0\0\0v1\0");
	seed_step(SYST, "\x43\x00\x80\x01" GUID "\7\0\0\0\5\0\0\0hi\0");
	seed_step(SYST, "\x43\x00\x01\x06\7\0\0\0\0\0\0\0" GUID);
	seed_step(SYST, "\x06\x02\x00\x02\2\0ab");
	seed_step(STORES, "\x0e\x31\x01\0\0\x0f\x37\0\0\0\0\0\0\0\x0e\xb0\x0a\0\x40");
}

static void seed_strings(void)
{
	seed_step(SYST, "\x42\x09\x80\x01" GUID "\0\1\0\2\0\1\2\3\4\5\6\7\10text\0");
	seed_step(SYST, "\x42\x00\x00\x0b%d %s %5.2f %ls\0\1\0\0\0a\0\0\0\0\0\0\0\4\x40w\0");
	seed_step(SYST, "\x08\x00\x00\x01" GUID);
	seed_step(SYST, "\x42\x04\x00\x01x\0\1\2\3\4");
}

static void seed_others(void)
{
	seed_step(OST, "\x10\x10\2\0\3\0\x53\x59\2\0\0\0" GUID "boot");
	seed_step(OST, "\x12\0\0\x10odd");
	seed_step(STORES, "\x02Hell\x04o\x0a\1\2\3\4");
	seed_step(OVERFLOW, "");
	seed_step(FLAG, "");
}

static void seed_basic(void)
{
	seed_step(BASIC, "hello, w\xc3\xb6rld\n");
	seed_step(BASIC, "\1\2\3");
}

void fuzz_seeds(void)
{
	static void (*const scripts[])(void) = { seed_catalogs, seed_strings, seed_others,
						 seed_basic };

	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++) {
		for (uint8_t protocol = 0; protocol <= STMDECODE_PROTOCOL_OST; protocol++) {
			seed_array(uint8_t, protocol, 0);
			scripts[i]();
			seed_save();
		}
	}
}
