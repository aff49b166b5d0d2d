/* SPDX-License-Identifier: MIT */
/* The names of the kernel's functions, as of the event that is being made. */
#ifndef STMDECODE_SYMBOLS_H
#define STMDECODE_SYMBOLS_H

#include "sources.h"

struct symbol {
	uint64_t address;
	uint32_t size;
	const char *name;
	const char *module; /* empty for vmlinux */
	struct site *site; /* made at first use */
};

extern const struct source symbols_source;

/* Makes @site one that no program declared, such as a function or a trace event. */
static inline void site_name(struct stmdecode *d, struct site *site, const char *name)
{
	site->shown = (struct stmdecode_site){ ++d->dictionary.last_id.site, 0, "", name };
}

/* The function that holds @address, or NULL. It lasts as long as the dictionary. */
const struct symbol *symbols_find(struct stmdecode *d, uint64_t address);

/*
 * These take the low half of an address. What no symbol holds is named by its address. The
 * site's file is empty.
 */
const struct site *symbols_site(struct stmdecode *d, uint32_t address, const char **module);

static inline const char *symbols_name(struct stmdecode *d, uint32_t address)
{
	const char *module;

	return symbols_site(d, address, &module)->shown.name;
}

#endif
