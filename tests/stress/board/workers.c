// SPDX-License-Identifier: MIT
/* The processes that write. Each lane of one is a writer, run by one brief thread after another. */
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "stress.h"

#define BATCH 32
#define FIRST_INDEX 16 /* the kernel's writers have those below */
#define EVENTS_PER_SIGNAL 2048
#define LONGEST_FUSE_NS 1000000
#define JUMP_SIGNAL SIGUSR2

#define count(counter, n) __atomic_add_fetch(&shared->counter, n, __ATOMIC_RELAXED)

struct lane {
	__u32 writer;
	unsigned int seed;
	bool forks;
};

static pid_t workers[WORKERS];
static int console;
static __thread __u32 signal_writer;
static __thread sigjmp_buf top;

static void write_next(struct stm_trace_channel *channel, __u32 writer)
{
	volatile struct progress *progress = &shared->progress[writer];
	__u32 sequence = progress->returned;
	char text[64];
	int length;

	if (progress->begun != sequence)
		progress->retries++;
	progress->begun = sequence + 1;
	/* The ledger must hear of a call before the call looks whether anything is recording. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	if (WRITER_KIND(writer) == WRITER_TEXT) {
		length = sprintf(text, SELFCHECK_LOG, writer, sequence,
				 selfcheck_hash(writer, sequence));
		CHECK(write(console, text, length) == length);
	} else if (WRITER_KIND(writer) == WRITER_VALUES) {
		stm_trace_u64(selfcheck_value(writer, sequence));
	} else {
		selfcheck_write(channel, writer, sequence);
	}
	progress->returned = sequence + 1;
}

static void on_timer(int number)
{
	(void)number;
	write_next(STM_TRACE_DEFAULT, signal_writer);
}

/* Abandons the thread's record, and the other handler's if it interrupts that. */
static void jump(int number)
{
	(void)number;
	count(jumps, 1);
	siglongjmp(top, 1);
}

static timer_t create_timer(int signal)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal };
	timer_t timer;

	event._sigev_un._tid = gettid();
	CHECK(!timer_create(CLOCK_MONOTONIC, &event, &timer));
	return timer;
}

static void fire_soon(timer_t timer, unsigned int *seed)
{
	struct itimerspec once = { .it_value.tv_nsec = 1 + rand_r(seed) % LONGEST_FUSE_NS };

	CHECK(!timer_settime(timer, 0, &once, NULL));
}

static void mask_signals(int how)
{
	sigset_t both;

	sigemptyset(&both);
	sigaddset(&both, SIGALRM);
	sigaddset(&both, JUMP_SIGNAL);
	pthread_sigmask(how, &both, NULL);
}

static void rest(long ms)
{
	sigset_t all;

	sigfillset(&all);
	ppoll(NULL, 0, &(struct timespec){ 0, ms * 1000000 }, &all);
}

static void write_until(struct stm_trace_channel *channel, __u32 writer, __u32 end)
{
	while (shared->progress[writer].returned < end) {
		write_next(channel, writer);
		if (shared->progress[writer].returned % BATCH)
			continue;
		count(written, BATCH);
		if (count(budget, -BATCH) < 0)
			rest(500);
		else if (WRITER_KIND(writer) == WRITER_TEXT)
			rest(5);
	}
}

/* Signals come by progress and not by time, or they would be all that a slow board did. */
static void write_under_signals(struct lane *lane, __u32 end)
{
	timer_t alarm = create_timer(SIGALRM), jumper = create_timer(JUMP_SIGNAL);
	__u32 next;

	signal_writer = WRITER_SIGNAL + lane->writer;
	sigsetjmp(top, 1);
	mask_signals(SIG_UNBLOCK);
	while ((next = shared->progress[lane->writer].returned) < end) {
		fire_soon(alarm, &lane->seed);
		if (rand_r(&lane->seed) % 3 == 0)
			fire_soon(jumper, &lane->seed);
		write_until(STM_TRACE_DEFAULT, lane->writer, MIN(next + EVENTS_PER_SIGNAL, end));
	}
	mask_signals(SIG_BLOCK);
	timer_delete(alarm);
	timer_delete(jumper);
}

/* Lives of every order of magnitude. */
static __u32 choose_end(struct lane *lane)
{
	unsigned int most = 4 << rand_r(&lane->seed) % 16;

	if (WRITER_KIND(lane->writer) == WRITER_TEXT)
		most = 1 + most / 64;
	else if (WRITER_KIND(lane->writer) == WRITER_VALUES)
		most *= 16;
	return shared->progress[lane->writer].returned + 1 + rand_r(&lane->seed) % most;
}

/* The child inherits a thread-local channel that is its parent's. */
static void continue_in_child(struct lane *lane)
{
	__u32 end = choose_end(lane);
	pid_t child = fork();

	CHECK(child >= 0);
	if (!child) {
		write_under_signals(lane, end);
		_exit(0);
	}
	count(forks, 1);
	wait_for_success(child);
}

static void *live(void *argument)
{
	struct lane *lane = argument;
	struct stm_trace_channel *channel;
	unsigned long cpus = rand_r(&lane->seed);
	char name[16];

	snprintf(name, sizeof(name), "w%u", lane->writer);
	prctl(PR_SET_NAME, name);
	/* Fails if all of these are offline. */
	sched_setaffinity(0, sizeof(cpus), (cpu_set_t *)&cpus);
	count(threads, 1);

	if (WRITER_KIND(lane->writer) == WRITER_THREAD) {
		write_under_signals(lane, choose_end(lane));
		if (lane->forks)
			continue_in_child(lane);
	} else if (WRITER_KIND(lane->writer) == WRITER_OWNED) {
		channel = stm_trace_channel_alloc(name, 0);
		CHECK(channel);
		write_until(channel, lane->writer, choose_end(lane));
		stm_trace_channel_free(channel);
	} else {
		write_until(NULL, lane->writer, choose_end(lane));
	}
	return NULL;
}

static void *run_lane(void *lane)
{
	pthread_t thread;

	for (;;) {
		CHECK(!pthread_create(&thread, NULL, live, lane));
		CHECK(!pthread_join(thread, NULL));
	}
	return NULL;
}

static void work(unsigned int index, unsigned int seed)
{
	struct lane lanes[] = {
		{ .writer = WRITER_THREAD }, { .writer = WRITER_THREAD, .forks = true },
		{ .writer = WRITER_OWNED },  { .writer = WRITER_TEXT },
		{ .writer = WRITER_VALUES }, { .writer = WRITER_VALUES },
	};
	pthread_t thread;

	CHECK(nice(10) != -1);
	mask_signals(SIG_BLOCK);
	signal(SIGALRM, on_timer);
	signal(JUMP_SIGNAL, jump);
	for (size_t i = 0; i < ARRAY_SIZE(lanes); i++) {
		lanes[i].writer += FIRST_INDEX + index * ARRAY_SIZE(lanes) + i;
		lanes[i].seed = rand_r(&seed);
		CHECK(!pthread_create(&thread, NULL, run_lane, &lanes[i]));
	}
	for (;;)
		pause();
}

void worker_start(unsigned int index, unsigned int seed)
{
	if (!console)
		console = open("/dev/stm", O_WRONLY | O_CLOEXEC);
	CHECK(console > 0 && !prctl(PR_SET_CHILD_SUBREAPER, 1) && !fflush(stdout));
	workers[index] = fork();
	CHECK(workers[index] >= 0);
	setpgid(workers[index], 0);
	if (workers[index])
		return;
	/* All but the library's file and this one: they would hold pipes and channels. */
	CHECK(!close_range(console + 1, ~0U, 0) && !prctl(PR_SET_PDEATHSIG, SIGKILL));
	work(index, seed);
}

/* With its children, none of which may have failed. */
void worker_kill(unsigned int index)
{
	int status;

	CHECK(!kill(-workers[index], SIGKILL));
	while (waitpid(-workers[index], &status, 0) > 0)
		CHECK(!status || status == SIGKILL);
}
