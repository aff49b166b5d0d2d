// SPDX-License-Identifier: MIT
#include "kernel.h"

const struct source *const source_table[] = {
	&sched_source,	 &trace_event_source, &function_source,	  &graph_source, &console_source,
	&symbols_source, &formats_source,     &tracepoint_source, &mmio_source,	 NULL,
};
