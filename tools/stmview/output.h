/* SPDX-License-Identifier: MIT */
/*
 * Buffered output. A caller reserves room, writes with the put_*() functions, each of which
 * returns the end of what it wrote, and commits. A failure to write ends the program.
 */
#ifndef STMVIEW_OUTPUT_H
#define STMVIEW_OUTPUT_H

#include "digits.h"

#include <stmdecode.h>

#define OUTPUT_FLUSH_SIZE (128 << 10)
#define OUTPUT_MAX_RESERVE (1 << 20)
/* Enough for the fixed parts of any line. */
#define LINE_ROOM 4096

struct output {
	int fd;
	const char *name;
	size_t size;
	char bytes[OUTPUT_FLUSH_SIZE + OUTPUT_MAX_RESERVE];
};

extern struct output standard_output;

void output_flush(struct output *out);

/* Returns room for OUTPUT_MAX_RESERVE bytes. */
static inline char *output_reserve(struct output *out)
{
	if (unlikely(out->size >= OUTPUT_FLUSH_SIZE))
		output_flush(out);
	return out->bytes + out->size;
}

static inline void output_commit(struct output *out, const char *end)
{
	out->size = end - out->bytes;
}

/* Commits up to @at, and reserves again. */
static inline char *output_renew(struct output *out, const char *at)
{
	output_commit(out, at);
	return output_reserve(out);
}

void output_bytes(struct output *out, const void *bytes, size_t size);
__printf(2, 3) void output_printf(struct output *out, const char *format, ...);

#define put_literal(at, literal) ((char *)mempcpy(at, literal, sizeof(literal) - 1))

/* Both give valid UTF-8 with nothing that a terminal acts on. */
enum escaping {
	FOR_PEOPLE,
	FOR_JSON
};

#define ESCAPED_ROOM(size) (6 * (size) + DIGITS_ROOM)

char *put_escaped(char *at, const char *text, size_t size, enum escaping escaping);
/* As FOR_PEOPLE, without a final newline, and cut with a mark after @most bytes. */
char *put_clipped_text(char *at, const char *text, size_t size, size_t most);
char *put_hex_bytes(char *at, const uint8_t *bytes, size_t size);
/* Fills with spaces from @at until the escaped text from @start is @columns wide. */
char *put_padding(const char *start, char *at, size_t columns);
char *put_seconds(char *at, uint64_t ns);
/* Four digits and a unit, such as "12.35 ms". */
char *put_duration(char *at, uint64_t ns);

/* These take any size, and renew the reservation. */
char *output_escaped(struct output *out, char *at, const char *text, size_t size,
		     enum escaping escaping);
char *output_hex(struct output *out, char *at, const uint8_t *bytes, size_t size);

static inline char *put_value(char *at, const struct stmdecode_event *event)
{
	return event->flags & STMDECODE_SIGNED ? put_signed(at, event->value) :
						 put_decimal(at, event->value);
}

static inline size_t without_newline(const char *text, size_t size)
{
	return size - (size && text[size - 1] == '\n');
}

/* progress.c: a line on the terminal, once work has lasted. @total is 0 if it is not known. */
void progress_show(const char *doing, uint64_t done, uint64_t total, uint64_t now_ms);
void progress_clear(void);
/* Output to the same terminal shows progress enough. */
void progress_yield(int fd);

#endif
