/* SPDX-License-Identifier: MIT */
/* Remembers how a writer or a site was last written, since most events repeat one. */
#ifndef STMVIEW_FRAGMENT_H
#define STMVIEW_FRAGMENT_H

#include "bytes.h"

#include <stmdecode.h>

#define FRAGMENTS 4096
#define SHORT_FRAGMENT 48

struct fragment {
	uint64_t key; /* never 0 */
	uint64_t size;
	char text[112];
};

struct fragment_cache {
	struct fragment slots[FRAGMENTS];
};

static inline uint64_t writer_key(const struct stmdecode_writer *writer)
{
	return (uint64_t)writer->revision << 32 | writer->id;
}

/* Writes the fragment and advances @at, if it is there. */
static inline bool fragment_recall(const struct fragment_cache *cache, uint64_t key, char **at)
{
	const struct fragment *fragment = &cache->slots[key % FRAGMENTS];

	if (unlikely(fragment->key != key))
		return false;
	memcpy(*at, fragment->text, SHORT_FRAGMENT);
	if (fragment->size > SHORT_FRAGMENT)
		memcpy(*at, fragment->text, sizeof(fragment->text));
	*at += fragment->size;
	return true;
}

/* Returns @end. */
static inline char *fragment_keep(struct fragment_cache *cache, uint64_t key, const char *start,
				  char *end)
{
	struct fragment *fragment = &cache->slots[key % FRAGMENTS];

	if ((size_t)(end - start) <= sizeof(fragment->text)) {
		fragment->key = key;
		fragment->size = end - start;
		memcpy(fragment->text, start, end - start);
	}
	return end;
}

#endif
