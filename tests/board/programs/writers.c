// SPDX-License-Identifier: MIT
/*
 * Usage: writers THREADS EVENTS [FIRST_WRITER]
 * Threads that write self-checking events while timer signals interrupt them
 * and they move between CPUs. With 0 events they write, more slowly, until SIGTERM.
 * "writers round" waits until each thread of such a run has written some more.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include <stm_trace.h>

#include "../selfcheck.h"
#include "check.h"

#define ROUND_FILE "/tmp/round"

static unsigned int events;
static volatile __u32 progress[WRITER_SIGNAL];
static volatile sig_atomic_t stopping;
static pthread_barrier_t all_started;
static __thread __u32 writer, signal_sequence;

static void on_timer(int number)
{
	(void)number;
	selfcheck_write(STM_TRACE_DEFAULT, WRITER_SIGNAL + writer, signal_sequence++);
}

static void on_terminate(int number)
{
	(void)number;
	stopping = 1;
}

static timer_t start_timer(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGALRM };
	struct itimerspec period = { { 0, 20000000 }, { 0, 100000 } };
	timer_t timer;

	event._sigev_un._tid = gettid();
	CHECK(!timer_create(CLOCK_MONOTONIC, &event, &timer));
	CHECK(!timer_settime(timer, 0, &period, NULL));
	return timer;
}

/* The CPU may be offline. */
static void migrate(unsigned int choice)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(choice % sysconf(_SC_NPROCESSORS_CONF), &cpus);
	CPU_SET((choice + 1) % sysconf(_SC_NPROCESSORS_CONF), &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

static void *write_events(void *number)
{
	__u32 sequence;
	sigset_t alarm;
	timer_t timer;
	char name[16];

	writer = (unsigned long)number;
	snprintf(name, sizeof(name), "w%u", writer);
	prctl(PR_SET_NAME, name);
	pthread_barrier_wait(&all_started);
	timer = start_timer();

	for (sequence = 0; events ? sequence < events : !stopping; sequence++) {
		errno = EDOM;
		selfcheck_write(STM_TRACE_DEFAULT, writer, sequence);
		CHECK(errno == EDOM);
		progress[writer] = sequence;
		if (sequence % 2048 == 100)
			migrate(selfcheck_hash(writer, sequence) >> 8);
		if (!events && sequence % 64 == 0)
			usleep(10000);
	}

	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	pthread_sigmask(SIG_BLOCK, &alarm, NULL);
	timer_delete(timer);
	selfcheck_done(STM_TRACE_DEFAULT, writer, sequence);
	selfcheck_done(STM_TRACE_DEFAULT, WRITER_SIGNAL + writer, signal_sequence);
	pthread_barrier_wait(&all_started);
	return NULL;
}

static void serve_rounds(unsigned long first, unsigned long count)
{
	static __u32 before[WRITER_SIGNAL];
	unsigned long i;

	for (; !stopping; usleep(10000)) {
		if (access(ROUND_FILE, F_OK))
			continue;
		for (i = first; i < first + count; i++)
			before[i] = progress[i];
		for (i = first; i < first + count; i++)
			while (progress[i] - before[i] < 100)
				usleep(10000);
		unlink(ROUND_FILE);
	}
}

static int await_round(void)
{
	CHECK(!close(creat(ROUND_FILE, 0600)));
	while (!access(ROUND_FILE, F_OK))
		usleep(10000);
	return 0;
}

int main(int argc, char **argv)
{
	static pthread_t threads[WRITER_SIGNAL];
	unsigned long i, count, first;
	pthread_attr_t small_stack;

	if (argc == 2)
		return await_round();
	CHECK(argc >= 3);
	count = atoi(argv[1]);
	events = atoi(argv[2]);
	first = argc > 3 ? atoi(argv[3]) : 0;
	signal(SIGALRM, on_timer);
	signal(SIGTERM, on_terminate);
	pthread_barrier_init(&all_started, NULL, count);
	pthread_attr_init(&small_stack);
	pthread_attr_setstacksize(&small_stack, 256 << 10);

	for (i = 0; i < count; i++)
		CHECK(!pthread_create(&threads[i], &small_stack, write_events,
				      (void *)(first + i)));
	if (!events)
		serve_rounds(first, count);
	for (i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return 0;
}
