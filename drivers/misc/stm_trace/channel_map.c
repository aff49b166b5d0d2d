// SPDX-License-Identifier: GPL-2.0
/* The lockless channel allocator. */
#include <linux/bitmap.h>
#include <linux/errno.h>
#include <linux/gfp.h>
#include <linux/math.h>

#include "channel_map.h"

int stm_trace_map_init(struct stm_trace_map *map, unsigned int size)
{
	map->size = size;
	map->taken = bitmap_zalloc(size, GFP_KERNEL);
	return map->taken ? 0 : -ENOMEM;
}

void stm_trace_map_destroy(struct stm_trace_map *map)
{
	bitmap_free(map->taken);
}

void stm_trace_map_release(struct stm_trace_map *map, unsigned int first, unsigned int count)
{
	while (count--)
		clear_bit_unlock(first + count, map->taken);
}

bool stm_trace_map_claim_at(struct stm_trace_map *map, unsigned int first, unsigned int count)
{
	unsigned int i;

	if (first > map->size || count > map->size - first)
		return false;
	for (i = 0; i < count; i++) {
		if (test_and_set_bit_lock(first + i, map->taken)) {
			stm_trace_map_release(map, first, i);
			return false;
		}
	}
	return true;
}

/* The search only moves forward, so it ends whatever the fragmentation or the contention. */
int stm_trace_map_claim(struct stm_trace_map *map, unsigned int count)
{
	unsigned int first = 0;

	for (;; first += count) {
		first = roundup(find_next_zero_bit(map->taken, map->size, first), count);
		if (first + count > map->size)
			return -ENOSPC;
		if (stm_trace_map_claim_at(map, first, count))
			return first;
	}
}

unsigned int stm_trace_map_unclaimed(const struct stm_trace_map *map)
{
	return map->size - bitmap_weight(map->taken, map->size);
}
