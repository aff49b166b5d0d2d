// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "../../../drivers/misc/stm_trace/sources/gdb/memory.c"
#include "rig.h"

int rig_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct rig), GFP_KERNEL);
	if (!test->priv)
		return -ENOMEM;
	rig_clear(test->priv);
	return 0;
}

void rig_clear(struct rig *rig)
{
	rig->run = (struct stm_trace_gdb_run){
		.word_size = sizeof(long),
		.variable_count = ARRAY_SIZE(rig->variables),
		.location_count = 1,
	};
	rig->variables[0] = (struct stm_trace_gdb_variable){ .number = RESULT };
	rig->variables[1] = (struct stm_trace_gdb_variable){ .number = OTHER };
	rig->variables[2] =
		(struct stm_trace_gdb_variable){ .number = BUILT_IN, .kind = STM_TRACE_GDB_CPU };
	rig->location = (struct stm_trace_gdb_location){
		.address = RIG_ADDRESS,
		.tracepoint = 1,
		.code_offset = offsetof(struct rig, code),
	};
}

void rig_add(struct rig *rig, const u8 *code, size_t size)
{
	u8 *at = rig->code + rig->location.code_size;

	at[0] = size;
	at[1] = size >> 8;
	memcpy(at + 2, code, size);
	rig->location.code_size += 2 + size;
}

const char *rig_verify(struct rig *rig)
{
	/* Through the whole rig, so that the compiler knows what follows the run. */
	const struct stm_trace_gdb_run *run = (const void *)rig;

	return agent_verify_run(run, offsetof(struct rig, verifier)) ?:
		       agent_verify_location(&rig->verifier, run, 0);
}

int rig_run(struct rig *rig)
{
	struct agent_machine *machine = &rig->machine;
	u64 left = rig->verifier.needs.registers;
	u8 *end;

	/* What the steps did not ask for is rubbish. */
	memset(machine->cells + 1, 0xa5, sizeof(machine->cells) - sizeof(u64));
	while (left) {
		unsigned int i = agent_take_bit(&left);

		machine->cells[AGENT_REGISTER(i)] = RIG_REGISTER(i);
	}
	machine->cells[AGENT_VARIABLE(0)] = 0;
	if (rig->verifier.needs.variables & BIT(1))
		machine->cells[AGENT_VARIABLE(1)] = RIG_OTHER_VALUE;
	memset(&machine->outcome, 0, sizeof(machine->outcome));
	machine->passes_left = &rig->passes;

	pagefault_disable();
	end = agent_run(machine, rig->verifier.steps, machine->cells, machine->hit);
	pagefault_enable();
	return end ? end - machine->hit : -1;
}

int rig_evaluate(struct kunit *test, const u8 *code, size_t size)
{
	struct rig *rig = test->priv;

	rig_clear(rig);
	rig_add(rig, code, size);
	KUNIT_ASSERT_STREQ(test, rig_verify(rig) ?: "valid", "valid");
	return rig_run(rig);
}

MODULE_DESCRIPTION("Tests of the verifier and interpreter for GDB tracepoints");
MODULE_LICENSE("GPL");
