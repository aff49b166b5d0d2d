/* SPDX-License-Identifier: MIT */
/*
 * Kernel sources, as "record" and "start" see them. To add one, define a
 * struct source in a new file under sources/, and list it in source.c.
 */
#ifndef STMCTL_SOURCE_H
#define STMCTL_SOURCE_H

#include "device.h"
#include "output.h"

enum source_moment {
	SOURCE_STARTED, /* once, before any trace */
	SOURCE_RUNNING, /* before each piece of a stream: write only what is new */
	SOURCE_STOPPED, /* once, before the rest of the trace; a buffer's is all still to come */
};

/* Only @options, @wanted and @start are required. */
struct source {
	const struct option_spec *options;
	void *state; /* the object of @options */
	/* Whether the options asked for this source. If not, it gets no other call. */
	bool (*wanted)(void);
	/* Tracing has just started. After a failure, nothing of this source is left. */
	int (*start)(struct device *device);
	/*
	 * Tracing is about to stop. "stmctl stop" is another process than "start",
	 * and does not call this; the driver then stops the kernel's side.
	 */
	void (*stop)(struct device *device);
	/* Adds chunks to a recording, with output_chunk(). */
	int (*write_chunks)(struct device *device, struct output *output,
			    enum source_moment moment);
};

void sources_add_options(struct command_line *line);
/* Starts all that are wanted, or none. */
int sources_start(struct device *device);
void sources_stop(struct device *device);
int sources_write_chunks(struct device *device, struct output *output, enum source_moment moment);

#endif
