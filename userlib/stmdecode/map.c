// SPDX-License-Identifier: MIT
#include "map.h"

#include <stdlib.h>
#include <sys/random.h>

#define FIRST_CAPACITY 32

static bool grow(struct map *map)
{
	struct map grown = { NULL, MAX(2 * map->capacity, FIRST_CAPACITY), map->count, 0 };

	grown.slots = calloc(grown.capacity, sizeof(*grown.slots));
	if (!grown.slots)
		return false;
	/* A board that has just booted may have no entropy; a fixed seed serves it well enough. */
	if (getrandom(&grown.seed, sizeof(grown.seed), GRND_NONBLOCK) < 0)
		grown.seed = 0;
	for (size_t i = 0; i < map->capacity; i++)
		if (map->slots[i].value)
			*map_slot(&grown, map->slots[i].key) = map->slots[i];
	free(map->slots);
	*map = grown;
	return true;
}

bool map_put(struct map *map, uint64_t key, void *value)
{
	struct map_slot *slot;

	if (2 * map->count >= map->capacity && !grow(map))
		return false;
	slot = map_slot(map, key);
	map->count += !slot->value;
	*slot = (struct map_slot){ key, value };
	return true;
}

void *map_add(struct map *map, uint64_t key, size_t size)
{
	void *value = calloc(1, size);

	if (value && map_put(map, key, value))
		return value;
	free(value);
	return NULL;
}

void *map_next(const struct map *map, size_t *at)
{
	void *value = NULL;

	while (!value && *at < map->capacity)
		value = map->slots[(*at)++].value;
	return value;
}

void map_clear(struct map *map, void (*release)(void *value))
{
	void *value;

	for (size_t at = 0; release && (value = map_next(map, &at));)
		release(value);
	free(map->slots);
	*map = (struct map){ 0 };
}

bool buffer_reserve(struct buffer *buffer, size_t more)
{
	size_t capacity = MAX(buffer->size + more, buffer->capacity * 3 / 2 + FIRST_CAPACITY);
	uint8_t *bytes;

	if (buffer->bytes && buffer->size + more <= buffer->capacity)
		return true;
	bytes = realloc(buffer->bytes, capacity);
	if (!bytes)
		return false;
	buffer->bytes = bytes;
	buffer->capacity = capacity;
	return true;
}

bool buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
	if (!buffer_reserve(buffer, size))
		return false;
	memcpy(buffer->bytes + buffer->size, bytes, size);
	buffer->size += size;
	return true;
}

void buffer_clear(struct buffer *buffer)
{
	free(buffer->bytes);
	*buffer = (struct buffer){ 0 };
}
