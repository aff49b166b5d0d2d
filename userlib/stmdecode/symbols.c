// SPDX-License-Identifier: MIT
#include "symbols.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <stm_trace/symbols.h>

/* Several times what a distribution's kernel and all of its modules take. */
#define MAX_TABLES 8192
#define CACHE_BITS 14

struct table {
	uint64_t since_ns;
	uint64_t first, last; /* addresses */
	size_t count;
	struct symbol symbols[];
};

struct symbols {
	struct table *tables[MAX_TABLES];
	size_t count;
	struct map seen; /* tables, as a stream repeats them */
	struct map nameless; /* struct site, by address */
	uint64_t anchor; /* an address of code */

	/* The cache holds from one table's beginning to the next. */
	uint64_t from_ns, until_ns;
	uint64_t generation;
	struct cached {
		uint64_t address;
		uint64_t generation;
		struct symbol *symbol;
	} cache[1 << CACHE_BITS];
};

static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return a->name < b->name ? -1 : a->name > b->name;
}

/* Returns NULL if the entry at @at is cut short. */
static const uint8_t *next_entry(const uint8_t *at, const uint8_t *end)
{
	if (end - at <= (ptrdiff_t)sizeof(struct stm_trace_symbol))
		return NULL;
	at += sizeof(struct stm_trace_symbol);
	at = memchr(at, 0, end - at);
	return at ? at + 1 : NULL;
}

/* Of the names for one address, the first counts. */
static void drop_aliases(struct table *table)
{
	size_t kept = 1;

	for (size_t i = 1; i < table->count; i++)
		if (table->symbols[i].address != table->symbols[kept - 1].address)
			table->symbols[kept++] = table->symbols[i];
	table->count = kept;
}

static void fill_table(struct table *table, uint8_t *payload)
{
	uint64_t base = LOAD_MEMBER(payload, stm_trace_symbols, base);
	const uint8_t *entry = payload + sizeof(struct stm_trace_symbols);
	char *module = (char *)payload + offsetof(struct stm_trace_symbols, module);

	module[STM_TRACE_MODULE_NAME_SIZE - 1] = '\0';
	table->since_ns = LOAD_MEMBER(payload, stm_trace_symbols, since_ns);
	for (struct symbol *symbol = table->symbols; symbol < table->symbols + table->count;
	     symbol++) {
		symbol->address = base + (int32_t)LOAD_MEMBER(entry, stm_trace_symbol, offset);
		symbol->size = LOAD_MEMBER(entry, stm_trace_symbol, size);
		symbol->name = (const char *)entry + sizeof(struct stm_trace_symbol);
		symbol->module = module;
		table->last = MAX(table->last, symbol->address + symbol->size);
		entry = (const uint8_t *)strchr(symbol->name, '\0') + 1;
	}
	qsort(table->symbols, table->count, sizeof(*table->symbols), by_address);
	drop_aliases(table);
	table->first = table->symbols[0].address;
}

static bool take_table(struct stmdecode *d, void *state, const struct record *record)
{
	const uint8_t *at = record->payload + sizeof(struct stm_trace_symbols);
	const uint8_t *end = record->payload + record->size;
	struct symbols *symbols = state;
	struct table *table = NULL;
	size_t count = 0, size;
	uint64_t key;

	if (record->size <= sizeof(struct stm_trace_symbols))
		return false;
	key = LOAD_MEMBER(record->payload, stm_trace_symbols, base) +
	      LOAD_MEMBER(record->payload, stm_trace_symbols, since_ns) * 0x9e3779b97f4a7c15;
	if (map_get(&symbols->seen, key))
		return true;
	for (; at && at < end; count++)
		at = next_entry(at, end);
	if (!at)
		return false;

	size = sizeof(*table) + count * sizeof(struct symbol);
	if (symbols->count < MAX_TABLES)
		table = dictionary_add_entry(&d->dictionary, &symbols->seen, key,
					     size + record->size);
	if (!table) {
		d->dictionary.full = true;
		return true;
	}
	table->count = count;
	fill_table(table, memcpy((uint8_t *)table + size, record->payload, record->size));
	if (!symbols->count || !*table->symbols[0].module)
		symbols->anchor = table->first;
	symbols->tables[symbols->count++] = table;
	symbols->until_ns = 0;
	return true;
}

static struct symbol *search_table(struct table *table, uint64_t address)
{
	struct symbol *symbol = table->symbols;

	if (address < table->first || address >= table->last)
		return NULL;
	for (size_t count = table->count; count > 1; count -= count / 2)
		if (symbol[count / 2].address <= address)
			symbol += count / 2;
	return address - symbol->address < symbol->size ? symbol : NULL;
}

/* The latest table that has begun or, as times are not exact, else the first that will. */
static struct symbol *search(const struct symbols *symbols, uint64_t address)
{
	struct symbol *symbol, *best = NULL;
	uint64_t age, least = 0;

	for (size_t i = 0; i < symbols->count; i++) {
		struct table *table = symbols->tables[i];

		age = table->since_ns <= symbols->from_ns ? symbols->from_ns - table->since_ns :
							    table->since_ns;
		symbol = search_table(table, address);
		if (symbol && (!best || age < least)) {
			best = symbol;
			least = age;
		}
	}
	return best;
}

static void renew_cache(struct symbols *symbols, uint64_t now)
{
	symbols->generation++;
	symbols->from_ns = 0;
	symbols->until_ns = UINT64_MAX;
	for (size_t i = 0; i < symbols->count; i++) {
		uint64_t since = symbols->tables[i]->since_ns;

		if (since <= now)
			symbols->from_ns = MAX(symbols->from_ns, since);
		else
			symbols->until_ns = MIN(symbols->until_ns, since);
	}
}

static inline struct symbol *find(struct symbols *symbols, uint64_t address, uint64_t now)
{
	struct cached *cached = &symbols->cache[address * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS)];

	if (unlikely(now < symbols->from_ns || now >= symbols->until_ns))
		renew_cache(symbols, now);
	if (unlikely(cached->address != address || cached->generation != symbols->generation))
		*cached = (struct cached){ address, symbols->generation, search(symbols, address) };
	return cached->symbol;
}

const struct symbol *symbols_find(struct stmdecode *d, uint64_t address)
{
	struct symbols *symbols = sources_state(d, &symbols_source);

	return symbols ? find(symbols, address, d->now) : NULL;
}

static struct site *nameless_site(struct stmdecode *d, struct symbols *symbols, uint64_t address)
{
	const size_t room = sizeof("0x0123456789abcdef");
	struct site *site = map_get(&symbols->nameless, address);

	if (site)
		return site;
	site = dictionary_add_entry(&d->dictionary, &symbols->nameless, address,
				    sizeof(*site) + room);
	if (site) {
		snprintf((char *)(site + 1), room, "0x%" PRIx64, address);
		site_name(d, site, (char *)(site + 1));
	}
	return site;
}

const struct site *symbols_site(struct stmdecode *d, uint32_t low, const char **module)
{
	static const struct site unknown = { .shown = { .file = "", .name = "?" } };
	struct symbols *symbols = sources_state(d, &symbols_source);
	struct symbol *symbol;
	uint64_t address = low;

	*module = "";
	if (!symbols)
		return &unknown;
	if (symbols->anchor >> 32)
		address = symbols->anchor + (int32_t)(low - (uint32_t)symbols->anchor);
	symbol = find(symbols, address, d->now);
	if (unlikely(!symbol))
		return nameless_site(d, symbols, address) ?: &unknown;
	if (unlikely(!symbol->site)) {
		symbol->site = dictionary_allocate(&d->dictionary, sizeof(*symbol->site));
		if (!symbol->site)
			return &unknown;
		site_name(d, symbol->site, symbol->name);
	}
	*module = symbol->module;
	return symbol->site;
}

static void clear(void *state)
{
	struct symbols *symbols = state;

	map_clear(&symbols->seen, NULL);
	map_clear(&symbols->nameless, NULL);
}

const struct source symbols_source = {
	.name = STM_TRACE_SYMBOLS_SOURCE,
	.first_record_type = STM_TRACE_SYMBOLS,
	.last_record_type = STM_TRACE_SYMBOLS,
	.state_size = sizeof(struct symbols),
	.take_record = take_table,
	.clear = clear,
};
