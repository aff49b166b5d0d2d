/* SPDX-License-Identifier: MIT */
#ifndef STM_TRACE_WRITE_H
#define STM_TRACE_WRITE_H

#include <stdarg.h>

#include <stm_trace.h>

/* stm_trace_write_site(), for a caller that is variadic itself. */
void stm_trace_write_site_list(struct stm_trace_channel *channel, struct stm_trace_site *site,
			       unsigned int size, va_list arguments);

#endif
