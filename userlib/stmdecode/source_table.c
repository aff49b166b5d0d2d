// SPDX-License-Identifier: MIT
#include "sources.h"

const struct source *const source_table[] = {
	NULL,
};
