/* SPDX-License-Identifier: MIT */
/* Chooses events. An event must meet every criterion that is given, by any of its choices. */
#ifndef STMVIEW_FILTER_H
#define STMVIEW_FILTER_H

#include "map.h"

#include <stmdecode.h>

enum criterion {
	BY_PROCESS,
	BY_THREAD,
	BY_CPU,
	BY_CHANNEL,
	BY_MASTER,
	BY_NAME,
	BY_TYPE,
	BY_CONSOLE,
	BY_FROM,
	BY_TO,
};

struct time_limit {
	bool given;
	bool relative;
	uint64_t ns;
};

struct filter {
	bool active;
	struct buffer choices[BY_FROM]; /* of struct choice */
	struct time_limit from, to;
	bool started;
	uint64_t start;
};

/* Exits if @value is not valid. */
void filter_add(struct filter *filter, enum criterion criterion, const char *option,
		const char *value);
bool filter_passes(struct filter *filter, const struct stmdecode_event *event);

/* Decimal, or hexadecimal after 0x. Returns the end of the number, or NULL if there is none. */
const char *parse_number(const char *text, uint64_t *number);

#endif
