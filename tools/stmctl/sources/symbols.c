// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <stm_trace/symbols.h>
#include "../source.h"
#include "files.h"
#include "symbols.h"

#define KALLSYMS "/proc/kallsyms"
/* No function is longer. The last before a hole would otherwise seem to fill it. */
#define LARGEST_FUNCTION (256 * KIB)

static bool requested;
static struct symbol *symbols;
static size_t symbol_count;

/* "ADDRESS TYPE NAME", and perhaps a tab and "[MODULE]". */
static bool parse_symbol(struct symbol *symbol, char *line)
{
	char *rest;

	symbol->address = strtoull(line, &rest, 16);
	if (strlen(rest) < strlen(" T x"))
		return false;
	symbol->is_code = strchr("TtWw", rest[1]);
	rest += strlen(" T ");
	symbol->name = strsep(&rest, "\t");
	symbol->module = rest && *rest++ ? strsep(&rest, "]") : "";
	/* Mapping symbols and local labels lie within functions. */
	return *symbol->name != '$' && strncmp(symbol->name, ".L", 2);
}

/* Names lie in the file's order, which is the one that the kernel prefers them in. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return a->name < b->name ? -1 : a->name > b->name;
}

static int read_symbols(void)
{
	char *line, *text = read_whole(KALLSYMS);
	size_t lines = 1;

	if (!text)
		return -1;
	for (line = text; (line = strchr(line, '\n')); line++)
		lines++;
	symbols = allocate(lines * sizeof(*symbols));
	while ((line = strsep(&text, "\n")))
		symbol_count += parse_symbol(&symbols[symbol_count], line);
	qsort(symbols, symbol_count, sizeof(*symbols), compare_symbols);
	if (!symbol_count || !symbols[symbol_count - 1].address)
		return fail(
			KALLSYMS
			" hides its addresses: that takes CAP_SYSLOG, and kernel.kptr_restrict below 2");
	return 0;
}

static int send_table(struct device *device, struct stm_trace_symbol_table *table)
{
	size_t size = STM_TRACE_TABLE_BYTES(table);

	if (!table->used)
		return 0;
	table->used = 0;
	return source_command(device, STM_TRACE_SYMBOLS_SOURCE, STM_TRACE_SYMBOLS_ADD, table, size);
}

static int send_tables(struct device *device)
{
	const struct symbol *symbol, *next, *end = symbols + symbol_count;
	struct stm_trace_symbol_table table = {};

	for (symbol = symbols; symbol < end; symbol = next) {
		uint64_t size = LARGEST_FUNCTION;

		for (next = symbol; next < end && next->address == symbol->address;)
			next++;
		while (symbol < next && !symbol->is_code)
			symbol++;
		if (symbol == next)
			continue;
		if (next < end && next->address - symbol->address < size)
			size = next->address - symbol->address;

		/* Bit 0 marks a Thumb function. */
		while (strncmp(table.head.module, symbol->module, sizeof(table.head.module) - 1) ||
		       !stm_trace_symbol_add(&table, symbol->address & ~1ULL, size, symbol->name,
					     strnlen(symbol->name, KIB))) {
			if (send_table(device, &table))
				return -1;
			strncpy(table.head.module, symbol->module, sizeof(table.head.module) - 1);
		}
	}
	return send_table(device, &table);
}

int symbols_send(struct device *device)
{
	if (symbols)
		return 0;
	if (!path_exists(KALLSYMS))
		return fail("there is no " KALLSYMS ": the kernel lacks CONFIG_KALLSYMS");
	/* Watching comes first, so that no module loads unseen. */
	if (source_command(device, STM_TRACE_SYMBOLS_SOURCE, STM_TRACE_SYMBOLS_WATCH, NULL, 0) ||
	    read_symbols())
		return -1;
	return send_tables(device);
}

const struct symbol *symbols_all(size_t *count)
{
	*count = symbol_count;
	return symbols;
}

void symbols_request(void)
{
	requested = true;
}

static bool symbols_wanted(void)
{
	return requested;
}

static const struct source symbols_source = { .wanted = symbols_wanted, .start = symbols_send };
ADD_SOURCE(symbols_source);
