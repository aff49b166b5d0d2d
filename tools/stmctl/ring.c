// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>
#include "ring.h"

struct ring_piece *ring_take(struct ring *ring)
{
	struct ring_piece *piece = ring->oldest;

	if (piece) {
		ring->oldest = piece->next;
		ring->used -= sizeof(*piece) + piece->size;
	}
	return piece;
}

void ring_add(struct ring *ring, uint64_t missing, const void *frames, size_t size)
{
	struct ring_piece *piece = allocate(sizeof(*piece) + size);

	piece->missing = missing;
	piece->size = size;
	memcpy(piece->frames, frames, size);
	if (ring->oldest)
		ring->newest->next = piece;
	else
		ring->oldest = piece;
	ring->newest = piece;
	ring->used += sizeof(*piece) + size;

	while (ring->used > ring->capacity && ring->oldest != ring->newest) {
		piece = ring_take(ring);
		ring->forgotten += piece->missing + piece->size;
		free(piece);
	}
}
