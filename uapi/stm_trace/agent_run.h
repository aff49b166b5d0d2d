/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * Runs verified steps. The includer defines struct agent_machine and the functions
 * declared here. The kernel's fill a hit from memory. The decoder's find the
 * bytes already in the hit, and note which addresses they came from.
 */
#ifndef STM_TRACE_AGENT_RUN_H
#define STM_TRACE_AGENT_RUN_H

#ifdef __KERNEL__
#include <linux/math64.h>
#endif

#include <stm_trace/agent.h>

#define AGENT_INLINE static inline __attribute__((__always_inline__))

enum agent_error {
	AGENT_FAULT,
	AGENT_FULL,
	AGENT_DIVISION_BY_ZERO,
};

struct agent_machine;

/* Sees to it that @to holds the @size bytes at @address. */
AGENT_INLINE bool agent_read(struct agent_machine *machine, const struct agent_step *step, __u8 *to,
			     __u64 address, unsigned int size);
/* The same, but no further than a NUL. Returns how many bytes that is, or 0 for a fault. */
AGENT_INLINE unsigned int agent_read_string(struct agent_machine *machine,
					    const struct agent_step *step, __u8 *to, __u64 address,
					    unsigned int size);
AGENT_INLINE void agent_collect_variable(struct agent_machine *machine, unsigned int index,
					 __u64 value);
/* Returns false if the pass count has been used up. */
AGENT_INLINE bool agent_pass(struct agent_machine *machine);
/* The rest of the step's expression is left out. */
AGENT_INLINE void agent_fail(struct agent_machine *machine, const struct agent_step *step,
			     enum agent_error error, __u64 address);

/* By magnitudes, so that the most negative number divided by -1 wraps. */
static inline __u64 agent_divide(__u8 action, __u64 a, __u64 b)
{
	bool is_signed = action == AGENT_DIV_SIGNED || action == AGENT_REM_SIGNED;
	bool negative_a = is_signed && (__s64)a < 0, negative_b = is_signed && (__s64)b < 0;
	__u64 quotient;

	a = negative_a ? -a : a;
	b = negative_b ? -b : b;
#ifdef __KERNEL__
	quotient = div64_u64(a, b);
#else
	quotient = a / b;
#endif
	if (action == AGENT_DIV_SIGNED || action == AGENT_DIV_UNSIGNED)
		return negative_a != negative_b ? -quotient : quotient;
	return negative_a ? quotient * b - a : a - quotient * b;
}

/* These two move *@at past what they read. */
AGENT_INLINE bool agent_collect(struct agent_machine *machine, const struct agent_step *step,
				__u8 **at, __u64 room, __u64 address, __u64 size)
{
	if (__builtin_expect(size > room, 0)) {
		agent_fail(machine, step, AGENT_FULL, address);
		return false;
	}
	if (__builtin_expect(size && !agent_read(machine, step, *at, address, size), 0)) {
		agent_fail(machine, step, AGENT_FAULT, address);
		return false;
	}
	*at += size;
	return true;
}

AGENT_INLINE bool agent_collect_string(struct agent_machine *machine, const struct agent_step *step,
				       __u8 **at, unsigned int room, __u64 address, __u64 size)
{
	unsigned int length = 0;

	if (!size)
		return true;
	if (room)
		length = agent_read_string(machine, step, *at, address, size < room ? size : room);
	*at += length;
	if (length == room && size > room && (!length || (*at)[-1]))
		agent_fail(machine, step, AGENT_FULL, address);
	else if (!length)
		agent_fail(machine, step, AGENT_FAULT, address);
	else
		return true;
	return false;
}

AGENT_INLINE bool agent_load(struct agent_machine *machine, const struct agent_step *step,
			     __u8 **at, unsigned int room, __u64 address, unsigned int size,
			     __u64 *to)
{
	__u64 value = 0;

	if (!agent_collect(machine, step, at, room, address, size))
		return false;
	__builtin_memcpy(&value, *at - size, size);
	*to = value;
	return true;
}

/*
 * @cells holds zero, and the registers and variables that the steps need. Memory goes to
 * @at, at most STM_TRACE_GDB_MAX_READ bytes. Returns their end, or NULL if there is no hit.
 */
AGENT_INLINE __u8 *agent_run(struct agent_machine *machine, const struct agent_step *steps,
			     __u64 *cells, __u8 *at)
{
	const __u8 *end = at + STM_TRACE_GDB_MAX_READ;
	const struct agent_step *next = steps;

	/* "continue" goes on to the next step, and "break" to this one's target. */
	for (;;) {
		const struct agent_step *step = next++;
		__u64 x = cells[step->from] + step->offset;
		__u64 *to = &cells[step->to];

		switch ((enum agent_action)step->action) {
		case AGENT_DONE:
			return at;
		case AGENT_MOVE:
			*to = x;
			continue;
		case AGENT_ADD:
			*to += x;
			continue;
		case AGENT_SUB:
			*to -= x;
			continue;
		case AGENT_MUL:
			*to *= x;
			continue;
		case AGENT_DIV_SIGNED ... AGENT_REM_UNSIGNED:
			if (!x) {
				agent_fail(machine, step, AGENT_DIVISION_BY_ZERO, 0);
				break;
			}
			*to = agent_divide(step->action, *to, x);
			continue;
		case AGENT_LSH:
			*to = x < 64 ? *to << x : 0;
			continue;
		case AGENT_RSH_SIGNED:
			*to = (__s64)*to >> (x < 64 ? x : 63);
			continue;
		case AGENT_RSH_UNSIGNED:
			*to = x < 64 ? *to >> x : 0;
			continue;
		case AGENT_AND:
			*to &= x;
			continue;
		case AGENT_OR:
			*to |= x;
			continue;
		case AGENT_XOR:
			*to ^= x;
			continue;
		case AGENT_EQUAL:
			*to = *to == x;
			continue;
		case AGENT_LESS_SIGNED:
			*to = (__s64)*to < (__s64)x;
			continue;
		case AGENT_LESS_UNSIGNED:
			*to = *to < x;
			continue;
		case AGENT_LOG_NOT:
			*to = !x;
			continue;
		case AGENT_BIT_NOT:
			*to = ~x;
			continue;
		case AGENT_EXT:
			*to = (__s64)(x << (64 - step->size)) >> (64 - step->size);
			continue;
		case AGENT_ZERO_EXT:
			*to = x & ((1ULL << step->size) - 1);
			continue;
		case AGENT_SWAP:
			cells[step->from] = *to;
			*to = x;
			continue;
		case AGENT_LOAD8:
			if (agent_load(machine, step, &at, end - at, x, 1, to))
				continue;
			break;
		case AGENT_LOAD16:
			if (agent_load(machine, step, &at, end - at, x, 2, to))
				continue;
			break;
		case AGENT_LOAD32:
			if (agent_load(machine, step, &at, end - at, x, 4, to))
				continue;
			break;
		case AGENT_LOAD64:
			if (agent_load(machine, step, &at, end - at, x, 8, to))
				continue;
			break;
		case AGENT_COLLECT:
			if (agent_collect(machine, step, &at, end - at, x, *to + step->size))
				continue;
			break;
		case AGENT_COLLECT_STRING:
			if (agent_collect_string(machine, step, &at, end - at, x, *to + step->size))
				continue;
			break;
		case AGENT_COLLECT_VARIABLE:
			agent_collect_variable(machine, step->from - AGENT_VARIABLE(0), x);
			continue;
		case AGENT_JUMP_IF:
			if (!x)
				continue;
			break;
		case AGENT_REQUIRE:
			if (x)
				continue;
			return NULL;
		case AGENT_PASS:
			if (agent_pass(machine))
				continue;
			return NULL;
		default:
			__builtin_unreachable();
		}
		next = steps + step->target;
	}
}

#endif /* STM_TRACE_AGENT_RUN_H */
