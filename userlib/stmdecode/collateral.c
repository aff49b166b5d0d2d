// SPDX-License-Identifier: MIT
#include "collateral.h"
#include "xml.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_FILE_MIB 64
#define MAX_MEMORY_MIB 128
#define MAX_DEPTH 64
/* Of clients, GUIDs and entries with a mask, which each message may be compared with in turn. */
#define MAX_LISTED 16384
/* What malloc() and a place in a map add to an entry. */
#define ENTRY_OVERHEAD 80
#define PIECE 65536

struct stmdecode_collateral {
	struct collateral_client *clients;
	size_t memory, listed;
	char error[200];
};

static const char *const table_elements[COLLATERAL_TABLES] = {
	[COLLATERAL_CATALOG32] = "Catalog32", [COLLATERAL_CATALOG64] = "Catalog64",
	[COLLATERAL_SHORT32] = "Short32",     [COLLATERAL_SHORT64] = "Short64",
	[COLLATERAL_FILES] = "SourceFiles",   [COLLATERAL_MODULES] = "Modules",
	[COLLATERAL_WRITES] = "Write",	      [COLLATERAL_BUILDS] = "Builds",
	[COLLATERAL_GUIDS] = "Guids",
};

/* Clients, their tables and the tables' entries are elements at these depths. */
enum {
	CLIENT_DEPTH = 2,
	TABLE_DEPTH,
	ENTRY_DEPTH
};

struct loader {
	struct stmdecode_collateral *collateral;
	XML_Parser parser;
	int depth;
	bool found_client;
	struct collateral_client *client;
	enum collateral_table table; /* COLLATERAL_TABLES: none that matters */
	struct buffer entry; /* a struct collateral_entry and its text so far */
};

static void fail(struct loader *loader, const char *what, const char *detail)
{
	char *error = loader->collateral->error;

	if (!*error)
		snprintf(error, sizeof(loader->collateral->error), "line %lu: %s%.60s",
			 (unsigned long)XML_GetCurrentLineNumber(loader->parser), what, detail);
	XML_StopParser(loader->parser, XML_FALSE);
}

static void count_memory(struct loader *loader, size_t size)
{
	loader->collateral->memory += size;
	if (loader->collateral->memory > MAX_MEMORY_MIB << 20)
		fail(loader, "the catalogs need more than 128 MiB", "");
}

static void count_listed(struct loader *loader)
{
	if (++loader->collateral->listed > MAX_LISTED)
		fail(loader, "more than 16384 clients, GUIDs and entries with a mask", "");
}

static uint64_t parse_number(struct loader *loader, const char *text)
{
	uint64_t number;
	char *end;

	errno = 0;
	number = strtoull(text, &end, strcasestr(text, "0x") ? 16 : 10);
	if (errno || end == text || end[strspn(end, " ")])
		fail(loader, "not a number: ", text);
	return number;
}

static void parse_guid(struct loader *loader, const char *text, uint8_t *guid)
{
	const char *at = text + strspn(text, "{ ");
	size_t size = 0;

	for (; size < GUID_SIZE && isxdigit((uint8_t)at[0]) && isxdigit((uint8_t)at[1]); size++) {
		guid[size] = strtoul((char[]){ at[0], at[1], 0 }, NULL, 16);
		at += 2 + (at[2] == '-');
	}
	if (size < GUID_SIZE || at[strspn(at, "} ")])
		fail(loader, "not a GUID: ", text);
}

static void begin_entry(struct loader *loader, const char **attributes)
{
	struct collateral_entry entry = { .mask = UINT64_MAX };
	bool guid = loader->table == COLLATERAL_GUIDS;

	memset(entry.guid_mask, 0xff, GUID_SIZE);
	for (; *attributes; attributes += 2) {
		const char *name = attributes[0], *value = attributes[1];
		bool id = !strcmp(name, "ID");

		if (guid && (id || !strcmp(name, "Mask")))
			parse_guid(loader, value, id ? entry.guid : entry.guid_mask);
		else if (id || !strcmp(name, "Mask"))
			*(id ? &entry.id : &entry.mask) = parse_number(loader, value);
		else if (!strcmp(name, "File"))
			entry.file = parse_number(loader, value);
		else if (!strcmp(name, "Line"))
			entry.line = parse_number(loader, value);
		entry.located |= !strcmp(name, "File");
	}
	if (!buffer_append(&loader->entry, &entry, offsetof(struct collateral_entry, text)))
		fail(loader, "out of memory", "");
}

static void end_entry(struct loader *loader)
{
	struct map *exact = &loader->client->tables[loader->table].exact;
	struct collateral_entry **last = &loader->client->tables[loader->table].masked, *entry;

	entry = calloc(1, sizeof(*entry) + loader->entry.size);
	if (!entry) {
		fail(loader, "out of memory", "");
		return;
	}
	memcpy(entry, loader->entry.bytes, loader->entry.size);
	count_memory(loader, sizeof(*entry) + ENTRY_OVERHEAD);
	if (entry->mask != UINT64_MAX || loader->table == COLLATERAL_GUIDS) {
		count_listed(loader);
		while (*last)
			last = &(*last)->next;
		*last = entry;
	} else if (map_get(exact, entry->id) || !map_put(exact, entry->id, entry)) {
		free(entry);
	}
}

static void begin_client(struct loader *loader)
{
	struct collateral_client **last = &loader->collateral->clients;

	count_listed(loader);
	while (*last)
		last = &(*last)->next;
	loader->client = calloc(1, sizeof(**last));
	*last = loader->client;
	loader->found_client = true;
	if (!loader->client)
		fail(loader, "out of memory", "");
}

static void begin_element(void *context, const char *name, const char **attributes)
{
	const char *colon = strrchr(name, ':');
	struct loader *loader = context;

	name = colon ? colon + 1 : name;
	switch (++loader->depth) {
	case CLIENT_DEPTH:
		loader->client = NULL;
		if (!strcmp(name, "Client"))
			begin_client(loader);
		break;
	case TABLE_DEPTH:
		for (loader->table = 0; loader->table < COLLATERAL_TABLES; loader->table++)
			if (loader->client && !strcmp(name, table_elements[loader->table]))
				break;
		break;
	case ENTRY_DEPTH:
		if (loader->table < COLLATERAL_TABLES)
			begin_entry(loader, attributes);
		break;
	case MAX_DEPTH + 1:
		fail(loader, "elements are nested more than 64 deep", "");
	}
}

static void end_element(void *context, const char *name __maybe_unused)
{
	struct loader *loader = context;

	if (loader->depth-- != ENTRY_DEPTH || !loader->entry.size)
		return;
	end_entry(loader);
	loader->entry.size = 0;
}

static void take_text(void *context, const char *text, int size)
{
	struct loader *loader = context;

	if (!loader->entry.size)
		return;
	count_memory(loader, size);
	if (!buffer_append(&loader->entry, text, size))
		fail(loader, "out of memory", "");
}

static void parse_file(struct loader *loader, FILE *file)
{
	for (size_t total = 0, size = 1; size && !loader->collateral->error[0]; total += size) {
		char piece[PIECE];

		size = fread(piece, 1, sizeof(piece), file);
		if (ferror(file))
			fail(loader, strerror(errno), "");
		else if (total + size > MAX_FILE_MIB << 20)
			fail(loader, "larger than 64 MiB", "");
		else if (!XML_Parse(loader->parser, piece, size, !size))
			fail(loader, XML_ErrorString(XML_GetErrorCode(loader->parser)), "");
	}
	if (!loader->found_client)
		fail(loader, "not SyS-T collateral: it has no Client element", "");
}

const char *stmdecode_collateral_load(struct stmdecode_collateral *collateral, const char *path)
{
	struct loader loader = { .collateral = collateral };
	FILE *file = fopen(path, "re");

	if (!file)
		return strerror(errno);
	loader.parser = xml_parser_new();
	if (!loader.parser) {
		fclose(file);
		return "out of memory";
	}
	collateral->error[0] = 0;
	XML_SetUserData(loader.parser, &loader);
	XML_SetElementHandler(loader.parser, begin_element, end_element);
	XML_SetCharacterDataHandler(loader.parser, take_text);
	parse_file(&loader, file);
	XML_ParserFree(loader.parser);
	buffer_clear(&loader.entry);
	fclose(file);
	return collateral->error[0] ? collateral->error : NULL;
}

struct stmdecode_collateral *stmdecode_collateral_new(void)
{
	return calloc(1, sizeof(struct stmdecode_collateral));
}

static void free_entries(struct collateral_entry *entry)
{
	for (struct collateral_entry *next; entry; entry = next) {
		next = entry->next;
		free(entry);
	}
}

void stmdecode_collateral_free(struct stmdecode_collateral *collateral)
{
	while (collateral && collateral->clients) {
		struct collateral_client *client = collateral->clients;

		collateral->clients = client->next;
		for (int table = 0; table < COLLATERAL_TABLES; table++) {
			map_clear(&client->tables[table].exact, free);
			free_entries(client->tables[table].masked);
		}
		free(client);
	}
	free(collateral);
}

const struct collateral_entry *collateral_find(const struct collateral_client *client,
					       enum collateral_table table, uint64_t id)
{
	const struct collateral_entry *entry;

	if (!client)
		return NULL;
	entry = map_get(&client->tables[table].exact, id);
	if (entry)
		return entry;
	entry = client->tables[table].masked;
	while (entry && (entry->id ^ id) & entry->mask)
		entry = entry->next;
	return entry;
}

static const struct collateral_entry *find_guid(const struct collateral_client *client,
						const uint8_t *guid)
{
	const struct collateral_entry *entry = client->tables[COLLATERAL_GUIDS].masked;

	for (; entry; entry = entry->next) {
		uint8_t difference = 0;

		for (int i = 0; i < GUID_SIZE; i++)
			difference |= (entry->guid[i] ^ guid[i]) & entry->guid_mask[i];
		if (!difference)
			break;
	}
	return entry;
}

const struct collateral_client *collateral_client(const struct stmdecode_collateral *collateral,
						  const uint8_t *guid, const uint64_t *build,
						  const char **origin)
{
	const struct collateral_client *client, *found = NULL;

	for (client = collateral ? collateral->clients : NULL; client; client = client->next) {
		const struct collateral_entry *entry = find_guid(client, guid);
		bool of_build =
			entry && build && collateral_find(client, COLLATERAL_BUILDS, *build);

		if (of_build || (entry && !found)) {
			found = client;
			*origin = entry->text;
		}
		if (of_build)
			break;
	}
	return found;
}
