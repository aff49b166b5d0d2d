// SPDX-License-Identifier: MIT
/* "start" and "stop": tracing that outlasts stmctl, and that something else captures. */
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include "commands.h"
#include "selection.h"
#include "sinks.h"
#include "source.h"

static const struct option_spec start_options[] = {
	{ "sink", "NAME", "the CoreSight sink (one that is enabled, or else the pads)", option_text,
	  0, 0 },
	{}
};

static int route(const char *source, const char *name, struct stm_trace_start *start,
		 struct undo *undo)
{
	const struct sink *sink;
	struct sinks sinks;

	if (undo_open(undo, source))
		return -1;
	sinks_find(&sinks, source);
	sink = name ? sinks_named(&sinks, name) : sinks_enabled(&sinks) ?: sinks_pads(&sinks);
	if (!sink && !name)
		say("%s reaches no pads, and no sink is enabled; use stmctl record, or see stmctl doctor",
		    source);
	if (!sink)
		return -1;
	start->sink_size = sink_size(sink);
	return sinks_select(&sinks, sink, undo);
}

static int start_tracing(struct device *device, const char *sink, struct stm_trace_start *start,
			 struct undo *undo)
{
	if (device_open(device) || device_check_startable(device))
		return -1;
	if (device->info.family == STM_TRACE_FAMILY_CORESIGHT) {
		if (route(device->info.source, sink, start, undo))
			return -1;
	} else if (sink) {
		return fail("--sink is for CoreSight; the trace of the %s leaves by its pads",
			    device->info.model);
	}
	if (ioctl(device->fd, STM_TRACE_IOC_START, start))
		return errno == EBUSY ? device_fail_busy(device) : device_fail(device, "start");
	if (!sources_start(device))
		return 0;
	ioctl(device->fd, STM_TRACE_IOC_STOP);
	return -1;
}

int command_start(int argc, char **argv)
{
	struct command_line line = {
		.usage = "start [OPTION...]",
		.description =
			"Starts tracing until stmctl stop. Names and clocks travel in the stream, so a\n"
			"probe's dump decodes by itself.",
	};
	struct stm_trace_start start = {};
	const char *sink = NULL;
	struct undo undo = {};
	struct device device;
	int failed;

	options_add(&line, start_options, &sink);
	device_init(&device, &line);
	options_add(&line, selection_options, &start);
	sources_add_options(&line);
	options_parse_no_operands(&line, argc, argv);

	failed = start_tracing(&device, sink, &start, &undo);
	if (failed)
		undo_revert(&undo);
	undo_close(&undo);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int stop_tracing(struct device *device)
{
	struct undo undo;

	if (device_open(device))
		return -1;
	if (ioctl(device->fd, STM_TRACE_IOC_STOP))
		return errno == EBUSY ? device_fail_busy(device) : device_fail(device, "stop");
	if (device->info.family != STM_TRACE_FAMILY_CORESIGHT)
		return 0;
	if (undo_open(&undo, device->info.source))
		return -1;
	undo_close(&undo);
	return 0;
}

int command_stop(int argc, char **argv)
{
	struct command_line line = {
		.usage = "stop [OPTION...]",
		.description = "Stops tracing, and puts back the sinks that stmctl start changed.",
	};
	struct device device;

	device_init(&device, &line);
	options_parse_no_operands(&line, argc, argv);
	return stop_tracing(&device) ? EXIT_FAILURE : EXIT_SUCCESS;
}
