// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include "capture.h"
#include "commands.h"
#include "doctor.h"

#define LINK_WIDTH 12
#define ADVICE_INDENT (7 + LINK_WIDTH)

static void report(const char *verdict, const char *link, const char *format, va_list arguments)
{
	char text[2048], *rest = text;

	vsnprintf(text, sizeof(text), format, arguments);
	printf("%-6s %-*s%s\n", verdict, LINK_WIDTH, link, strsep(&rest, "\n"));
	while (rest)
		printf("%*s%s\n", ADVICE_INDENT, "", strsep(&rest, "\n"));
	/* If the next step hangs a new board, this shows how far it got. */
	fflush(stdout);
}

void doctor_ok(const char *link, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report("ok", link, format, arguments);
	va_end(arguments);
}

int doctor_broken(const char *link, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	report("BROKEN", link, format, arguments);
	va_end(arguments);
	return -1;
}

static int check_permissions(struct device *device)
{
	struct stat status = {};

	if (access(device->path, R_OK | W_OK)) {
		stat(device->path, &status);
		return doctor_broken(
			"permissions",
			"user %u may not open %s (mode %04o, owner %u, group %u)\n"
			"Run as root. To let other users write events, add them to the group\n"
			"stmtrace, which gets the node from this udev rule:\n"
			"  KERNEL==\"%s\", GROUP=\"stmtrace\", MODE=\"0660\"",
			getuid(), device->path, status.st_mode & 07777, status.st_uid,
			status.st_gid, basename(device->path));
	}
	if (device_open(device))
		return doctor_broken("permissions",
				     "%s cannot be used, for the reason above\n"
				     "Check for a nodev mount, a container's device rules, and\n"
				     "that stmctl and the driver are of one version.",
				     device->path);
	if (!may_administer())
		return doctor_broken("permissions",
				     "this user can write events, but lacks CAP_SYS_ADMIN\n"
				     "Run stmctl as root to record or to configure.");
	doctor_ok("permissions", "this user can write, configure and record");
	return 0;
}

static int check_authentication(const struct stm_trace_info *info)
{
	if (info->flags & STM_TRACE_INFO_DEBUG_DENIED)
		return doctor_broken(
			"debug",
			"debug authentication denies non-invasive debug, so the STM drops every store\n"
			"Linux cannot change this. Boot firmware that asserts NIDEN or DBGEN, or\n"
			"use a part whose fuses leave debug open.");
	doctor_ok("debug", "authentication allows tracing");
	return 0;
}

static int check_route(const struct stm_trace_info *info, struct sinks *sinks)
{
	sinks_find(sinks, info->source);
	if (!sinks->count)
		return doctor_broken(
			"route",
			"no route from %s to a sink: the path ends at %s\n"
			"Load the drivers of what follows it:\n"
			"  modprobe -a coresight-funnel coresight-replicator coresight-tmc coresight-tpiu\n"
			"If they are loaded, check that device's out-ports in the device tree, and that\n"
			"every node from there to the sink is enabled: a link waits for the next one.",
			info->source, sinks->dead_end);
	doctor_ok("route", "%s reaches%s", info->source, sinks_names(sinks).text);
	return 0;
}

static int check_idle(const struct stm_trace_info *info)
{
	if (info->recorder_pid)
		return doctor_broken("round trip",
				     "the recording is held by %.*s (pid %u)\n"
				     "Let it finish, and run stmctl doctor again.",
				     (int)sizeof(info->recorder), info->recorder,
				     info->recorder_pid);
	if (info->flags & STM_TRACE_INFO_RECORDING)
		return doctor_broken("round trip",
				     "tracing is already started\n"
				     "Run stmctl stop, and then stmctl doctor again.");
	return 0;
}

static int check_chain(struct device *device)
{
	const struct stm_trace_info *info = &device->info;
	struct command_line unused = {};
	struct recorder recorder;
	struct sinks sinks = {};

	if (doctor_check_binding(device->path) || check_permissions(device))
		return -1;
	if (info->family == STM_TRACE_FAMILY_CORESIGHT &&
	    (check_authentication(info) || check_route(info, &sinks)))
		return -1;
	if (!sinks_best_on_chip(&sinks)) {
		printf("\nThe trace of this %s leaves only by its pads, so the round trip needs a probe:\n"
		       "  stmctl start; echo hello > %s; stmctl stop; stmview report DUMP\n",
		       info->model, device->path);
		return 0;
	}
	if (check_idle(info))
		return -1;

	recorder_init(&recorder, &unused);
	recorder.device.path = device->path;
	if (doctor_check_round_trip(&recorder))
		return -1;
	printf("\nAll is well. Streaming is %s.\n",
	       stream_is_available() ? "available" :
				       "not available: it needs the " STREAM_MODULE " module");
	return 0;
}

int command_doctor(int argc, char **argv)
{
	struct command_line line = {
		.usage = "doctor [OPTION...]",
		.description =
			"Checks each link from the device tree to a recorded event, and says what to do\n"
			"about the first that is broken. The exit status is then 1.",
	};
	struct device device;

	device_init(&device, &line);
	options_parse_no_operands(&line, argc, argv);
	return check_chain(&device) ? EXIT_FAILURE : EXIT_SUCCESS;
}
