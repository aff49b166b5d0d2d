// SPDX-License-Identifier: MIT
/*
 * Usage: threads COUNT. With that many threads alive and attached, prints the
 * instructions of a log in the worst thread, and of a thread's first event.
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <stm_trace.h>

#include "../lib/clock.h"

#define TURNS 200

static struct thread {
	sem_t go;
	long long first, steady;
} threads[1000];
static sem_t done;

static __attribute__((noipa)) long long time_logs(int turns)
{
	long long start = now_ns();

	while (turns--)
		stm_trace_log("x=%d y=%d", turns, turns + 7);
	return now_ns() - start;
}

static void *run(void *argument)
{
	struct thread *self = argument;

	self->first = time_logs(1);
	sem_post(&done);
	sem_wait(&self->go);
	self->steady = 1 << 30;
	for (int batch = 0; batch < 3; batch++) {
		long long spent = time_logs(2 * TURNS) - time_logs(TURNS);

		if (spent > 0 && spent < self->steady)
			self->steady = spent;
	}
	sem_post(&done);
	pause();
	return NULL;
}

static int by_first(const void *a, const void *b)
{
	return ((const struct thread *)a)->first - ((const struct thread *)b)->first;
}

int main(int argc, char **argv)
{
	int i, count = argc > 1 ? atoi(argv[1]) : 1;
	long long worst = 0;
	pthread_attr_t small;
	pthread_t thread;

	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	for (i = 0; i < count; i++) {
		pthread_create(&thread, &small, run, &threads[i]);
		sem_wait(&done);
	}
	for (i = 0; i < count; i++) {
		sem_post(&threads[i].go);
		sem_wait(&done);
		worst = threads[i].steady > worst ? threads[i].steady : worst;
	}
	qsort(threads, count, sizeof(*threads), by_first);
	printf("%8d %12.0f %20lld %10lld\n", count, (double)worst / TURNS, threads[count / 2].first,
	       threads[count - 1].first);
	return 0;
}
