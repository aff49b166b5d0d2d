// SPDX-License-Identifier: MIT
/* Linux's own sink drivers: a circular buffer, read once tracing has stopped. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include "capture.h"

#define LARGEST_DEFAULT_SIZE (256 * MIB)
#define SMALLEST_FALLBACK (256 * KIB)

static int start_etr(struct recorder *recorder)
{
	const struct recorder_options *options = &recorder->options;
	uint64_t usual = options->ring ? DEFAULT_RING_SIZE : LARGEST_DEFAULT_SIZE;
	uint64_t size = MIN(options->buffer_size ?: usual, etr_largest_size(recorder->sink));

	for (;; size /= 2) {
		recorder->sink_size = roundup(size, getpagesize());
		if (etr_resize(recorder->sink, recorder->sink_size, &recorder->undo))
			return -1;
		if (!recorder_start_device(recorder, 0))
			return 0;
		if (errno != ENOMEM || size <= SMALLEST_FALLBACK)
			return recorder_fail_start(recorder);
	}
}

static int buffer_start(struct recorder *recorder)
{
	if (recorder->sink->kind == SINK_ETR)
		return start_etr(recorder);
	recorder->sink_size = sink_size(recorder->sink);
	return recorder_start_device(recorder, 0) ? recorder_fail_start(recorder) : 0;
}

static int put_first_piece(struct recorder *recorder, const uint8_t *piece, size_t size)
{
	bool ring = recorder->options.ring;

	if (size < FRAME_SIZE || memcmp(piece, FRAME_BARRIER, FRAME_SIZE))
		return recorder_put_trace(recorder, piece, size);
	recorder->wrapped = !ring;
	if (recorder_put_gap(recorder, ring ? STM_TRACE_GAP_RING : STM_TRACE_GAP_WRAPPED, 0))
		return -1;
	return recorder_put_trace(recorder, piece + FRAME_SIZE, size - FRAME_SIZE);
}

static int buffer_save(struct recorder *recorder)
{
	char *path = format_text("/dev/%s", recorder->sink->name);
	uint8_t *piece = allocate(PIECE_SIZE);
	FILE *buffer = fopen(path, "re");
	int result = 0;
	size_t size;

	for (bool first = true; buffer && !result; first = false) {
		size = fread(piece, 1, PIECE_SIZE, buffer);
		if (!size)
			break;
		result = first ? put_first_piece(recorder, piece, size) :
				 recorder_put_trace(recorder, piece, size);
	}
	if (!buffer || ferror(buffer))
		result = fail("cannot read the trace from %s: %m", path);
	if (buffer)
		fclose(buffer);
	free(piece);
	free(path);
	return result;
}

const struct capture buffer_capture = {
	.start = buffer_start,
	.save = buffer_save,
};
