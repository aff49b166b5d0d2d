/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * The events that are measured. Each tracer supplies VALUE(bits, value),
 * LOG(shape, format, arguments...), SLICE(kind, name), COUNTER(name, value) and
 * BUFFER(data, length), in the cheapest form that carries the same content.
 */
#ifndef ROWS_H
#define ROWS_H

#include "measure.h"

#define N ((unsigned int)i)

static unsigned int buffer_length, buffer_offset;

ROW(u8, 200, VALUE(8, i))
ROW(u16, 200, VALUE(16, i))
ROW(u32, 200, VALUE(32, i))
ROW(u64, 200, VALUE(64, i))
ROW(log0, 200, LOG(0, "queue is empty"))
ROW(log1, 200, LOG(1, "depth %u", N))
ROW(log2, 200, LOG(2, "x=%d y=%d", N, N + 7))
ROW(log4, 200, LOG(4, "a=%d b=%d c=%d d=%x", N, N + 7, N * 3, ~N))
ROW(log8, 100,
    LOG(8, "%d %d %d %d %d %d %d %d", N, N + 1, N + 2, N + 3, N + 4, N + 5, N + 6, N + 7))
ROW(log_string, 200, LOG(string, "%s %d closed", bench_word, N))
#ifndef __KERNEL__
ROW(log_double, 100, LOG(double, "load %f", (double)N))
#endif
ROW(begin, 200, SLICE(begin, "frame"))
ROW(end, 200, SLICE(end, "frame"))
ROW(instant, 200, SLICE(instant, "vsync"))
ROW(counter, 200, COUNTER("depth", N))
ROW(buffer, buffer_length > 256 ? 4 : 100, BUFFER(bench_bytes + buffer_offset, buffer_length))

/* Peers cannot take more than @longest bytes as one event. */
static void measure_rows(unsigned int longest)
{
	static const unsigned int lengths[] = { 1, 7, 16, 63, 256, 4000, 65536 };
	unsigned int i;
	char label[32];

	row_u8("u8");
	row_u16("u16");
	row_u32("u32");
	row_u64("u64");
	row_log0("log-0");
	row_log1("log-1");
	row_log2("log-2");
	row_log4("log-4");
	row_log8("log-8");
	row_log_string("log-string");
#ifndef __KERNEL__
	row_log_double("log-double");
#endif
	row_begin("begin");
	row_end("end");
	row_instant("instant");
	row_counter("counter");

	/* The table keeps the worst alignment of each length. */
	memset(bench_bytes, 'x', sizeof(bench_bytes));
	for (i = 0; i < sizeof(lengths) / sizeof(*lengths) && lengths[i] <= longest; i++) {
		buffer_length = lengths[i];
		snprintf(label, sizeof(label), "buffer-%u", buffer_length);
		for (buffer_offset = 0; buffer_offset < ALIGNMENTS; buffer_offset++)
			row_buffer(label);
	}
}

#endif
