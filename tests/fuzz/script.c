// SPDX-License-Identifier: MIT
#include "script.h"

#include <stdlib.h>

/* Enough to make the decoder release packets before the end. */
#define MAX_REPEATED_BYTES 100000
#define MAX_SITE_PAYLOAD (0x7ff * 4)

void store_shaped(struct board *b, unsigned int port, struct input_bytes *bytes)
{
	uint8_t shape = take_number(bytes, 1);

	board_store(b, port, 1 << shape % 4, shape >> 2 & 3, take_number(bytes, 1 << shape % 4));
}

static void define_site(struct board *b, uint8_t kind, struct input_bytes name)
{
	struct buffer text = { 0 };

	append(&text, name.at, name.size);
	append(&text, "", 1);
	board_site(b, kind, (const char *)text.bytes);
	buffer_clear(&text);
}

static void perform(struct board *b, enum action what, unsigned int channel,
		    struct input_bytes bytes)
{
	uint8_t first = take_number(&bytes, 1);

	switch (what) {
	case DO_RECORD:
		board_typed(b, channel, first & 0x7f, bytes.at, bytes.size);
		break;
	case DO_EVENT:
		board_event(b, channel, first, bytes.at, MIN(bytes.size, MAX_SITE_PAYLOAD));
		break;
	case DO_STORE:
		while (bytes.size)
			store_shaped(b, 2 * channel + first % 2, &bytes);
		break;
	case DO_SITE:
		define_site(b, first, bytes);
		break;
	case DO_WAIT:
		board_wait(b, (uint64_t)NS_PER_TICK << first % 28);
		break;
	case DO_NOTE:
		board_note(b, first & 0x7f, bytes.at, bytes.size);
		break;
	case DO_THREAD:
		board_thread(b, channel, "thread", first);
		break;
	case DO_OVERFLOW:
		encode_overflow(&b->stp, BOARD_MASTER + first % 4);
		break;
	case DO_CLOCK:
		b->ticks += take_number(&bytes, first % 9);
		board_clock(b, take_number(&bytes, 8), first * first);
		break;
	case DO_PHASE:
		b->flags ^= take_number(&bytes, 1);
		board_hellos(b);
		board_state(b, first);
		break;
	case DO_RESTART:
		if (first & 1)
			board_stop(b);
		board_start(b);
		break;
	case DO_NIBBLES:
		while (bytes.size)
			encode_value(&b->stp, take_number(&bytes, 1), 1 + first % 2);
		if (first & 2)
			encode_sync(&b->stp);
		break;
	case DO_FLAG:
		encode_address(&b->stp, BOARD_MASTER + first, 2 * channel);
		encode_opcode(&b->stp, "FE");
		break;
	default:
		break;
	}
}

static void start(struct board *b, uint8_t hardware)
{
	struct stm_trace_owner source = { .channel = FUNCTION_CHANNEL,
					  .kind = STM_TRACE_OWNER_SOURCE };

	*b = (struct board){
		.flags = hardware & 7,
		.narrow = hardware & SCRIPT_NARROW,
		.stp.v1 = hardware & SCRIPT_V1,
		.tick_mask = hardware & SCRIPT_WRAPPING_CLOCK ? 0xfffffff : 0,
		.channels = SCRIPT_CHANNELS,
	};
	board_start(b);
	board_reset(b, FUNCTION_CHANNEL, board_describe(b, source, "function"), 0);
	board_thread(b, USER_CHANNEL, "user", 0);
	board_thread(b, WITNESS_CHANNEL, "witness", 0);
}

static void play(struct board *b, struct input_bytes script, void (*unprivileged)(struct board *b))
{
	struct input_bytes step, last = { script.at, 0 };

	while (take_step(&script, &step)) {
		bool repeats = step.size == 2 && step.at[0] == DO_REPEAT;
		size_t count = repeats ? 1 << step.at[1] % 14 : 1;

		last = repeats ? last : step;
		while (count-- &&
		       (!repeats || b->stp.out.size + b->metadata.size < MAX_REPEATED_BYTES)) {
			struct input_bytes bytes = last;
			enum action action = take_number(&bytes, 1) %
					     (unprivileged ? UNPRIVILEGED_ACTIONS : ACTIONS);
			uint8_t place = take_number(&bytes, 1);

			b->cpu = place >> 7;
			perform(b, action, unprivileged ? USER_CHANNEL : place % 32, bytes);
		}
		if (unprivileged)
			unprivileged(b);
	}
}

struct buffer script_capture(struct input_bytes script, void (*unprivileged)(struct board *b))
{
	uint8_t hardware = take_number(&script, 1);
	struct buffer capture = { 0 };
	struct board b;
	size_t from = 0;

	/* Only dumps can follow one another in a file. */
	if (getenv("FUZZ_CAPTURES"))
		hardware = (hardware | STM_TRACE_DEVICE_INBAND) & ~SCRIPT_V1;
	start(&b, hardware & (unprivileged ? STM_TRACE_DEVICE_INBAND | SCRIPT_NARROW : 0xff));
	if (hardware & SCRIPT_WRAPPED && !unprivileged) {
		from = b.stp.out.size - 1;
		encode_sync(&b.stp);
	}
	play(&b, script, unprivileged);
	board_stop(&b);
	if (b.flags & STM_TRACE_DEVICE_INBAND || b.stp.v1)
		append(&capture, b.stp.out.bytes + from, b.stp.out.size - from);
	else
		capture = board_file(&b, from);
	board_clear(&b);
	return capture;
}
