/* SPDX-License-Identifier: MIT */
/*
 * Takes one source's bytes out of CoreSight formatter frames, from memory or from a trace port.
 * It needs only libc and allocates nothing.
 */
#ifndef STMDECODE_FRAMES_H
#define STMDECODE_FRAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stmdecode/packet.h>

#define FRAME_SIZE 16
#define FRAME_IDS 128
#define FRAME_LAST_SOURCE_ID 0x6f
#define FRAME_SYNC "\xff\xff\xff\x7f"
/* Linux writes this over the oldest frame of a buffer that wrapped. */
#define FRAME_BARRIER FRAME_SYNC FRAME_SYNC FRAME_SYNC FRAME_SYNC

/* Each may be NULL. */
struct deframer_ops {
	/* Whole frames of all sources, without sync words. */
	void (*frames)(void *context, const uint8_t *frames, size_t count);
	/* The next bytes of the wanted source. */
	void (*data)(void *context, const uint8_t *bytes, size_t size);
	/* What comes next does not follow on: STMDECODE_BREAK_WRAPPED or _BAD_FRAME. */
	void (*broken)(void *context, enum stmdecode_break reason);
};

struct deframer {
	const struct deframer_ops *ops;
	void *context;
	uint8_t wanted_id;
	uint8_t id;
	bool from_port; /* it has had sync words that were no barrier */
	uint64_t source_bytes[FRAME_IDS];

	uint8_t partial[FRAME_SIZE];
	unsigned int partial_size;
	unsigned int ones; /* 0xff bytes that may begin a sync word */
	unsigned int syncs; /* in a row */

	size_t out_size;
	uint8_t out[4096];
};

void deframer_init(struct deframer *deframer, uint8_t wanted_id, const struct deframer_ops *ops,
		   void *context);
void deframer_feed(struct deframer *deframer, const void *bytes, size_t size);

/* The next byte begins a frame that does not follow on from the last. */
void deframer_restart(struct deframer *deframer);

typedef void frame_visitor(void *context, uint8_t id, const uint8_t *bytes, size_t size);

/* Visits each source's bytes in a frame that begins under @id. Returns the ID at its end. */
uint8_t frame_split(const uint8_t *frame, uint8_t id, frame_visitor *visit, void *context);

#endif
