// SPDX-License-Identifier: MIT
/* The stm_trace_tmc module: a FIFO, read while tracing goes on. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>
#include <stm_trace/sink.h>
#include "capture.h"
#include "child.h"
#include "files.h"

#define STREAM_DEVICE "/dev/" STREAM_MODULE
#define DEFAULT_FIFO_SIZE MIB
#define SYNC_PERIOD_MS 1000

bool stream_is_available(void)
{
	if (!path_exists(STREAM_DEVICE))
		load_module(STREAM_MODULE);
	return path_exists(STREAM_DEVICE);
}

static int attach(struct recorder *recorder)
{
	const struct recorder_options *options = &recorder->options;
	const struct sink *sink = recorder->sink;
	uint64_t asked = options->ring ? 0 : options->buffer_size;
	struct stm_trace_sink_attach attach = {
		.size = MIN(asked ?: DEFAULT_FIFO_SIZE, STM_TRACE_SINK_MAX_SIZE),
	};

	strcpy(attach.name, sink->name);
	recorder->capture_fd = open(STREAM_DEVICE, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (recorder->capture_fd < 0)
		return fail("cannot open " STREAM_DEVICE ": %m");
	if (ioctl(recorder->capture_fd, STM_TRACE_SINK_IOC_ATTACH, &attach))
		return fail("cannot stream %s: %s; try --no-stream", sink->name,
			    errno == ENODEV	? "it is not a TMC" :
			    errno == EOPNOTSUPP ? "it is behind a CATU" :
						  strerror(errno));
	recorder->sink_size = attach.size;
	return 0;
}

static int stream_start(struct recorder *recorder)
{
	if (attach(recorder))
		return -1;
	if (recorder_start_device(recorder, STM_TRACE_START_FORCE_LOSSY)) {
		if (errno != EBUSY)
			return recorder_fail_start(recorder);
		return fail(
			"cannot stream while %s is in use, or another STM traces with guaranteed delivery",
			recorder->sink->name);
	}
	recorder->ring.capacity = recorder->options.buffer_size ?: DEFAULT_RING_SIZE;
	if (!recorder->options.quiet)
		say("streaming from %s (%s): delivery is forced lossy, and any loss is marked",
		    recorder->sink->name, SIZE_TEXT(recorder->sink_size));
	return 0;
}

static int put_piece(struct recorder *recorder, uint64_t missing, const void *frames, size_t size)
{
	if (missing && recorder_put_gap(recorder, STM_TRACE_GAP_SLOW_READER, missing))
		return -1;
	return size ? recorder_put_trace(recorder, frames, size) : 0;
}

static int keep_piece(struct recorder *recorder, uint64_t missing, const void *frames, size_t size)
{
	if (recorder->options.ring) {
		ring_add(&recorder->ring, missing, frames, size);
		return 0;
	}
	/* After the read, so that it names all that the piece holds. */
	if (recorder_describe(recorder, SOURCE_RUNNING) ||
	    put_piece(recorder, missing, frames, size))
		return -1;
	if (monotonic_ms() < recorder->next_sync_ms)
		return 0;
	recorder->next_sync_ms = monotonic_ms() + SYNC_PERIOD_MS;
	return output_sync(&recorder->output);
}

static int keep_gap(struct recorder *recorder)
{
	uint64_t missing;

	if (ioctl(recorder->capture_fd, STM_TRACE_SINK_IOC_TAKE_GAP, &missing))
		return fail("cannot measure a gap in the stream: %m");
	/* Only a shortcut to the next periodic sync. It would clear a trigger that is pending. */
	if (!recorder->options.ring)
		ioctl(recorder->device.fd, STM_TRACE_IOC_SYNC);
	return keep_piece(recorder, missing, "", 0);
}

/* Returns 1 if more may be waiting. */
static int read_piece(struct recorder *recorder, bool stopped)
{
	static uint8_t piece[PIECE_SIZE];
	/* A ring forgets whole pieces, so they must be small beside it. */
	size_t most = recorder->options.ring ? recorder->ring.capacity / 8 : sizeof(piece);
	ssize_t size = read(recorder->capture_fd, piece, MIN(most, sizeof(piece)));

	if (size > 0)
		return keep_piece(recorder, 0, piece, size) ?: 1;
	if (size < 0 && errno == EOVERFLOW)
		return keep_gap(recorder) ?: 1;
	if (size < 0 ? errno == EAGAIN : stopped)
		return 0;

	/* Any other cause was said when it was first met. */
	if (recorder->failed)
		return 0;
	if (!size)
		return recorder_fail_stopped(recorder);
	if (errno == EDEADLK)
		return fail(
			"the stream was ended: another STM began tracing with guaranteed delivery, which could hang the board");
	return fail("cannot read the trace from %s: %m", recorder->sink->name);
}

static int stream_collect(struct recorder *recorder)
{
	return read_piece(recorder, false) < 0 ? -1 : 0;
}

static int save_ring(struct recorder *recorder)
{
	struct ring *ring = &recorder->ring;
	struct ring_piece *piece;
	int result = 0;

	if (ring->forgotten)
		result = recorder_put_gap(recorder, STM_TRACE_GAP_RING, ring->forgotten);
	for (; (piece = ring_take(ring)); free(piece))
		result = result ?: put_piece(recorder, piece->missing, piece->frames, piece->size);
	return result;
}

static int stream_save(struct recorder *recorder)
{
	int result;

	/* A user of Linux's stm class may be keeping the path open. */
	ioctl(recorder->capture_fd, STM_TRACE_SINK_IOC_END);
	do
		result = read_piece(recorder, true);
	while (result > 0);
	return save_ring(recorder) ?: result;
}

const struct capture stream_capture = {
	.start = stream_start,
	.collect = stream_collect,
	.save = stream_save,
};
