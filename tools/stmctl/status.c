// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <sys/ioctl.h>
#include "commands.h"
#include "settings.h"
#include "sinks.h"

static void print_state(const struct stm_trace_info *info)
{
	printf("state=%s\n", info->flags & STM_TRACE_INFO_RECORDING ? "recording" : "stopped");
	if (info->recorder_pid)
		printf("recorder=%.*s (pid %u)\n", (int)sizeof(info->recorder), info->recorder,
		       info->recorder_pid);
	if (info->flags & STM_TRACE_INFO_FORCED_LOSSY)
		puts("delivery=forced lossy, for streaming");
	if (info->flags & STM_TRACE_INFO_DEBUG_DENIED)
		puts("debug=denied");
}

static void print_route(const struct stm_trace_info *info)
{
	struct sinks sinks;

	printf("source=%s\ntrace-id=%u\n", info->source, info->trace_id);
	sinks_find(&sinks, info->source);
	for (const struct sink *sink = sinks.sink; *sink->name; sink++)
		printf("sink=%s (%s%s)\n", sink->name,
		       sink->kind == SINK_PADS ? "pads" : SIZE_TEXT(sink_size(sink)),
		       sink_is_enabled(sink) ? ", enabled" : "");
}

int command_status(int argc, char **argv)
{
	struct command_line line = {
		.usage = "status [OPTION...]",
		.description = "Shows the STM, who is recording, its sinks, and then its settings.",
	};
	struct stm_trace_config config;
	struct device device;
	const struct stm_trace_info *info = &device.info;

	device_init(&device, &line);
	options_parse_no_operands(&line, argc, argv);
	if (device_open(&device))
		return EXIT_FAILURE;
	if (ioctl(device.fd, STM_TRACE_IOC_GET_CONFIG, &config)) {
		device_fail(&device, "query");
		return EXIT_FAILURE;
	}

	printf("device=%s\nmodel=%s\n", device.path, info->model);
	print_state(info);
	printf("channels=%u\nfree-channels=%u\nclass-ports=%u\nstore-bytes=%u\n", info->channels,
	       info->free_channels, info->class_ports, info->store_width);
	printf("hw-event-inputs=%u\n", info->hw_events);
	if (info->family == STM_TRACE_FAMILY_CORESIGHT)
		print_route(info);
	putchar('\n');
	settings_print(&config, info->settings);
	return EXIT_SUCCESS;
}
