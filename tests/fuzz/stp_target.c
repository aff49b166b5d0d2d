// SPDX-License-Identifier: MIT
/* STPv1 and STPv2. The input is a dialect and bytes: as a stream, then as stores to encode. */
#include "fuzz.h"
#include "stp.h"

#include <stmdecode.h>

#define MAX_ROOM 512

static struct encoder dialect(uint8_t choices)
{
	if (choices & 1)
		return (struct encoder){ .v1 = true, .master = -1 };
	return (struct encoder){ .gray = choices & 2,
				 .little_endian = choices & 4,
				 .sync_period = choices & 8 ? 100 : 0 };
}

/* Returns an array of packets. */
static struct buffer parse(struct input_bytes input, unsigned int options, bool in_pieces)
{
	static struct stmdecode_packet packets[MAX_ROOM];
	static struct stp stp;
	struct buffer all = { 0 };

	stp_init(&stp, options);
	while (input.size) {
		struct input_bytes rest = input, piece = in_pieces ? take_piece(&rest) : input;
		size_t taken = stp_push(&stp, piece.at, piece.size), room, count;

		require(taken && taken <= piece.size);
		input.at += taken;
		input.size -= taken;
		do {
			room = in_pieces ? 1 + random_below(MAX_ROOM / 8) : MAX_ROOM;
			/* At the array's end, where ASan sees one too many. */
			count = stp_pull(&stp, packets + MAX_ROOM - room, room);
			append(&all, packets + MAX_ROOM - room, count * sizeof(*packets));
		} while (count == room);
	}
	if (stp_cut(&stp, packets))
		append(&all, packets, sizeof(*packets));
	return all;
}

/* Of the packets from type @first on. */
static uint64_t digest_and_clear(struct buffer all, enum stmdecode_packet_type first)
{
	const struct stmdecode_packet *packets = (void *)all.bytes;
	uint64_t digest = 0;

	for (size_t i = 0; i < all.size / sizeof(*packets); i++) {
		const struct stmdecode_packet *packet = &packets[i];

		require(stp_packet_name(packet->type) && packet->size <= 8);
		require(packet->type == STMDECODE_BREAK || packet->nibbles >= 16 ||
			!(packet->value >> 4 * packet->nibbles));
		if (packet->type >= first)
			digest_bytes(&digest, packet, sizeof(*packet));
	}
	buffer_clear(&all);
	return digest;
}

static void check_cuts(struct input_bytes input, unsigned int options)
{
	enum stmdecode_packet_type first = options & STP_CONTENT_ONLY ? STMDECODE_D4 : 0;

	require(digest_and_clear(parse(input, options & STP_V1, false), first) ==
		digest_and_clear(parse(input, options, true), first));
}

static struct stmdecode_packet encode_store(struct encoder *e, struct input_bytes *input,
					    uint64_t ticks)
{
	uint8_t shape = take_number(input, 1);
	struct stmdecode_packet store = { .size = 1 << shape % 4, .flags = shape >> 2 & 3 };

	store.master = shape & 0x10 ? take_number(input, 1) : 1;
	store.channel = shape & 0x20 ? take_number(input, e->v1 ? 1 : 2) : 0;
	store.value = take_number(input, store.size);
	store.timestamp = ticks;
	if (store.flags & TIMED)
		store.timestamp += take_number(input, (shape >> 6) * 8 / 3);
	encode_address(e, store.master, store.channel);
	encode_data(e, store.size, store.flags, store.value, store.timestamp);
	return store;
}

static void digest_store(uint64_t *digest, const struct stmdecode_packet *packet, bool v1)
{
	digest_number(digest, packet->value);
	digest_number(digest, packet->master << 20 | packet->channel << 4 | packet->size);
	digest_number(digest,
		      v1 ? !!(packet->flags & (MARKED | TIMED)) : packet->flags & (MARKED | TIMED));
	if (!v1 && packet->flags & TIMED)
		digest_number(digest, packet->timestamp);
}

static void check_round_trip(struct input_bytes input, struct encoder e)
{
	struct stmdecode_packet store = { 0 }, *packets;
	uint64_t sent = 0, received = 0;
	struct buffer all;

	encode_sync(&e);
	while (input.size) {
		store = encode_store(&e, &input, store.timestamp);
		digest_store(&sent, &store, e.v1);
	}
	all = parse((struct input_bytes){ e.out.bytes, e.out.size }, e.v1 ? STP_V1 : 0, false);
	packets = (void *)all.bytes;
	for (size_t i = 0; i < all.size / sizeof(*packets); i++) {
		require(packets[i].type != STMDECODE_BREAK);
		if (packets[i].size)
			digest_store(&received, &packets[i], e.v1);
	}
	require(sent == received);
	buffer_clear(&all);
	buffer_clear(&e.out);
}

void fuzz_one(struct input_bytes input)
{
	uint8_t choices = take_number(&input, 1);

	check_cuts(input, (choices & 1 ? STP_V1 : 0) | (choices & 0x10 ? STP_CONTENT_ONLY : 0));
	check_round_trip(input, dialect(choices));
}

void fuzz_seeds(void)
{
	for (uint8_t choices = 0; choices < 0x20; choices += 3) {
		struct board b = { .stp = dialect(choices) };

		b.stp.frequency = 1000000;
		board_start(&b);
		encode_overflow(&b.stp, BOARD_MASTER);
		for (unsigned int i = 0; i < 16; i++)
			board_store(&b, 100 * i, 1 << i % 4, i / 4, random_bits());
		seed_number(choices, 1);
		seed_bytes(b.stp.out.bytes, b.stp.out.size);
		seed_save();
		board_clear(&b);
	}
}
