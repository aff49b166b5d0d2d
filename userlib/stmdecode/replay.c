// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <stm_trace/agent_run.h>
#include "bytes.h"
#include "replay.h"

struct agent_machine {
	struct replay *replay;
	const struct replay_program *program;
	/* The record's unread memory ends where its faults begin. */
	const uint8_t *at, *end;
	const uint8_t *next_fault, *faults_end;
	bool malformed;
};

/* A 32-bit kernel ignores an address's upper half. */
static uint64_t to_address(const struct agent_machine *machine, uint64_t value)
{
	return machine->program->run->word_size == 4 ? (uint32_t)value : value;
}

static bool faulted(struct agent_machine *machine, const struct agent_step *step)
{
	if (machine->next_fault == machine->faults_end ||
	    load_le(machine->next_fault, 2) != (uint64_t)(step - machine->program->steps))
		return false;
	machine->next_fault += 2;
	return true;
}

static bool take(struct agent_machine *machine, void *to, size_t size)
{
	if (size > (size_t)(machine->end - machine->at)) {
		machine->malformed = true;
		return false;
	}
	memcpy(to, machine->at, size);
	machine->at += size;
	return true;
}

AGENT_INLINE bool agent_read(struct agent_machine *machine, const struct agent_step *step, __u8 *to,
			     __u64 address, unsigned int size)
{
	struct replay *replay = machine->replay;

	if (faulted(machine, step) || !take(machine, to, size))
		return false;
	replay->memory[replay->hit.memory_count++] =
		(struct stmdecode_memory){ to_address(machine, address), to, size };
	return true;
}

AGENT_INLINE unsigned int agent_read_string(struct agent_machine *machine,
					    const struct agent_step *step, __u8 *to, __u64 address,
					    unsigned int size)
{
	size_t length = strnlen((const char *)machine->at, machine->end - machine->at);

	size = MIN(size, length + 1);
	return agent_read(machine, step, to, address, size) ? size : 0;
}

AGENT_INLINE void agent_collect_variable(struct agent_machine *machine, unsigned int index,
					 __u64 value)
{
	machine->replay->hit.known_variables |= 1ULL << index;
	machine->replay->hit.variables[index] = value;
}

AGENT_INLINE bool agent_pass(struct agent_machine *machine __maybe_unused)
{
	return true;
}

AGENT_INLINE void agent_fail(struct agent_machine *machine,
			     const struct agent_step *step __maybe_unused, enum agent_error error,
			     __u64 address)
{
	struct stmdecode_hit *hit = &machine->replay->hit;

	if (hit->errors++)
		return;
	if (error == AGENT_DIVISION_BY_ZERO)
		strcpy(hit->error, "division by zero");
	else
		snprintf(hit->error, sizeof(hit->error), "%s memory at 0x%" PRIx64,
			 error == AGENT_FAULT ? "cannot read" : "no room in the hit for the",
			 to_address(machine, address));
}

static void take_inputs(struct agent_machine *machine, __u64 *cells)
{
	const struct replay_program *program = machine->program;
	unsigned int word_size = program->run->word_size;
	struct stmdecode_hit *hit = &machine->replay->hit;
	struct agent_needs left = program->needs;

	hit->known_registers = left.registers | 1ULL << STM_TRACE_GDB_PC(word_size);
	hit->registers[STM_TRACE_GDB_PC(word_size)] = program->location->address;
	while (left.registers) {
		unsigned int i = agent_take_bit(&left.registers);

		take(machine, &hit->registers[i], word_size);
		cells[AGENT_REGISTER(i)] = hit->registers[i];
	}
	while (left.variables)
		take(machine, &cells[AGENT_VARIABLE(agent_take_bit(&left.variables))], 8);
}

bool replay_hit(struct replay *replay, const struct replay_program *program, const uint8_t *record,
		size_t size)
{
	struct agent_machine machine = { .replay = replay, .program = program };
	__u64 cells[AGENT_CELLS] = {};
	size_t faults_size;

	if (size < sizeof(struct stm_trace_gdb_hit))
		return false;
	faults_size = 2 * (uint8_t)LOAD_MEMBER(record, stm_trace_gdb_hit, id_and_faults);
	if (size - sizeof(struct stm_trace_gdb_hit) < faults_size)
		return false;
	machine.at = record + sizeof(struct stm_trace_gdb_hit);
	machine.faults_end = record + size;
	machine.end = machine.faults_end - faults_size;
	machine.next_fault = machine.end;

	replay->context = LOAD_MEMBER(record, stm_trace_gdb_hit, context);
	replay->hit = (struct stmdecode_hit){
		.run = program->run,
		.run_size = program->run_size,
		.location = program->location,
		.memory = replay->memory,
		.size = size,
	};
	take_inputs(&machine, cells);
	return agent_run(&machine, program->steps, cells, replay->bytes) && !machine.malformed &&
	       machine.at == machine.end && machine.next_fault == machine.faults_end;
}
