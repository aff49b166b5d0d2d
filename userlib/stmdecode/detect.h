/* SPDX-License-Identifier: MIT */
/* Tells what a raw capture is, by trying each reading until one shows the STM's sync. */
#ifndef STMDECODE_DETECT_H
#define STMDECODE_DETECT_H

#include "bytes.h"

#include <stmdecode.h>

struct reading {
	enum stmdecode_encoding encoding;
	unsigned int trace_id;
	unsigned int skipped_bits; /* before the first frame */
	bool in_mid_packet; /* STPv1 that may not begin with an opcode */
};

/*
 * Completes @reading, whose encoding and trace ID may be given. @patient says that more bytes
 * are at hand, so weak evidence will not do. Returns false if these bytes do not tell.
 */
bool detect_reading(const uint8_t *bytes, size_t size, bool patient, struct reading *reading);

/* How many bytes precede the first frame, if source @id sends a sync in them; or -1. */
int detect_frame_offset(const uint8_t *bytes, size_t size, unsigned int id);

/* Drops the first bits of a stream whose bytes are filled from their low end. */
struct bit_shifter {
	unsigned int bits; /* 1 to 7 */
	bool primed;
	uint8_t last;
};

size_t shift_bits(struct bit_shifter *shifter, uint8_t *out, const uint8_t *bytes, size_t size);

#endif
