// SPDX-License-Identifier: MIT
/*
 * Usage: load THREADS RATE EVENTS
 * Each thread writes self-checking events, RATE a second. A rate of 0 is flat
 * out, and 0 events is until SIGTERM.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <stm_trace.h>

#include "../../board/programs/check.h"
#include "../../board/selfcheck.h"

#define BURSTS_A_SECOND 1000

static unsigned int burst, events;
static volatile sig_atomic_t stopping;

static void on_terminate(int number)
{
	(void)number;
	stopping = 1;
}

static void *write_events(void *number)
{
	__u32 writer = (unsigned long)number, sequence = 0;
	char name[16];

	snprintf(name, sizeof(name), "w%u", writer);
	prctl(PR_SET_NAME, name);
	while (events ? sequence < events : !stopping) {
		selfcheck_write(STM_TRACE_DEFAULT, writer, sequence++);
		if (burst && sequence % burst == 0)
			usleep(1000000 / BURSTS_A_SECOND);
	}
	/* So that the last word finds room. */
	if (!burst)
		usleep(300000);
	selfcheck_done(STM_TRACE_DEFAULT, writer, sequence);
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[8];
	unsigned long count;

	CHECK(argc == 4);
	count = atoi(argv[1]);
	burst = atoi(argv[2]) / BURSTS_A_SECOND;
	events = atoi(argv[3]);
	CHECK(count <= sizeof(threads) / sizeof(*threads));
	signal(SIGTERM, on_terminate);
	for (unsigned long i = 0; i < count; i++)
		CHECK(!pthread_create(&threads[i], NULL, write_events, (void *)i));
	for (unsigned long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
