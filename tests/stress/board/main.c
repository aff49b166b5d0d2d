// SPDX-License-Identifier: MIT
/*
 * Usage: stress SEED SECONDS EVENTS, with stm_test_writers loaded
 * Makes one disturbed recording of up to EVENTS after another, until the time is up or
 * the file "enough" appears, and prints the ledger that judge.c reads.
 */
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "stress.h"

#define RECORDING "/tmp/stress.stm"
/* Trace that leaves by the pads costs the board nothing more, so those recordings are longer. */
#define PADS_FACTOR 48
#define HANG_SECONDS 550 /* for one step */
#define MAX_DISTURBANCES 6
#define SHORTEST_LIMIT_MS 600
#define SLOWEST_EVENTS_PER_MS 100

volatile struct shared *shared;
static long most_events;

struct way {
	const char *name;
	const char *option; /* of stmctl record; NULL for the pads */
	unsigned int buffer_bytes; /* for each 100 events, which take about 3,000 */
	const char *ledger;
};

struct recorder {
	pid_t pid;
	int lifeline;
};

#define WRAPS "gap wrapped\n"
#define DROPS "gap overflow\n"

static const struct way ways[] = {
	{ "pads", NULL, 0, "" },
	{ "pads", NULL, 0, "" },
	{ "pads", NULL, 0, "" },
	{ "buffer", "", 5000, WRAPS },
	{ "buffer", "", 5000, WRAPS },
	{ "ring", "--ring", 300, "gap ring\n" },
	{ "stream", "--stream", 100, DROPS "gap slow_reader\n" },
	{ "stream", "--stream", 1, DROPS "gap slow_reader\n" },
};

static const char *const sources[] = {
	"--sched --irq",
	"--console --event 'signal:*'",
	"--function 'do_exit' --function 'copy_process'",
	"--graph do_send_sig_info",
	"--event sched:sched_process_fork --stack",
};

/* The command says when tracing has begun, and ends it when its input ends. */
static struct recorder start_recorder(const struct way *way)
{
	const char *source = pick(3) ? "" : sources[pick(ARRAY_SIZE(sources))];
	char command[256], byte, *arguments[] = { "sh", "-c", command, NULL };
	posix_spawn_file_actions_t actions;
	struct recorder recorder;
	int in[2], out[2];

	if (way->option)
		snprintf(command, sizeof(command),
			 "exec stmctl record -o %s %s -b %ld %s -- sh -c 'echo; read end' 2>log",
			 RECORDING, way->option, 4096 + most_events / 100 * way->buffer_bytes,
			 source);
	else
		snprintf(command, sizeof(command),
			 "exec 2>log; stmctl start %s && echo && read end; stmctl stop", source);
	CHECK(!pipe2(in, O_CLOEXEC) && !pipe2(out, O_CLOEXEC));
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, in[0], STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
	CHECK(!posix_spawnp(&recorder.pid, "sh", &actions, NULL, arguments, environ));
	posix_spawn_file_actions_destroy(&actions);
	close(in[0]);
	close(out[1]);
	if (read(out[0], &byte, 1) != 1)
		errx(1, "'%s' failed", command);
	close(out[0]);
	recorder.lifeline = in[1];
	return recorder;
}

static void let_them_write(long events)
{
	unsigned long before = shared->written;

	alarm(HANG_SECONDS);
	shared->budget = events;
	/* The limit keeps a slow board disturbed; none of the checks depends on it. */
	for (long ms = 0;
	     ms < SHORTEST_LIMIT_MS + events / SLOWEST_EVENTS_PER_MS && shared->budget > events / 4;
	     ms += 50)
		usleep(50000);
	while (shared->written == before)
		usleep(20000);
}

static bool is_recording(void)
{
	struct stm_trace_info info;

	CHECK(!stm_trace_get_info(&info));
	return info.flags & STM_TRACE_INFO_RECORDING;
}

static void end_recording(const struct way *way, struct recorder recorder)
{
	unsigned int choice = pick(12);
	bool unbinds = choice < 2, kills = choice == 2 && way->option;
	int status;

	shared->budget = most_events / 20;
	if (unbinds) {
		puts("did unbind\nnote truncated");
		set_bound(false);
		disturb_no_more();
	} else if (kills) {
		puts("did kill_recorder");
		if (!strcmp(way->name, "stream"))
			puts("gap truncated");
		kill(recorder.pid, SIGKILL);
	}
	close(recorder.lifeline);
	while (is_recording())
		usleep(10000);
	shared->budget = 0;
	disturb_no_more();
	CHECK(waitpid(recorder.pid, &status, 0) > 0 && (kills || WIFEXITED(status)));
	/* This waits until the killed recorder's buffer has been saved. */
	CHECK(!kills || !system("stmctl stop"));
	if (unbinds) {
		choice = pick(WORKERS);
		worker_kill(choice);
		worker_start(choice, random());
		let_them_write(1000);
		set_bound(true);
	}
}

static void record(void)
{
	const struct way *way = &ways[pick(ARRAY_SIZE(ways))];
	unsigned int disturbances = pick(MAX_DISTURBANCES + 1);
	bool may_be_lossy = !pick(3);
	long events = most_events * (way->option ? 1 : PADS_FACTOR) / (disturbances + 1);
	struct recorder recorder;

	printf("did %s\n%s%s", way->name, way->ledger, may_be_lossy ? DROPS : "");
	puts("note cut_by_start\nnote cut_by_stop\nnote unfinished");
	puts("note broken_record\nnote source");
	set_mode(may_be_lossy && pick(2) ? STM_TRACE_MODE_LOSSY : STM_TRACE_MODE_GUARANTEED);

	alarm(HANG_SECONDS);
	ledger_before_start();
	recorder = start_recorder(way);
	ledger_after_start();
	for (unsigned int i = 0; i < disturbances; i++) {
		let_them_write(events);
		disturb(may_be_lossy);
	}
	let_them_write(events);
	ledger_before_stop();
	end_recording(way, recorder);
	ledger_after_stop();
	alarm(0);
	if (way->option)
		ledger_send(RECORDING);
	else
		ledger_send_probe();
}

static void report_hang(int number)
{
	(void)number;
	system("exec >&2; echo a recording hangs; ps -o pid,stat,args; grep . /proc/*/stack");
	_exit(1);
}

int main(int argc, char **argv)
{
	time_t end;

	CHECK(argc == 4);
	most_events = atol(argv[3]);
	setlinebuf(stdout);
	signal(SIGALRM, report_hang);
	srandom(atol(argv[1]));
	end = time(NULL) + atol(argv[2]);
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	CHECK(shared != MAP_FAILED);
	for (int i = 0; i < WORKERS; i++)
		worker_start(i, random());

	do
		record();
	while (time(NULL) < end && access("enough", F_OK));

	for (int i = 0; i < WORKERS; i++)
		worker_kill(i);
	fprintf(stderr, "%lu threads, %lu forks, %lu jumps out of signal handlers\n",
		shared->threads, shared->forks, shared->jumps);
	return 0;
}
