// SPDX-License-Identifier: GPL-2.0
/* The instruction decoder, on encodings that the assembler makes. */
#include <kunit/test.h>

#include "decode.h"

#define OPCODE(text)                                                              \
	({                                                                        \
		const u32 *at;                                                    \
		asm(".arch armv8.5-a+memtag+sve\n"                                \
		    ".pushsection .rodata\n.balign 4\n1: " text "\n.popsection\n" \
		    "adrp %0, 1b\nadd %0, %0, :lo12:1b"                           \
		    : "=r"(at));                                                  \
		*at;                                                              \
	})

#define X1 0xffff800012340000ULL
#define X2 0x1fffffff0ULL /* as W2: 0xfffffff0, or -16 */
#define X30 0xffff8000abcd0000ULL

static const u64 regs[31] = { [1] = X1, [2] = X2, [30] = X30 };

static void expect_decoded(struct kunit *test, const char *text, u32 opcode,
			   struct stm_mmio_insn expected)
{
	struct stm_mmio_insn insn;

	KUNIT_ASSERT_TRUE_MSG(test, stm_mmio_decode(opcode, regs, &insn), "%s", text);
#define SAME(member) KUNIT_EXPECT_EQ_MSG(test, insn.member, expected.member, "%s", text)
	expected.count = expected.count ?: 1;
	expected.base = expected.base ?: 1;
	expected.writeback = expected.new_base;
	SAME(address);
	SAME(base);
	SAME(count);
	SAME(reg[0]);
	SAME(reg[1]);
	SAME(order);
	SAME(sign_to);
	SAME(load);
	SAME(ordered);
	SAME(writeback);
	if (expected.writeback)
		SAME(new_base);
}

#define EXPECT(text, bytes, at, ...)      \
	expect_decoded(                   \
		test, text, OPCODE(text), \
		(struct stm_mmio_insn){ .order = ilog2(bytes), .address = at, __VA_ARGS__ })
#define LOAD(text, bytes, at, ...) EXPECT(text, bytes, at, .load = true, __VA_ARGS__)
#define STORE EXPECT

/* Each single transfer into or from register 0, with one addressing mode. */
#define EVERY_WIDTH(ld, st, operand, at, ...)                   \
	do {                                                    \
		STORE(st "b w0, " operand, 1, at, __VA_ARGS__); \
		STORE(st "h w0, " operand, 2, at, __VA_ARGS__); \
		STORE(st " w0, " operand, 4, at, __VA_ARGS__);  \
		STORE(st " x0, " operand, 8, at, __VA_ARGS__);  \
		LOAD(ld "b w0, " operand, 1, at, __VA_ARGS__);  \
		LOAD(ld "h w0, " operand, 2, at, __VA_ARGS__);  \
		LOAD(ld " w0, " operand, 4, at, __VA_ARGS__);   \
		LOAD(ld " x0, " operand, 8, at, __VA_ARGS__);   \
	} while (0)

#define EVERY_FORM(ld, st, operand, at, ...)                                   \
	do {                                                                   \
		EVERY_WIDTH(ld, st, operand, at, __VA_ARGS__);                 \
		LOAD(ld "sb w0, " operand, 1, at, .sign_to = 32, __VA_ARGS__); \
		LOAD(ld "sb x0, " operand, 1, at, .sign_to = 64, __VA_ARGS__); \
		LOAD(ld "sh w0, " operand, 2, at, .sign_to = 32, __VA_ARGS__); \
		LOAD(ld "sh x0, " operand, 2, at, .sign_to = 64, __VA_ARGS__); \
		LOAD(ld "sw x0, " operand, 4, at, .sign_to = 64, __VA_ARGS__); \
	} while (0)

static void scaled_offsets(struct kunit *test)
{
	EVERY_FORM("ldr", "str", "[x1]", X1);
	EVERY_FORM("ldr", "str", "[x1, #4088]", X1 + 4088);
	LOAD("ldr x29, [x30, #32760]", 8, X30 + 32760, .reg = { 29 }, .base = 30);
	LOAD("ldr w1, [x1]", 4, X1, .reg = { 1 });
	STORE("str wzr, [x1, #4]", 4, X1 + 4, .reg = { 31 });
}

static void unscaled_offsets(struct kunit *test)
{
	EVERY_FORM("ldur", "stur", "[x1, #255]", X1 + 255);
	EVERY_FORM("ldur", "stur", "[x1, #-256]", X1 - 256);
}

static void writeback(struct kunit *test)
{
	EVERY_FORM("ldr", "str", "[x1, #-8]!", X1 - 8, .new_base = X1 - 8);
	EVERY_FORM("ldr", "str", "[x1], #24", X1, .new_base = X1 + 24);
}

static void register_offsets(struct kunit *test)
{
	EVERY_FORM("ldr", "str", "[x1, x2]", X1 + X2);
	EVERY_FORM("ldr", "str", "[x1, w2, uxtw]", X1 + 0xfffffff0);
	EVERY_FORM("ldr", "str", "[x1, w2, sxtw]", X1 - 16);
	LOAD("ldr w0, [x1, x2, sxtx]", 4, X1 + X2);
	LOAD("ldr w0, [x1, xzr]", 4, X1);
	LOAD("ldrb w0, [x1, x2, lsl #0]", 1, X1 + X2);
	LOAD("ldrh w0, [x1, w2, uxtw #1]", 2, X1 + 0x1ffffffe0);
	STORE("str w0, [x1, w2, sxtw #2]", 4, X1 - 64);
	STORE("str x0, [x1, x2, lsl #3]", 8, X1 + X2 * 8);
}

#define PAIR .count = 2, .reg = { 3, 4 }

static void pairs(struct kunit *test)
{
	LOAD("ldp w3, w4, [x1, #252]", 4, X1 + 252, PAIR);
	LOAD("ldp x3, x4, [x1, #-512]", 8, X1 - 512, PAIR);
	LOAD("ldp x3, x4, [x1], #16", 8, X1, PAIR, .new_base = X1 + 16);
	LOAD("ldnp x3, x4, [x1, #8]", 8, X1 + 8, PAIR);
	LOAD("ldpsw x3, x4, [x1, #-4]!", 4, X1 - 4, PAIR, .sign_to = 64, .new_base = X1 - 4);
	LOAD("ldp x1, x2, [x1]", 8, X1, .count = 2, .reg = { 1, 2 });
	STORE("stp w3, w4, [x1], #-8", 4, X1, PAIR, .new_base = X1 - 8);
	STORE("stp x3, x4, [x1, #504]!", 8, X1 + 504, PAIR, .new_base = X1 + 504);
	STORE("stnp w3, w4, [x1]", 4, X1, PAIR);
	STORE("stp xzr, xzr, [x1]", 8, X1, .count = 2, .reg = { 31, 31 });
}

static void acquire_and_release(struct kunit *test)
{
	EVERY_WIDTH("ldar", "stlr", "[x1]", X1, .ordered = true);
	EVERY_WIDTH("ldlar", "stllr", "[x1]", X1, .ordered = true);
	EVERY_WIDTH("ldapr", "stlr", "[x1]", X1, .ordered = true);
	EVERY_FORM("ldapur", "stlur", "[x1, #-8]", X1 - 8, .ordered = true);
}

#define REFUSED(text) KUNIT_EXPECT_FALSE_MSG(test, stm_mmio_decode(OPCODE(text), regs, &insn), text)

static void all_else_is_refused(struct kunit *test)
{
	struct stm_mmio_insn insn;

	REFUSED("ldxr w0, [x1]");
	REFUSED("ldaxr x0, [x1]");
	REFUSED("stlxr w3, w0, [x1]");
	REFUSED("ldxp x0, x3, [x1]");
	REFUSED("cas w0, w3, [x1]");
	REFUSED("casal xzr, x3, [x1]");
	REFUSED("ldadd w0, w3, [x1]");
	REFUSED("swpa wzr, w3, [x1]");
	REFUSED("ldtr w0, [x1]");
	REFUSED("sttrb w0, [x1]");
	REFUSED("ldraa x0, [x1]");
	REFUSED("ldr q0, [x1]");
	REFUSED("str s0, [x1, x2]");
	REFUSED("stur d0, [x1, #1]");
	REFUSED("stp d0, d1, [x1]");
	REFUSED("ld1 {v0.4s}, [x1]");
	REFUSED("ldr z0, [x1]");
	REFUSED("prfm pldl1keep, [x1]");
	REFUSED("prfum pldl1keep, [x1, #1]");
	REFUSED("prfm pldl1keep, [x1, x2]");
	REFUSED("stgp x0, x3, [x1]");
	REFUSED("ldg x0, [x1]");
	REFUSED("dc zva, x1");
	REFUSED("ldr x0, .");
	REFUSED("ldr x0, [sp]");
	REFUSED("add x0, x1, #1");
}

/* The assembler warns of these, so each is a legal one with register 1 put in. */
static void unpredictable_forms_are_refused(struct kunit *test)
{
	struct stm_mmio_insn insn;

	KUNIT_EXPECT_FALSE(test, stm_mmio_decode(OPCODE("ldr x0, [x1], #8") | 1, regs, &insn));
	KUNIT_EXPECT_FALSE(test,
			   stm_mmio_decode(OPCODE("stp x3, x0, [x1, #8]!") | 1 << 10, regs, &insn));
	KUNIT_EXPECT_FALSE(test, stm_mmio_decode(OPCODE("ldp x0, x1, [x2]") | 1, regs, &insn));
}

static u64 loaded(u32 opcode, u64 value)
{
	struct stm_mmio_insn insn;

	stm_mmio_decode(opcode, regs, &insn);
	return stm_mmio_loaded(&insn, value);
}

static void loads_extend_as_the_cpu_does(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, loaded(OPCODE("ldrb w0, [x1]"), 0x80), 0x80);
	KUNIT_EXPECT_EQ(test, loaded(OPCODE("ldrsb w0, [x1]"), 0x80), 0xffffff80);
	KUNIT_EXPECT_EQ(test, loaded(OPCODE("ldrsb x0, [x1]"), 0x7f), 0x7f);
	KUNIT_EXPECT_EQ(test, loaded(OPCODE("ldrsh x0, [x1]"), 0x8001), 0xffffffffffff8001);
	KUNIT_EXPECT_EQ(test, loaded(OPCODE("ldrsw x0, [x1]"), 0x80000000), 0xffffffff80000000);
}

static void pointers_of_other_instructions(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, stm_mmio_pointer_registers(OPCODE("stxr w3, w0, [x7]")), BIT(7));
	KUNIT_EXPECT_EQ(test, stm_mmio_pointer_registers(OPCODE("ld1 {v0.4s}, [x9]")), BIT(9));
	KUNIT_EXPECT_EQ(test, stm_mmio_pointer_registers(OPCODE("dc zva, x5")), BIT(5));
}

static struct kunit_case decode_cases[] = {
	KUNIT_CASE(scaled_offsets),
	KUNIT_CASE(unscaled_offsets),
	KUNIT_CASE(writeback),
	KUNIT_CASE(register_offsets),
	KUNIT_CASE(pairs),
	KUNIT_CASE(acquire_and_release),
	KUNIT_CASE(all_else_is_refused),
	KUNIT_CASE(unpredictable_forms_are_refused),
	KUNIT_CASE(loads_extend_as_the_cpu_does),
	KUNIT_CASE(pointers_of_other_instructions),
	{},
};

static struct kunit_suite decode_suite = {
	.name = "stm_mmio_decode",
	.test_cases = decode_cases,
};

kunit_test_suite(decode_suite);

MODULE_DESCRIPTION("Tests of the MMIO tracer's instruction decoder");
MODULE_LICENSE("GPL");
