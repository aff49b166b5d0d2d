// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include "child.h"
#include "source.h"

/* The linker makes the table that ADD_SOURCE() fills, and leaves it out if it is empty. */
extern const struct source *const first_source[] __asm__("__start_stmctl_sources")
	__attribute__((weak));
extern const struct source *const end_of_sources[] __asm__("__stop_stmctl_sources")
	__attribute__((weak));

int source_command(struct device *device, const char *name, uint32_t command, void *data,
		   size_t size)
{
	struct stm_trace_source_command request = {
		.data = (uintptr_t)data,
		.size = size,
		.command = command,
	};
	char module[2 * STM_TRACE_NAME_SIZE];
	int failed;

	snprintf(request.name, sizeof(request.name), "%s", name);
	snprintf(module, sizeof(module), "stm_trace_%s", request.name);
	failed = ioctl(device->fd, STM_TRACE_IOC_SOURCE, &request);
	if (failed && errno == ENOPKG) {
		load_module(module);
		failed = ioctl(device->fd, STM_TRACE_IOC_SOURCE, &request);
	}
	if (!failed)
		return 0;
	if (*request.message)
		return fail("%s: %.*s", name, (int)sizeof(request.message), request.message);
	if (errno == ENOPKG)
		return fail("the %s source needs the %s module, which would not load", name,
			    module);
	return fail("%s: %m", name);
}

void sources_add_options(struct command_line *line)
{
	for (const struct source *const *row = first_source; row < end_of_sources; row++)
		if ((*row)->options)
			options_add(line, (*row)->options, (*row)->state);
}

static void stop_before(struct device *device, const struct source *const *row)
{
	while (row > first_source) {
		const struct source *source = *--row;

		if (source->stop && source->wanted())
			source->stop(device);
	}
}

int sources_start(struct device *device)
{
	for (const struct source *const *row = first_source; row < end_of_sources; row++) {
		if ((*row)->start && (*row)->wanted() && (*row)->start(device)) {
			stop_before(device, row);
			return -1;
		}
	}
	return 0;
}

void sources_stop(struct device *device)
{
	stop_before(device, end_of_sources);
}

int sources_write_chunks(struct device *device, struct output *output, enum source_moment moment)
{
	for (const struct source *const *row = first_source; row < end_of_sources; row++)
		if ((*row)->write_chunks && (*row)->wanted() &&
		    (*row)->write_chunks(device, output, moment))
			return -1;
	return 0;
}
