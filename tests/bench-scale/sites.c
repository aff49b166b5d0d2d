// SPDX-License-Identifier: MIT
/*
 * Linked with generated functions of 100 call sites each. With no argument it
 * only starts. With one, it prints the instructions of a site's first event and
 * of later ones, over that many of the functions.
 */
#include <stdio.h>
#include <stdlib.h>

#include "../lib/clock.h"

extern void (*const functions[])(int number);

static long long time_pass(int count)
{
	long long start = now_ns();

	for (int i = 0; i < count; i++)
		functions[i](i);
	return now_ns() - start;
}

int main(int argc, char **argv)
{
	long long first, best, spent;
	int count;

	if (argc < 2)
		return 0;
	count = atoi(argv[1]);
	functions[99](0);
	best = first = time_pass(count);
	for (int pass = 0; pass < 4; pass++) {
		spent = time_pass(count);
		best = spent < best ? spent : best;
	}
	printf("%8d %12.0f %20.0f\n", count * 100, best / 100.0 / count, first / 100.0 / count);
	return 0;
}
