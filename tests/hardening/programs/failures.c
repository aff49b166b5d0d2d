// SPDX-License-Identifier: MIT
/*
 * Fails each allocation and each copy of an operation in turn, through /proc/self/fail-nth.
 * The operation must cope or say why not, work when repeated, and keep no channel.
 */
#include <sys/uio.h>

#include <stm_trace/console.h>
#include <stm_trace/gdb.h>
#include <stm_trace/kernel.h>
#include <stm_trace/mmio.h>
#include <stm_trace/sink.h>

#include "requests.h"

#define DRIVER "/sys/bus/amba/drivers/stm_trace"
#define DEVICE "20100000.stm"

struct operation {
	const char *name;
	int (*run)(void); /* negative, with errno, if it fails */
	void (*prepare)(void);
	void (*finish)(void); /* after it has succeeded */
	int other_errors[2]; /* beside ENOMEM and EFAULT */
};

static int fail_nth, first_fd, fd, other;
static struct stm_trace_slot slot;
static char *ports, text[5000];
static unsigned int attempt;

static void arm(unsigned int n)
{
	char number[16];
	int length = sprintf(number, "%u", n);

	CHECK(write(fail_nth, number, length) == length);
}

/* Returns whether the failure came. The two calls here have copies of their own to fail. */
static bool disarm(void)
{
	char left[16] = "";

	if (pread(fail_nth, left, sizeof(left) - 1, 0) <= 0 || write(fail_nth, "0", 1) < 0)
		return false;
	return !atoi(left);
}

static int do_open(void)
{
	return open("/dev/stm", O_RDWR);
}

static int map_and_touch(int protection, off_t offset)
{
	volatile char *page = map(fd, getpagesize(), protection, offset);

	if (page == MAP_FAILED)
		return -1;
	(void)*page;
	return munmap((void *)page, getpagesize());
}

static int do_map_status(void)
{
	return map_and_touch(PROT_READ, STM_TRACE_MAP_STATUS);
}

static int do_map_ports(void)
{
	return map_and_touch(READ_WRITE, STM_TRACE_MAP_PORTS);
}

static int do_map_window(void)
{
	return map_and_touch(READ_WRITE, STM_TRACE_MAP_WINDOW);
}

/* Far from other mappings, so that the fault needs page tables. */
static void prepare_ports(void)
{
	ports = mmap((void *)(1UL << 37), info.ports_size, READ_WRITE, MAP_SHARED, fd,
		     STM_TRACE_MAP_PORTS);
	CHECK(ports != MAP_FAILED);
}

static int do_first_event(void)
{
	if (take_slot(fd, &slot, "survivor"))
		return -1;
	store(ports + slot.value, attempt);
	return 0;
}

static void finish_ports(void)
{
	CHECK(!munmap(ports, info.ports_size));
}

static void prepare_slot(void)
{
	CHECK(!take_slot(fd, &slot, "brief"));
}

static int do_free(void)
{
	return ioctl(fd, STM_TRACE_IOC_FREE, &slot);
}

static int do_register(void)
{
	return register_table(fd, 10, 1000);
}

static int do_clone(void)
{
	return ioctl(fd, STM_TRACE_IOC_CLONE);
}

static int do_name_console(void)
{
	struct stm_trace_name name = {};

	sprintf(name.name, "console %u", attempt);
	return ioctl(fd, STM_TRACE_IOC_NAME_CONSOLE, &name);
}

static int do_write(void)
{
	return write(fd, text, sizeof(text));
}

static int do_writev(void)
{
	return writev(fd, &(struct iovec){ text, 10 }, 1);
}

static int do_configure(void)
{
	struct stm_trace_config config;

	if (ioctl(fd, STM_TRACE_IOC_GET_CONFIG, &config))
		return -1;
	config.set = STM_TRACE_SET_MODE;
	return ioctl(fd, STM_TRACE_IOC_SET_CONFIG, &config);
}

static int do_recorders_calls(void)
{
	static char buffer[64 << 10];
	struct stm_trace_metadata metadata = { (uintptr_t)buffer, sizeof(buffer), 0 };
	struct stm_trace_overflow overflow = {};

	if (ioctl(fd, STM_TRACE_IOC_METADATA, &metadata) ||
	    ioctl(fd, STM_TRACE_IOC_OVERFLOW, &overflow) || ioctl(fd, STM_TRACE_IOC_TRIGGER))
		return -1;
	return ioctl(fd, STM_TRACE_IOC_SYNC);
}

static const struct operation while_recording[] = {
	{ .name = "open", do_open },
	{ .name = "map status", do_map_status },
	{ .name = "map ports", do_map_ports },
	{ .name = "map window", do_map_window },
	{ .name = "first event", do_first_event, prepare_ports, finish_ports },
	{ .name = "free", do_free, prepare_slot },
	{ .name = "register", do_register },
	{ .name = "clone", do_clone },
	{ .name = "name console", do_name_console },
	{ .name = "write", do_write },
	{ .name = "writev", do_writev },
	{ .name = "configure", do_configure },
	{ .name = "recorder's calls", do_recorders_calls },
	{}
};

static int start(__u32 flags)
{
	struct stm_trace_start request = {
		.flags = flags | STM_TRACE_START_HELD | STM_TRACE_START_READ_METADATA,
	};

	return ioctl(fd, STM_TRACE_IOC_START, &request);
}

static int do_start(void)
{
	return start(0);
}

static void prepare_recording(void)
{
	CHECK(!do_start());
}

static int do_stop(void)
{
	return ioctl(fd, STM_TRACE_IOC_STOP);
}

/* A start that fails only in copying its answer back has happened. */
static int command(const char *name, __u32 number, void *data, __u32 size)
{
	struct stm_trace_source_command request = { .data = (uintptr_t)data, size, number };

	strcpy(request.name, name);
	if (ioctl(fd, STM_TRACE_IOC_SOURCE, &request))
		return errno == EBUSY || errno == EEXIST ? 0 : -1;
	return 0;
}

static int do_hooks(void)
{
	struct stm_trace_hook_options all = { .select = 7 };

	if (command(STM_TRACE_SCHED_SOURCE, STM_TRACE_HOOK_START, &all, sizeof(all)))
		return -1;
	return command(STM_TRACE_IRQ_SOURCE, STM_TRACE_HOOK_START, &all, sizeof(all));
}

static int do_console(void)
{
	return command(STM_TRACE_CONSOLE_SOURCE, STM_TRACE_CONSOLE_START, NULL, 0);
}

static int do_event(void)
{
	struct {
		struct stm_trace_hook_options options;
		struct stm_trace_event_choice choice;
	} request = { .choice = { .id = atoi(getenv("EVENT_ID")), .name = "an event" } };

	return command(STM_TRACE_EVENT_SOURCE, STM_TRACE_HOOK_START, &request, sizeof(request));
}

static int do_function(void)
{
	struct {
		struct stm_trace_hook_options options;
		char glob[8];
	} request = { .glob = "do_exit" };

	return command(STM_TRACE_FUNCTION_SOURCE, STM_TRACE_HOOK_START, &request, sizeof(request));
}

static __u64 function_address(void)
{
	return strtoull(getenv("FUNCTION_ADDRESS"), NULL, 16);
}

static int do_graph(void)
{
	__u64 request[] = { 0, function_address() };

	return command(STM_TRACE_GRAPH_SOURCE, STM_TRACE_HOOK_START, request, sizeof(request));
}

static int do_mmio(void)
{
	struct stm_trace_mmio_range range = { .device = "9010000.rtc" };

	return command(STM_TRACE_MMIO_SOURCE, STM_TRACE_MMIO_START, &range, sizeof(range));
}

static void prepare_gdb(void)
{
	prepare_recording();
	other = open("/dev/stm_trace_gdb", O_RDWR);
	CHECK(other >= 0);
}

static int do_gdb(void)
{
	static struct stm_trace_gdb_status status;
	struct {
		struct stm_trace_gdb_run run;
		struct stm_trace_gdb_location location;
	} run = {
		{ .word_size = 8, .location_count = 1 },
		{ .address = function_address(), .tracepoint = 1, .code_offset = sizeof(run) },
	};
	struct stm_trace_gdb_start start = { .run = (uintptr_t)&run, .size = sizeof(run) };

	if (ioctl(other, STM_TRACE_GDB_IOC_START, &start) ||
	    ioctl(other, STM_TRACE_GDB_IOC_STATUS, &status))
		return -1;
	return ioctl(other, STM_TRACE_GDB_IOC_STOP);
}

static int do_open_sink(void)
{
	other = open("/dev/stm_trace_tmc", O_RDONLY);
	return other < 0 ? -1 : 0;
}

static void prepare_sink(void)
{
	CHECK(!do_open_sink());
}

static int do_attach(void)
{
	struct stm_trace_sink_attach attach = { .name = "tmc_etr0", .size = 64 << 10 };

	return ioctl(other, STM_TRACE_SINK_IOC_ATTACH, &attach) && errno != EISCONN ? -1 : 0;
}

static void prepare_stream(void)
{
	CHECK(!do_open_sink() && !do_attach());
}

static int do_stream(void)
{
	return start(STM_TRACE_START_FORCE_LOSSY);
}

static void finish_stream(void)
{
	CHECK(read(other, text, sizeof(text)) > 0);
}

static const struct operation opening_the_path[] = {
	{ .name = "start", do_start },
	{ .name = "stream", do_stream, prepare_stream, finish_stream },
	{}
};

static void hold_the_path(void)
{
	CHECK(!system("echo 1 >/sys/bus/coresight/devices/stm0/enable_source") && !do_stop());
}

static void release_the_path(void)
{
	CHECK(!do_stop() && !system("echo 0 >/sys/bus/coresight/devices/stm0/enable_source"));
}

static const struct operation while_stopped[] = {
	{ .name = "start", do_start, hold_the_path, release_the_path },
	{ .name = "stop", do_stop, prepare_recording },
	{ .name = "attach sink", do_attach, prepare_sink },
	{ .name = "sched and irq", do_hooks, prepare_recording },
	{ .name = "console", do_console, prepare_recording },
	{ .name = "event", do_event, prepare_recording },
	{ .name = "function", do_function, prepare_recording },
	{ .name = "graph", do_graph, prepare_recording },
	/* ftrace drops a function from a filter without a word, and the self-test then fails. */
	{ .name = "mmio", do_mmio, prepare_recording, .other_errors = { EOPNOTSUPP } },
	{ .name = "gdb", do_gdb, prepare_gdb },
	{ .name = "open sink", do_open_sink },
	{}
};

static bool is_expected(const struct operation *operation, int error)
{
	return error == ENOMEM || error == EFAULT || error == operation->other_errors[0] ||
	       error == operation->other_errors[1];
}

static int run_with_failure(const struct operation *operation, bool *injected)
{
	int result, error;

	arm(attempt);
	result = operation->run();
	error = errno;
	*injected = disarm();
	if (result < 0 && !(*injected && is_expected(operation, error)))
		errx(1, "%s, failure %u: %s", operation->name, attempt, strerror(error));
	return result;
}

/* Returns whether a failure was injected. */
static bool try_once(const struct operation *operation, unsigned int *refusals)
{
	bool injected;
	int result;

	if (operation->prepare)
		operation->prepare();
	result = run_with_failure(operation, &injected);
	if (result < 0 && operation->run() < 0)
		err(1, "%s, again after failure %u", operation->name, attempt);
	*refusals += result < 0;
	if (operation->finish)
		operation->finish();
	CHECK(!close_range(first_fd, ~0U, 0));
	return injected;
}

static void try_each(const struct operation *operation)
{
	unsigned int channels = free_channels();

	for (; operation->name; operation++) {
		unsigned int refusals = 0;
		bool injected = true;

		for (attempt = 1; injected; attempt++) {
			fd = open_device();
			injected = try_once(operation, &refusals);
			CHECK(free_channels() == channels);
		}
		printf("%s: %u failures, %u refusals\n", operation->name, attempt - 2, refusals);
	}
}

static void recording(void)
{
	memset(text, 'x', sizeof(text));
	try_each(while_recording);
}

static void opening(void)
{
	try_each(opening_the_path);
}

static void stopped(void)
{
	try_each(while_stopped);
}

static int do_bind(void)
{
	return write(other, DEVICE, strlen(DEVICE));
}

static void reload(void)
{
	CHECK(!system("rmmod stm_trace && modprobe stm_trace && test ! -e /dev/stm"));
}

static void detach(void)
{
	int file = open(DRIVER "/unbind", O_WRONLY);

	CHECK(write(file, DEVICE, strlen(DEVICE)) > 0 && !close(file));
}

/* @prepare undoes a probe that has succeeded in spite of its failure. */
static void try_probing(const struct operation *operation)
{
	unsigned int refusals = 0;
	bool injected = true, bound = true;

	for (attempt = 1; injected; attempt++) {
		if (bound)
			operation->prepare();
		other = open(DRIVER "/bind", O_WRONLY);
		bound = run_with_failure(operation, &injected) > 0;
		refusals += !bound;
		CHECK(bound == !access("/dev/stm", F_OK) && !close(other));
	}
	printf("%s: %u failures, %u refusals\n", operation->name, attempt - 2, refusals);
}

/* The first probe after loading makes what later ones find. */
static void binding(void)
{
	/* Linux's helpers give these two for some of their failed allocations. */
	struct operation probing = { "first probe", do_bind, reload, NULL, { EBUSY, EINVAL } };

	try_probing(&probing);
	probing.name = "later probe";
	probing.prepare = detach;
	try_probing(&probing);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "recording", recording },
		{ "stopped", stopped },
		{ "opening", opening },
		{ "probe", binding },
		{ 0 },
	};

	setlinebuf(stdout);
	fail_nth = open("/proc/self/fail-nth", O_RDWR | O_CLOEXEC);
	CHECK(fail_nth >= 0);
	first_fd = fail_nth + 1;
	return run_scenario(scenarios, argc, argv);
}
