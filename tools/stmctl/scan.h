/* SPDX-License-Identifier: MIT */
/* One pass over the packets of a recording, for the overflows that no register shows. */
#ifndef STMCTL_SCAN_H
#define STMCTL_SCAN_H

#include "frames.h"
#include "stp.h"

struct scan {
	struct deframer deframer;
	struct stp stp;
	uint64_t overflows; /* MERR and GERR packets */
	/* If set, it sees every packet. */
	void (*observe)(void *context, const struct stmdecode_packet *packets, size_t count);
	void *context;
};

void scan_start(struct scan *scan, unsigned int trace_id);
void scan_frames(struct scan *scan, const void *frames, size_t size);
void scan_gap(struct scan *scan);

#endif
