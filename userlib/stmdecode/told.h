/* SPDX-License-Identifier: MIT */
/* Losses that the driver has told of. They wait for their time in a buffer, as a binary heap. */
#ifndef STMDECODE_TOLD_H
#define STMDECODE_TOLD_H

#include "map.h"

#include <stm_trace/record.h>

struct told_loss {
	uint64_t time;
	uint64_t count;
	uint32_t serial;
	uint32_t cause;
	uint32_t pid, tid;
	char name[STM_TRACE_NAME_SIZE + 1];
};

static inline const struct told_loss *told_earliest(const struct buffer *heap)
{
	return heap->size ? (const struct told_loss *)heap->bytes : NULL;
}

/* Returns false when out of memory. */
bool told_add(struct buffer *heap, const struct told_loss *loss);
void told_remove_earliest(struct buffer *heap);

#endif
