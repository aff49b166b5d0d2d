/* SPDX-License-Identifier: MIT */
/* Containers. All zeros is an empty one. */
#ifndef STMDECODE_MAP_H
#define STMDECODE_MAP_H

#include "bytes.h"

/* From numbers to pointers that are not NULL. */
struct map {
	struct map_slot {
		uint64_t key;
		void *value;
	} * slots;
	size_t capacity; /* a power of two */
	size_t count;
	uint64_t seed; /* random, so that no capture can hold keys that all collide */
};

#define MAP_MULTIPLIER 0x9e3779b97f4a7c15ULL

static inline struct map_slot *map_slot(const struct map *map, uint64_t key)
{
	uint64_t mixed = (key ^ key >> 32 ^ map->seed) * MAP_MULTIPLIER;

	for (size_t at = (mixed ^ mixed >> 32) * MAP_MULTIPLIER >> 32;; at++) {
		struct map_slot *slot = &map->slots[at & (map->capacity - 1)];

		if (!slot->value || slot->key == key)
			return slot;
	}
}

static inline void *map_get(const struct map *map, uint64_t key)
{
	return map->count ? map_slot(map, key)->value : NULL;
}

/* Returns false when out of memory. */
bool map_put(struct map *map, uint64_t key, void *value);

/* Puts @size zeroed bytes from malloc() and returns them, or NULL when out of memory. */
void *map_add(struct map *map, uint64_t key, size_t size);

/* Iterates in a random order, from an @at of 0. Returns NULL at the end. */
void *map_next(const struct map *map, size_t *at);

/* Calls @release, which may be NULL, on each value. */
void map_clear(struct map *map, void (*release)(void *value));

struct buffer {
	uint8_t *bytes;
	size_t size;
	size_t capacity;
};

/* These return false when out of memory. */
bool buffer_reserve(struct buffer *buffer, size_t more);
bool buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_clear(struct buffer *buffer);

#endif
