// SPDX-License-Identifier: GPL-2.0
#include "rig.h"

static void expect_verdict(struct kunit *test, int line, const char *words)
{
	const char *verdict = rig_verify(test->priv) ?: "valid";

	KUNIT_EXPECT_NOT_NULL_MSG(test, strstr(verdict, words), "line %d: %s", line, verdict);
	rig_clear(test->priv);
}

#define EXPECT_VERDICT(words) expect_verdict(test, __LINE__, words)
#define EXPECT(words, ...) (rig_add(test->priv, CODE(__VA_ARGS__)), EXPECT_VERDICT(words))

/* Adds @count times @piece, and an end, as one expression. */
static void add_repeated(struct kunit *test, unsigned int count, const u8 *piece, size_t size)
{
	u8 *code = kunit_kmalloc(test, count * size + 1, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, code);
	for (unsigned int i = 0; i < count; i++)
		memcpy(code + i * size, piece, size);
	code[count * size] = OP(END);
	rig_add(test->priv, code, count * size + 1);
}

static void unknown_opcodes(struct kunit *test)
{
	/* Floating point is 0x01 and 0x1b to 0x1f, and printf is 0x34. */
	for (int opcode = 0; opcode < 256; opcode++)
		if (opcode < 2 || (opcode >= 0x1b && opcode <= 0x1f) || opcode == 0x31 ||
		    opcode >= 0x34)
			EXPECT("unsupported", BYTE(1), BYTE(1), opcode, OP(END));
}

static void operands(struct kunit *test)
{
	EXPECT("operand is cut short", OP(CONST32), 1, 2, OP(END));
	EXPECT("no such register", OP(REG), BYTES16(STM_TRACE_GDB_REGISTERS(sizeof(long))),
	       OP(END));
	EXPECT("no such trace variable", OP(GETV), BYTES16(1), OP(END));
	EXPECT("no such trace variable", OP(TRACEV), BYTES16(1), OP(END));
	EXPECT("no such trace variable", BYTE(1), OP(SETV), BYTES16(1), OP(END));
	EXPECT("cannot be assigned", BYTE(1), OP(SETV), BYTES16(BUILT_IN), OP(END));
	EXPECT("1 to 64 bits", BYTE(1), OP(EXT), 0, OP(END));
	EXPECT("1 to 64 bits", BYTE(1), OP(ZERO_EXT), 65, OP(END));
}

static void stack(struct kunit *test)
{
	EXPECT("underflows", OP(POP), OP(END));
	EXPECT("underflows", OP(DUP), OP(END));
	EXPECT("underflows", BYTE(1), OP(ADD), OP(END));
	EXPECT("underflows", BYTE(1), OP(PICK), 1, OP(END));
	EXPECT("underflows", BYTE(1), BYTE(1), OP(ROT), OP(END));
	add_repeated(test, STM_TRACE_GDB_MAX_DEPTH, CODE(BYTE(1)));
	EXPECT_VERDICT("valid");
	add_repeated(test, STM_TRACE_GDB_MAX_DEPTH + 1, CODE(BYTE(1)));
	EXPECT_VERDICT("deeper");
}

static void control_flow(struct kunit *test)
{
	struct rig *rig = test->priv;

	EXPECT("backwards", OP(GOTO), BYTES16(0), OP(END));
	EXPECT("backwards", BYTE(1), OP(IF_GOTO), BYTES16(0), OP(END));
	EXPECT("leaves", BYTE(1), OP(IF_GOTO), BYTES16(6), OP(END));
	EXPECT("inside an instruction", BYTE(1), OP(IF_GOTO), BYTES16(6), BYTE(OP(END)), OP(END));
	EXPECT("different stacks", BYTE(1), OP(IF_GOTO), BYTES16(7), BYTE(1), OP(END));
	EXPECT("different stacks", BYTE(1), OP(IF_GOTO), BYTES16(10), BYTE(1), OP(GOTO),
	       BYTES16(10), OP(END));
	EXPECT("cannot be reached", OP(END), OP(END));
	EXPECT("no end", BYTE(1));
	rig_add(rig, "", 0);
	EXPECT_VERDICT("no end");
	rig->location.flags = STM_TRACE_GDB_CONDITIONAL;
	EXPECT("no value", OP(END));
}

static void a_jump_into_itself(struct kunit *test)
{
	EXPECT("inside an instruction", BYTE(1), OP(IF_GOTO), BYTES16(3), OP(END));
	EXPECT("inside an instruction", BYTE(1), OP(IF_GOTO), BYTES16(4), OP(END));
}

static void sizes(struct kunit *test)
{
	struct rig *rig = test->priv;
	int i;

	EXPECT("valid", BYTE(0), OP(TRACE16), BYTES16(STM_TRACE_GDB_MAX_READ), OP(END));
	EXPECT("bytes of memory", BYTE(0), OP(TRACE16), BYTES16(STM_TRACE_GDB_MAX_READ), OP(REF8),
	       OP(END));
	EXPECT("bytes of memory", BYTE(0), NUMBER(1ULL << 32), OP(TRACE), OP(END));
	add_repeated(test, STM_TRACE_GDB_MAX_CODE / 3 + 1, CODE(BYTE(0), OP(POP)));
	EXPECT_VERDICT("longer than");
	for (i = 0; i < 6; i++)
		add_repeated(test, 200, CODE(BYTE(0), OP(BIT_NOT), OP(POP)));
	EXPECT_VERDICT("steps");
	for (i = 0; i <= STM_TRACE_GDB_MAX_EXPRESSIONS; i++)
		rig_add(rig, CODE(OP(END)));
	EXPECT_VERDICT("255 expressions");
}

#define EXPECT_AFTER(change, words) (rig->change, EXPECT_VERDICT(words))

static void layout(struct kunit *test)
{
	struct rig *rig = test->priv;

	EXPECT_VERDICT("valid");
	EXPECT_AFTER(run.word_size = 2, "run is malformed");
	EXPECT_AFTER(run.reserved = 1, "run is malformed");
	EXPECT_AFTER(run.variable_count = STM_TRACE_GDB_MAX_VARIABLES + 1, "64 trace variables");
	EXPECT_AFTER(run.location_count = STM_TRACE_GDB_MAX_LOCATIONS + 1, "256 locations");
	EXPECT_AFTER(run.location_count = STM_TRACE_GDB_MAX_LOCATIONS, "run is cut short");
	EXPECT_AFTER(run.text_size = U32_MAX, "run is cut short");
	EXPECT_AFTER(variables[1].kind = STM_TRACE_GDB_VARIABLE_KINDS, "unknown kind");
	EXPECT_AFTER(location.code_offset = U32_MAX, "outside the run");
	EXPECT_AFTER(location.code_size = sizeof(rig->code) + 1, "outside the run");
	EXPECT_AFTER(location.code_size = 1, "expression is cut short");
	EXPECT_AFTER(location.flags = STM_TRACE_GDB_CONDITIONAL, "expression is cut short");
	EXPECT_AFTER(location.flags = 0x100, "location is malformed");
	EXPECT_AFTER(location.tracepoint = 0, "location is malformed");
	EXPECT_AFTER(location.name[STM_TRACE_GDB_NAME_SIZE - 1] = 'x', "location is malformed");
	EXPECT_AFTER(location.registers = BIT_ULL(STM_TRACE_GDB_MAX_REGISTERS), "no such register");
	rig->run.word_size = 4;
	EXPECT_AFTER(location.address = BIT_ULL(32), "wider");
	rig_add(rig, CODE(BYTE(1), OP(END)));
	EXPECT_AFTER(location.code_size--, "expression is cut short");
	KUNIT_EXPECT_NOT_NULL(test, agent_verify_run((void *)rig, STM_TRACE_GDB_MAX_RUN + 1));
	KUNIT_EXPECT_NOT_NULL(test, agent_verify_run((void *)rig, sizeof(rig->run) - 1));
}

static struct kunit_case cases[] = { KUNIT_CASE(unknown_opcodes),
				     KUNIT_CASE(operands),
				     KUNIT_CASE(stack),
				     KUNIT_CASE(control_flow),
				     KUNIT_CASE(a_jump_into_itself),
				     KUNIT_CASE(sizes),
				     KUNIT_CASE(layout),
				     {} };

static struct kunit_suite suite = { .name = "gdb_verifier", .init = rig_init, .test_cases = cases };
kunit_test_suite(suite);
