// SPDX-License-Identifier: GPL-2.0
#include <linux/prandom.h>

#include "rig.h"

#define CODE_ROOM 128

struct writer {
	struct rnd_state random;
	u8 code[CODE_ROOM];
	unsigned int size;
};

static u32 below(struct writer *writer, u32 limit)
{
	return prandom_u32_state(&writer->random) % limit;
}

static void put(struct writer *writer, const u8 *code, size_t size)
{
	memcpy(writer->code + writer->size, code, size);
	writer->size += size;
}

static u64 plausible_operand(struct writer *writer, u8 opcode)
{
	switch (opcode) {
	case OP(GETV)... OP(TRACEV):
		return below(writer, 2) ? RESULT : OTHER;
	case OP(IF_GOTO):
	case OP(GOTO):
		return writer->size + below(writer, 10);
	case OP(CONST64):
		return (unsigned long)writer;
	case OP(CONST16):
	case OP(TRACE16):
		return below(writer, STM_TRACE_GDB_MAX_READ);
	case OP(PICK):
		return below(writer, 3);
	default:
		return below(writer, 16);
	}
}

/* Plain noise almost never gets past the first instruction. */
static void write_plausible(struct writer *writer, const u8 *opcodes, size_t count)
{
	writer->size = 0;
	put(writer, CODE(OP(REG), BYTES16(3), NUMBER(-77), OP(GETV), BYTES16(OTHER)));
	for (int left = below(writer, 12); left--;) {
		u8 opcode = opcodes ? opcodes[below(writer, count)] : below(writer, AGENT_OPCODES);
		u64 operand = plausible_operand(writer, opcode);

		put(writer, CODE(opcode));
		for (int i = agent_shape_of(opcode).length - 2; i >= 0; i--)
			put(writer, CODE(operand >> 8 * i));
	}
	put(writer, CODE(SET_RESULT));
}

static void expect_bounded_steps(struct kunit *test, const struct agent_verifier *verifier)
{
	KUNIT_ASSERT_LE(test, verifier->count, STM_TRACE_GDB_MAX_STEPS);
	KUNIT_ASSERT_EQ(test, verifier->steps[verifier->count - 1].action, AGENT_DONE);
	for (unsigned int i = 0; i + 1 < verifier->count; i++) {
		const struct agent_step *step = &verifier->steps[i];

		if (step->target <= i || step->target >= verifier->count ||
		    step->to >= AGENT_CELLS || step->from >= AGENT_CELLS)
			KUNIT_FAIL(test, "step %u is out of bounds", i);
	}
}

static void random_code_is_refused_or_bounded(struct kunit *test)
{
	struct rig *rig = test->priv;
	u8 *beyond = rig->machine.hit + STM_TRACE_GDB_MAX_READ;
	unsigned int accepted = 0;
	struct writer writer;

	prandom_seed_state(&writer.random, 1);
	memset(beyond, 0x5a, 64);
	for (int i = 0; i < 30000; i++) {
		write_plausible(&writer, NULL, 0);
		if (i % 4 == 0)
			writer.code[below(&writer, writer.size)] = below(&writer, 256);
		if (i % 16 == 0)
			prandom_bytes_state(&writer.random, writer.code, writer.size);
		rig_clear(rig);
		rig_add(rig, writer.code, writer.size);
		if (rig_verify(rig))
			continue;
		accepted++;
		expect_bounded_steps(test, &rig->verifier);
		KUNIT_ASSERT_LE(test, rig_run(rig), STM_TRACE_GDB_MAX_READ);
		KUNIT_ASSERT_EQ(test, rig->machine.cells[AGENT_ZERO], 0);
		KUNIT_ASSERT_NULL(test, memchr_inv(beyond, 0x5a, 64));
	}
	KUNIT_EXPECT_GT(test, accepted, 3000);
}

/* A plain stack machine, for the opcodes whose steps the verifier merges or reorders. */
static u64 interpret(const u8 *code)
{
	u64 stack[STM_TRACE_GDB_MAX_DEPTH + 1], *top = stack, result = 0, other = RIG_OTHER_VALUE;

	for (const u8 *at = code; *at != OP(END);) {
		u8 opcode = *at++;
		u64 operand = 0;

		for (int i = 1; i < agent_shape_of(opcode).length; i++)
			operand = operand << 8 | *at++;
		switch (opcode) {
		case OP(ADD):
		case OP(SUB):
			top--;
			*top += opcode == OP(ADD) ? top[1] : -top[1];
			break;
		case OP(BIT_NOT):
			*top = ~*top;
			break;
		case OP(LOG_NOT):
			*top = !*top;
			break;
		case OP(IF_GOTO):
			at = *top-- ? code + operand : at;
			break;
		case OP(GOTO):
			at = code + operand;
			break;
		case OP(REG):
			*++top = operand == STM_TRACE_GDB_PC(sizeof(long)) ? RIG_ADDRESS :
									     RIG_REGISTER(operand);
			break;
		case OP(DUP):
		case OP(PICK):
			top[1] = *(top - operand);
			top++;
			break;
		case OP(POP):
			top--;
			break;
		case OP(ROT):
			swap(top[-1], top[-2]);
			swap(top[0], top[-2]);
			break;
		case OP(SWAP):
			swap(top[0], top[-1]);
			break;
		case OP(GETV):
			*++top = operand == RESULT ? result : other;
			break;
		case OP(SETV):
			*(operand == RESULT ? &result : &other) = *top;
			break;
		default:
			*++top = operand;
		}
	}
	return result;
}

static void steps_agree_with_a_stack_machine(struct kunit *test)
{
	struct rig *rig = test->priv;
	unsigned int accepted = 0;
	struct writer writer;

	prandom_seed_state(&writer.random, 2);
	for (int i = 0; i < 30000; i++) {
		write_plausible(&writer, CODE(OP(ADD), OP(ADD), OP(SUB), OP(BIT_NOT), OP(LOG_NOT),
					      OP(IF_GOTO), OP(GOTO), OP(REG), OP(DUP), OP(PICK),
					      OP(POP), OP(ROT), OP(SWAP), OP(GETV), OP(SETV),
					      OP(CONST8), OP(CONST8)));
		rig_clear(rig);
		rig_add(rig, writer.code, writer.size);
		if (rig_verify(rig))
			continue;
		accepted++;
		rig_run(rig);
		KUNIT_ASSERT_EQ_MSG(test, rig_result(rig), interpret(writer.code), "%*ph",
				    writer.size, writer.code);
	}
	KUNIT_EXPECT_GT(test, accepted, 3000);
}

static struct kunit_case cases[] = { KUNIT_CASE(random_code_is_refused_or_bounded),
				     KUNIT_CASE(steps_agree_with_a_stack_machine),
				     {} };

static struct kunit_suite suite = { .name = "gdb_random", .init = rig_init, .test_cases = cases };
kunit_test_suite(suite);
