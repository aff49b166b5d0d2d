/* SPDX-License-Identifier: MIT */
/*
 * From the caller's bytes to packets:
 *
 *	input.c (zstd, detection) -> container.c (a recording's chunks) -> stream.c (frames, STP)
 */
#ifndef STMDECODE_INPUT_H
#define STMDECODE_INPUT_H

#include "detect.h"
#include "frames.h"
#include "map.h"
#include "stp.h"

#include <stm_trace/file.h>

#define STREAM_BLOCK 8192

struct stream {
	bool open;
	size_t bytes_to_skip;
	struct bit_shifter shifter;
	struct deframer deframer;
	struct stp stp;
	/* The latest frames, to be read again if they turn out to have been misaligned. */
	uint8_t block[STREAM_BLOCK];
	size_t block_size;
	uint64_t packets_before_block;
};

struct container {
	enum {
		AT_FILE_HEADER,
		AT_CHUNK_HEADER,
		IN_CHUNK,
		LOST,
		ENDED
	} state;
	uint8_t header[sizeof(struct stm_trace_file_header)];
	size_t header_size;
	uint32_t type;
	uint32_t left;
	struct buffer body;
	uint64_t bytes_after_end;
};

/* The first bytes of a stream, held until they show what it is. */
struct opening {
	uint8_t bytes[sizeof(STM_TRACE_FILE_MAGIC) - 1];
	size_t size;
};

struct input {
	struct opening outer, inner;
	struct ZSTD_DCtx_s *zstd;
	bool in_zstd_frame;
	bool zstd_failed;
	struct buffer undetected;
	size_t next_attempt;
	size_t attempted;
	size_t held_at_flush;
	struct container container;
	struct stream stream;
};

struct stmdecode;

void input_feed(struct stmdecode *d, const uint8_t *bytes, size_t size);
/* Returns whether bytes are still held because it is not clear what they are. */
bool input_flush(struct stmdecode *d);
void input_finish(struct stmdecode *d);
void input_clear(struct input *input);

bool compressed_has_magic(uint32_t magic);
/* Calls the two functions after it. */
void compressed_feed(struct stmdecode *d, const uint8_t *bytes, size_t size);
void input_feed_decompressed(struct stmdecode *d, const uint8_t *bytes, size_t size);
void input_give_up_on_zstd(struct stmdecode *d, const char *why);
void compressed_clear(struct input *input);

void container_feed(struct stmdecode *d, const uint8_t *bytes, size_t size);
void container_finish(struct stmdecode *d);

void stream_open(struct stmdecode *d, const struct reading *reading);
void stream_feed(struct stmdecode *d, const uint8_t *bytes, size_t size);
/* The next bytes do not follow on. */
void stream_break(struct stmdecode *d, enum stmdecode_break reason, uint64_t bytes);
void stream_finish(struct stmdecode *d);

#endif
