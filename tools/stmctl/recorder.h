/* SPDX-License-Identifier: MIT */
/*
 * One recording, from its options to its file. A command that records calls
 * recorder_init(), options_parse(), recorder_start(), recorder_commit() once
 * nothing else can fail, recorder_wait() in a loop, and recorder_finish().
 */
#ifndef STMCTL_RECORDER_H
#define STMCTL_RECORDER_H

#include <poll.h>
#include "device.h"
#include "output.h"
#include "ring.h"
#include "scan.h"
#include "sinks.h"

struct recorder_options {
	const char *path;
	const char *sink;
	uint64_t buffer_size; /* 0: choose */
	bool ring;
	bool stream;
	bool no_stream;
	bool quiet; /* say only what fails */
	struct stm_trace_start start;
};

struct recorder {
	struct recorder_options options;
	struct device device;
	struct output output;
	struct undo undo;
	struct sinks sinks;
	const struct sink *sink;
	uint64_t sink_size;
	const struct capture *capture;
	int capture_fd; /* readable when the capture has trace to collect, or -1 */
	uint32_t metadata_position;
	struct ring ring;
	struct scan scan;
	uint64_t next_sync_ms;
	uint64_t trace_bytes;
	uint64_t dropped_bytes; /* because the recorder was too slow */
	uint64_t gaps; /* those, and a wrap */
	bool started;
	bool committed;
	bool failed;
	bool wrapped;
};

enum recorder_event {
	RECORDER_FAILED = -1,
	RECORDER_READY, /* one of the caller's descriptors is */
	RECORDER_TRIGGERED, /* a flight recording should now be saved */
};

#define RECORDER_MAX_POLLED 8

/* Sets the defaults, and adds the options of the recorder and of every source. */
void recorder_init(struct recorder *recorder, struct command_line *line);
/* @command, which may be NULL, is only noted in the file. A failure leaves nothing to finish. */
int recorder_start(struct recorder *recorder, char *const *command);
/* Until this, finishing discards the recording and leaves an earlier one where it was. */
int recorder_commit(struct recorder *recorder);
/* Like poll() with no timeout, but records meanwhile. */
enum recorder_event recorder_wait(struct recorder *recorder, struct pollfd *fds, size_t count);
/* Stops, saves, reports and puts everything back. Fails also if the buffer wrapped. */
int recorder_finish(struct recorder *recorder);
/* The same, where tracing has already stopped. */
int recorder_finish_stopped(struct recorder *recorder);

#endif
