/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's side of the interpreter. */
#ifndef STM_TRACE_GDB_MACHINE_H
#define STM_TRACE_GDB_MACHINE_H

#include <linux/atomic.h>
#include <stm_trace/agent_run.h>

#include "memory.h"

#define STM_TRACE_GDB_MAX_HIT                                                            \
	(sizeof(struct stm_trace_gdb_hit) + STM_TRACE_GDB_MAX_REGISTERS * sizeof(long) + \
	 STM_TRACE_GDB_MAX_VARIABLES * sizeof(u64) + STM_TRACE_GDB_MAX_READ +            \
	 STM_TRACE_GDB_MAX_EXPRESSIONS * sizeof(u16))

/* One for each CPU is enough, because the handlers of kprobes do not nest. */
struct agent_machine {
	u64 cells[AGENT_CELLS];
	atomic64_t *passes_left;
	/* These are zero before a hit. */
	struct_group(outcome, u8 fault_count; bool failed; bool last_pass; u8 unused;);
	const struct agent_step *faults[STM_TRACE_GDB_MAX_EXPRESSIONS];
	u8 hit[STM_TRACE_GDB_MAX_HIT + sizeof(u32)] __aligned(8);
};

AGENT_INLINE bool agent_read(struct agent_machine *machine, const struct agent_step *step, u8 *to,
			     u64 address, unsigned int size)
{
	return stm_trace_gdb_read(to, address, size);
}

AGENT_INLINE unsigned int agent_read_string(struct agent_machine *machine,
					    const struct agent_step *step, u8 *to, u64 address,
					    unsigned int size)
{
	return stm_trace_gdb_read_string(to, address, size);
}

/* The decoder works the value out. */
AGENT_INLINE void agent_collect_variable(struct agent_machine *machine, unsigned int index,
					 u64 value)
{
}

AGENT_INLINE bool agent_pass(struct agent_machine *machine)
{
	s64 left = atomic64_dec_return_relaxed(machine->passes_left);

	machine->last_pass = !left;
	return left >= 0;
}

/* An expression fails at most once. The decoder finds the other errors by itself. */
AGENT_INLINE void agent_fail(struct agent_machine *machine, const struct agent_step *step,
			     enum agent_error error, u64 address)
{
	machine->failed = true;
	if (error == AGENT_FAULT)
		machine->faults[machine->fault_count++] = step;
}

#endif
