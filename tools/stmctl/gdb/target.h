/* SPDX-License-Identifier: MIT */
/*
 * All that the protocol needs of the kernel and the recorder. Tests link their own
 * target. Functions that return constant text return NULL for success, and
 * otherwise words for the user, which last until the next call.
 */
#ifndef STMCTL_GDB_TARGET_H
#define STMCTL_GDB_TARGET_H

#include <stm_trace/gdb.h>
#include "frames.h"

struct target {
	unsigned int word_size;
	uint64_t slide;
	uint64_t image; /* where the kernel's first segment is, if @slide is not 0 */
};

extern struct target target;

/* These three can take long, and keep GDB waiting with empty output packets. */
const char *target_start(const void *run, size_t size);
/* Removes the probes, and completes the recording if it is ours. */
void target_stop(void);
/* After a stop. */
const char *target_load_frames(struct frames *frames);

/* GDB is leaving. */
void target_close(void);

const char *target_status(struct stm_trace_gdb_status *status);
const char *target_enable(unsigned int location, bool on);
bool target_peek(struct stm_trace_gdb_peek *peek);
void target_name(struct stm_trace_gdb_symbol *symbol);
/* " -s SECTION ADDRESS" for each section, to be freed; NULL if no such module is loaded. */
char *target_module_sections(const char *module);

#endif
