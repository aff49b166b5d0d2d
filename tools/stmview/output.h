/* SPDX-License-Identifier: MIT */
/*
 * Buffered output. A caller reserves room, writes with text.h, and commits.
 * A failure to write ends the program.
 */
#ifndef STMVIEW_OUTPUT_H
#define STMVIEW_OUTPUT_H

#include "text.h"

#define OUTPUT_FLUSH_SIZE (128 << 10)
#define OUTPUT_MAX_RESERVE (1 << 20)
/* Enough for the fixed parts of any line. */
#define LINE_ROOM 4096

struct output {
	int fd;
	const char *name;
	uint64_t written;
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

/* These take any size, and renew the reservation. */
char *output_escaped(struct output *out, char *at, const char *text, size_t size,
		     enum escaping escaping);
char *output_hex(struct output *out, char *at, const uint8_t *bytes, size_t size);

/* progress.c: a line on the terminal, once work has lasted. @total is 0 if it is not known. */
void progress_show(const char *doing, uint64_t done, uint64_t total, uint64_t now_ms);
void progress_clear(void);
/* Output to the same terminal shows progress enough. */
void progress_yield(int fd);

#endif
