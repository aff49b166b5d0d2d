/* SPDX-License-Identifier: MIT */
/* What measure.h needs in a program. Rows are numbered from FIRST_ROW in the environment. */
#ifndef USER_H
#define USER_H

#include <err.h>
#include <fcntl.h>
#include <linux/types.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../lib/clock.h"

static void report(const char *label, unsigned int row, unsigned int turns, unsigned long looped,
		   unsigned long lone)
{
	printf("%s %u %u %lu %ld\n", label, row, turns, looped, (long)lone);
}

#define FIRST_ROW() (getenv("FIRST_ROW") ? atoi(getenv("FIRST_ROW")) : 0)

#endif
