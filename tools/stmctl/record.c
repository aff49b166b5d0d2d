// SPDX-License-Identifier: MIT
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include "child.h"
#include "commands.h"
#include "recorder.h"
#include "rescuer.h"
#include "selection.h"
#include "signals.h"

static const struct option_spec record_options[] = {
	{ "only-command", NULL, "trace COMMAND and its descendants", select_own_descendants, 0, 0 },
	{}
};

/* Returns whether the recording should end. */
static bool handle_signals(struct child *child)
{
	struct signal_event event;
	bool end = false;

	while (signals_next(&event)) {
		if (event.number == SIGCHLD) {
			end |= child_reap(child);
			continue;
		}
		if (event.number != SIGUSR1 && !event.from_terminal)
			child_signal(child, event.number);
		end = true;
	}
	return end;
}

static void record_until_end(struct recorder *recorder, struct child *child, struct pollfd *signals)
{
	pid_t rescuer = rescuer_start(recorder);
	enum recorder_event event;

	/* Only now is the recording safe from any signal. */
	if (!child->pid && !recorder->options.quiet)
		say("recording to %s; Ctrl-C stops", recorder->output.name);
	do
		event = recorder_wait(recorder, signals, 1);
	while (event == RECORDER_READY && !handle_signals(child));
	rescuer_dismiss(recorder, rescuer);

	if (event == RECORDER_TRIGGERED && !recorder->options.quiet)
		say("triggered: saving the flight recording");
	if (child->fatal_signal)
		say("the command was ended by a signal: %s", strsignal(child->fatal_signal));
}

/* The recording can end first. Returns whether COMMAND did too. */
static bool outlast_child(struct child *child, struct pollfd *signals)
{
	while (child->pid && !signals_insist()) {
		poll(signals, 1, -1);
		handle_signals(child);
	}
	return !child->pid;
}

int command_record(int argc, char **argv)
{
	struct command_line line = {
		.usage = "record [OPTION...] [-- COMMAND...]",
		.description =
			"Records until COMMAND ends, or until Ctrl-C or SIGUSR1. An earlier FILE is kept\n"
			"as FILE.old. The exit status is COMMAND's, unless that is 0 and the recording\n"
			"failed or its buffer wrapped.",
	};
	struct pollfd signals = { .events = POLLIN };
	struct recorder recorder;
	struct child child = {};
	char **command;
	bool failed;

	recorder_init(&recorder, &line);
	options_add(&line, record_options, &recorder.options.start);
	command = options_parse(&line, argc, argv);

	/* Otherwise COMMAND would write to the first STM, which is not being recorded. */
	if (strcmp(recorder.device.path, DEFAULT_DEVICE))
		setenv("STMTRACE_DEVICE", recorder.device.path, 1);

	signals.fd = signals_catch();
	if (signals.fd < 0 || recorder_start(&recorder, command))
		return EXIT_FAILURE;
	if ((!*command || !child_start(&child, command, !strcmp(recorder.options.path, "-"))) &&
	    !recorder_commit(&recorder))
		record_until_end(&recorder, &child, &signals);
	failed = recorder_finish(&recorder);

	/* Whoever was watching has gone, as when a terminal hangs up. */
	if (recorder.output.error == EPIPE)
		child_signal(&child, SIGHUP);
	if (!outlast_child(&child, &signals))
		failed = true;
	return child.status ?: failed;
}
