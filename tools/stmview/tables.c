// SPDX-License-Identifier: MIT
#include "tables.h"
#include "stmview.h"

#include <stdlib.h>

/* What malloc() and a place in a map add to an entry. */
#define ENTRY_OVERHEAD 48

void *table_allocate(size_t size)
{
	static size_t total;

	total += size + ENTRY_OVERHEAD;
	if (total > TABLES_MIB << 20)
		fatal("the capture's writers and names need more than %d MiB; narrow it with a filter",
		      TABLES_MIB);
	return must(calloc(1, size));
}

void *table_add(struct map *table, uint64_t key, size_t size)
{
	void *entry = table_allocate(size);

	must_succeed(map_put(table, key, entry));
	return entry;
}

static void *regrow(void *old, size_t old_size, size_t size)
{
	void *grown = table_allocate(size);

	if (old)
		memcpy(grown, old, old_size);
	free(old);
	return grown;
}

void dense_table_grow(struct dense_table *table, uint32_t key, size_t size)
{
	size_t count = MIN(2 * (size_t)key + 1, (TABLES_MIB << 20) / size + 1);

	table->entries = regrow(table->entries, table->count * size, count * size);
	table->count = count;
}

static int by_count_then_key(const void *a, const void *b)
{
	const struct map_slot *x = a, *y = b;
	uint64_t first = *(const uint64_t *)x->value, second = *(const uint64_t *)y->value;

	if (first != second)
		return first < second ? 1 : -1;
	return (x->key > y->key) - (x->key < y->key);
}

void *table_sorted(const struct map *table)
{
	struct map_slot *slots = must(calloc(table->count + 1, sizeof(*slots)));
	void **entries = must(calloc(table->count + 1, sizeof(*entries)));

	for (size_t i = 0, at = 0; at < table->capacity; at++)
		if (table->slots[at].value)
			slots[i++] = table->slots[at];
	qsort(slots, table->count, sizeof(*slots), by_count_then_key);
	for (size_t i = 0; i < table->count; i++)
		entries[i] = slots[i].value;
	free(slots);
	return entries;
}

const struct name *name_of(const char *text)
{
	static struct map names;
	uint64_t hash = 0xcbf29ce484222325;
	struct name *name;

	for (const char *at = text; *at; at++)
		hash = (hash ^ (uint8_t)*at) * 0x100000001b3; /* FNV-1a */
	for (; (name = map_get(&names, hash)); hash++)
		if (!strcmp(name->text, text))
			return name;
	name = table_add(&names, hash, sizeof(*name) + strlen(text) + 1);
	name->id = names.count;
	memcpy(name->text, text, strlen(text));
	return name;
}

const struct name *name_of_event(const struct stmdecode_event *event)
{
	static const struct name *of_types[STMDECODE_EVENT_TYPES];
	static struct dense_table of_sites;
	const struct name **name = &of_types[event->type];

	if (event->site)
		name = dense_entry(&of_sites, event->site->id, sizeof(*name));
	else if (event->name)
		return name_of(event->name);
	if (!*name)
		*name = name_of(event->site ? event->site->name :
					      stmdecode_event_name(event->type));
	return *name;
}

void open_slices_push(struct open_slices *open, const struct stmdecode_event *begin, void *node)
{
	if (open->count == open->capacity) {
		open->capacity = 2 * open->capacity + 4;
		open->entries = regrow(open->entries, open->count * sizeof(*open->entries),
				       open->capacity * sizeof(*open->entries));
	}
	open->entries[open->count++] = (struct open_slice_entry){ begin->depth, node, 0 };
}
