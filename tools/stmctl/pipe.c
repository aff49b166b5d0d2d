// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include "commands.h"
#include "device.h"

/* How long the start of a line, such as a prompt, waits for its end. */
#define PARTIAL_LINE_MS 100

static int send_text(struct device *device, const char *text, size_t size)
{
	while (size) {
		ssize_t sent = write(device->fd, text, size);

		if (sent < 0)
			return device_fail(device, "write to");
		text += sent;
		size -= sent;
	}
	return 0;
}

/* One event a line, however the reads fall. */
static int send_lines(struct device *device)
{
	struct pollfd input = { STDIN_FILENO, POLLIN, 0 };
	static char text[64 * KIB];
	size_t held = 0;
	ssize_t size;

	while ((size = read(STDIN_FILENO, text + held, sizeof(text) - held)) > 0) {
		char *line = text, *end = text + held + size, *newline;

		for (; (newline = memchr(line, '\n', end - line)); line = newline + 1)
			if (send_text(device, line, newline + 1 - line))
				return -1;
		held = end - line;
		memmove(text, line, held);
		if (held == sizeof(text) || (held && !poll(&input, 1, PARTIAL_LINE_MS))) {
			if (send_text(device, text, held))
				return -1;
			held = 0;
		}
	}
	if (size < 0)
		say("cannot read standard input: %m");
	return send_text(device, text, held) ?: size;
}

static int feed_console(struct device *device, const struct stm_trace_name *name)
{
	if (device_open(device))
		return -1;
	if (ioctl(device->fd, STM_TRACE_IOC_NAME_CONSOLE, name))
		return device_fail(device, "name a console on");
	if (!(device->info.flags & STM_TRACE_INFO_RECORDING))
		say("nothing is recording; text is dropped until a recording starts");
	return send_lines(device);
}

int command_pipe(int argc, char **argv)
{
	struct command_line line = {
		.usage = "pipe [OPTION...] NAME",
		.description = "Sends each line of standard input as an event of the console NAME.",
	};
	struct stm_trace_name name = {};
	struct device device;
	char **operands;

	device_init(&device, &line);
	operands = options_parse(&line, argc, argv);
	if (!operands[0] || operands[1] || !*operands[0] ||
	    strlen(operands[0]) >= sizeof(name.name)) {
		say("pipe takes one NAME, of 1 to %zu bytes", sizeof(name.name) - 1);
		return EXIT_USAGE;
	}
	strcpy(name.name, operands[0]);
	return feed_console(&device, &name) ? EXIT_FAILURE : EXIT_SUCCESS;
}
