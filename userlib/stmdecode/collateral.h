/* SPDX-License-Identifier: MIT */
/* What a SyS-T collateral file says of its clients. */
#ifndef STMDECODE_COLLATERAL_H
#define STMDECODE_COLLATERAL_H

#include "map.h"

#include <stmdecode.h>

#define GUID_SIZE 16

enum collateral_table {
	COLLATERAL_CATALOG32,
	COLLATERAL_CATALOG64,
	COLLATERAL_SHORT32,
	COLLATERAL_SHORT64,
	COLLATERAL_FILES,
	COLLATERAL_MODULES,
	COLLATERAL_WRITES, /* names of raw protocols */
	COLLATERAL_BUILDS,
	COLLATERAL_GUIDS,
	COLLATERAL_TABLES
};

struct collateral_entry {
	struct collateral_entry *next; /* among those with a mask */
	uint64_t id, mask;
	uint8_t guid[GUID_SIZE], guid_mask[GUID_SIZE];
	uint32_t file, line;
	bool located;
	char text[];
};

struct collateral_client {
	struct collateral_client *next;
	struct {
		struct map exact;
		struct collateral_entry *masked;
	} tables[COLLATERAL_TABLES];
};

/*
 * The client that has this GUID, and this build if one is given and any client lists it.
 * Sets @origin to the GUID's name. Returns NULL if there is none.
 */
const struct collateral_client *collateral_client(const struct stmdecode_collateral *collateral,
						  const uint8_t *guid, const uint64_t *build,
						  const char **origin);

/* @client may be NULL. */
const struct collateral_entry *collateral_find(const struct collateral_client *client,
					       enum collateral_table table, uint64_t id);

#endif
