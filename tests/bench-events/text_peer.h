/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The rows for a tracer that takes only bytes, through send_bytes(): the writer formats. */
#ifndef TEXT_PEER_H
#define TEXT_PEER_H

#define VALUE(bits, value)                     \
	do {                                   \
		__u##bits raw = (value);       \
		send_bytes(&raw, sizeof(raw)); \
	} while (0)
#define LOG(shape, ...)                                                      \
	do {                                                                 \
		char text[128];                                              \
		send_bytes(text, snprintf(text, sizeof(text), __VA_ARGS__)); \
	} while (0)
#define SLICE(kind, name) send_bytes("B|" name, sizeof("B|" name) - 1)
#define COUNTER(name, value) LOG(1, "C|" name "|%u", value)
#define BUFFER(data, length) send_bytes(data, length)
#define ALIGNMENTS 1

static void mark(unsigned int value)
{
	VALUE(32, value);
}

#include "rows.h"

#endif
