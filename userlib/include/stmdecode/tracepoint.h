/* SPDX-License-Identifier: MIT */
/* Hits of GDB tracepoints, and their form in GDB's trace files. */
#ifndef STMDECODE_TRACEPOINT_H
#define STMDECODE_TRACEPOINT_H

#include <stdio.h>
#include <stm_trace/gdb.h>
#include <stmdecode/event.h>

#ifdef __cplusplus
extern "C" {
#endif

struct stmdecode_memory {
	uint64_t address;
	const uint8_t *bytes;
	uint32_t size;
};

struct stmdecode_hit {
	/* What its "tstart" defined: see <stm_trace/gdb.h>. */
	const struct stm_trace_gdb_run *run;
	uint32_t run_size;
	const struct stm_trace_gdb_location *location;

	uint64_t known_registers; /* bit N: registers[N] was collected. The others are 0. */
	uint64_t registers[STM_TRACE_GDB_MAX_REGISTERS];
	uint64_t known_variables; /* in the order of the run's table */
	uint64_t variables[STM_TRACE_GDB_MAX_VARIABLES];
	const struct stmdecode_memory *memory; /* in the order of reading */
	uint32_t memory_count;
	uint32_t size; /* of the record */
	uint32_t errors; /* expressions that were given up */
	char error[64]; /* why the first was */
};

/* A trace file's frame is a tracepoint's number and a size, and then blocks. */
#define STMDECODE_TFILE_FRAME_HEAD 6
/* GDB cannot open a file whose header has a longer line. */
#define STMDECODE_TFILE_MAX_LINE 998

#pragma GCC visibility push(default)

/* Writes an event that has a hit as a frame, whose first block is the registers. */
void stmdecode_write_tfile_frame(FILE *to, const struct stmdecode_event *event);
/* Writes GDB's description of the registers, in XML, with @prefix before each line. */
void stmdecode_write_gdb_target(FILE *to, unsigned int word_size, const char *prefix);
/* Writes GDB commands that load a module's symbols. @sections are add-symbol-file's options. */
void stmdecode_write_gdb_module(FILE *to, const char *path, const char *sections);
/* @text has room for 8 bytes. */
void stmdecode_register_name(char *text, unsigned int word_size, unsigned int number);

#pragma GCC visibility pop

/* The status register has 32 bits on both architectures. */
static inline unsigned int stmdecode_register_size(unsigned int word_size, unsigned int number)
{
	return number > STM_TRACE_GDB_PC(word_size) ? 4 : word_size;
}

static inline unsigned int stmdecode_registers_size(unsigned int word_size)
{
	return (STM_TRACE_GDB_PC(word_size) + 1) * word_size + 4;
}

#ifdef __cplusplus
}
#endif

#endif /* STMDECODE_TRACEPOINT_H */
