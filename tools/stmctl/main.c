// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "commands.h"
#include "options.h"
#include "util.h"

static const struct {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "record", command_record, "record to a file, through an on-chip sink" },
	{ "start", command_start, "start tracing to the pads, for an external probe" },
	{ "stop", command_stop, "stop what start began" },
	{ "status", command_status, "show the hardware, its settings and who is recording" },
	{ "set", command_set, "change settings" },
	{ "pipe", command_pipe, "send standard input as a named console" },
	{ "gdbserver", command_gdbserver, "serve GDB's tracepoints on the running kernel" },
	{ "bench", command_bench, "time each kind of event on this board" },
	{ "doctor", command_doctor, "find out why tracing does not work" },
};

static void print_usage(FILE *to)
{
	fputs("Usage: stmctl COMMAND [OPTION...]\n\nControls a System Trace Module.\n\n", to);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(to, "  %-10s %s\n", commands[i].name, commands[i].summary);
	fputs("\nEach command has --help. stmctl --version gives the version.\n"
	      "stmview reads the recordings.\n",
	      to);
}

static int run(int argc, char **argv)
{
	if (!argc) {
		print_usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(*argv, "--help") || !strcmp(*argv, "-h") || !strcmp(*argv, "help")) {
		print_usage(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(*argv, "--version")) {
		puts("stmctl " STMTRACE_VERSION);
		return EXIT_SUCCESS;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(*argv, commands[i].name))
			return commands[i].run(argc, argv);
	if (**argv == '-')
		say("options go after the command (see stmctl --help)");
	else
		say("no command '%s' (see stmctl --help)", *argv);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	int status = run(argc - 1, argv + 1);

	if (fflush(stdout)) {
		say("cannot write to standard output: %m");
		return EXIT_FAILURE;
	}
	return status;
}
