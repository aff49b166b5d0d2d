// SPDX-License-Identifier: MIT
/*
 * Records of all writers and kernel sources, with their formats. The input is a decoding, a byte
 * that says whether an ordinary process writes it all, and a script. Such a process must not be
 * able to change the events of a witness beside it, nor write in another's name.
 */
#include "decode.h"
#include "script.h"

static uint64_t written, seen;

/* The value is its own time. */
static void write_as_witness(struct board *b)
{
	board_wait(b, 10 * NS_PER_TICK);
	board_typed(b, WITNESS_CHANNEL, STM_TRACE_VALUE64, &b->ns, sizeof(b->ns));
	written++;
}

static void watch(const struct stmdecode_event *event)
{
	if (event->channel != WITNESS_CHANNEL) {
		require(event->loss || event->channel == USER_CHANNEL);
		require(!event->writer || event->writer->channel == USER_CHANNEL);
		return;
	}
	require(event->type == STMDECODE_VALUE && !strcmp(event->writer->comm, "witness"));
	require(event->flags & STMDECODE_HAS_TIME && event->time - event->value + 1 <= 2);
	seen++;
}

void fuzz_one(struct input_bytes input)
{
	struct decoding decoding = take_decoding(&input);
	bool unprivileged = take_number(&input, 1) == 1;
	struct buffer capture;

	written = 0;
	seen = 0;
	capture = script_capture(input, unprivileged ? write_as_witness : NULL);
	decoding.watch = unprivileged ? watch : NULL;
	check_decoding(&decoding, &capture);
	require(seen == written);
	buffer_clear(&capture);
}

static void save_script(struct input_bytes script)
{
	for (uint8_t unprivileged = 0; unprivileged < 2; unprivileged++) {
		seed_array(uint8_t, 0, 0, unprivileged);
		seed_bytes(script.at, script.size);
		seed_save();
	}
}

void fuzz_seeds(void)
{
	script_seeds(save_script);
}
