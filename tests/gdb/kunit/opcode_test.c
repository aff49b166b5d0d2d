// SPDX-License-Identifier: GPL-2.0
#include "rig.h"

static void expect_value(struct kunit *test, int line, u64 expected, const u8 *code, size_t size)
{
	struct rig *rig = test->priv;

	rig_evaluate(test, code, size);
	KUNIT_EXPECT_FALSE_MSG(test, rig->machine.failed, "line %d", line);
	KUNIT_EXPECT_EQ_MSG(test, rig_result(rig), expected, "line %d", line);
}

#define EXPECT_VALUE(expected, ...) \
	expect_value(test, __LINE__, expected, CODE(__VA_ARGS__, SET_RESULT))

static void binary_operators(struct kunit *test)
{
	static const struct {
		u8 opcode;
		s64 a, b, result;
	} rows[] = {
		{ OP(ADD), 0xffffffff, 2, 0x100000001 },
		{ OP(SUB), 2, 5, -3 },
		{ OP(MUL), -3, 0x100000000, -0x300000000 },
		{ OP(DIV_SIGNED), -7, 2, -3 },
		{ OP(DIV_SIGNED), -7, -2, 3 },
		{ OP(DIV_SIGNED), S64_MIN, -1, S64_MIN },
		{ OP(DIV_UNSIGNED), -8, 0x200000000, 0x7fffffff },
		{ OP(REM_SIGNED), -7, 2, -1 },
		{ OP(REM_SIGNED), 7, -2, 1 },
		{ OP(REM_SIGNED), S64_MIN, -1, 0 },
		{ OP(REM_UNSIGNED), -1, 10, 5 },
		{ OP(LSH), 3, 62, -0x4000000000000000 },
		{ OP(LSH), 1, 64, 0 },
		{ OP(RSH_SIGNED), -16, 2, -4 },
		{ OP(RSH_SIGNED), -16, 0x100000000, -1 },
		{ OP(RSH_UNSIGNED), -1, 60, 15 },
		{ OP(RSH_UNSIGNED), -1, 64, 0 },
		{ OP(BIT_AND), 12, 10, 8 },
		{ OP(BIT_OR), 12, 10, 14 },
		{ OP(BIT_XOR), 12, 10, 6 },
		{ OP(EQUAL), 5, 5, 1 },
		{ OP(EQUAL), 5, 0x100000005, 0 },
		{ OP(LESS_SIGNED), -1, 1, 1 },
		{ OP(LESS_SIGNED), 1, 1, 0 },
		{ OP(LESS_UNSIGNED), -1, 1, 0 },
		{ OP(LESS_UNSIGNED), 1, -1, 1 },
	};

	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		EXPECT_VALUE(rows[i].result, NUMBER(rows[i].a), NUMBER(rows[i].b), rows[i].opcode);
		/* With operands that the verifier cannot merge into the step. */
		EXPECT_VALUE(rows[i].result, NUMBER(rows[i].b), NUMBER(rows[i].a), OP(SWAP),
			     rows[i].opcode);
	}
}

static void unary_operators(struct kunit *test)
{
	EXPECT_VALUE(1, BYTE(0), OP(LOG_NOT));
	EXPECT_VALUE(0, NUMBER(1ULL << 40), OP(LOG_NOT));
	EXPECT_VALUE(-6, BYTE(5), OP(BIT_NOT));
	EXPECT_VALUE(-128, BYTE(0x80), OP(EXT), 8);
	EXPECT_VALUE(0x7f, NUMBER(0xf7f), OP(EXT), 8);
	EXPECT_VALUE(-2, NUMBER(-2), OP(EXT), 64);
	EXPECT_VALUE(0x1ffffffff, NUMBER(-1), OP(ZERO_EXT), 33);
	EXPECT_VALUE(-1, NUMBER(-1), OP(ZERO_EXT), 64);
}

static void constants_and_registers(struct kunit *test)
{
	unsigned int pc = STM_TRACE_GDB_PC(sizeof(long));

	EXPECT_VALUE(0xfe, OP(CONST8), 0xfe);
	EXPECT_VALUE(0xfedc, OP(CONST16), 0xfe, 0xdc);
	EXPECT_VALUE(0xfedcba98, OP(CONST32), 0xfe, 0xdc, 0xba, 0x98);
	EXPECT_VALUE(0xfedcba9876543210, OP(CONST64), 0xfe, 0xdc, 0xba, 0x98, 0x76, 0x54, 0x32,
		     0x10);
	for (int i = 0; i < STM_TRACE_GDB_REGISTERS(sizeof(long)); i++)
		EXPECT_VALUE(i == pc ? RIG_ADDRESS : RIG_REGISTER(i), OP(REG), BYTES16(i));
}

/* Turns the top three into the digits of a number, the top last. */
#define DIGITS OP(SWAP), BYTE(10), OP(MUL), OP(ADD), OP(SWAP), BYTE(100), OP(MUL), OP(ADD)

static void stack_operators(struct kunit *test)
{
	EXPECT_VALUE(122, BYTE(1), BYTE(2), OP(DUP), DIGITS);
	EXPECT_VALUE(123, BYTE(1), BYTE(2), BYTE(3), BYTE(4), OP(POP), DIGITS);
	EXPECT_VALUE(132, BYTE(1), BYTE(2), BYTE(3), OP(SWAP), DIGITS);
	EXPECT_VALUE(231, BYTE(1), BYTE(2), BYTE(3), OP(PICK), 2, DIGITS);
	EXPECT_VALUE(312, BYTE(1), BYTE(2), BYTE(3), OP(ROT), DIGITS);
}

static void jumps(struct kunit *test)
{
	for (int taken = 0; taken < 2; taken++)
		EXPECT_VALUE(taken ? 23 : 13, BYTE(taken), OP(IF_GOTO), BYTES16(10), BYTE(10),
			     OP(GOTO), BYTES16(12), BYTE(20), BYTE(3), OP(ADD));
	/* An early end. */
	EXPECT_VALUE(4, BYTE(0), OP(IF_GOTO), BYTES16(11), BYTE(4), SET_RESULT, BYTE(5));
}

static void variables(struct kunit *test)
{
	EXPECT_VALUE(RIG_OTHER_VALUE, OP(GETV), BYTES16(OTHER));
	EXPECT_VALUE(6, BYTE(3), OP(SETV), BYTES16(OTHER), OP(GETV), BYTES16(OTHER), OP(ADD));
	/* A value that was pushed before an assignment stays as it was. */
	EXPECT_VALUE(RIG_OTHER_VALUE, OP(GETV), BYTES16(OTHER), BYTE(3), OP(SETV), BYTES16(OTHER),
		     OP(POP));
	EXPECT_VALUE(8, BYTE(8), OP(TRACEV), BYTES16(OTHER));
}

static const u8 sample[] = "\x81\x82\x83\x84\x85\x86\x87\x88\x89text\0more";

static void expect_bytes(struct kunit *test, int line, int count, const u8 *code, size_t size)
{
	struct rig *rig = test->priv;

	KUNIT_EXPECT_EQ_MSG(test, rig_evaluate(test, code, size), count, "line %d", line);
	KUNIT_EXPECT_MEMEQ_MSG(test, rig->machine.hit, sample, count, "line %d", line);
}

#define EXPECT_BYTES(count, ...) \
	expect_bytes(test, __LINE__, count, CODE(POINTER(sample), __VA_ARGS__, OP(END)))

static void loads(struct kunit *test)
{
	EXPECT_VALUE(0x82, POINTER(sample + 1), OP(REF8));
	EXPECT_VALUE(0x8382, POINTER(sample + 1), OP(REF16));
	EXPECT_VALUE(0x85848382, POINTER(sample), BYTE(1), OP(ADD), OP(REF32));
	EXPECT_VALUE(0x8988878685848382, POINTER(sample + 1), OP(REF64));
	EXPECT_BYTES(4, OP(REF32));
	EXPECT_BYTES(8, OP(TRACE_QUICK), 8, OP(REF64));
}

static void collections(struct kunit *test)
{
	EXPECT_BYTES(11, BYTE(11), OP(TRACE));
	EXPECT_BYTES(0, BYTE(0), OP(TRACE));
	EXPECT_BYTES(6, BYTE(2), BYTE(3), OP(MUL), OP(TRACE));
	EXPECT_BYTES(3, OP(TRACE_QUICK), 3);
	EXPECT_BYTES(17, OP(TRACE16), BYTES16(17));
	EXPECT_BYTES(14, BYTE(200), OP(TRACENZ));
	EXPECT_BYTES(14, NUMBER(-1), OP(TRACENZ));
	EXPECT_BYTES(5, BYTE(5), OP(TRACENZ));
	EXPECT_VALUE((unsigned long)sample, POINTER(sample), OP(TRACE_QUICK), 3);
}

static void an_error_ends_only_its_expression(struct kunit *test)
{
	struct rig *rig = test->priv;

	for (u8 opcode = OP(DIV_SIGNED); opcode <= OP(REM_UNSIGNED); opcode++) {
		rig_evaluate(test, CODE(BYTE(1), BYTE(0), opcode, BYTE(9), SET_RESULT));
		KUNIT_EXPECT_TRUE(test, rig->machine.failed);
		KUNIT_EXPECT_EQ(test, rig_result(rig), 0);
	}
	rig_clear(rig);
	rig_add(rig, CODE(BYTE(8), OP(REF32), BYTE(9), SET_RESULT));
	rig_add(rig, CODE(POINTER(sample), BYTE(1), OP(BIT_NOT), OP(TRACE), OP(END)));
	rig_add(rig, CODE(POINTER(sample), OP(REF16), OP(END)));
	KUNIT_ASSERT_NULL(test, rig_verify(rig));
	KUNIT_EXPECT_EQ(test, rig_run(rig), 2);
	KUNIT_EXPECT_EQ(test, rig->machine.fault_count, 1);
	KUNIT_EXPECT_EQ(test, rig_result(rig), 0);
}

static void only_hits_that_meet_the_condition_pass(struct kunit *test)
{
	struct rig *rig = test->priv;

	atomic64_set(&rig->passes, 2);
	for (int i = 0; i < 6; i++) {
		rig_clear(rig);
		rig->location.flags = STM_TRACE_GDB_CONDITIONAL;
		rig->location.pass_count = 2;
		rig_add(rig, CODE(BYTE(i % 2), OP(END)));
		rig_add(rig, CODE(BYTE(1), SET_RESULT));
		KUNIT_ASSERT_NULL(test, rig_verify(rig));
		KUNIT_EXPECT_EQ(test, rig_run(rig), i == 1 || i == 3 ? 0 : -1);
		KUNIT_EXPECT_EQ(test, rig_result(rig), i == 1 || i == 3);
		KUNIT_EXPECT_EQ(test, rig->machine.last_pass, i == 3);
	}
}

static struct kunit_case cases[] = { KUNIT_CASE(binary_operators),
				     KUNIT_CASE(unary_operators),
				     KUNIT_CASE(constants_and_registers),
				     KUNIT_CASE(stack_operators),
				     KUNIT_CASE(jumps),
				     KUNIT_CASE(variables),
				     KUNIT_CASE(loads),
				     KUNIT_CASE(collections),
				     KUNIT_CASE(an_error_ends_only_its_expression),
				     KUNIT_CASE(only_hits_that_meet_the_condition_pass),
				     {} };

static struct kunit_suite suite = { .name = "gdb_opcodes", .init = rig_init, .test_cases = cases };
kunit_test_suite(suite);
