// SPDX-License-Identifier: MIT
#include "decode.h"
#include "allocator.h"

#include <stdlib.h>
#include <stmdecode/tracepoint.h>

struct pass {
	void (*watch)(const struct stmdecode_event *event);
	uint64_t events, others; /* digests */
};

#define DIGEST_MEMBERS(digest, object, first, last) \
	digest_bytes(digest, &(object)->first,      \
		     (char *)(&(object)->last + 1) - (char *)&(object)->first)
#define DIGEST_NAME(digest, array) \
	(require(memchr(array, 0, sizeof(array))), digest_string(digest, array))

static void digest_writer(uint64_t *digest, const struct stmdecode_writer *writer)
{
	require(writer->id && *writer->label);
	DIGEST_MEMBERS(digest, writer, id, channel);
	DIGEST_NAME(digest, writer->comm);
	DIGEST_NAME(digest, writer->process);
	DIGEST_NAME(digest, writer->stream);
	DIGEST_NAME(digest, writer->label);
}

static void digest_fields(uint64_t *digest, const struct stmdecode_event *event)
{
	for (size_t i = 0; i < event->field_count; i++) {
		const struct stmdecode_field *field = &event->fields[i];

		require(field->name && (field->kind != STMDECODE_FIELD_STRING || field->string));
		digest_string(digest, field->name);
		digest_string(digest, field->string);
		digest_number(digest, field->value);
	}
	for (const char *const *frame = event->stack; frame && *frame; frame++)
		digest_string(digest, *frame);
}

static void digest_loss(uint64_t *digest, const struct stmdecode_loss *loss)
{
	require(loss->cause);
	digest_string(digest, loss->cause);
	DIGEST_MEMBERS(digest, loss, count, bytes);
	for (size_t i = 0; i < loss->writer_count; i++)
		digest_writer(digest, loss->writers[i]);
}

static void digest_hit(uint64_t *digest, const struct stmdecode_event *event)
{
	char *bytes;
	size_t size;
	FILE *frame = open_memstream(&bytes, &size);

	stmdecode_write_tfile_frame(frame, event);
	fclose(frame);
	require(size == STMDECODE_TFILE_FRAME_HEAD + load_le(bytes + 2, 4));
	digest_bytes(digest, bytes, size);
	digest_bytes(digest, event->hit->run, event->hit->run_size);
	free(bytes);
}

static void take_event(void *context, const struct stmdecode_event *event)
{
	struct pass *pass = context;
	uint64_t *digest = &pass->events;

	require(stmdecode_event_name(event->type));
	require(!event->loss == (event->type != STMDECODE_LOSS) && (event->writer || event->loss));
	DIGEST_MEMBERS(digest, event, type, cpu);
	DIGEST_MEMBERS(digest, event, text_size, field_count);
	digest_string(digest, event->name);
	digest_string(digest, event->stream);
	digest_bytes(digest, event->text, event->text_size);
	digest_bytes(digest, event->data, event->data ? event->size : 0);
	digest_fields(digest, event);
	if (event->writer)
		digest_writer(digest, event->writer);
	if (event->site) {
		require(event->site->file && event->site->name);
		DIGEST_MEMBERS(digest, event->site, id, line);
		digest_string(digest, event->site->file);
		digest_string(digest, event->site->name);
	}
	if (event->loss)
		digest_loss(digest, event->loss);
	if (event->mmio)
		digest_string(digest, event->mmio->function);
	if (event->hit)
		digest_hit(digest, event);
	if (pass->watch)
		pass->watch(event);
}

static void take_packets(void *context, const struct stmdecode_packet *packets, size_t count)
{
	char text[200];

	for (size_t i = 0; i < count; i++)
		if (packets[i].type == STMDECODE_BREAK)
			require(stmdecode_describe_break(text, sizeof(text), &packets[i]) > 0);
	digest_bytes(&((struct pass *)context)->others, packets, count * sizeof(*packets));
}

static void preview(struct stmdecode *d, struct input_bytes input)
{
	if (input.size)
		stmdecode_preview(d, input.at, input.size);
}

static void feed_in_pieces(struct stmdecode *d, struct input_bytes input, bool pauses)
{
	while (input.size) {
		struct input_bytes piece = take_piece(&input);

		stmdecode_feed(d, piece.at, piece.size);
		if (pauses)
			stmdecode_flush(d, random_below(8) ? 0 : random_below(20000));
	}
}

static void decode(const struct decoding *decoding, struct input_bytes input, bool in_pieces,
		   struct pass *pass)
{
	struct stmdecode_options options = decoding->options;
	struct stmdecode *d;

	options.event = take_event;
	options.packets = decoding->wants_packets ? take_packets : NULL;
	options.context = pass;
	d = stmdecode_new(&options);
	if (!d)
		return;
	if (decoding->previews)
		preview(d, input);
	if (in_pieces)
		feed_in_pieces(d, input, decoding->pauses);
	else
		stmdecode_feed(d, input.at, input.size);
	if (stmdecode_finish(d))
		require(*stmdecode_error(d));
	digest_string(&pass->others, stmdecode_error(d));
	digest_string(&pass->others, stmdecode_summary(d)->info);
	digest_number(&pass->others, stmdecode_summary(d)->data_packets);
	stmdecode_free(d);
}

struct decoding take_decoding(struct input_bytes *input)
{
	uint8_t choices = take_number(input, 1), upset = take_number(input, 1);

	return (struct decoding){
		.options.protocol = choices % 8 <= STMDECODE_PROTOCOL_OST ? choices % 8 : 0,
		.options.without_log_text = choices & 0x08,
		.options.frequency = choices & 0x10 ? 1000 : 0,
		.previews = choices & 0x20,
		.wants_packets = choices & 0x40,
		.pauses = upset == 0xff,
		.failing_allocation = upset < 0x80 ? upset : 0,
	};
}

/* So that stmview can be given what inputs stand for. */
static void save_capture(const char *path, const struct buffer *capture)
{
	FILE *file = fopen(path, "a");

	require(file && fwrite(capture->bytes, 1, capture->size, file) == capture->size);
	fclose(file);
}

uint64_t check_decoding(const struct decoding *decoding, const struct buffer *capture)
{
	struct input_bytes input = { capture->bytes ?: (const uint8_t *)"", capture->size };
	struct pass whole = { decoding->watch }, cut = { 0 };

	if (getenv("FUZZ_CAPTURES"))
		save_capture(getenv("FUZZ_CAPTURES"), capture);
	decode(decoding, input, false, &whole);
	fail_allocation(decoding->failing_allocation);
	decode(decoding, input, true, &cut);
	if (!fail_allocation(0) && !decoding->pauses)
		require(whole.events == cut.events && whole.others == cut.others);
	return whole.events;
}
