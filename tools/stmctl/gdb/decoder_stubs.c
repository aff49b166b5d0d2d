// SPDX-License-Identifier: MIT
/*
 * The server decodes only its own recording, and only for the hits. So it needs no
 * other source, and none of the decoder's files that want more than libc.
 */
#include "collateral.h"
#include "sources.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

const struct source *const source_table[] = { &tracepoint_source, NULL };

bool compressed_has_magic(uint32_t magic)
{
	return false;
}

void compressed_feed(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
}

void compressed_clear(struct input *input)
{
}

const struct collateral_client *collateral_client(const struct stmdecode_collateral *collateral,
						  const uint8_t *guid, const uint64_t *build,
						  const char **origin)
{
	*origin = NULL;
	return NULL;
}

const struct collateral_entry *collateral_find(const struct collateral_client *client,
					       enum collateral_table table, uint64_t id)
{
	return NULL;
}
