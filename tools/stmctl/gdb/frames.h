/* SPDX-License-Identifier: MIT */
/* A run's hits, for "tfind" and "tsave". */
#ifndef STMCTL_GDB_FRAMES_H
#define STMCTL_GDB_FRAMES_H

#include <stmdecode/tracepoint.h>
#include "memory_file.h"
#include "util.h"

/* The board's memory is not ours to fill. */
#define FRAMES_MAX_SIZE (64 * MIB)

struct frame {
	uint64_t address;
	uint64_t known_registers;
	uint32_t start, end; /* in the file */
	uint16_t tracepoint;
};

/* All zeros until it is opened. */
struct frames {
	struct memory_file file; /* as in a trace file */
	struct memory_file index;
	size_t count;
	uint64_t left_out; /* for want of room */
};

/* A frame's memory ('M') or variable ('V'). All zeros comes before the first. */
struct block {
	char kind;
	uint64_t key; /* the address, or the variable's number */
	const uint8_t *bytes;
	size_t size;
};

void frames_open(struct frames *frames);
void frames_add(struct frames *frames, const struct stmdecode_event *event);
void frames_close(struct frames *frames);

const struct frame *frames_get(const struct frames *frames, size_t number);
const uint8_t *frames_registers(const struct frames *frames, const struct frame *frame);
bool frames_next_block(const struct frames *frames, const struct frame *frame, struct block *block);

#endif
