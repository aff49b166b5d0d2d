// SPDX-License-Identifier: MIT
/* The library's calls, and the settings in which programs make them. */
#include <dlfcn.h>
#include <fcntl.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include <stm_trace.h>

#include "../calls.h"
#include "check.h"

static void each_call(void)
{
	struct stm_trace_channel *own = stm_trace_channel_alloc("own", 0);

	CHECK(own);
	/* The second time, each site is written inline. */
	write_each_call(own);
	write_each_call(own);
	stm_trace_channel_free(own);
}

static void each_buffer(void)
{
	static unsigned char pattern[100000];

	write_each_buffer(pattern, sizeof(pattern));
}

static void forks(void)
{
	struct stm_trace_channel *own = stm_trace_channel_alloc("own", 0);
	pid_t child;

	stm_trace_log("parent %d", getpid());
	/* No atfork handler runs, and the child could not open the device. */
	child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
	if (!child) {
		CHECK(!setuid(1000));
		stm_trace_log("child %d", getpid());
		stm_trace_channel_log(own, "child's own %d", getpid());
		stm_trace_channel_free(own);
		child = fork();
		if (!child) {
			stm_trace_log("grandchild %d", getpid());
			_exit(0);
		}
		wait_for_success(child);
		_exit(0);
	}
	wait_for_success(child);
	stm_trace_channel_log(own, "parent's own %d", getpid());
	stm_trace_log("before exec %d", getpid());
	execl("./renamed", "renamed", "hello", NULL);
	CHECK(0);
}

static void greet(void)
{
	stm_trace_log("hello %d", getpid());
}

static void *greeting_thread(void *unused)
{
	greet();
	return unused;
}

static void run_thread(void *(*run)(void *))
{
	pthread_t thread;

	CHECK(!pthread_create(&thread, NULL, run, NULL));
	pthread_join(thread, NULL);
}

/* As a daemon does. The number that the library had then goes to another file. */
static void closes_every_file(void)
{
	int fd;

	greet();
	for (fd = 3; fd < 64; fd++)
		close(fd);
	CHECK(open("/dev/stm", O_RDWR) == 3);
	run_thread(greeting_thread);
	greet();
}

static void prints(void)
{
	CHECK(write(STDOUT_FILENO, "stray\n", 6) < 0 && errno == EBADF);
	greet();
}

static void bad_channels(void)
{
	CHECK(!stm_trace_channel_alloc("", 0) && errno == EINVAL);
	CHECK(!stm_trace_channel_alloc("a name that is longer than the limit", 0) &&
	      errno == ENAMETOOLONG);
	greet();
}

static unsigned int free_channels(void)
{
	struct stm_trace_info info;

	CHECK(!stm_trace_get_info(&info));
	return info.free_channels;
}

static void loads_plugin(void)
{
	unsigned int i, after_first = 0;

	for (i = 0; i < 20; i++) {
		void *plugin = dlopen("./plugin.so", RTLD_NOW);
		void (*run)(int number);

		CHECK(plugin);
		run = (void (*)(int))dlsym(plugin, "run");
		run(i);
		CHECK(!dlclose(plugin) && !dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD));
		if (!i)
			after_first = free_channels();
	}
	CHECK(free_channels() == after_first);
}

static void *renames_itself(void *unused)
{
	stm_trace_instant("brief");
	prctl(PR_SET_NAME, "late name");
	return unused;
}

/* More threads in all than any board has channels. */
static void thread_churn(void)
{
	int i;

	for (i = 0; i < 3500; i++)
		run_thread(renames_itself);
}

/* In strict mode, any system call but read, write and exit kills. */
static void no_system_calls(void)
{
	struct stm_trace_channel *own = stm_trace_channel_alloc("own", 0);

	stm_trace_instant("first");
	stm_trace_channel_instant(own, "first");
	CHECK(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT));
	write_each_call(own);
	write_each_call(own);
	syscall(SYS_exit, 0);
}

static long long boot_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void times(void)
{
	long long before;
	int i;

	stm_trace_instant("warm");
	for (i = 0; i < 80; i++) {
		before = boot_ns();
		stm_trace_u32(i);
		stm_trace_log("%lld %lld", before, boot_ns());
		usleep(i * i * 17);
	}
}

/* Until /tmp/finish appears. Whenever /tmp/started is missing, it ticks and then makes it. */
static void ticks(void)
{
	struct stm_trace_info info;
	int i;

	stm_trace_log("nobody listens");
	CHECK(!stm_trace_get_info(&info));
	for (i = 0; access("/tmp/finish", F_OK); i++) {
		bool awaited = access("/tmp/started", F_OK);

		stm_trace_log("tick %d", i);
		if (awaited)
			close(creat("/tmp/started", 0600));
		usleep(5000);
	}
	stm_trace_log("last words");
}

/* The buffer runs into an unreadable page, so its record is never finished. */
static void dies_in_a_record(void)
{
	size_t page = getpagesize();
	char *pages = mmap(NULL, 2 * page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(!mprotect(pages + page, page, PROT_NONE));
	stm_trace_instant("doomed");
	stm_trace_buffer(pages + page - 64, 128);
}

static __attribute__((constructor)) void early(void)
{
	if (getenv("TRACE_CONSTRUCTOR"))
		stm_trace_log("constructor");
}

static __attribute__((destructor)) void late(void)
{
	if (getenv("TRACE_CONSTRUCTOR"))
		stm_trace_log("destructor");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "each-call", each_call },
		{ "each-buffer", each_buffer },
		{ "forks", forks },
		{ "hello", greet },
		{ "closes-every-file", closes_every_file },
		{ "prints", prints },
		{ "bad-channels", bad_channels },
		{ "loads-plugin", loads_plugin },
		{ "thread-churn", thread_churn },
		{ "no-system-calls", no_system_calls },
		{ "times", times },
		{ "ticks", ticks },
		{ "dies-in-a-record", dies_in_a_record },
		{ 0 },
	};

	return run_scenario(scenarios, argc, argv);
}
