// SPDX-License-Identifier: MIT
/* Two processes pass a byte to and fro. Prints the time of one wake-up with its switch. */
#include <err.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define BATCHES 20
#define ROUNDS 20

static long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(void)
{
	const struct sched_param lowest = { .sched_priority = 1 };
	long long start, spent, best = -1;
	int there[2], back[2];
	char byte = 0;

	/* At one real-time priority neither preempts the other, so each wake-up has one switch. */
	if (sched_setscheduler(0, SCHED_FIFO, &lowest))
		err(1, "SCHED_FIFO");
	if (pipe(there) || pipe(back))
		err(1, "pipe");
	if (!fork()) {
		close(there[1]);
		while (read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1)
			;
		return 0;
	}
	/* The best batch, so that interrupts do not count. */
	for (int batch = 0; batch < BATCHES; batch++) {
		start = now_ns();
		for (int round = 0; round < ROUNDS; round++)
			if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
				err(1, "round %d", round);
		spent = now_ns() - start;
		if (best < 0 || spent < best)
			best = spent;
	}
	printf("%lld\n", best / (2 * ROUNDS));
	return 0;
}
