/* SPDX-License-Identifier: MIT */
/* The framing of GDB's remote protocol, and the fields inside a packet. */
#ifndef STMCTL_GDB_PACKET_H
#define STMCTL_GDB_PACKET_H

#include <stdio.h>
#include "util.h"

#define PACKET_SIZE 0x4000

/* All zeros is one between packets. */
struct packet_reader {
	enum {
		BETWEEN_PACKETS,
		IN_PAYLOAD,
		IN_CHECKSUM
	} state;
	char payload[PACKET_SIZE + 1];
	size_t size;
	uint8_t sum;
	char checksum[3];
};

enum packet_event {
	PACKET_NONE,
	PACKET_READY, /* the payload has a NUL after it */
	PACKET_DAMAGED,
	PACKET_TOO_LONG,
	PACKET_RESEND,
};

enum packet_event packet_take(struct packet_reader *reader, char byte);
void packet_send(FILE *to, const char *payload, size_t size);

/* Each moves *@at past what it reads. One that fails leaves it there. */
bool take_text(const char **at, const char *text);
bool take_hex(const char **at, uint64_t *number);
/* A number, and then @separator. A NUL as @separator asks for the end. */
bool take_field(const char **at, uint64_t *number, char separator);
bool take_bytes(const char **at, void *bytes, size_t count);

bool is_hex(const char *text, size_t length);
void put_hex(FILE *to, const void *bytes, size_t size);

#endif
