// SPDX-License-Identifier: MIT
/* Writers in corners: something has run out, gone away or moved. */
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <stm_trace.h>

#include "requests.h"

static void *write_one(void *text)
{
	stm_trace_log("%s", (char *)text);
	return NULL;
}

static pthread_barrier_t turn;

/* Takes its user's share of the channels, and ends without a word. */
static void *hog(void *unused)
{
	int fd = open_device();
	struct stm_trace_alloc alloc = { .cookie = info.cookie, .flags = STM_TRACE_ALLOC_THREAD };
	struct stm_trace_slot slot = { .cookie = info.cookie };

	pthread_setname_np(pthread_self(), "greedy");
	do {
		CHECK(!ioctl(fd, STM_TRACE_IOC_ALLOC, &alloc));
		slot.slot = alloc.slot;
	} while (!ioctl(fd, STM_TRACE_IOC_ATTACH, &slot));
	pthread_barrier_wait(&turn);
	pthread_barrier_wait(&turn);
	return unused;
}

static void no_channel(void)
{
	unsigned int left;
	pthread_t thread;
	pid_t child;

	/* The library's file is root's; a child gets one of its own. */
	become_user(1000);
	child = fork();
	if (child) {
		wait_for_success(child);
		return;
	}
	pthread_barrier_init(&turn, NULL, 2);
	CHECK(!pthread_create(&thread, NULL, hog, NULL));
	pthread_barrier_wait(&turn);
	stm_trace_log("lost");
	left = free_channels();
	pthread_barrier_wait(&turn);
	/* If the thread ends during the driver's search, the rest wait until they are needed. */
	for (int tries = 0; free_channels() <= left; usleep(10000))
		CHECK(++tries < 6000);
	stm_trace_log("recovered");
}

static void no_slot(void)
{
	struct stm_trace_channel *last = NULL, *channel;
	unsigned int count = 0;
	pthread_t thread;

	for (; (channel = stm_trace_channel_alloc("one of many", 0)); count++)
		last = channel;
	CHECK(errno == ENOSPC && count == STM_TRACE_MAX_SLOTS);
	stm_trace_log("lost");
	CHECK(!pthread_create(&thread, NULL, write_one, "lost too") && !pthread_join(thread, NULL));
	stm_trace_channel_free(last);
	stm_trace_log("recovered");
}

static void fork_without_files(void)
{
	pid_t child = fork();

	if (!child) {
		CHECK(!setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, 0 }));
		stm_trace_log("lost");
		_exit(0);
	}
	wait_for_success(child);
}

/* Another driver takes the minor number that the STM had. */
static void fork_while_unbound(void)
{
	pid_t child;

	CHECK(!system("echo 20100000.stm >/sys/bus/amba/drivers/stm_trace/unbind"));
	CHECK(!system("modprobe stm_trace_tmc"));
	child = fork();
	if (child) {
		wait_for_success(child);
		return;
	}
	stm_trace_log("unheard");
	CHECK(!system("echo 20100000.stm >/sys/bus/amba/drivers/stm_trace/bind"));
	CHECK(!system("stmctl start --sink tmc_etr0"));
	stm_trace_log("heard");
	CHECK(!system("stmctl stop && cat /dev/tmc_etr0 >unbound.stm"));
}

/* A thread that is moved between each two stores of one record. */
static void migration(void)
{
	int fd = open_device();
	char *ports = map_ports(fd);
	struct stm_trace_slot slot;

	CHECK(!take_slot(fd, &slot, "moving"));
	for (unsigned int cpu = 0; cpu < 4; cpu++) {
		CHECK(!sched_setaffinity(0, sizeof(long), (cpu_set_t *)&(long){ 1 << cpu }));
		if (cpu < 3)
			store(ports + slot.data, 0x01010101 * (cpu + 1));
	}
	store(ports + slot.mark, STM_TRACE_TRAILER(STM_TRACE_BUFFER, 12));
}

/* Each width, with and without a marker and a timestamp. The value tells the delivery. */
static void every_packet(void)
{
	int fd = open_device();
	char *ports = map_ports(fd);

	for (__u32 mode = STM_TRACE_CHANNEL_LOSSY; mode <= STM_TRACE_CHANNEL_GUARANTEED; mode++) {
		struct stm_trace_alloc alloc = { info.cookie, mode, 0, "each" };
		struct stm_trace_slot slot = { .cookie = info.cookie };

		CHECK(!ioctl(fd, STM_TRACE_IOC_ALLOC, &alloc));
		slot.slot = alloc.slot;
		CHECK(!ioctl(fd, STM_TRACE_IOC_ATTACH, &slot));
		for (unsigned int size = 1; size <= 8; size *= 2) {
			stm_trace_put(ports + slot.value_nots, 0xe0 + mode, size);
			stm_trace_put(ports + slot.value, 0xe0 + mode, size);
			stm_trace_put(ports + slot.mark + slot.value_nots - slot.value, 0xe0 + mode,
				      size);
			stm_trace_put(ports + slot.mark, 0xe0 + mode, size);
		}
	}
}

static void long_events(void)
{
	const size_t size = STM_TRACE_MAX_PAYLOAD + 5;
	char *bytes = memset(calloc(1, size), 'x', size - 1);

	stm_trace_log("%s %d", bytes, 7);
	stm_trace_buffer(bytes, size);
}

/* Of 64 open slices, only the innermost is on. */
static void deep_slices(void)
{
	for (int i = 0; i < 63; i++)
		stm_trace_begin("off");
	stm_trace_begin("on");
	for (int i = 0; i < 64; i++)
		stm_trace_end();
}

static void full_dictionary(void)
{
	const __u32 ids = 917503;
	int fd = open_device();

	/* This program's own few sites have the rest. */
	REFUSED(register_table(fd, ids, ids * SMALLEST_ENTRY), EDQUOT);
	CHECK(!register_table(fd, ids - 100, ids * SMALLEST_ENTRY) && !close(fd));

	fd = open_device();
	CHECK(!register_table(fd, 1, 8 * MIB));
	REFUSED(register_table(fd, 1, 8 * MIB), EDQUOT);
	for (unsigned int size = 4 * MIB; size >= SMALLEST_ENTRY; size /= 2)
		while (!register_table(fd, 1, size))
			continue;
	CHECK(errno == EDQUOT);
	CHECK(!system("stmctl record -q -b 1M --no-stream -o - -- calls hello"));
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "no-channel", no_channel },
		{ "no-slot", no_slot },
		{ "fork-without-files", fork_without_files },
		{ "fork-while-unbound", fork_while_unbound },
		{ "migration", migration },
		{ "every-packet", every_packet },
		{ "long-events", long_events },
		{ "deep-slices", deep_slices },
		{ "full-dictionary", full_dictionary },
		{ 0 },
	};

	return run_scenario(scenarios, argc, argv);
}
