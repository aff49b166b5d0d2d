/* SPDX-License-Identifier: MIT */
/* Writes protocol buffers. Each function returns the end of what it wrote. */
#ifndef STMVIEW_PROTOBUF_H
#define STMVIEW_PROTOBUF_H

#include "bytes.h"

enum {
	PB_VARINT = 0,
	PB_LENGTH_DELIMITED = 2
};

static inline char *pb_varint(char *at, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*at++ = number | 0x80;
	*at = number;
	return at + 1;
}

static inline char *pb_number(char *at, unsigned int field, uint64_t number)
{
	return pb_varint(pb_varint(at, field << 3 | PB_VARINT), number);
}

/* Opens an empty string or message. What it returns is also the @body for pb_close(). */
static inline char *pb_open(char *at, unsigned int field)
{
	return pb_varint(pb_varint(at, field << 3 | PB_LENGTH_DELIMITED), 0);
}

/* Most bodies are short enough for the one byte of length that was left for them. */
static inline char *pb_close(char *body, char *end)
{
	size_t size = end - body, more = 0;

	if (unlikely(size >= 0x80)) {
		more = (63 - __builtin_clzll(size)) / 7;
		memmove(body + more, body, size);
	}
	pb_varint(body - 1, size);
	return end + more;
}

#endif
