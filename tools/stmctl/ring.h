/* SPDX-License-Identifier: MIT */
/* The newest pieces of a stream, kept in memory for a flight recording. */
#ifndef STMCTL_RING_H
#define STMCTL_RING_H

#include "util.h"

struct ring_piece {
	struct ring_piece *next;
	uint64_t missing; /* bytes that the sink dropped just before it */
	size_t size;
	uint8_t frames[];
};

struct ring {
	uint64_t capacity;
	uint64_t used;
	uint64_t forgotten; /* bytes of trace before the oldest piece */
	struct ring_piece *oldest, *newest;
};

void ring_add(struct ring *ring, uint64_t missing, const void *frames, size_t size);
/* Returns the oldest piece, which the caller frees, or NULL. */
struct ring_piece *ring_take(struct ring *ring);

#endif
