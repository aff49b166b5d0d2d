/* SPDX-License-Identifier: MIT */
/* Runs the whole decoder over a capture, and holds it to what its headers promise. */
#ifndef TESTS_FUZZ_DECODE_H
#define TESTS_FUZZ_DECODE_H

#include "fuzz.h"

#include <stmdecode.h>

struct decoding {
	struct stmdecode_options options; /* without callbacks */
	bool previews;
	bool wants_packets;
	bool pauses; /* as live input does */
	unsigned int failing_allocation; /* counted from 1 */
	/* May be NULL. It is given the events of one undisturbed pass. */
	void (*watch)(const struct stmdecode_event *event);
};

/* Takes two bytes. Zeros give the defaults. */
struct decoding take_decoding(struct input_bytes *input);

/* Decodes whole and in pieces, which must agree. Returns a digest of the events. */
uint64_t check_decoding(const struct decoding *decoding, const struct buffer *capture);

#endif
