// SPDX-License-Identifier: MIT
/* "bench": what an event costs on this board, in nanoseconds. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include "commands.h"
#include "recorder.h"

/* Without the header's constructor, so that no other command registers these sites. */
#define STM_TRACE_LIBRARY
#include <stm_trace.h>

/* Few enough to fit any STM's FIFO, and enough to fill it many times over. */
#define BURST 4
#define RUN 2000
#define TRIES 31

static char bytes[256];
static int console;

#define EVENT(name, ...)                          \
	static void name(int count)               \
	{                                         \
		for (int i = 0; i < count; i++) { \
			__VA_ARGS__;              \
		}                                 \
	}

EVENT(write_u32, stm_trace_u32(i))
EVENT(write_u64, stm_trace_u64(i))
EVENT(write_log, stm_trace_log("x=%d y=%d", i, -i))
EVENT(write_string, stm_trace_log("%s %d closed", "connection", i))
EVENT(write_slice, stm_trace_begin("bench"); stm_trace_end())
EVENT(write_instant, stm_trace_instant("bench"))
EVENT(write_counter, stm_trace_counter("bench", i))
EVENT(write_buffer, stm_trace_buffer(bytes, sizeof(bytes)))
EVENT(write_console, if (write(console, "thirty-two bytes of plain text.\n", 32) < 0) return )

static const struct {
	const char *name;
	void (*write)(int count);
} events[] = {
	{ "u32", write_u32 },
	{ "u64", write_u64 },
	{ "log, two ints", write_log },
	{ "log, string and int", write_string },
	{ "begin and end", write_slice },
	{ "instant", write_instant },
	{ "counter", write_counter },
	{ "buffer, 256 bytes", write_buffer },
	{ "write(), 32 bytes", write_console },
};

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median_ns(void (*write)(int count), int count, int tries)
{
	struct timespec start, end;
	double spent[TRIES];

	for (int i = 0; i < tries; i++) {
		/* Lets the FIFO drain, and the clock's code reach the cache. */
		usleep(1000);
		clock_gettime(CLOCK_MONOTONIC, &start);
		clock_gettime(CLOCK_MONOTONIC, &start);
		write(count);
		clock_gettime(CLOCK_MONOTONIC, &end);
		spent[i] = (end.tv_sec - start.tv_sec) * 1e9 + (end.tv_nsec - start.tv_nsec);
	}
	qsort(spent, tries, sizeof(*spent), ascending);
	return spent[tries / 2];
}

static double each_ns(void (*write)(int count), int count, int tries)
{
	write(1);
	return (median_ns(write, count, tries) - median_ns(write, 0, TRIES)) / count;
}

static void measure(const struct device *device)
{
	console = device->fd;
	printf("%s: nanoseconds for each event, the median of several tries\n", device->info.model);
	printf("%-22s %12s %12s\n", "", "burst of 4", "run of 2000");
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		printf("%-22s %12.1f %12.1f\n", events[i].name,
		       each_ns(events[i].write, BURST, TRIES), each_ns(events[i].write, RUN, 5));
}

int command_bench(int argc, char **argv)
{
	struct command_line line = {
		.usage = "bench [OPTION...]",
		.description =
			"Times each kind of event. A burst shows what the bus costs; a run also shows the\n"
			"wait for the sink. It records on-chip and keeps nothing, unless a recording is\n"
			"running: to time the pads, run stmctl start first.",
	};
	struct command_line unused = {};
	struct recorder recorder;
	struct device device;

	device_init(&device, &line);
	options_parse_no_operands(&line, argc, argv);
	if (device_open(&device) || setenv("STMTRACE_DEVICE", device.path, 1))
		return EXIT_FAILURE;
	if (device.info.flags & STM_TRACE_INFO_RECORDING) {
		measure(&device);
		return EXIT_SUCCESS;
	}

	recorder_init(&recorder, &unused);
	recorder.device.path = device.path;
	recorder.options.path = "/dev/null";
	recorder.options.ring = true;
	recorder.options.no_stream = true;
	recorder.options.quiet = true;
	if (recorder_start(&recorder, NULL))
		return EXIT_FAILURE;
	if (!recorder_commit(&recorder))
		measure(&device);
	if (recorder_finish(&recorder))
		return EXIT_FAILURE;
	printf("%-22s %12s %12.1f\n", "log, not recording", "", each_ns(write_log, RUN, 5));
	return EXIT_SUCCESS;
}
