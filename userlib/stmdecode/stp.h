/* SPDX-License-Identifier: MIT */
/*
 * Turns one STM's bytes into packets. It needs only libc and allocates nothing.
 *
 *	while (size) {
 *		size_t taken = stp_push(&stp, bytes, size);
 *
 *		bytes += taken;
 *		size -= taken;
 *		while ((count = stp_pull(&stp, packets, ARRAY_SIZE(packets))))
 *			use(packets, count);
 *	}
 */
#ifndef STMDECODE_STP_H
#define STMDECODE_STP_H

#include <stdbool.h>
#include <stddef.h>
#include <stmdecode/packet.h>

#define STP_V1 0x1
/* Leaves out NULL and the packets that only select a master or a channel. */
#define STP_CONTENT_ONLY 0x2

#define STP_ASYNC_ONES 21 /* F nibbles */
#define STP_WINDOW 2048
#define STP_SLACK 32
#define STP_NIBBLES (2 * (STP_WINDOW + STP_SLACK))

/* What an opcode does, in a form that takes no branch to apply. */
struct stp_layout {
	uint64_t value_mask;
	uint32_t address_keep; /* an address is master << 16 | channel */
	uint32_t address_scale;
	uint8_t tag[4]; /* the packet's type, flags, size and nibbles */
	uint16_t length; /* in nibbles, without the timestamp */
	uint16_t stamp_offset; /* in stamp_lengths, from the packet's start */
	uint32_t counts; /* 1, plus 1 << 16 for a data packet */
	uint32_t stride; /* the size of a packet, or 0 if it is not wanted */
};

struct stp {
	/* These two are indexed by the next two nibbles. */
	struct stp_layout layouts[256];
	uint16_t stamp_offsets[256];
	struct stp_layout escaped[16]; /* by the nibble after F0 */
	uint64_t stamp_masks[18]; /* by length */
	uint8_t shapes[2][16]; /* for stp_guess.c: by the first nibble, and by the one after F */

	uint8_t pairs[STP_NIBBLES]; /* the two nibbles from each position on, the first high */
	/* Of a timestamp that began at each position; then zeros, for packets without one. */
	uint8_t stamp_lengths[2 * STP_NIBBLES];
	uint8_t guesses[STP_NIBBLES]; /* at the length of a packet that began at each position */
	size_t at, end; /* in nibbles */
	uint64_t origin; /* the stream position of pairs[0], in nibbles */

	unsigned int options;
	uint32_t address;
	uint64_t stamp; /* as sent, so perhaps in Gray code */
	uint8_t stamp_coding;
	bool little_endian;
	uint64_t packets; /* wanted or not */
	uint64_t data_packets;

	bool synced;
	bool skipped_data; /* not just padding */
	uint8_t skip_reason;
	uint64_t skip_start;
	uint64_t run; /* while not synced: of F nibbles, or of plausible STPv1 packets */
};

void stp_init(struct stp *stp, unsigned int options);

/* Returns how many bytes it took: at least one, once stp_pull() has returned 0. */
size_t stp_push(struct stp *stp, const void *bytes, size_t size);

/* Returns how many packets it stored; less than @room when no whole one is left. */
size_t stp_pull(struct stp *stp, struct stmdecode_packet *packets, size_t room);

/*
 * The stream ends here, or what comes next does not follow on. Call it after stp_pull() has
 * run dry. Returns whether bytes were left unread, and then describes them in @unread.
 */
bool stp_cut(struct stp *stp, struct stmdecode_packet *unread);

/* A break at the present end of the stream. */
struct stmdecode_packet stp_break(const struct stp *stp, enum stmdecode_break reason,
				  uint64_t bytes);

const char *stp_packet_name(unsigned int type);

/* stp_guess.c */
#ifdef __x86_64__
#define stp_can_guess() __builtin_cpu_supports("avx2")
void stp_guess_init(struct stp *stp);
void stp_guess(struct stp *stp);
#else
#define stp_can_guess() false
#define stp_guess_init(stp) ((void)0)
#define stp_guess(stp) ((void)0)
#endif

#endif
