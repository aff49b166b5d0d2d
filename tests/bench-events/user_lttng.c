// SPDX-License-Identifier: MIT
/* The rows through LTTng-UST: typed tracepoints, with the provider linked in and RCU inlined. */
#define _LGPL_SOURCE
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE

#include "user.h"
#include "lttng_events.h"

#define VALUE(bits, value) lttng_ust_tracepoint(bench, u##bits, value)
#define LOG(shape, format, ...) lttng_ust_tracepoint(bench, log##shape, ##__VA_ARGS__)
#define SLICE(kind, name) lttng_ust_tracepoint(bench, log0)
#define COUNTER(name, value) lttng_ust_tracepoint(bench, u64, value)
#define BUFFER(data, length) lttng_ust_tracepoint(bench, buffer, data, length)
#define ALIGNMENTS 1
#define mark(value) ((void)0)

#include "rows.h"

int main(void)
{
	if (!lttng_ust_tracepoint_enabled(bench, u64))
		errx(1, "no session has enabled the events");
	measure_rows(65536);
	return 0;
}
