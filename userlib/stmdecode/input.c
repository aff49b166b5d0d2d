// SPDX-License-Identifier: MIT
/* Finds out what the caller's bytes are, and undoes their compression. */
#include "decoder.h"

#define FIRST_ATTEMPT_BYTES 4096
#define DETECTION_MIB 16
#define MAGIC_BEFORE_LINE_END 4

typedef void feed_function(struct stmdecode *d, const uint8_t *bytes, size_t size);

static bool is_text(const struct buffer *held)
{
	for (size_t i = 0; i < held->size; i++)
		if ((held->bytes[i] < ' ' || held->bytes[i] > '~') &&
		    !memchr("\t\n\r", held->bytes[i], 3))
			return false;
	return true;
}

/* What a remote shell or a text-mode copy makes of a recording would pass for a poor dump. */
static bool refuse_mangled_recording(struct stmdecode *d)
{
	const struct buffer *held = &d->input.undetected;
	const uint8_t *magic = memmem(held->bytes, strnlen((const char *)held->bytes, held->size),
				      STM_TRACE_FILE_MAGIC, MAGIC_BEFORE_LINE_END);

	if (magic == held->bytes)
		decoder_fail(d, "the recording's line ends were converted: copy it as binary");
	else if (magic)
		decoder_fail(d, "%td bytes of text come before the recording: remove them",
			     magic - held->bytes);
	return magic;
}

static void refuse(struct stmdecode *d)
{
	const char *where =
		d->input.undetected.size < DETECTION_MIB << 20 ? "" : " in its first 16 MiB";

	if (!d->input.undetected.size)
		decoder_fail(d, "it is empty");
	else if (d->options.trace_id)
		decoder_fail(d, "trace ID %#x sends no STM sync%s", d->options.trace_id, where);
	else if (d->options.encoding)
		decoder_fail(d, "no source among its frames sends an STM sync%s", where);
	else if (is_text(&d->input.undetected))
		decoder_fail(d, "not an STM capture: it is text, and a capture is binary");
	else
		decoder_fail(
			d, "not an STM capture: no recording header, STPv2 sync or STPv1 packets%s",
			where);
}

static void attempt_detection(struct stmdecode *d, bool patient, bool last_chance)
{
	struct reading reading = { d->options.encoding, d->options.trace_id, 0, false };
	struct buffer *held = &d->input.undetected;
	bool guessing = !reading.encoding && held->size;

	d->input.attempted = held->size;
	if (guessing && held->size > sizeof(d->input.inner.bytes) && refuse_mangled_recording(d))
		return;
	/* Text, such as a dump in hexadecimal, parses well as STPv1. */
	if ((held->size && !(guessing && is_text(held)) &&
	     detect_reading(held->bytes, held->size, patient, &reading)) ||
	    (last_chance && held->size && reading.encoding && reading.trace_id)) {
		stream_open(d, &reading);
		stream_feed(d, held->bytes, held->size);
		buffer_clear(held);
	} else if (last_chance) {
		refuse(d);
	}
}

static void feed_raw(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
	struct input *in = &d->input;

	while (size && !in->stream.open && !decoder_stopped(d)) {
		size_t goal = in->next_attempt ?: FIRST_ATTEMPT_BYTES;
		size_t piece = MIN(size, goal - in->undetected.size);

		if (!decoder_has_memory(d, buffer_append(&in->undetected, bytes, piece)))
			return;
		bytes += piece;
		size -= piece;
		if (in->undetected.size == goal) {
			in->next_attempt = 4 * goal;
			attempt_detection(d, true, goal >= DETECTION_MIB << 20);
		}
	}
	if (in->stream.open)
		stream_feed(d, bytes, size);
}

/* Holds bytes back until @opening is full, and from then on passes them to @feed. */
static void feed_through(struct stmdecode *d, struct opening *opening, feed_function *feed,
			 const uint8_t *bytes, size_t size)
{
	size_t piece = MIN(size, sizeof(opening->bytes) - opening->size);

	memcpy(opening->bytes + opening->size, bytes, piece);
	opening->size += piece;
	if (piece && opening->size == sizeof(opening->bytes))
		feed(d, opening->bytes, opening->size);
	if (size > piece && !decoder_stopped(d))
		feed(d, bytes + piece, size - piece);
}

static void finish_opening(struct stmdecode *d, struct opening *opening, feed_function *feed)
{
	if (opening->size < sizeof(opening->bytes))
		feed(d, opening->bytes, opening->size);
}

static void feed_plain(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
	const struct opening *opening = &d->input.inner;

	d->summary.recording_file =
		!memcmp(opening->bytes, STM_TRACE_FILE_MAGIC, sizeof(opening->bytes));
	if (d->summary.recording_file)
		container_feed(d, bytes, size);
	else
		feed_raw(d, bytes, size);
}

void input_give_up_on_zstd(struct stmdecode *d, const char *why)
{
	d->input.zstd_failed = true;
	if (!d->input.stream.open)
		attempt_detection(d, false, false);
	if (d->input.stream.open)
		stream_break(d, STMDECODE_BREAK_BAD_FILE, 0);
	else
		decoder_fail(d, "cannot decompress it: %s", why);
}

void input_feed_decompressed(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
	feed_through(d, &d->input.inner, feed_plain, bytes, size);
}

static void feed_outer(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
	d->summary.compressed = compressed_has_magic(load_le(d->input.outer.bytes, 4));
	if (d->summary.compressed)
		compressed_feed(d, bytes, size);
	else
		input_feed_decompressed(d, bytes, size);
}

void input_feed(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
	feed_through(d, &d->input.outer, feed_outer, bytes, size);
}

/* An attempt reads all that is held, so a trickle gets one only as it grows or stops. */
bool input_flush(struct stmdecode *d)
{
	struct input *in = &d->input;
	size_t held = in->undetected.size;

	if (held > in->attempted + (held == in->held_at_flush ? 0 : in->attempted / 4))
		attempt_detection(d, false, false);
	in->held_at_flush = held;
	return in->undetected.size;
}

void input_finish(struct stmdecode *d)
{
	struct input *in = &d->input;

	finish_opening(d, &in->outer, feed_outer);
	finish_opening(d, &in->inner, feed_plain);
	if (d->summary.recording_file)
		container_finish(d);
	else if (!in->stream.open && !in->undetected.size && in->in_zstd_frame)
		decoder_fail(d, "it ends within its first compressed block");
	else if (!in->stream.open)
		attempt_detection(d, false, true);
	if (decoder_stopped(d))
		return;
	if (in->in_zstd_frame && !d->summary.recording_file)
		stream_break(d, STMDECODE_BREAK_CUT_FILE, 0);
	stream_finish(d);
}

void input_clear(struct input *input)
{
	compressed_clear(input);
	buffer_clear(&input->undetected);
	buffer_clear(&input->container.body);
	memset(input, 0, sizeof(*input));
}
