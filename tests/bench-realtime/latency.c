// SPDX-License-Identifier: MIT
/* Prints the median and the 95th percentile of a periodic real-time thread's wake-up latency. */
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "../lib/clock.h"

#define WAKEUPS 300

static int ascending(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int main(int argc, char **argv)
{
	const struct sched_param priority = { 50 };
	int period = argc > 1 ? atoi(argv[1]) : 20000;
	static int late[WAKEUPS];

	if (sched_setscheduler(0, SCHED_FIFO, &priority))
		err(1, "SCHED_FIFO");
	for (int i = 0; i < WAKEUPS; i++) {
		/* Out of step with whatever else runs. */
		long long due = now_ns() + period + rand() % 4096;
		struct timespec when = { due / 1000000000, due % 1000000000 };

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when, NULL);
		late[i] = now_ns() - due;
	}
	qsort(late, WAKEUPS, sizeof(*late), ascending);
	printf("%8d %8d\n", late[WAKEUPS / 2], late[WAKEUPS * 95 / 100]);
	return 0;
}
