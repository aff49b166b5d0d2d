/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decodes the A64 loads and stores of general registers. Inline, because every
 * traced access waits for it; free of side effects, so that KUnit can run it.
 */
#ifndef STM_MMIO_DECODE_H
#define STM_MMIO_DECODE_H

#include <linux/bitops.h>
#include <linux/types.h>

/* The stack pointer as a base, and zero anywhere else. */
#define STM_MMIO_R31 31

struct stm_mmio_insn {
	u64 address;
	u64 new_base; /* if @writeback */
	u8 base;
	u8 reg[2];
	u8 count; /* of @reg: 2 for a pair */
	u8 order; /* log2 of the bytes for each register */
	u8 sign_to; /* 32 or 64 if a load extends the sign to so many bits, or else 0 */
	bool load;
	bool ordered; /* acquires or releases */
	bool writeback;
};

static __always_inline u32 stm_mmio_bits(u32 opcode, unsigned int high, unsigned int low)
{
	return opcode >> low & GENMASK(high - low, 0);
}

static __always_inline s64 stm_mmio_signed_bits(u32 opcode, unsigned int high, unsigned int low)
{
	return sign_extend64(opcode >> low, high - low);
}

static __always_inline u64 stm_mmio_register(const u64 *regs, unsigned int number)
{
	return number == STM_MMIO_R31 ? 0 : regs[number];
}

/* Bits 23:22 of most single transfers. The combinations left over are prefetches or undefined. */
static __always_inline bool stm_mmio_decode_direction(u32 opcode, struct stm_mmio_insn *insn)
{
	u32 opc = stm_mmio_bits(opcode, 23, 22);

	insn->load = opc;
	if (opc < 2)
		return true;
	insn->sign_to = opc == 2 ? 64 : 32;
	return 8 << insn->order < insn->sign_to;
}

/* Single transfers and pairs number their indexing modes alike: 1 is post-index, 3 pre-index. */
static __always_inline bool stm_mmio_decode_index(u32 mode, s64 offset, struct stm_mmio_insn *insn)
{
	insn->writeback = mode & 1;
	insn->new_base = insn->address + offset;
	if (mode != 1)
		insn->address += offset;
	/* The architecture leaves open what becomes of a register that is both. */
	return !insn->writeback ||
	       (insn->base != insn->reg[0] && insn->base != insn->reg[insn->count - 1]);
}

static __always_inline bool stm_mmio_decode_register_offset(u32 opcode, const u64 *regs,
							    struct stm_mmio_insn *insn)
{
	u64 offset = stm_mmio_register(regs, stm_mmio_bits(opcode, 20, 16));
	u32 option = stm_mmio_bits(opcode, 15, 13);

	if (!(option & 1))
		offset = option & 4 ? (u64)(s32)offset : (u32)offset;
	insn->address += offset << (opcode & BIT(12) ? insn->order : 0);
	return option & 2;
}

static __always_inline bool stm_mmio_decode_pair(u32 opcode, struct stm_mmio_insn *insn)
{
	u32 opc = stm_mmio_bits(opcode, 31, 30), mode = stm_mmio_bits(opcode, 24, 23);

	insn->count = 2;
	insn->reg[1] = stm_mmio_bits(opcode, 14, 10);
	insn->load = opcode & BIT(22);
	insn->order = opc == 2 ? 3 : 2;
	insn->sign_to = opc == 1 ? 64 : 0;
	/* Of the signed forms only LDPSW is a plain transfer. */
	if (opc == 3 || (opc == 1 && (!insn->load || !mode)))
		return false;
	if (insn->load && insn->reg[0] == insn->reg[1])
		return false;
	return stm_mmio_decode_index(
		mode, stm_mmio_signed_bits(opcode, 21, 15) * (1 << insn->order), insn);
}

/*
 * @regs holds X0 to X30. Returns false for anything but a plain transfer:
 * exclusives, atomics, SIMD, unprivileged forms, and accesses to the stack.
 */
static __always_inline bool stm_mmio_decode(u32 opcode, const u64 *regs, struct stm_mmio_insn *insn)
{
	u32 mode = stm_mmio_bits(opcode, 11, 10);

	*insn = (struct stm_mmio_insn){
		.base = stm_mmio_bits(opcode, 9, 5),
		.reg[0] = stm_mmio_bits(opcode, 4, 0),
		.count = 1,
		.order = stm_mmio_bits(opcode, 31, 30),
	};
	if (insn->base == STM_MMIO_R31)
		return false;
	insn->address = regs[insn->base];

	/* LDR, STR: scaled offset */
	if (likely((opcode & 0x3f000000) == 0x39000000)) {
		insn->address += stm_mmio_bits(opcode, 21, 10) << insn->order;
		return stm_mmio_decode_direction(opcode, insn);
	}
	/* LDUR, STUR, and LDR, STR with writeback. Mode 2 is LDTR and STTR. */
	if ((opcode & 0x3f200000) == 0x38000000)
		return mode != 2 && stm_mmio_decode_direction(opcode, insn) &&
		       stm_mmio_decode_index(mode, stm_mmio_signed_bits(opcode, 20, 12), insn);
	/* LDR, STR: register offset */
	if ((opcode & 0x3f200c00) == 0x38200800)
		return stm_mmio_decode_direction(opcode, insn) &&
		       stm_mmio_decode_register_offset(opcode, regs, insn);
	/* LDP, STP, LDNP, STNP, LDPSW */
	if ((opcode & 0x3e000000) == 0x28000000)
		return stm_mmio_decode_pair(opcode, insn);

	insn->ordered = true;
	/* LDAR, STLR, LDLAR, STLLR */
	if ((opcode & 0x3fbf7c00) == 0x089f7c00) {
		insn->load = opcode & BIT(22);
		return true;
	}
	/* LDAPR */
	if ((opcode & 0x3ffffc00) == 0x38bfc000) {
		insn->load = true;
		return true;
	}
	/* LDAPUR, STLUR */
	if ((opcode & 0x3f200c00) == 0x19000000) {
		insn->address += stm_mmio_signed_bits(opcode, 20, 12);
		return stm_mmio_decode_direction(opcode, insn);
	}
	return false;
}

/* What a load leaves in its register, given the zero-extended @value from the bus. */
static __always_inline u64 stm_mmio_loaded(const struct stm_mmio_insn *insn, u64 value)
{
	if (likely(!insn->sign_to))
		return value;
	value = sign_extend64(value, (8 << insn->order) - 1);
	return insn->sign_to == 32 ? (u32)value : value;
}

/* For any instruction that can fault on data: a mask of the registers that hold its pointers. */
static inline unsigned long stm_mmio_pointer_registers(u32 opcode)
{
	unsigned long rt = BIT(stm_mmio_bits(opcode, 4, 0));

	/* DC, IC */
	if ((opcode & 0xfff80000) == 0xd5080000)
		return rt;
	/* CPY, and SET, which has no source */
	if ((opcode & 0xfb200c00) == 0x19000400)
		return stm_mmio_bits(opcode, 23, 22) == 3 ? rt :
							    rt | BIT(stm_mmio_bits(opcode, 20, 16));
	return BIT(stm_mmio_bits(opcode, 9, 5));
}

#endif
