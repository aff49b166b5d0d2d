// SPDX-License-Identifier: MIT
/*
 * Usage: offer CELL EVENTS_PER_SECOND. Offers logs at that rate, and prints the
 * cell, the number of logs and the mean time of a call in nanoseconds.
 */
#include <stdio.h>
#include <stdlib.h>

#include <stm_trace.h>

#include "../lib/clock.h"

#define EVENTS 4000

int main(int argc, char **argv)
{
	long long due, before, spent, total = 0;
	int cell, period;

	if (argc != 3)
		return 2;
	cell = atoi(argv[1]);
	period = 1e9 / atoi(argv[2]);
	stm_trace_instant("attach");

	due = now_ns();
	for (int i = 0; i < EVENTS; i++) {
		do {
			before = now_ns();
		} while (before < due);
		stm_trace_log("%d %d", cell, i);
		spent = now_ns() - before;
		total += spent;
		/* An event that is late does not make the next come sooner. */
		due = (before > due + period ? before : due) + period;
	}
	printf("%d %d %lld\n", cell, EVENTS, total / EVENTS);
	return 0;
}
