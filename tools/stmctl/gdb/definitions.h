/* SPDX-License-Identifier: MIT */
/*
 * The tracepoints and variables that GDB downloads before "tstart". Functions
 * that return text return NULL for success, and otherwise words for the user.
 */
#ifndef STMCTL_GDB_DEFINITIONS_H
#define STMCTL_GDB_DEFINITIONS_H

#include <stm_trace/gdb.h>
#include "memory_file.h"
#include "packet.h"

#define MALFORMED "malformed packet"

struct definitions {
	struct stm_trace_gdb_variable variables[STM_TRACE_GDB_MAX_VARIABLES];
	struct stm_trace_gdb_location locations[STM_TRACE_GDB_MAX_LOCATIONS];
	unsigned int variable_count;
	unsigned int location_count;
	struct memory_file code;
	/* Lines of a trace file's header, which is also how GDB takes definitions back. */
	struct memory_file text;
};

/* Forgets all. The first call needs all zeros. */
void definitions_reset(struct definitions *all);
void definitions_free(struct definitions *all);
/* Defines the built-in variables, for GDB to upload. */
void definitions_add_built_in(struct definitions *all);

/* These take what follows "QTDP:", "QTDPsrc:" and "QTDV:". */
const char *definitions_add_tracepoint(struct definitions *all, const char *packet);
const char *definitions_add_source(struct definitions *all, const char *packet);
const char *definitions_add_variable(struct definitions *all, const char *packet);

/* Reads "NUMBER:ADDRESS" up to @separator. Returns that location's index, or -1. */
int definitions_take_location(const struct definitions *all, const char **at, char separator);

/* Writes what the kernel takes, with the target's names for the locations and their modules. */
void definitions_write_run(struct definitions *all, FILE *to);

#endif
