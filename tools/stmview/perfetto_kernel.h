/* SPDX-License-Identifier: MIT */
#ifndef STMVIEW_PERFETTO_KERNEL_H
#define STMVIEW_PERFETTO_KERNEL_H

#include <stmdecode.h>

struct ftrace_form;

/* How Perfetto takes a trace event that it draws on the CPUs' tracks; NULL for any other. */
const struct ftrace_form *perfetto_ftrace_form(const struct stmdecode_event *event);
/* Writes the event as a field of an open packet, and returns the end. */
char *perfetto_put_ftrace(char *at, const struct ftrace_form *form,
			  const struct stmdecode_event *event);

/* The log priority of a kernel message. */
unsigned int perfetto_console_priority(const struct stmdecode_event *event);

#endif
