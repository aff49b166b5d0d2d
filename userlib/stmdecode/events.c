// SPDX-License-Identifier: MIT
#include "events.h"

/* Copied to begin each event. Out of the compiler's sight, it is not turned into a slow memset. */
const struct stmdecode_event blank_event = { .cpu = STMDECODE_NONE };

const char *stmdecode_event_name(enum stmdecode_event_type type)
{
	static const char *const names[STMDECODE_EVENT_TYPES] = {
		[STMDECODE_VALUE] = "value",	   [STMDECODE_BUFFER] = "buffer",
		[STMDECODE_LOG] = "log",	   [STMDECODE_TEXT] = "text",
		[STMDECODE_BEGIN] = "begin",	   [STMDECODE_END] = "end",
		[STMDECODE_INSTANT] = "instant",   [STMDECODE_COUNTER] = "counter",
		[STMDECODE_LOSS] = "loss",	   [STMDECODE_RAW] = "raw",
		[STMDECODE_TRIGGER] = "trigger",   [STMDECODE_LONE_FLAG] = "flag",
		[STMDECODE_CONSOLE] = "console",   [STMDECODE_TRACE_EVENT] = "event",
		[STMDECODE_FUNCTION] = "function", [STMDECODE_HW_EVENT] = "hw_event",
		[STMDECODE_MMIO] = "mmio",	   [STMDECODE_TRACEPOINT] = "tracepoint",
	};

	return type < ARRAY_SIZE(names) ? names[type] : NULL;
}
