/* SPDX-License-Identifier: MIT */
/* The ways in which a recorder gets trace out of a sink. */
#ifndef STMCTL_CAPTURE_H
#define STMCTL_CAPTURE_H

#include "recorder.h"
#include "source.h"

#define PIECE_SIZE (256 * KIB)
#define DEFAULT_RING_SIZE (16 * MIB)
#define STREAM_MODULE "stm_trace_tmc"

struct capture {
	/* Readies the sink, sets sink_size and calls recorder_start_device(). */
	int (*start)(struct recorder *recorder);
	/* Called when capture_fd is readable. */
	int (*collect)(struct recorder *recorder);
	/* Tracing has stopped: writes all that is left. */
	int (*save)(struct recorder *recorder);
};

extern const struct capture buffer_capture, stream_capture;

/* Loads the module if need be. */
bool stream_is_available(void);

/* This only sets errno, so that a capture can try again. */
int recorder_start_device(struct recorder *recorder, uint32_t flags);
int recorder_fail_start(struct recorder *recorder);
int recorder_fail_stopped(struct recorder *recorder);

/* Writes the metadata and the sources' chunks that are new. */
int recorder_describe(struct recorder *recorder, enum source_moment moment);
int recorder_put_trace(struct recorder *recorder, const void *frames, size_t size);
int recorder_put_gap(struct recorder *recorder, enum stm_trace_gap_cause cause, uint64_t bytes);

#endif
