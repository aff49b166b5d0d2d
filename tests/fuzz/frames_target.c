// SPDX-License-Identifier: MIT
/* Formatter frames. The input is a trace ID, a framing, and bytes: as frames, then as their content. */
#include "fuzz.h"
#include "detect.h"
#include "frames.h"

#define FIRST_FREE_ID 0x13 /* the encoder's other source has the one before */

struct result {
	struct buffer data;
	uint64_t frames, breaks; /* digests */
};

static void take_frames(void *context, const uint8_t *frames, size_t count)
{
	digest_bytes(&((struct result *)context)->frames, frames, count * FRAME_SIZE);
}

static void take_data(void *context, const uint8_t *bytes, size_t size)
{
	append(&((struct result *)context)->data, bytes, size);
}

static void take_break(void *context, enum stmdecode_break reason)
{
	struct result *result = context;

	digest_number(&result->breaks, result->data.size * STMDECODE_BREAKS + reason);
}

static struct result deframe(struct input_bytes input, uint8_t id, bool in_pieces)
{
	static const struct deframer_ops ops = { take_frames, take_data, take_break };
	struct deframer deframer;
	struct result result = { 0 };

	deframer_init(&deframer, id, &ops, &result);
	while (in_pieces && input.size) {
		struct input_bytes piece = take_piece(&input);

		deframer_feed(&deframer, piece.at, piece.size);
	}
	deframer_feed(&deframer, input.at, input.size);
	require(deframer.source_bytes[id] == result.data.size);
	digest_bytes(&result.frames, deframer.source_bytes, sizeof(deframer.source_bytes));
	return result;
}

static bool holds(const struct buffer *buffer, const void *bytes, size_t size)
{
	return buffer->size == size && (!size || !memcmp(buffer->bytes, bytes, size));
}

static void check_cuts(struct input_bytes input, uint8_t id)
{
	struct result whole = deframe(input, id, false), cut = deframe(input, id, true);

	require(holds(&whole.data, cut.data.bytes, cut.data.size));
	require(whole.frames == cut.frames && whole.breaks == cut.breaks);
	buffer_clear(&whole.data);
	buffer_clear(&cut.data);
}

static void check_round_trip(struct input_bytes input, struct framing framing)
{
	struct buffer frames =
		frame(&(struct buffer){ (uint8_t *)input.at, input.size, 0 }, framing);
	struct result result =
		deframe((struct input_bytes){ frames.bytes, frames.size }, framing.id, true);

	require(holds(&result.data, input.at, input.size) && !result.breaks);
	buffer_clear(&result.data);
	buffer_clear(&frames);
}

static void check_detection(struct input_bytes input, uint8_t id, bool patient)
{
	struct reading reading = { 0 };

	require(detect_frame_offset(input.at, input.size, id) < (int)input.size);
	if (detect_reading(input.at, input.size, patient, &reading)) {
		require(reading.encoding && reading.skipped_bits / 8 <= input.size);
		require(reading.encoding != STMDECODE_FRAMES ||
			(reading.trace_id && reading.trace_id <= FRAME_LAST_SOURCE_ID));
	}
}

void fuzz_one(struct input_bytes input)
{
	uint8_t id = take_number(&input, 1) % FRAME_LAST_SOURCE_ID + 1;
	uint8_t choices = take_number(&input, 1);

	if (!input.size)
		return;
	check_cuts(input, id);
	check_detection(input, id, choices & 4);
	check_round_trip(input,
			 (struct framing){ MAX(id, FIRST_FREE_ID), choices & 1, choices & 2 });
}

void fuzz_seeds(void)
{
	struct board b = { 0 };

	board_start(&b);
	for (unsigned int choices = 0; choices < 8; choices++) {
		struct buffer frames =
			frame(&b.stp.out, (struct framing){ 0x10, choices & 1, choices & 2 });

		seed_array(uint8_t, 0x10 - 1, choices);
		if (choices & 4)
			seed_text(FRAME_BARRIER);
		seed_bytes(frames.bytes, frames.size);
		seed_save();
		buffer_clear(&frames);
	}
	board_clear(&b);
}
