/* SPDX-License-Identifier: MIT */
/* Runs the decoder, and keeps what it delivers as lines to compare. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include "encoder.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stmdecode.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __maybe_unused)

struct moment {
	uint64_t time;
	uint32_t flags;
};

struct run {
	struct stmdecode_options options;
	bool previews;
	bool shows_time; /* "@NS" ends each timed line */
	bool hides_loss;
	struct stmdecode *decoder;
	/* "WRITER: TYPE" and what applies of stream, name, value, text, data and fields. */
	struct buffer lines;
	struct buffer moments; /* of each event but losses */
	size_t losses;
};

__printf(2, 3) void add_line(struct buffer *lines, const char *format, ...);
void run_begin(struct run *run);
/* In pieces of random sizes. */
void run_feed(struct run *run, const uint8_t *bytes, size_t size);
void run_finish(struct run *run);
/* All three. */
void run_over(struct run *run, const struct buffer *capture);
const char *lines_of(struct buffer *lines);
/* Fails at the first line that differs. */
void expect_lines(struct run *run, const char *expected);
void run_clear(struct run *run);

#endif
