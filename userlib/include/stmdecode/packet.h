/* SPDX-License-Identifier: MIT */
/* Packets of the MIPI System Trace Protocol. STPv1's go by their STPv2 names. */
#ifndef STMDECODE_PACKET_H
#define STMDECODE_PACKET_H

#include <stdint.h>

enum stmdecode_packet_type {
	STMDECODE_NULL,
	STMDECODE_NULL_TS,
	STMDECODE_M8,
	STMDECODE_M16,
	STMDECODE_C8,
	STMDECODE_C16,
	STMDECODE_D4,
	STMDECODE_D8,
	STMDECODE_D16,
	STMDECODE_D32,
	STMDECODE_D64,
	STMDECODE_D4M,
	STMDECODE_D8M,
	STMDECODE_D16M,
	STMDECODE_D32M,
	STMDECODE_D64M,
	STMDECODE_D4TS,
	STMDECODE_D8TS,
	STMDECODE_D16TS,
	STMDECODE_D32TS,
	STMDECODE_D64TS,
	STMDECODE_D4MTS,
	STMDECODE_D8MTS,
	STMDECODE_D16MTS,
	STMDECODE_D32MTS,
	STMDECODE_D64MTS,
	STMDECODE_FLAG,
	STMDECODE_FLAG_TS,
	STMDECODE_MERR,
	STMDECODE_GERR,
	STMDECODE_CERR,
	STMDECODE_ASYNC,
	STMDECODE_VERSION,
	STMDECODE_USER,
	STMDECODE_USER_TS,
	STMDECODE_TRIG,
	STMDECODE_TRIG_TS,
	STMDECODE_FREQ,
	STMDECODE_FREQ_TS,
	STMDECODE_FREQ_40,
	STMDECODE_FREQ_40_TS,
	STMDECODE_XSYNC,
	STMDECODE_XSYNC_TS,
	/*
	 * Not a packet, but a break in the stream: @value bytes (0: unknown) are missing or
	 * unreadable from byte @timestamp of the STM's stream on, for the reason in @channel.
	 */
	STMDECODE_BREAK,
	STMDECODE_PACKET_TYPES
};

enum stmdecode_break {
	STMDECODE_BREAK_UNSYNCED, /* before the first sync, or the first after another break */
	STMDECODE_BREAK_BAD_PACKET,
	STMDECODE_BREAK_CUT_PACKET,
	STMDECODE_BREAK_BAD_FRAME,
	STMDECODE_BREAK_WRAPPED,
	STMDECODE_BREAK_SLOW_READER,
	STMDECODE_BREAK_RING,
	STMDECODE_BREAK_RECORDER, /* for a reason that this version does not know */
	STMDECODE_BREAK_CUT_FILE,
	STMDECODE_BREAK_BAD_FILE,
	STMDECODE_BREAKS
};

#define STMDECODE_PACKET_MARKED 0x01
#define STMDECODE_PACKET_TIMED 0x02
#define STMDECODE_PACKET_HAS_MASTER 0x04
#define STMDECODE_PACKET_HAS_CHANNEL 0x08

struct stmdecode_packet {
	uint64_t value;
	uint64_t timestamp; /* in ticks, binary; if the packet is not timed, the last one seen */
	uint16_t channel;
	uint16_t master;
	uint8_t type;
	uint8_t flags;
	uint8_t size; /* of a data packet in bytes, 1 for D4; otherwise 0 */
	uint8_t nibbles; /* of @value; 0: the packet has none */
};

#endif /* STMDECODE_PACKET_H */
