/* SPDX-License-Identifier: MIT */
/* LTTng-UST's tracepoints for the rows. It reads this header several times. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "lttng_events.h"

#if !defined(LTTNG_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define LTTNG_EVENTS_H

#include <lttng/tracepoint.h>

/* clang-format off */
#define INT(name) lttng_ust_field_integer(int, name, name)
#define EVENT(name, arguments, fields) \
	LTTNG_UST_TRACEPOINT_EVENT(bench, name, LTTNG_UST_TP_ARGS arguments, LTTNG_UST_TP_FIELDS(fields))

EVENT(u8, (__u8, a), lttng_ust_field_integer(__u8, a, a))
EVENT(u16, (__u16, a), lttng_ust_field_integer(__u16, a, a))
EVENT(u32, (__u32, a), lttng_ust_field_integer(__u32, a, a))
EVENT(u64, (__u64, a), lttng_ust_field_integer(__u64, a, a))
EVENT(log0, (), )
EVENT(log1, (int, a), INT(a))
EVENT(log2, (int, a, int, b), INT(a) INT(b))
EVENT(log4, (int, a, int, b, int, c, int, d), INT(a) INT(b) INT(c) INT(d))
EVENT(log8, (int, a, int, b, int, c, int, d, int, e, int, f, int, g, int, h),
      INT(a) INT(b) INT(c) INT(d) INT(e) INT(f) INT(g) INT(h))
EVENT(logstring, (const char *, a, int, b), lttng_ust_field_string(a, a) INT(b))
EVENT(logdouble, (double, a), lttng_ust_field_float(double, a, a))
EVENT(buffer, (const void *, a, unsigned int, b), lttng_ust_field_sequence(char, a, a, unsigned int, b))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
