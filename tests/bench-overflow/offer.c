// SPDX-License-Identifier: MIT
/*
 * Usage: offer CELL EVENTS_PER_SECOND. Offers logs at that rate, and prints the
 * cell, the number of logs and the mean time from one to the next, under --icount.
 */
#include <stdio.h>
#include <stdlib.h>

#include <stm_trace.h>

#include "../lib/clock.h"

#define EVENTS 4000
#define CALL_INSTRUCTIONS 24

int main(int argc, char **argv)
{
	long long start;
	int cell, period;

	if (argc != 3)
		return 2;
	cell = atoi(argv[1]);
	period = 1e9 / atoi(argv[2]);
	stm_trace_instant("attach");

	start = now_ns();
	for (int i = 0; i < EVENTS; i++) {
		stm_trace_log("%d %d", cell, i);
		/* Two instructions a turn. Reading the clock would take longer than a period. */
		for (int turns = (period - CALL_INSTRUCTIONS) / 2; turns; turns--)
			__asm__ volatile("");
	}
	printf("%d %d %lld\n", cell, EVENTS, (now_ns() - start) / EVENTS);
	return 0;
}
