/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STM_TRACE_CHANNEL_MAP_H
#define STM_TRACE_CHANNEL_MAP_H

#include <linux/types.h>

/* Which channels are taken. Claiming and releasing are lockless, and safe in any context. */
struct stm_trace_map {
	unsigned long *taken;
	unsigned int size;
};

int stm_trace_map_init(struct stm_trace_map *map, unsigned int size);
void stm_trace_map_destroy(struct stm_trace_map *map);
/* Returns the first of the lowest @count free channels at a multiple of @count, or -ENOSPC. */
int stm_trace_map_claim(struct stm_trace_map *map, unsigned int count);
/* Takes all of these channels or, if one is taken, none. */
bool stm_trace_map_claim_at(struct stm_trace_map *map, unsigned int first, unsigned int count);
void stm_trace_map_release(struct stm_trace_map *map, unsigned int first, unsigned int count);
unsigned int stm_trace_map_unclaimed(const struct stm_trace_map *map);

#endif
