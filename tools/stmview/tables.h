/* SPDX-License-Identifier: MIT */
/* What views keep for each writer, name or slice. All of it together has one limit. */
#ifndef STMVIEW_TABLES_H
#define STMVIEW_TABLES_H

#include "map.h"

#include <stmdecode.h>

#define TABLES_MIB 256

/* Zeroed memory. These exit when the limit is reached. */
void *table_allocate(size_t size);
void *table_add(struct map *table, uint64_t key, size_t size);

/* The entry for @key, zeroed at first. */
static inline void *table_entry(struct map *table, uint64_t key, size_t size)
{
	return map_get(table, key) ?: table_add(table, key, size);
}

/* Entries in one array, for keys that count up from 1. They move as it grows. */
struct dense_table {
	uint8_t *entries;
	size_t count;
};

void dense_table_grow(struct dense_table *table, uint32_t key, size_t size);

static inline void *dense_entry(struct dense_table *table, uint32_t key, size_t size)
{
	if (unlikely(key >= table->count))
		dense_table_grow(table, key, size);
	return table->entries + key * size;
}

/*
 * For entries that begin with a uint64_t. Returns an array from malloc() that has the largest
 * first, equal ones by key, and then NULL.
 */
void *table_sorted(const struct map *table);

/* Equal strings have the same one. */
struct name {
	uint32_t id; /* counts up from 1 */
	char text[];
};

const struct name *name_of(const char *text);
/* Of its site, or else its own name or its type's. */
const struct name *name_of_event(const struct stmdecode_event *event);

/* A writer's slices whose begin a view has seen: a filter or a gap may take either end away. */
struct open_slices {
	struct open_slice_entry {
		uint32_t depth;
		void *node;
		uint64_t nested_ns;
	} * entries;
	uint32_t count, capacity;
};

/* Whether the innermost slice will see no end, going by this begin or end. */
static inline bool open_slices_has_stale(const struct open_slices *open,
					 const struct stmdecode_event *event)
{
	bool closes_one = event->type == STMDECODE_END && event->site;

	return open->count && open->entries[open->count - 1].depth >= event->depth + closes_one;
}

/* With no stale one left: whether this end closes the innermost slice. */
static inline bool open_slices_ends(const struct open_slices *open,
				    const struct stmdecode_event *event)
{
	return open->count && open->entries[open->count - 1].depth == event->depth;
}

void open_slices_push(struct open_slices *open, const struct stmdecode_event *begin, void *node);

#endif
