// SPDX-License-Identifier: MIT
/*
 * "stmctl gdbserver", and the part of the target that is the recording. A sink's
 * buffer can be read only once tracing stops, so the end of a run completes the
 * recording, and the next run begins another.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>
#include <stmdecode.h>
#include "commands.h"
#include "recorder.h"
#include "signals.h"
#include "kernel.h"
#include "session.h"

#define KEEP_ALIVE_US 500000

static struct recorder unused_recorder, recorder;
static bool recording; /* with the recorder */
static bool joined; /* another's recording */
static bool readable;
static bool failed;

static void send_empty_output(int number)
{
	static const char packet[] = "$O#4f";
	int error = errno;

	(void)number;
	if (write(STDOUT_FILENO, packet, sizeof(packet) - 1) < 0)
		errno = error;
}

/* GDB gives up on a reply after a few seconds of silence. */
static void keep_alive(bool on)
{
	struct timeval period = { .tv_usec = on ? KEEP_ALIVE_US : 0 };

	signal(SIGALRM, send_empty_output);
	setitimer(ITIMER_REAL, &(struct itimerval){ period, period }, NULL);
}

static int look_for_recording(void)
{
	struct device device = unused_recorder.device;
	int result = device_open(&device);

	joined = !result && device.info.flags & STM_TRACE_INFO_RECORDING;
	device_close(&device);
	return result;
}

static int begin_recording(void)
{
	if (recording)
		return 0;
	if (look_for_recording())
		return -1;
	if (joined)
		return 0;
	recorder = unused_recorder;
	if (recorder_start(&recorder, NULL))
		return -1;
	if (recorder_commit(&recorder)) {
		recorder_finish(&recorder);
		return -1;
	}
	recording = true;
	readable = recorder.output.regular;
	return 0;
}

void target_close(void)
{
	kernel_stop();
	if (recording && recorder_finish(&recorder))
		failed = true;
	recording = false;
}

const char *target_start(const void *run, size_t size)
{
	const char *error;

	keep_alive(true);
	error = begin_recording() ? "cannot record" : kernel_start(run, size);
	keep_alive(false);
	return error;
}

void target_stop(void)
{
	keep_alive(true);
	target_close();
	keep_alive(false);
}

static void keep_hit(void *frames, const struct stmdecode_event *event)
{
	if (event->hit && event->hit->run->word_size == target.word_size)
		frames_add(frames, event);
}

static int decode(FILE *file, struct stmdecode *decoder)
{
	static char piece[64 * KIB];
	size_t size;

	while ((size = fread(piece, 1, sizeof(piece), file)))
		if (!stmdecode_preview(decoder, piece, size))
			break;
	rewind(file);
	while ((size = fread(piece, 1, sizeof(piece), file)))
		if (stmdecode_feed(decoder, piece, size))
			break;
	if (ferror(file))
		return fail("cannot read %s: %m", recorder.options.path);
	if (stmdecode_finish(decoder))
		return fail("%s: %s", recorder.options.path, stmdecode_error(decoder));
	return 0;
}

const char *target_load_frames(struct frames *frames)
{
	struct stmdecode_options options = {
		.event = keep_hit,
		.context = frames,
		.without_log_text = true,
	};
	struct stmdecode *decoder;
	FILE *file;
	int result;

	if (joined || !readable)
		return "the hits are in a capture that this server cannot read: give it to stmview export --format tfile";
	keep_alive(true);
	file = fopen(recorder.options.path, "re");
	decoder = file ? stmdecode_new(&options) : NULL;
	result =
		decoder ? decode(file, decoder) : fail("cannot read %s: %m", recorder.options.path);
	if (decoder)
		stmdecode_free(decoder);
	if (file)
		fclose(file);
	keep_alive(false);
	return result ? "cannot read the recording" : NULL;
}

static bool told_to_end(void)
{
	struct signal_event event;
	bool end = false;

	while (signals_next(&event)) {
		if (event.number == SIGUSR1)
			target_close();
		/* A Ctrl-C in GDB's terminal is meant for GDB. */
		else if (event.number != SIGCHLD && !event.from_terminal)
			end = true;
	}
	return end;
}

static bool serve_input(struct session *session)
{
	char bytes[PACKET_SIZE];
	ssize_t size = read(STDIN_FILENO, bytes, sizeof(bytes));

	if (size < 0)
		return errno == EINTR || errno == EAGAIN;
	return size && session_feed(session, bytes, size) && !ferror(stdout);
}

static void serve(struct session *session, int signals, int kernel)
{
	for (;;) {
		enum {
			INPUT,
			SIGNALS,
			KERNEL
		};
		struct pollfd fds[] = {
			[INPUT] = { STDIN_FILENO, POLLIN, 0 },
			[SIGNALS] = { signals, POLLIN, 0 },
			[KERNEL] = { kernel, POLLIN, 0 },
		};

		if (!recording)
			poll(fds, ARRAY_SIZE(fds), -1);
		else if (recorder_wait(&recorder, fds, ARRAY_SIZE(fds)) != RECORDER_READY)
			target_close();

		if (fds[KERNEL].revents)
			kernel_stop();
		if (told_to_end() || (fds[INPUT].revents && !serve_input(session)))
			return;
	}
}

int command_gdbserver(int argc, char **argv)
{
	struct command_line line = {
		.usage = "gdbserver [OPTION...]",
		.description =
			"Serves GDB's tracepoints on the running kernel, over standard input and output.\n"
			"In GDB: target remote | ssh BOARD stmctl gdbserver\n"
			"It records until tstop, and again from each later tstart; the earlier FILE is\n"
			"kept as FILE.old. If something else is recording, the hits go there.",
	};
	struct session *session;
	int signals, kernel;

	recorder_init(&unused_recorder, &line);
	options_parse_no_operands(&line, argc, argv);
	if (!strcmp(unused_recorder.options.path, "-")) {
		say("standard output carries GDB's protocol: give -o a file");
		return EXIT_USAGE;
	}
	signals = signals_catch();
	kernel = signals < 0 ? -1 : kernel_open();
	if (kernel < 0 || begin_recording())
		return EXIT_FAILURE;
	if (joined)
		say("tracing is already on: the hits join that capture, and recording options do not apply");

	session = session_new(stdout);
	serve(session, signals, kernel);
	target_close();
	session_free(session);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
