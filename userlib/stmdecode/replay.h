/* SPDX-License-Identifier: MIT */
/* Runs a tracepoint's code again over a hit, to learn where its bytes came from. */
#ifndef STMDECODE_REPLAY_H
#define STMDECODE_REPLAY_H

#include <stm_trace/agent.h>
#include <stmdecode/tracepoint.h>

/* A location that has passed the verifier. */
struct replay_program {
	const struct stm_trace_gdb_run *run;
	uint32_t run_size;
	const struct stm_trace_gdb_location *location;
	struct agent_needs needs;
	struct agent_step steps[];
};

/* Holds what a hit points to. */
struct replay {
	struct stmdecode_hit hit;
	uint32_t context;
	struct stmdecode_memory memory[STM_TRACE_GDB_MAX_STEPS];
	uint8_t bytes[STM_TRACE_GDB_MAX_READ];
};

/* Returns false if the record is not one that this program can have written. */
bool replay_hit(struct replay *replay, const struct replay_program *program, const uint8_t *record,
		size_t size);

#endif
