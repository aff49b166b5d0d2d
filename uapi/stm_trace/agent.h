/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * GDB's agent bytecode, and the steps that it is translated into.
 *
 * agent_verify.h checks a location's expressions and translates them. The depth
 * of the stack is then known at every point, so a step names its operands as
 * cells, and a register, its offsets and the read that follows become one step.
 * agent_run.h runs the steps: in the kernel over memory, and in the decoder over
 * a hit. Hits refer to steps, so the translation is part of the record format.
 */
#ifndef STM_TRACE_AGENT_H
#define STM_TRACE_AGENT_H

#ifndef __KERNEL__
#include <stdbool.h>
#include <stddef.h>
#endif

#include <stm_trace/gdb.h>

enum agent_opcode {
	AGENT_OP_ADD = 0x02,
	AGENT_OP_SUB,
	AGENT_OP_MUL,
	AGENT_OP_DIV_SIGNED,
	AGENT_OP_DIV_UNSIGNED,
	AGENT_OP_REM_SIGNED,
	AGENT_OP_REM_UNSIGNED,
	AGENT_OP_LSH,
	AGENT_OP_RSH_SIGNED,
	AGENT_OP_RSH_UNSIGNED,
	AGENT_OP_TRACE,
	AGENT_OP_TRACE_QUICK,
	AGENT_OP_LOG_NOT,
	AGENT_OP_BIT_AND,
	AGENT_OP_BIT_OR,
	AGENT_OP_BIT_XOR,
	AGENT_OP_BIT_NOT,
	AGENT_OP_EQUAL,
	AGENT_OP_LESS_SIGNED,
	AGENT_OP_LESS_UNSIGNED,
	AGENT_OP_EXT,
	AGENT_OP_REF8,
	AGENT_OP_REF16,
	AGENT_OP_REF32,
	AGENT_OP_REF64,
	AGENT_OP_IF_GOTO = 0x20,
	AGENT_OP_GOTO,
	AGENT_OP_CONST8,
	AGENT_OP_CONST16,
	AGENT_OP_CONST32,
	AGENT_OP_CONST64,
	AGENT_OP_REG,
	AGENT_OP_END,
	AGENT_OP_DUP,
	AGENT_OP_POP,
	AGENT_OP_ZERO_EXT,
	AGENT_OP_SWAP,
	AGENT_OP_GETV,
	AGENT_OP_SETV,
	AGENT_OP_TRACEV,
	AGENT_OP_TRACENZ,
	AGENT_OP_TRACE16,
	AGENT_OP_PICK = 0x32,
	AGENT_OP_ROT,
	AGENT_OPCODES
};

/* Cells. Variables are in the order of the run's table. */
#define AGENT_ZERO 0
#define AGENT_REGISTER(number) (1 + (number))
#define AGENT_VARIABLE(index) (AGENT_REGISTER(STM_TRACE_GDB_MAX_REGISTERS) + (index))
#define AGENT_STACK(depth) (AGENT_VARIABLE(STM_TRACE_GDB_MAX_VARIABLES) + (depth))
#define AGENT_CELLS AGENT_STACK(STM_TRACE_GDB_MAX_DEPTH)

/* "x" is the step's operand: the cell @from plus @offset. "to" is the cell @to. */
enum agent_action {
	AGENT_DONE,
	AGENT_MOVE, /* to = x */
	AGENT_ADD, /* to = to + x, and so on */
	AGENT_SUB,
	AGENT_MUL,
	AGENT_DIV_SIGNED,
	AGENT_DIV_UNSIGNED,
	AGENT_REM_SIGNED,
	AGENT_REM_UNSIGNED,
	AGENT_LSH,
	AGENT_RSH_SIGNED,
	AGENT_RSH_UNSIGNED,
	AGENT_AND,
	AGENT_OR,
	AGENT_XOR,
	AGENT_EQUAL,
	AGENT_LESS_SIGNED,
	AGENT_LESS_UNSIGNED,
	AGENT_LOG_NOT, /* to = !x */
	AGENT_BIT_NOT,
	AGENT_EXT, /* to = the low @size bits of x */
	AGENT_ZERO_EXT,
	AGENT_SWAP, /* the cells @to and @from */
	AGENT_LOAD8, /* to = the memory at x */
	AGENT_LOAD16,
	AGENT_LOAD32,
	AGENT_LOAD64,
	AGENT_COLLECT, /* to + @size bytes at x */
	AGENT_COLLECT_STRING, /* the same, but no further than a NUL */
	AGENT_COLLECT_VARIABLE, /* the one in the cell @from */
	AGENT_JUMP_IF, /* x */
	AGENT_REQUIRE, /* unless x, there is no hit */
	AGENT_PASS, /* counts towards the pass count */
};

struct agent_step {
	__u8 action;
	__u8 to;
	__u8 from;
	__u16 size;
	__u16 target; /* always a later step: a jump's, or the first after this expression */
	__u64 offset;
};

/* What a location's steps need before they run. Bit N stands for register or variable N. */
struct agent_needs {
	__u64 registers; /* never the PC */
	__u64 variables;
	__u64 assigned; /* of the variables */
};

/* The tables of a run, which must be aligned and have passed agent_verify_run(). */
static inline const struct stm_trace_gdb_variable *agent_variables(
	const struct stm_trace_gdb_run *run)
{
	return (const struct stm_trace_gdb_variable *)(run + 1);
}

static inline const struct stm_trace_gdb_location *agent_locations(
	const struct stm_trace_gdb_run *run)
{
	return (const struct stm_trace_gdb_location *)(agent_variables(run) + run->variable_count);
}

/* Clears the lowest bit of *@set, which has one, and returns its number. */
static inline unsigned int agent_take_bit(__u64 *set)
{
	__u32 low = (__u32)*set;
	unsigned int bit;

	/* A 32-bit kernel has no helper for the long form. */
	if (sizeof(long) == 8)
		bit = __builtin_ctzl((unsigned long)*set);
	else
		bit = low ? __builtin_ctz(low) : 32 + __builtin_ctz((__u32)(*set >> 32));
	*set &= *set - 1;
	return bit;
}

#endif /* STM_TRACE_AGENT_H */
