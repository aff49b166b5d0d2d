// SPDX-License-Identifier: MIT
/* Events take an application's way out, a store to a mapped port, and a recording's way back. */
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include "doctor.h"
#include "selection.h"

#define FIRST_VALUE 0xd0c70a00U
#define VALUES 2
#define PAUSE_US 5000

struct round_trip {
	unsigned int seen;
	uint64_t timestamps[VALUES];
};

static void look_for_values(void *context, const struct stmdecode_packet *packets, size_t count)
{
	struct round_trip *trip = context;

	for (size_t i = 0; i < count && trip->seen < VALUES; i++)
		if (packets[i].size == sizeof(uint32_t) &&
		    packets[i].value == FIRST_VALUE + trip->seen)
			trip->timestamps[trip->seen++] = packets[i].timestamp;
}

/* Not through libstmtrace, which hides failures from its callers. */
static int store_values(struct device *device)
{
	const struct stm_trace_info *info = &device->info;
	struct stm_trace_alloc alloc = { .cookie = info->cookie, .name = "doctor" };
	struct stm_trace_slot slot = { .cookie = info->cookie };
	void *ports = mmap(NULL, info->ports_size, PROT_READ | PROT_WRITE, MAP_SHARED, device->fd,
			   STM_TRACE_MAP_PORTS);
	int result;

	if (ports == MAP_FAILED)
		return device_fail(device, "map the ports of");
	result = ioctl(device->fd, STM_TRACE_IOC_ALLOC, &alloc);
	slot.slot = alloc.slot;
	if (result || ioctl(device->fd, STM_TRACE_IOC_ATTACH, &slot))
		result = device_fail(device, "get a channel of");
	for (unsigned int i = 0; i < VALUES && !result; i++) {
		usleep(PAUSE_US);
		*(volatile uint32_t *)(ports + slot.value) = FIRST_VALUE + i;
	}
	munmap(ports, info->ports_size);
	return result;
}

static int record_values(struct recorder *recorder)
{
	struct recorder_options *options = &recorder->options;
	int result;

	options->path = "/dev/null";
	options->buffer_size = MIB;
	options->no_stream = true;
	options->quiet = true;
	/* The kernel's writers cannot be left out, and may overrun a small sink. */
	options->ring = true;
	/* On a path that is blocked, a guaranteed store would hang the board. */
	options->start.flags = STM_TRACE_START_FORCE_LOSSY;
	select_own_descendants(&options->start, NULL);
	if (recorder_start(recorder, NULL))
		return -1;
	result = recorder_commit(recorder) ?: store_values(&recorder->device);
	return recorder_finish(recorder) ?: result;
}

int doctor_check_round_trip(struct recorder *recorder)
{
	struct round_trip trip = {};

	recorder->scan.observe = look_for_values;
	recorder->scan.context = &trip;
	if (record_values(recorder))
		return doctor_broken("round trip", "a recording failed, for the reason above\n"
						   "dmesg may say more.");
	if (trip.seen < VALUES)
		return doctor_broken(
			"round trip",
			"an event was stored, but did not reach %s, which got %s of trace\n"
			"Check the address of stm-stimulus-base, the port numbers of the funnels on\n"
			"the path, and the trace bus's clock (atclk).",
			recorder->sink->name, SIZE_TEXT(recorder->trace_bytes));
	if (trip.timestamps[0] == trip.timestamps[1])
		return doctor_broken(
			"timestamps",
			"events arrive, but their timestamps are not running\n"
			"The SoC's timestamp generator is off, so reports will have order but no time.\n"
			"Have the boot firmware clock it and set bit 0 of its CNTCR register.");
	doctor_ok("timestamps", "running");
	doctor_ok("round trip", "an event came back through %s", recorder->sink->name);
	return 0;
}
