// SPDX-License-Identifier: MIT
/*
 * The verifier. The input is some choices and a step for each expression, or else a whole run.
 * What it accepts is run as the kernel would, and must do what a plain stack machine does with
 * the bytecode. The decoder must then find the same reads in the hit.
 */
#include "fuzz.h"
#include "replay.h"
#include "stack_machine.h"

#include <stdlib.h>
#include <stm_trace/agent_run.h>
#include <stm_trace/agent_verify.h>

#define OP(name) AGENT_OP_##name
#define WHOLE_RUN 0x80

struct agent_machine {
	const struct agent_step *steps;
	struct effects effects;
	struct buffer faults;
};

static struct agent_verifier verifier;

AGENT_INLINE bool agent_read(struct agent_machine *machine __maybe_unused,
			     const struct agent_step *step __maybe_unused, __u8 *to, __u64 address,
			     unsigned int size)
{
	return memory_read(&machine->effects, to, address, size);
}

AGENT_INLINE unsigned int agent_read_string(struct agent_machine *machine,
					    const struct agent_step *step, __u8 *to, __u64 address,
					    unsigned int size)
{
	size = memory_string_size(address, size);
	return agent_read(machine, step, to, address, size) ? size : 0;
}

AGENT_INLINE void agent_collect_variable(struct agent_machine *machine, unsigned int index,
					 __u64 value)
{
	digest_number(&machine->effects.variables, index ^ value << 6);
}

AGENT_INLINE bool agent_pass(struct agent_machine *machine __maybe_unused)
{
	return true;
}

AGENT_INLINE void agent_fail(struct agent_machine *machine, const struct agent_step *step,
			     enum agent_error error, __u64 address __maybe_unused)
{
	machine->effects.errors++;
	if (error == AGENT_FAULT)
		append(&machine->faults, &(uint16_t){ step - machine->steps }, 2);
}

static struct replay_program *make_program(const struct stm_trace_gdb_run *run)
{
	size_t size = verifier.count * sizeof(*verifier.steps);
	struct replay_program *program = malloc(sizeof(*program) + size);

	*program = (struct replay_program){ run, 0, verifier.location, verifier.needs };
	memcpy(program->steps, verifier.steps, size);
	for (unsigned int i = 0; i + 1 < verifier.count; i++) {
		const struct agent_step *step = &program->steps[i];

		require(step->to < AGENT_CELLS && step->from < AGENT_CELLS);
		require(step->action == AGENT_PASS ||
			(step->target > i && step->target < verifier.count));
	}
	return program;
}

/* Gives the cells, and the hit, only what the verifier says that the steps need. */
static void give_inputs(const struct replay_program *program, __u64 *cells, struct buffer *hit)
{
	memset(cells, 0xa5, AGENT_CELLS * sizeof(*cells));
	cells[AGENT_ZERO] = 0;
	for (struct agent_needs left = program->needs; left.registers || left.variables;) {
		bool is_register = left.registers;
		unsigned int i = agent_take_bit(is_register ? &left.registers : &left.variables);
		__u64 *cell = cells + (is_register ? AGENT_REGISTER(i) : AGENT_VARIABLE(i));

		*cell = is_register ? REGISTER_VALUE(i) : agent_variables(program->run)[i].initial;
		append(hit, cell, is_register ? program->run->word_size : 8);
	}
}

static void check_replay(const struct replay_program *program, const struct buffer *hit,
			 const struct effects *effects)
{
	static struct replay replay;
	uint64_t reads = 0;

	require(replay_hit(&replay, program, hit->bytes, hit->size));
	for (uint32_t i = 0; i < replay.hit.memory_count; i++)
		digest_read(&reads, replay.memory[i].address, replay.memory[i].bytes,
			    replay.memory[i].size);
	require(reads == effects->reads && replay.hit.errors == effects->errors);
}

static void check_location(const struct stm_trace_gdb_run *run)
{
	static __u8 memory[STM_TRACE_GDB_MAX_READ];
	struct replay_program *program = make_program(run);
	struct agent_machine machine = { .steps = program->steps };
	struct effects *effects = &machine.effects, expected;
	struct buffer hit = { 0 };
	__u64 cells[AGENT_CELLS];
	__u8 *end;

	append(&hit, &(struct stm_trace_gdb_hit){ 0 }, sizeof(struct stm_trace_gdb_hit));
	give_inputs(program, cells, &hit);
	end = agent_run(&machine, program->steps, cells, memory);
	for (__u64 left = program->needs.assigned; left;) {
		unsigned int i = agent_take_bit(&left);

		effects->assigned +=
			(cells[AGENT_VARIABLE(i)] ^ agent_variables(run)[i].initial) * (2 * i + 1);
	}
	require(!cells[AGENT_ZERO]);
	require(stack_machine_run(run, program->location, &expected) == !!end);
	require(!memcmp(effects, &expected, sizeof(expected)));

	if (end) {
		require(machine.faults.size / 2 <= UINT8_MAX);
		hit.bytes[0] = machine.faults.size / 2;
		append(&hit, memory, end - memory);
		append(&hit, machine.faults.bytes, machine.faults.size);
		check_replay(program, &hit, effects);
	}
	buffer_clear(&machine.faults);
	buffer_clear(&hit);
	free(program);
}

static void check_run(const void *bytes, size_t size)
{
	struct stm_trace_gdb_run *run = memcpy(malloc(size), bytes, size);
	bool valid = !agent_verify_run(run, size);

	for (unsigned int i = 0; valid && i < run->location_count; i++)
		if (!agent_verify_location(&verifier, run, i))
			check_location(run);
	free(run);
}

static struct buffer make_run(uint8_t choices, struct input_bytes input)
{
	struct head {
		struct stm_trace_gdb_run run;
		struct stm_trace_gdb_variable variables[3];
		struct stm_trace_gdb_location location;
	} head = {
		{ .word_size = choices & 1 ? 4 : 8, .variable_count = 3, .location_count = 1 },
		{ { 5, 0, STM_TRACE_GDB_USER },
		  { -77, 1, STM_TRACE_GDB_USER },
		  { 3, 2, STM_TRACE_GDB_CPU } },
		{ .address = 0x1000,
		  .registers = choices & 2,
		  .pass_count = choices & 4,
		  .tracepoint = 1,
		  .flags = choices & 8 ? STM_TRACE_GDB_CONDITIONAL : 0,
		  .code_offset = sizeof(head) },
	};
	struct buffer run = { 0 };
	struct input_bytes step;

	append(&run, &head, sizeof(head));
	while (take_step(&input, &step)) {
		append(&run, &(uint16_t){ step.size }, 2);
		append(&run, step.at, step.size);
	}
	((struct head *)run.bytes)->location.code_size = run.size - sizeof(head);
	return run;
}

void fuzz_one(struct input_bytes input)
{
	uint8_t choices = take_number(&input, 1);
	struct buffer run;

	if (choices & WHOLE_RUN) {
		check_run(input.at, input.size);
		return;
	}
	run = make_run(choices, input);
	check_run(run.bytes, run.size);
	buffer_clear(&run);
}

void fuzz_seeds(void)
{
	static const uint8_t branch[] = { OP(REG),  0,	1,	    OP(REF32), OP(IF_GOTO),
					  0,	    12, OP(CONST8), 1,	       OP(GOTO),
					  0,	    15, OP(GETV),   0,	       1,
					  OP(SETV), 0,	0,	    OP(END) };
	struct buffer run = make_run(8, (struct input_bytes){ branch, sizeof(branch) });

	seed_number(WHOLE_RUN, 1);
	seed_bytes(run.bytes, run.size);
	seed_save();
	buffer_clear(&run);

	for (uint8_t opcode = 0; opcode < AGENT_OPCODES; opcode++) {
		seed_number(opcode % 16, 1);
		seed_bytes(branch, sizeof(branch));
		seed_separator();
		seed_array(uint8_t, OP(GETV), 0, 1, OP(REG), 0, 3, OP(CONST8), 9, opcode);
		for (int left = agent_shape_of(opcode).length - 1; left > 0; left--)
			seed_number(left == 1, 1);
		seed_array(uint8_t, OP(SETV), 0, 0, OP(END));
		seed_save();
	}
}
