/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* The rows, as stmtrace writes them in a program or in the kernel. */
#ifndef OURS_H
#define OURS_H

#define VALUE(bits, value) stm_trace_u##bits(value)
#define LOG(shape, ...) stm_trace_log(__VA_ARGS__)
#define SLICE(kind, name) SLICE_##kind(name)
#define SLICE_begin(name) stm_trace_begin(name)
#define SLICE_end(name) stm_trace_end()
#define SLICE_instant(name) stm_trace_instant(name)
#define COUNTER(name, value) stm_trace_counter(name, value)
#define BUFFER(data, length) stm_trace_buffer(data, length)
#define ALIGNMENTS 8

static void mark(unsigned int value)
{
	stm_trace_u32(value);
}

#include "rows.h"

static void measure_ours(void)
{
	struct stm_trace_info info;

	if (!stm_trace_get_info(&info) && info.flags & STM_TRACE_INFO_RECORDING) {
		measure_rows(-1);
	} else {
		row_u64("off-u64");
		row_log2("off-log-2");
	}
}

#endif
