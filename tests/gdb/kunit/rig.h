/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's verifier and interpreter, on one location and with no probe. */
#ifndef RIG_H
#define RIG_H

#include <kunit/test.h>
#include <stm_trace/agent_verify.h>

#include "../../../drivers/misc/stm_trace/sources/gdb/machine.h"

#define OP(name) AGENT_OP_##name
#define CODE(...) (const u8[]){ __VA_ARGS__ }, sizeof((const u8[]){ __VA_ARGS__ })
#define BYTES16(x) (u8)((x) >> 8), (u8)(x)
#define BYTES32(x) BYTES16((x) >> 16), BYTES16(x)
#define BYTE(x) OP(CONST8), (x)
#define NUMBER(x) OP(CONST64), BYTES32((u64)(x) >> 32), BYTES32((u64)(x))
#define POINTER(x) NUMBER((unsigned long)(x))

/* The variables' numbers. The first two are the user's. */
#define RESULT 7
#define OTHER 300
#define BUILT_IN 9
#define SET_RESULT OP(SETV), BYTES16(RESULT), OP(END)

#define RIG_ADDRESS 0xc0de0000
#define RIG_REGISTER(number) (0x1000UL + (number))
#define RIG_OTHER_VALUE 0x123456789aULL

struct rig {
	struct stm_trace_gdb_run run;
	struct stm_trace_gdb_variable variables[3];
	struct stm_trace_gdb_location location;
	u8 code[16384];

	struct agent_verifier verifier;
	struct agent_machine machine;
	atomic64_t passes;
};

int rig_init(struct kunit *test);
/* Back to a location with no expression. */
void rig_clear(struct rig *rig);
void rig_add(struct rig *rig, const u8 *code, size_t size);
const char *rig_verify(struct rig *rig);
/* Returns how many bytes of memory the hit holds, or -1 if there is no hit. */
int rig_run(struct rig *rig);
/* All four, for one expression that must be valid. */
int rig_evaluate(struct kunit *test, const u8 *code, size_t size);

static inline u64 rig_result(const struct rig *rig)
{
	return rig->machine.cells[AGENT_VARIABLE(0)];
}

#endif
