/* SPDX-License-Identifier: MIT */
/* The formats of trace events. libtraceevent trusts its input, so this checks it first. */
#ifndef STMDECODE_KERNEL_FORMATS_H
#define STMDECODE_KERNEL_FORMATS_H

#include "kernel.h"

#include <traceevent/event-parse.h>

/* The kernel's own limit is half of this. */
#define MAX_EVENT_SIZE 16384
/* The type, the flags, the preemption count and the thread's ID. */
#define EVENT_HEAD_SIZE 8

struct event_format {
	struct tep_event *event;
	struct site site;
	size_t least_size; /* of an entry that holds all fields */
	bool printable; /* by libtraceevent, whatever the entry holds */
	char name[];
};

/* NULL if the recording has none with this ID. */
const struct event_format *formats_find(struct stmdecode *d, uint32_t id);

#endif
