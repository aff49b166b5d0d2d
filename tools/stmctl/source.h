/* SPDX-License-Identifier: MIT */
/*
 * Kernel sources, as "record" and "start" see them. To add one, define a
 * struct source in a new file under sources/, and give it to ADD_SOURCE().
 * Sources start in the order of their files' names, and stop in reverse.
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

/* Only @wanted is required. */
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

#define ADD_SOURCE(name)                             \
	static const struct source *const name##_row \
		__attribute__((section("stmctl_sources"), used)) = &name

/*
 * Sends @command to the kernel source @name. If that is not loaded, it loads the
 * module stm_trace_@name first. A failure is told in the source's own words.
 */
int source_command(struct device *device, const char *name, uint32_t command, void *data,
		   size_t size);

void sources_add_options(struct command_line *line);
/* Starts all that are wanted, or none. */
int sources_start(struct device *device);
void sources_stop(struct device *device);
int sources_write_chunks(struct device *device, struct output *output, enum source_moment moment);

#endif
