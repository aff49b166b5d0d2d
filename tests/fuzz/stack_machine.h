/* SPDX-License-Identifier: MIT */
/* Runs GDB's bytecode as it is written, over a made-up memory: the judge of its translation. */
#ifndef TESTS_STACK_MACHINE_H
#define TESTS_STACK_MACHINE_H

#include "fuzz.h"

#include <stm_trace/agent.h>

#define REGISTER_VALUE(number) (0x1001U * (number))

/* All but the last are digests. */
struct effects {
	uint64_t reads;
	uint64_t variables; /* that were collected */
	uint64_t assigned;
	uint64_t errors;
};

void digest_read(uint64_t *digest, uint32_t address, const uint8_t *bytes, size_t size);
/* Returns false for a fault. */
bool memory_read(struct effects *effects, uint8_t *to, uint64_t address, size_t size);
/* With the NUL, if that comes within @most bytes. */
size_t memory_string_size(uint64_t address, size_t most);

/* The location must be valid. Returns whether there is a hit. */
bool stack_machine_run(const struct stm_trace_gdb_run *run,
		       const struct stm_trace_gdb_location *location, struct effects *effects);

#endif
