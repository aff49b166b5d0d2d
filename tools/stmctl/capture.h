/* SPDX-License-Identifier: MIT */
/* The ways in which a recorder gets trace out of a sink. */
#ifndef STMCTL_CAPTURE_H
#define STMCTL_CAPTURE_H

#include "recorder.h"

#define PIECE_SIZE (256 * KIB)

struct capture {
	/* Readies the sink, sets sink_size and calls recorder_start_device(). */
	int (*start)(struct recorder *recorder);
	/* Takes what the sink has: when capture_fd is readable, and all the rest after the stop. */
	int (*collect)(struct recorder *recorder, bool stopped);
};

extern const struct capture buffer_capture;

/* This only sets errno, so that a capture can try again. */
int recorder_start_device(struct recorder *recorder, uint32_t flags);
int recorder_fail_start(struct recorder *recorder);

int recorder_put_trace(struct recorder *recorder, const void *frames, size_t size);
int recorder_put_gap(struct recorder *recorder, enum stm_trace_gap_cause cause, uint64_t bytes);

#endif
