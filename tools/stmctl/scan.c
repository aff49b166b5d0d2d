// SPDX-License-Identifier: MIT
#include "scan.h"
#include "util.h"

static void scan_packets(struct scan *scan)
{
	struct stmdecode_packet packets[256];
	size_t count;

	while ((count = stp_pull(&scan->stp, packets, ARRAY_SIZE(packets)))) {
		for (size_t i = 0; i < count; i++)
			scan->overflows += packets[i].type == STMDECODE_MERR ||
					   packets[i].type == STMDECODE_GERR;
		if (scan->observe)
			scan->observe(scan->context, packets, count);
	}
}

static void scan_bytes(void *context, const uint8_t *bytes, size_t size)
{
	struct scan *scan = context;

	for (size_t taken = 0; taken < size; scan_packets(scan))
		taken += stp_push(&scan->stp, bytes + taken, size - taken);
}

void scan_start(struct scan *scan, unsigned int trace_id)
{
	static const struct deframer_ops ops = { .data = scan_bytes };

	deframer_init(&scan->deframer, trace_id, &ops, scan);
	stp_init(&scan->stp, STP_CONTENT_ONLY);
}

void scan_frames(struct scan *scan, const void *frames, size_t size)
{
	deframer_feed(&scan->deframer, frames, size);
}

void scan_gap(struct scan *scan)
{
	struct stmdecode_packet unread;

	deframer_restart(&scan->deframer);
	stp_cut(&scan->stp, &unread);
}
