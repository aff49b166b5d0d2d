/* SPDX-License-Identifier: MIT */
/* The names of the kernel's functions, for sources whose records hold code addresses. */
#ifndef STMCTL_SYMBOLS_H
#define STMCTL_SYMBOLS_H

#include "../device.h"

/* For an option's handler: the recording is to carry the names, and those of later modules. */
void symbols_request(void);
/* For a source's start: sends them now, ahead of its records. A second call does nothing. */
int symbols_send(struct device *device);

struct symbol {
	uint64_t address;
	const char *name;
	const char *module; /* empty for vmlinux */
	bool is_code;
};

/* After symbols_send(): all of /proc/kallsyms, in order of address. */
const struct symbol *symbols_all(size_t *count);

#endif
