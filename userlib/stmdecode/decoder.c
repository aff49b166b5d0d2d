// SPDX-License-Identifier: MIT
/* The library's entry points. */
#include "sources.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* A raw dump with no clock record in this much of the STM's stream is somebody else's. */
#define MAX_FRUITLESS_PREVIEW (16 << 20)

void decoder_fail(struct stmdecode *d, const char *format, ...)
{
	va_list arguments;

	if (d->error[0])
		return;
	va_start(arguments, format);
	vsnprintf(d->error, sizeof(d->error), format, arguments);
	va_end(arguments);
}

bool decoder_has_memory(struct stmdecode *d, bool allocated)
{
	if (!allocated)
		decoder_fail(d, "out of memory");
	return allocated;
}

static struct stmdecode_writer fixed_writer(struct stmdecode *d, enum stmdecode_writer_kind kind,
					    const char *label)
{
	struct stmdecode_writer writer = writer_blank(&d->dictionary, kind);

	snprintf(writer.label, sizeof(writer.label), "%s", label);
	return writer;
}

struct stmdecode *stmdecode_new(const struct stmdecode_options *options)
{
	struct stmdecode *d = calloc(1, sizeof(*d));

	if (!d || !queue_init(&d->queue)) {
		free(d);
		return NULL;
	}
	d->options = *options;
	d->nobody.shown = fixed_writer(d, STMDECODE_WRITER_UNKNOWN, "unknown");
	d->nobody.cpu = STMDECODE_NONE;
	d->hardware = fixed_writer(d, STMDECODE_WRITER_FOREIGN, "hardware");
	if (options->encoding > STMDECODE_STPV1 || options->protocol > STMDECODE_PROTOCOL_OST)
		decoder_fail(d, "unknown encoding or protocol in the options");
	if (options->trace_id > FRAME_LAST_SOURCE_ID)
		decoder_fail(d, "trace IDs go from 0x1 to %#x", FRAME_LAST_SOURCE_ID);
	return d;
}

void stmdecode_free(struct stmdecode *d)
{
	if (!d)
		return;
	channels_close(d);
	foreign_clear(d);
	dictionary_clear(&d->dictionary);
	sources_clear(d);
	input_clear(&d->input);
	buffer_clear(&d->losses.told);
	buffer_clear(&d->scout.payload);
	buffer_clear(&d->info);
	free(d->queue.packets);
	free(d);
}

bool stmdecode_preview(struct stmdecode *d, const void *bytes, size_t size)
{
	if (!d->options.event || d->previewed || (d->input.outer.size && !d->previewing))
		return false;
	d->previewing = true;
	input_feed(d, bytes, size);
	d->previewed |= !d->scout.saw_clock && !d->summary.recording_file &&
			d->summary.stp_bytes > MAX_FRUITLESS_PREVIEW;
	return !decoder_stopped(d);
}

/* Goes back to the start of the input with the layout, the names and the clock pairs. */
static void end_preview(struct stmdecode *d)
{
	struct scout *scout = &d->scout;
	bool fruitless;

	if (!d->previewing)
		return;
	if (!decoder_stopped(d)) {
		input_finish(d);
		queue_finish(d);
	}
	fruitless = !d->layout.known && !scout->candidate.known;
	scout->candidate.known = false;
	scout->settled = d->layout.known;
	scout->previewed_until = d->layout.known ? d->queue.origin + d->queue.count : 0;
	scout->break_position = 0;
	d->summary = (struct stmdecode_summary){ .recordings = d->layout.known };
	d->previewing = false;
	d->previewed = true;
	d->error[0] = 0; /* it will come again, after what can be read */
	input_clear(&d->input);
	queue_init(&d->queue);
	d->queue.impatient = fruitless;
}

int stmdecode_feed(struct stmdecode *d, const void *bytes, size_t size)
{
	end_preview(d);
	if (size && !d->error[0])
		input_feed(d, bytes, size);
	return d->error[0] ? -1 : 0;
}

bool stmdecode_flush(struct stmdecode *d, unsigned int waited_ms)
{
	end_preview(d);
	if (d->error[0])
		return false;
	return input_flush(d) || (d->options.event && queue_flush(d, waited_ms));
}

int stmdecode_finish(struct stmdecode *d)
{
	end_preview(d);
	if (!d->error[0])
		input_finish(d);
	if (!d->error[0] && d->options.event)
		queue_finish(d);
	return d->error[0] ? -1 : 0;
}

const char *stmdecode_error(const struct stmdecode *d)
{
	return d->error;
}

const struct stmdecode_summary *stmdecode_summary(struct stmdecode *d)
{
	const struct stream *stream = &d->input.stream;

	if (d->info.bytes)
		d->info.bytes[d->info.size] = 0;
	d->summary.info = d->info.bytes ? (const char *)d->info.bytes : "";
	d->summary.packets = stream->stp.packets;
	d->summary.data_packets = stream->stp.data_packets;
	memcpy(d->summary.source_bytes, stream->deframer.source_bytes,
	       sizeof(d->summary.source_bytes));
	return &d->summary;
}

const char *stmdecode_packet_name(enum stmdecode_packet_type type)
{
	return stp_packet_name(type);
}
