// SPDX-License-Identifier: MIT
#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include "capture.h"
#include "metadata.h"
#include "selection.h"

#define LARGEST_BUFFER_SIZE (2 * GIB)

static int set_buffer_size(void *target, const char *text)
{
	uint64_t *size = target;

	if (parse_number("--buffer-size", text, KIB, LARGEST_BUFFER_SIZE, size))
		return -1;
	return *size < 4 * KIB ? fail("--buffer-size takes at least 4k, not %s", text) : 0;
}

#define FIELD(name) offsetof(struct recorder_options, name)

static const struct option_spec option_specs[] = {
	{ "output", "FILE", "where to record (trace.stm); - is standard output", option_text,
	  FIELD(path), 'o' },
	{ "sink", "NAME", "the CoreSight sink (an ETR, or else an ETF)", option_text, FIELD(sink),
	  0 },
	{ "buffer-size", "BYTES", "of an ETR's buffer, or of the ring; k, M and G multiply",
	  set_buffer_size, FIELD(buffer_size), 'b' },
	{ "ring", NULL, "keep the newest trace; save it at a trigger, a signal or the end",
	  option_flag, FIELD(ring), 0 },
	{ "stream", NULL, "read the sink while tracing: any length, but lossy delivery",
	  option_flag, FIELD(stream), 0 },
	{ "no-stream", NULL, "keep to one buffer, even with -o - or with only an ETF", option_flag,
	  FIELD(no_stream), 0 },
	{ "quiet", NULL, "say only what goes wrong", option_flag, FIELD(quiet), 'q' },
	{}
};

void recorder_init(struct recorder *recorder, struct command_line *line)
{
	*recorder = (struct recorder){
		.options.path = "trace.stm",
		.output.fd = -1,
		.capture_fd = -1,
	};
	options_add(line, option_specs, &recorder->options);
	device_init(&recorder->device, line);
	options_add(line, selection_options, &recorder->options.start);
	sources_add_options(line);
}

#define USE_A_PROBE \
	"capture the pads with a probe between stmctl start and stmctl stop, and give its dump to stmview"

static int choose_sink(struct recorder *recorder)
{
	const struct stm_trace_info *info = &recorder->device.info;
	const char *name = recorder->options.sink;
	const struct sink *sink;

	sinks_find(&recorder->sinks, info->source);
	if (info->family == STM_TRACE_FAMILY_CORESIGHT && !recorder->sinks.count)
		return fail("%s has no route to a sink (see stmctl doctor)", info->source);
	sink = name ? sinks_named(&recorder->sinks, name) : sinks_best_on_chip(&recorder->sinks);
	if (!sink)
		return name ? -1 : fail("this STM has no on-chip sink: " USE_A_PROBE);
	if (sink->kind == SINK_PADS)
		return fail("%s is not an on-chip sink: " USE_A_PROBE, sink->name);
	if (sink_is_capturing(sink))
		return fail("%s is busy: it is carrying another source's trace", sink->name);
	recorder->sink = sink;
	return 0;
}

static int choose_capture(struct recorder *recorder)
{
	const struct recorder_options *options = &recorder->options;
	bool suits = !options->ring && (!strcmp(options->path, "-") ||
					sinks_best_on_chip(&recorder->sinks)->kind == SINK_ETF);

	if (options->stream && options->no_stream)
		return fail("--stream and --no-stream contradict each other");
	recorder->capture = &buffer_capture;
	if (options->no_stream || !(options->stream || suits))
		return 0;
	if (stream_is_available()) {
		recorder->capture = &stream_capture;
		return 0;
	}
	if (options->stream)
		return fail("--stream needs the " STREAM_MODULE " module, which would not load");
	say("without the " STREAM_MODULE " module, one buffer is written at the end");
	return 0;
}

int recorder_start_device(struct recorder *recorder, uint32_t flags)
{
	struct stm_trace_start *start = &recorder->options.start;

	start->flags |= STM_TRACE_START_HELD | STM_TRACE_START_READ_METADATA | flags;
	/* A stream is never overwritten, so its metadata needs no bound. */
	start->sink_size = recorder->capture_fd < 0 ? recorder->sink_size : 0;
	return ioctl(recorder->device.fd, STM_TRACE_IOC_START, start);
}

int recorder_fail_start(struct recorder *recorder)
{
	struct device *device = &recorder->device;

	return errno == EBUSY ? device_fail_busy(device) : device_fail(device, "start");
}

int recorder_fail_stopped(struct recorder *recorder)
{
	return fail("tracing stopped early: %s was unbound, or disabled through sysfs",
		    recorder->device.info.source);
}

int recorder_describe(struct recorder *recorder, enum source_moment moment)
{
	struct output *output = &recorder->output;

	if (moment != SOURCE_RUNNING && metadata_write_threads(output))
		return -1;
	if (metadata_write_new(output, &recorder->device, &recorder->metadata_position))
		return -1;
	return sources_write_chunks(&recorder->device, output, moment);
}

static int begin_file(struct recorder *recorder, char *const *command)
{
	struct output *output = &recorder->output;

	if (output_header(output, STM_TRACE_ENCODING_FRAMES, recorder->device.info.trace_id) ||
	    metadata_write_info(output, &recorder->device, recorder->sink->name,
				recorder->sink_size, command))
		return -1;
	return recorder_describe(recorder, SOURCE_STARTED);
}

static void warn_of_smaller_buffer(const struct recorder *recorder)
{
	const struct recorder_options *options = &recorder->options;
	bool ring_in_memory = options->ring && options->stream;

	if (recorder->sink_size < options->buffer_size && !ring_in_memory && !options->quiet)
		say("%s can have a buffer of %s, not %s", recorder->sink->name,
		    SIZE_TEXT(recorder->sink_size), SIZE_TEXT(options->buffer_size));
}

static int start(struct recorder *recorder, char *const *command)
{
	struct device *device = &recorder->device;

	if (device_open(device) || device_check_startable(device) || choose_sink(recorder) ||
	    choose_capture(recorder) || output_open(&recorder->output, recorder->options.path) ||
	    undo_open(&recorder->undo, device->info.source) ||
	    sinks_select(&recorder->sinks, recorder->sink, &recorder->undo) ||
	    recorder->capture->start(recorder) || sources_start(device))
		return -1;
	recorder->started = true;
	warn_of_smaller_buffer(recorder);
	scan_start(&recorder->scan, device->info.trace_id);
	return begin_file(recorder, command);
}

int recorder_start(struct recorder *recorder, char *const *command)
{
	if (!start(recorder, command))
		return 0;
	recorder_finish(recorder);
	return -1;
}

int recorder_commit(struct recorder *recorder)
{
	recorder->committed = !output_commit(&recorder->output);
	return recorder->committed ? 0 : -1;
}

int recorder_put_trace(struct recorder *recorder, const void *frames, size_t size)
{
	if (output_chunk(&recorder->output, STM_TRACE_CHUNK_TRACE, frames, size))
		return -1;
	recorder->trace_bytes += size;
	scan_frames(&recorder->scan, frames, size);
	return 0;
}

int recorder_put_gap(struct recorder *recorder, enum stm_trace_gap_cause cause, uint64_t bytes)
{
	struct stm_trace_gap gap = { .bytes = bytes, .cause = cause };

	scan_gap(&recorder->scan);
	if (cause != STM_TRACE_GAP_RING) {
		recorder->gaps++;
		recorder->dropped_bytes += bytes;
	}
	return output_chunk(&recorder->output, STM_TRACE_CHUNK_GAP, &gap, sizeof(gap));
}

enum recorder_event recorder_wait(struct recorder *recorder, struct pollfd *fds, size_t count)
{
	enum {
		DEVICE,
		CAPTURE,
		CALLER
	};
	struct pollfd all[CALLER + RECORDER_MAX_POLLED] = {
		[DEVICE] = { recorder->options.ring ? recorder->device.fd : -1, POLLPRI, 0 },
		[CAPTURE] = { recorder->capture_fd, POLLIN, 0 },
	};

	assert(count <= RECORDER_MAX_POLLED);
	memcpy(all + CALLER, fds, count * sizeof(*fds));
	for (;;) {
		int ready = poll(all, CALLER + count, -1);

		if (ready < 0 && errno == EINTR)
			continue;
		if (ready < 0) {
			say("cannot wait: %m");
			break;
		}
		if (all[DEVICE].revents)
			return RECORDER_TRIGGERED;
		if (all[CAPTURE].revents && recorder->capture->collect(recorder))
			break;
		if (ready > !!all[CAPTURE].revents) {
			memcpy(fds, all + CALLER, count * sizeof(*fds));
			return RECORDER_READY;
		}
	}
	recorder->failed = true;
	return RECORDER_FAILED;
}

static void report_losses(struct recorder *recorder)
{
	const char *sink = recorder->sink->name;
	struct stm_trace_overflow overflow = {
		.seen = STM_TRACE_SEEN_FIFO | STM_TRACE_SEEN_SINK,
		.fifo = recorder->scan.overflows,
		.sink = recorder->gaps,
	};

	if (ioctl(recorder->device.fd, STM_TRACE_IOC_OVERFLOW, &overflow) && errno != ENODEV)
		device_fail(&recorder->device, "report the overflows to");
	if (overflow.fifo)
		say("events were lost: the STM's FIFO overflowed %" PRIu64 " time%s",
		    recorder->scan.overflows, overflow.fifo == 1 ? "" : "s");
	if (recorder->wrapped)
		say("the %s buffer of %s wrapped, and the oldest events are lost; use %s--stream or --ring",
		    SIZE_TEXT(recorder->sink_size), sink,
		    recorder->sink->kind == SINK_ETR ? "a larger --buffer-size, " : "");
	else if (recorder->gaps)
		say("the recorder fell behind: %s of trace were lost in %" PRIu64 " gap%s",
		    SIZE_TEXT(recorder->dropped_bytes), recorder->gaps,
		    recorder->gaps == 1 ? "" : "s");
}

static int save(struct recorder *recorder)
{
	struct output *output = &recorder->output;
	/* The trace is worth having even without all its names. */
	int result = recorder_describe(recorder, SOURCE_STOPPED);

	if (recorder->capture->save(recorder))
		result = -1;
	if (!result && !recorder->failed)
		output_chunk(output, STM_TRACE_CHUNK_END, NULL, 0);
	if (!output_sync(output) && !recorder->options.quiet)
		say("wrote %s of trace to %s", SIZE_TEXT(recorder->trace_bytes), output->name);
	report_losses(recorder);
	return result;
}

static int stop(struct recorder *recorder)
{
	struct device *device = &recorder->device;
	struct stm_trace_info info = {};

	sources_stop(device);
	if (ioctl(device->fd, STM_TRACE_IOC_INFO, &info) || !info.recorder_pid)
		return recorder->failed ? -1 : recorder_fail_stopped(recorder);
	return ioctl(device->fd, STM_TRACE_IOC_STOP) ? device_fail(device, "stop") : 0;
}

int recorder_finish(struct recorder *recorder)
{
	if (recorder->started && stop(recorder))
		recorder->failed = true;
	return recorder_finish_stopped(recorder);
}

int recorder_finish_stopped(struct recorder *recorder)
{
	struct device *device = &recorder->device;

	if (!recorder->committed || save(recorder))
		recorder->failed = true;
	if (output_close(&recorder->output))
		recorder->failed = true;
	device_close(device);
	if (recorder->capture_fd >= 0)
		close(recorder->capture_fd);
	undo_revert(&recorder->undo);
	undo_close(&recorder->undo);
	return recorder->failed || recorder->wrapped ? -1 : 0;
}
