// SPDX-License-Identifier: MIT
#include "stack_machine.h"

#define OP(name) AGENT_OP_##name
#define UNMAPPED_BIT 0x40000000
#define NUL_PERIOD 61

struct machine {
	const struct stm_trace_gdb_run *run;
	const struct stm_trace_gdb_location *location;
	struct effects *effects;
	uint64_t variables[STM_TRACE_GDB_MAX_VARIABLES];
	uint64_t stack[STM_TRACE_GDB_MAX_DEPTH];
	size_t depth;
	const uint8_t *code, *at, *end;
	size_t room; /* in the hit */
};

static uint8_t byte_at(uint64_t address)
{
	return address % NUL_PERIOD * 7;
}

void digest_read(uint64_t *digest, uint32_t address, const uint8_t *bytes, size_t size)
{
	digest_number(digest, address);
	digest_bytes(digest, bytes, size);
}

bool memory_read(struct effects *effects, uint8_t *to, uint64_t address, size_t size)
{
	if (address & UNMAPPED_BIT)
		return false;
	for (size_t i = 0; i < size; i++)
		to[i] = byte_at(address + i);
	digest_read(&effects->reads, address, to, size);
	return true;
}

size_t memory_string_size(uint64_t address, size_t most)
{
	size_t size = 0;

	while (size < most && byte_at(address + size++))
		;
	return size;
}

static void push(struct machine *m, uint64_t value)
{
	require(m->depth < ARRAY_SIZE(m->stack));
	m->stack[m->depth++] = value;
}

static uint64_t peek(const struct machine *m, size_t below)
{
	require(below < m->depth);
	return m->stack[m->depth - 1 - below];
}

static uint64_t pop(struct machine *m)
{
	require(m->depth);
	return m->stack[--m->depth];
}

static uint64_t fetch(struct machine *m, size_t size)
{
	uint64_t value = 0;

	require(size <= (size_t)(m->end - m->at));
	while (size--)
		value = value << 8 | *m->at++;
	return value;
}

static size_t fetch_variable(struct machine *m)
{
	size_t number = fetch(m, 2), i = 0;

	while (i < m->run->variable_count && agent_variables(m->run)[i].number != number)
		i++;
	require(i < m->run->variable_count);
	return i;
}

/* With @value, the bytes are also a number. */
static bool collect(struct machine *m, uint64_t address, uint64_t size, uint64_t *value)
{
	static uint8_t bytes[STM_TRACE_GDB_MAX_READ];

	if (size > m->room || (size && !memory_read(m->effects, bytes, address, size)))
		return false;
	m->room -= size;
	if (value)
		*value = load_le(bytes, size);
	return true;
}

/* What there is room for is kept even if the rest is an error. */
static bool collect_string(struct machine *m, uint64_t address, uint64_t most)
{
	size_t size = memory_string_size(address, most), kept = MIN(size, m->room);

	return collect(m, address, kept, NULL) && kept == size;
}

static bool collect_top(struct machine *m, uint64_t size)
{
	/* A load collects its own bytes. */
	if (m->at < m->end && *m->at >= OP(REF8) && *m->at <= OP(REF64) &&
	    size == 1U << (*m->at - OP(REF8)))
		return true;
	return collect(m, peek(m, 0), size, NULL);
}

static bool calculate(struct machine *m, uint8_t opcode)
{
	uint64_t b = pop(m), a = pop(m);
	__int128 wide_a = (int64_t)a, wide_b = (int64_t)b;
	const uint64_t results[AGENT_OPCODES] = {
		[OP(ADD)] = a + b,
		[OP(SUB)] = a - b,
		[OP(MUL)] = a * b,
		[OP(DIV_SIGNED)] = wide_a / (wide_b ?: 1),
		[OP(DIV_UNSIGNED)] = a / (b ?: 1),
		[OP(REM_SIGNED)] = wide_a % (wide_b ?: 1),
		[OP(REM_UNSIGNED)] = a % (b ?: 1),
		[OP(LSH)] = (__uint128_t)a << MIN(b, 64),
		[OP(RSH_SIGNED)] = wide_a >> MIN(b, 64),
		[OP(RSH_UNSIGNED)] = (__uint128_t)a >> MIN(b, 64),
		[OP(BIT_AND)] = a & b,
		[OP(BIT_OR)] = a | b,
		[OP(BIT_XOR)] = a ^ b,
		[OP(EQUAL)] = a == b,
		[OP(LESS_SIGNED)] = wide_a < wide_b,
		[OP(LESS_UNSIGNED)] = a < b,
	};

	push(m, results[opcode]);
	return b || opcode < OP(DIV_SIGNED) || opcode > OP(REM_UNSIGNED);
}

static void extend(struct machine *m, unsigned int bits, bool with_sign)
{
	uint64_t high = bits < 64 ? UINT64_MAX << bits : 0, value = pop(m);

	push(m, with_sign && value >> (bits - 1) & 1 ? value | high : value & ~high);
}

static void jump_if(struct machine *m, bool condition)
{
	size_t target = fetch(m, 2);

	require(m->code + target >= m->at);
	m->at = condition ? m->code + target : m->at;
}

/* The top of the stack goes under the @count - 1 below it. */
static void rotate(struct machine *m, size_t count)
{
	uint64_t top = peek(m, 0), *first = m->stack + m->depth - count;

	peek(m, count - 1);
	memmove(first + 1, first, (count - 1) * sizeof(*first));
	*first = top;
}

/* Returns false if the rest of the expression is given up. */
static bool execute(struct machine *m, uint8_t opcode)
{
	uint64_t x;

	switch (opcode) {
	case OP(TRACE):
		x = pop(m);
		return collect(m, pop(m), x, NULL);
	case OP(TRACENZ):
		x = pop(m);
		return collect_string(m, pop(m), x);
	case OP(TRACE_QUICK):
	case OP(TRACE16):
		return collect_top(m, fetch(m, opcode == OP(TRACE16) ? 2 : 1));
	case OP(REF8)... OP(REF64):
		x = pop(m);
		return collect(m, x, 1 << (opcode - OP(REF8)), &m->stack[m->depth++]);
	case OP(LOG_NOT):
		push(m, !pop(m));
		break;
	case OP(BIT_NOT):
		push(m, ~pop(m));
		break;
	case OP(EXT):
	case OP(ZERO_EXT):
		extend(m, fetch(m, 1), opcode == OP(EXT));
		break;
	case OP(IF_GOTO):
	case OP(GOTO):
		jump_if(m, opcode == OP(GOTO) || pop(m));
		break;
	case OP(CONST8)... OP(CONST64):
		push(m, fetch(m, 1 << (opcode - OP(CONST8))));
		break;
	case OP(REG):
		x = fetch(m, 2);
		push(m, x == STM_TRACE_GDB_PC(m->run->word_size) ? m->location->address :
								   REGISTER_VALUE(x));
		break;
	case OP(DUP):
	case OP(PICK):
		push(m, peek(m, fetch(m, opcode == OP(PICK))));
		break;
	case OP(POP):
		pop(m);
		break;
	case OP(SWAP):
	case OP(ROT):
		rotate(m, opcode == OP(SWAP) ? 2 : 3);
		break;
	case OP(GETV):
		push(m, m->variables[fetch_variable(m)]);
		break;
	case OP(SETV):
		m->variables[fetch_variable(m)] = peek(m, 0);
		break;
	case OP(TRACEV):
		x = fetch_variable(m);
		digest_number(&m->effects->variables, x ^ m->variables[x] << 6);
		break;
	default:
		return calculate(m, opcode);
	}
	return true;
}

/* Returns whether it reached its end. */
static bool evaluate(struct machine *m)
{
	m->depth = 0;
	for (uint8_t opcode; (opcode = fetch(m, 1)) != OP(END);)
		if (!execute(m, opcode))
			return false;
	return true;
}

bool stack_machine_run(const struct stm_trace_gdb_run *run,
		       const struct stm_trace_gdb_location *location, struct effects *effects)
{
	const uint8_t *first = (const uint8_t *)run + location->code_offset;
	struct machine m = { run, location, effects, .end = first, .room = STM_TRACE_GDB_MAX_READ };
	bool hit = true;

	*effects = (struct effects){ 0 };
	for (size_t i = 0; i < run->variable_count; i++)
		m.variables[i] = agent_variables(run)[i].initial;
	while (hit && m.end < first + location->code_size) {
		bool is_condition = m.end == first && location->flags & STM_TRACE_GDB_CONDITIONAL;

		m.code = m.end + 2;
		m.at = m.code;
		m.end = m.code + load_le(m.end, 2);
		if (!evaluate(&m))
			effects->errors++;
		else if (is_condition)
			hit = pop(&m);
	}
	for (size_t i = 0; i < run->variable_count; i++)
		effects->assigned +=
			(m.variables[i] ^ agent_variables(run)[i].initial) * (2 * i + 1);
	return hit;
}
