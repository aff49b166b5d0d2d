/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * Checks untrusted bytecode and translates it into steps, in one pass. Jumps go
 * only forwards, so no step runs twice. Functions that return text return NULL
 * for success, and otherwise what is wrong.
 */
#ifndef STM_TRACE_AGENT_VERIFY_H
#define STM_TRACE_AGENT_VERIFY_H

#include <stm_trace/agent.h>

#define AGENT_UNREACHED 0xff
/* An instruction becomes at most two steps, and two more may end the location. */
#define AGENT_SPARE_STEPS 4

/* Too large for a kernel stack. */
struct agent_verifier {
	/* The result. */
	struct agent_step steps[STM_TRACE_GDB_MAX_STEPS];
	unsigned int count;
	struct agent_needs needs;
	/* Where an error is. */
	unsigned int expression;
	unsigned int at;

	const struct stm_trace_gdb_run *run;
	const struct stm_trace_gdb_location *location;
	const __u8 *code;
	unsigned int size;
	unsigned int depth; /* or AGENT_UNREACHED */
	unsigned int settled; /* the steps before this cannot be merged into later ones */
	unsigned int fixed_bytes; /* of the reads whose size is known */
	/* By offset in the expression; the last is for its end. */
	__u8 jump_depth[STM_TRACE_GDB_MAX_CODE + 1];
	__u16 step_at[STM_TRACE_GDB_MAX_CODE + 1];
};

struct agent_shape {
	__u8 length; /* with the operand; 0: not supported */
	__u8 pops;
	__u8 pushes;
	__u8 action;
};

static inline struct agent_shape agent_shape_of(__u8 opcode)
{
	static const struct agent_shape shapes[AGENT_OPCODES] = {
		[AGENT_OP_ADD] = { 1, 2, 1, AGENT_ADD },
		[AGENT_OP_SUB] = { 1, 2, 1, AGENT_SUB },
		[AGENT_OP_MUL] = { 1, 2, 1, AGENT_MUL },
		[AGENT_OP_DIV_SIGNED] = { 1, 2, 1, AGENT_DIV_SIGNED },
		[AGENT_OP_DIV_UNSIGNED] = { 1, 2, 1, AGENT_DIV_UNSIGNED },
		[AGENT_OP_REM_SIGNED] = { 1, 2, 1, AGENT_REM_SIGNED },
		[AGENT_OP_REM_UNSIGNED] = { 1, 2, 1, AGENT_REM_UNSIGNED },
		[AGENT_OP_LSH] = { 1, 2, 1, AGENT_LSH },
		[AGENT_OP_RSH_SIGNED] = { 1, 2, 1, AGENT_RSH_SIGNED },
		[AGENT_OP_RSH_UNSIGNED] = { 1, 2, 1, AGENT_RSH_UNSIGNED },
		[AGENT_OP_TRACE] = { 1, 2, 0, AGENT_COLLECT },
		[AGENT_OP_TRACE_QUICK] = { 2, 1, 1, AGENT_COLLECT },
		[AGENT_OP_LOG_NOT] = { 1, 1, 1, AGENT_LOG_NOT },
		[AGENT_OP_BIT_AND] = { 1, 2, 1, AGENT_AND },
		[AGENT_OP_BIT_OR] = { 1, 2, 1, AGENT_OR },
		[AGENT_OP_BIT_XOR] = { 1, 2, 1, AGENT_XOR },
		[AGENT_OP_BIT_NOT] = { 1, 1, 1, AGENT_BIT_NOT },
		[AGENT_OP_EQUAL] = { 1, 2, 1, AGENT_EQUAL },
		[AGENT_OP_LESS_SIGNED] = { 1, 2, 1, AGENT_LESS_SIGNED },
		[AGENT_OP_LESS_UNSIGNED] = { 1, 2, 1, AGENT_LESS_UNSIGNED },
		[AGENT_OP_EXT] = { 2, 1, 1, AGENT_EXT },
		[AGENT_OP_REF8] = { 1, 1, 1, AGENT_LOAD8 },
		[AGENT_OP_REF16] = { 1, 1, 1, AGENT_LOAD16 },
		[AGENT_OP_REF32] = { 1, 1, 1, AGENT_LOAD32 },
		[AGENT_OP_REF64] = { 1, 1, 1, AGENT_LOAD64 },
		[AGENT_OP_IF_GOTO] = { 3, 1, 0, AGENT_JUMP_IF },
		[AGENT_OP_GOTO] = { 3, 0, 0, AGENT_JUMP_IF },
		[AGENT_OP_CONST8] = { 2, 0, 1, AGENT_MOVE },
		[AGENT_OP_CONST16] = { 3, 0, 1, AGENT_MOVE },
		[AGENT_OP_CONST32] = { 5, 0, 1, AGENT_MOVE },
		[AGENT_OP_CONST64] = { 9, 0, 1, AGENT_MOVE },
		[AGENT_OP_REG] = { 3, 0, 1, AGENT_MOVE },
		[AGENT_OP_END] = { 1, 0, 0, AGENT_JUMP_IF },
		[AGENT_OP_DUP] = { 1, 0, 1, AGENT_MOVE },
		[AGENT_OP_POP] = { 1, 1, 0, AGENT_MOVE },
		[AGENT_OP_ZERO_EXT] = { 2, 1, 1, AGENT_ZERO_EXT },
		[AGENT_OP_SWAP] = { 1, 2, 2, AGENT_SWAP },
		[AGENT_OP_GETV] = { 3, 0, 1, AGENT_MOVE },
		[AGENT_OP_SETV] = { 3, 1, 1, AGENT_MOVE },
		[AGENT_OP_TRACEV] = { 3, 0, 0, AGENT_COLLECT_VARIABLE },
		[AGENT_OP_TRACENZ] = { 1, 2, 0, AGENT_COLLECT_STRING },
		[AGENT_OP_TRACE16] = { 3, 1, 1, AGENT_COLLECT },
		[AGENT_OP_PICK] = { 2, 0, 1, AGENT_MOVE },
		[AGENT_OP_ROT] = { 1, 3, 3, AGENT_SWAP },
	};

	return shapes[opcode < AGENT_OPCODES ? opcode : 0];
}

struct agent_operand {
	__u8 from;
	__u64 offset;
};

static inline struct agent_operand agent_cell(unsigned int cell)
{
	return (struct agent_operand){ .from = (__u8)cell, .offset = 0 };
}

static inline struct agent_operand agent_constant(__u64 value)
{
	return (struct agent_operand){ .from = AGENT_ZERO, .offset = value };
}

static inline struct agent_step *agent_emit(struct agent_verifier *v, __u8 action, unsigned int to,
					    struct agent_operand x)
{
	struct agent_step *step = &v->steps[v->count++];

	*step = (struct agent_step){
		.action = action, .to = (__u8)to, .from = x.from, .offset = x.offset
	};
	return step;
}

/* Uses up the value in @cell. If the last step only moved it there, that step is taken back. */
static inline struct agent_operand agent_consume(struct agent_verifier *v, unsigned int cell)
{
	const struct agent_step *last = &v->steps[v->count ? v->count - 1 : 0];

	if (v->count == v->settled || last->action != AGENT_MOVE || last->to != cell)
		return agent_cell(cell);
	v->count--;
	return (struct agent_operand){ .from = last->from, .offset = last->offset };
}

static inline const char *agent_count_bytes(struct agent_verifier *v, __u64 size)
{
	if (size > STM_TRACE_GDB_MAX_READ - v->fixed_bytes)
		return "a hit would hold more than 8192 bytes of memory";
	v->fixed_bytes += size;
	return NULL;
}

static inline const char *agent_translate_trace(struct agent_verifier *v, __u8 action,
						unsigned int top)
{
	struct agent_operand size = agent_consume(v, top);
	struct agent_step *step;

	if (size.from != AGENT_ZERO) {
		agent_emit(v, AGENT_MOVE, top, size);
		agent_emit(v, action, top, agent_cell(top - 1));
		return NULL;
	}
	step = agent_emit(v, action, AGENT_ZERO, agent_consume(v, top - 1));
	step->size = size.offset > STM_TRACE_GDB_MAX_READ ? STM_TRACE_GDB_MAX_READ : size.offset;
	return action == AGENT_COLLECT ? agent_count_bytes(v, size.offset) : NULL;
}

/* The size of the load that @opcode is, or 0. */
static inline unsigned int agent_load_size(__u8 opcode)
{
	bool load = opcode >= AGENT_OP_REF8 && opcode <= AGENT_OP_REF64;

	return load ? 1U << (opcode - AGENT_OP_REF8) : 0;
}

static inline const char *agent_translate_quick_trace(struct agent_verifier *v, unsigned int size,
						      unsigned int top, unsigned int next)
{
	/* GDB puts one before each load, but every load is collected anyway. */
	if (next < v->size && agent_load_size(v->code[next]) == size)
		return NULL;
	agent_emit(v, AGENT_COLLECT, AGENT_ZERO, agent_cell(top))->size = size;
	return agent_count_bytes(v, size);
}

/* Until the expression is complete, a jump's target is an offset in it. */
static inline const char *agent_translate_jump(struct agent_verifier *v, unsigned int target,
					       struct agent_operand condition)
{
	if (target <= v->at)
		return "a jump goes backwards";
	if (target < v->at + agent_shape_of(AGENT_OP_GOTO).length)
		return "a jump lands inside an instruction";
	if (target >= v->size)
		return "a jump leaves the expression";
	if (v->jump_depth[target] != AGENT_UNREACHED && v->jump_depth[target] != v->depth)
		return "two paths meet with different stacks";
	v->jump_depth[target] = v->depth;
	agent_emit(v, AGENT_JUMP_IF, AGENT_ZERO, condition)->target = target;
	return NULL;
}

static inline const char *agent_translate_end(struct agent_verifier *v, unsigned int top)
{
	if (!v->expression && v->location->flags & STM_TRACE_GDB_CONDITIONAL) {
		if (!v->depth)
			return "the condition has no value";
		agent_emit(v, AGENT_REQUIRE, AGENT_ZERO, agent_consume(v, top));
	}
	if (v->at + 1 < v->size)
		agent_emit(v, AGENT_JUMP_IF, AGENT_ZERO, agent_constant(1))->target = v->size;
	v->depth = AGENT_UNREACHED;
	return NULL;
}

static inline const char *agent_translate_register(struct agent_verifier *v, unsigned int number,
						   unsigned int to)
{
	if (number >= STM_TRACE_GDB_REGISTERS(v->run->word_size))
		return "no such register";
	v->needs.registers |= 1ULL << number;
	if (number == STM_TRACE_GDB_PC(v->run->word_size))
		agent_emit(v, AGENT_MOVE, to, agent_constant(v->location->address));
	else
		agent_emit(v, AGENT_MOVE, to, agent_cell(AGENT_REGISTER(number)));
	return NULL;
}

static inline const char *agent_translate_variable(struct agent_verifier *v, __u8 opcode,
						   unsigned int number, unsigned int top)
{
	const struct stm_trace_gdb_variable *variables = agent_variables(v->run);
	unsigned int i = 0;

	while (i < v->run->variable_count && variables[i].number != number)
		i++;
	if (i == v->run->variable_count)
		return "no such trace variable";
	v->needs.variables |= 1ULL << i;

	if (opcode == AGENT_OP_GETV) {
		agent_emit(v, AGENT_MOVE, top + 1, agent_cell(AGENT_VARIABLE(i)));
	} else if (opcode == AGENT_OP_TRACEV) {
		agent_emit(v, AGENT_COLLECT_VARIABLE, AGENT_ZERO, agent_cell(AGENT_VARIABLE(i)));
	} else if (variables[i].kind == STM_TRACE_GDB_USER) {
		v->needs.assigned |= 1ULL << i;
		agent_emit(v, AGENT_MOVE, AGENT_VARIABLE(i), agent_cell(top));
	} else {
		return "a built-in trace variable cannot be assigned";
	}
	return NULL;
}

static inline const char *agent_translate_extension(struct agent_verifier *v, __u8 action,
						    unsigned int bits, unsigned int top)
{
	if (!bits || bits > 64)
		return "an extension is not from 1 to 64 bits";
	if (bits < 64)
		agent_emit(v, action, top, agent_consume(v, top))->size = bits;
	return NULL;
}

static inline void agent_translate_binary(struct agent_verifier *v, __u8 action, unsigned int top)
{
	struct agent_operand b = agent_consume(v, top), sum;

	if (action == AGENT_ADD && b.from == AGENT_ZERO) {
		sum = agent_consume(v, top - 1);
		sum.offset += b.offset;
		agent_emit(v, AGENT_MOVE, top - 1, sum);
	} else {
		agent_emit(v, action, top - 1, b);
	}
}

/* @top is the top of the stack before the instruction, and v->depth its depth afterwards. */
static inline const char *agent_translate(struct agent_verifier *v, __u8 opcode, __u64 operand,
					  unsigned int top)
{
	struct agent_shape shape = agent_shape_of(opcode);
	const char *error;

	switch (opcode) {
	case AGENT_OP_CONST8 ... AGENT_OP_CONST64:
		agent_emit(v, AGENT_MOVE, top + 1, agent_constant(operand));
		return NULL;
	case AGENT_OP_REG:
		return agent_translate_register(v, operand, top + 1);
	case AGENT_OP_GETV ... AGENT_OP_TRACEV:
		return agent_translate_variable(v, opcode, operand, top);
	case AGENT_OP_DUP:
	case AGENT_OP_PICK:
		if (operand + 1 >= v->depth)
			return "the stack underflows";
		agent_emit(v, AGENT_MOVE, top + 1, agent_cell(top - operand));
		return NULL;
	case AGENT_OP_POP:
		agent_consume(v, top);
		return NULL;
	case AGENT_OP_SWAP:
	case AGENT_OP_ROT:
		agent_emit(v, AGENT_SWAP, top, agent_cell(top - 1));
		if (opcode == AGENT_OP_ROT)
			agent_emit(v, AGENT_SWAP, top - 1, agent_cell(top - 2));
		return NULL;
	case AGENT_OP_EXT:
	case AGENT_OP_ZERO_EXT:
		return agent_translate_extension(v, shape.action, operand, top);
	case AGENT_OP_LOG_NOT:
	case AGENT_OP_BIT_NOT:
	case AGENT_OP_REF8 ... AGENT_OP_REF64:
		agent_emit(v, shape.action, top, agent_consume(v, top));
		return agent_count_bytes(v, agent_load_size(opcode));
	case AGENT_OP_TRACE:
	case AGENT_OP_TRACENZ:
		return agent_translate_trace(v, shape.action, top);
	case AGENT_OP_TRACE_QUICK:
	case AGENT_OP_TRACE16:
		return agent_translate_quick_trace(v, operand, top, v->at + shape.length);
	case AGENT_OP_IF_GOTO:
		return agent_translate_jump(v, operand, agent_consume(v, top));
	case AGENT_OP_GOTO:
		error = agent_translate_jump(v, operand, agent_constant(1));
		v->depth = AGENT_UNREACHED;
		return error;
	case AGENT_OP_END:
		return agent_translate_end(v, top);
	default:
		agent_translate_binary(v, shape.action, top);
		return NULL;
	}
}

/* Joins the path from the instruction before with those of the jumps to here. */
static inline const char *agent_arrive(struct agent_verifier *v)
{
	unsigned int depth = v->jump_depth[v->at];

	if (depth == AGENT_UNREACHED)
		return v->depth == AGENT_UNREACHED ? "an instruction cannot be reached" : NULL;
	if (v->depth != AGENT_UNREACHED && v->depth != depth)
		return "two paths meet with different stacks";
	v->depth = depth;
	v->settled = v->count;
	v->step_at[v->at] = v->count;
	return NULL;
}

static inline const char *agent_verify_instruction(struct agent_verifier *v)
{
	struct agent_shape shape = agent_shape_of(v->code[v->at]);
	const char *error = agent_arrive(v);
	unsigned int i, top = AGENT_STACK(v->depth) - 1;
	__u64 operand = 0;

	if (error)
		return error;
	if (!shape.length)
		return "unsupported opcode (floating point, printf or unknown)";
	if (shape.length > v->size - v->at)
		return "an operand is cut short";
	for (i = 1; i < shape.length; i++) {
		if (v->jump_depth[v->at + i] != AGENT_UNREACHED)
			return "a jump lands inside an instruction";
		operand = operand << 8 | v->code[v->at + i];
	}
	if (v->depth < shape.pops)
		return "the stack underflows";
	v->depth += shape.pushes - shape.pops;
	if (v->depth > STM_TRACE_GDB_MAX_DEPTH)
		return "the stack is deeper than 32";
	if (v->count > STM_TRACE_GDB_MAX_STEPS - AGENT_SPARE_STEPS)
		return "a hit would take more than 1024 steps";

	error = agent_translate(v, v->code[v->at], operand, top);
	if (!error)
		v->at += shape.length;
	return error;
}

static inline const char *agent_verify_expression(struct agent_verifier *v)
{
	unsigned int i, first = v->count;
	const char *error;

	if (v->size > STM_TRACE_GDB_MAX_CODE)
		return "an expression is longer than 1024 bytes";
	for (i = 0; i <= v->size; i++)
		v->jump_depth[i] = AGENT_UNREACHED;
	v->depth = 0;
	v->settled = first;
	while (v->at < v->size) {
		error = agent_verify_instruction(v);
		if (error)
			return error;
	}
	if (v->depth != AGENT_UNREACHED)
		return "an expression has no end";

	v->step_at[v->size] = v->count;
	for (i = first; i < v->count; i++) {
		struct agent_step *step = &v->steps[i];

		step->target = v->step_at[step->action == AGENT_JUMP_IF ? step->target : v->size];
	}
	return NULL;
}

static inline void agent_emit_pass(struct agent_verifier *v)
{
	if (v->location->pass_count)
		agent_emit(v, AGENT_PASS, AGENT_ZERO, agent_constant(0));
}

/* Translates location @index of a run that has passed agent_verify_run(). */
static inline const char *agent_verify_location(struct agent_verifier *v,
						const struct stm_trace_gdb_run *run,
						unsigned int index)
{
	const struct stm_trace_gdb_location *location = &agent_locations(run)[index];
	bool conditional = location->flags & STM_TRACE_GDB_CONDITIONAL;
	const __u8 *code = (const __u8 *)run + location->code_offset;
	unsigned int left = location->code_size;
	const char *error;

	v->run = run;
	v->location = location;
	v->needs = (struct agent_needs){ .registers = location->registers };
	v->count = 0;
	v->fixed_bytes = 0;
	v->at = 0;
	if (!conditional)
		agent_emit_pass(v);

	for (v->expression = 0; left || (conditional && !v->expression); v->expression++) {
		if (v->expression == STM_TRACE_GDB_MAX_EXPRESSIONS)
			return "there are more than 255 expressions";
		if (left < 2 || (code[0] | code[1] << 8) + 2U > left)
			return "an expression is cut short";
		v->size = code[0] | code[1] << 8;
		v->code = code + 2;
		error = agent_verify_expression(v);
		if (error)
			return error;
		if (conditional && !v->expression)
			agent_emit_pass(v);
		code += 2 + v->size;
		left -= 2 + v->size;
		v->at = 0;
	}
	agent_emit(v, AGENT_DONE, AGENT_ZERO, agent_constant(0));
	v->needs.registers &= ~(1ULL << STM_TRACE_GDB_PC(run->word_size));
	return NULL;
}

static inline const char *agent_verify_layout(const struct stm_trace_gdb_run *run, size_t size,
					      const struct stm_trace_gdb_location *location)
{
	if (location->code_offset > size || location->code_size > size - location->code_offset)
		return "a location's code is outside the run";
	if (!location->tracepoint || location->name[sizeof(location->name) - 1] ||
	    location->flags & ~(STM_TRACE_GDB_CONDITIONAL | STM_TRACE_GDB_DISABLED))
		return "a location is malformed";
	if (run->word_size == 4 && location->address >> 32)
		return "an address is wider than the kernel's";
	if (location->registers >> STM_TRACE_GDB_REGISTERS(run->word_size))
		return "no such register";
	return NULL;
}

/* Checks all but the code in the @size aligned bytes at @run. */
static inline const char *agent_verify_run(const struct stm_trace_gdb_run *run, size_t size)
{
	const char *error = NULL;
	unsigned int i;

	if (size > STM_TRACE_GDB_MAX_RUN)
		return "the definitions are larger than 256 KiB";
	if (size < sizeof(*run) || run->reserved || (run->word_size != 4 && run->word_size != 8))
		return "the run is malformed";
	if (run->variable_count > STM_TRACE_GDB_MAX_VARIABLES)
		return "there are more than 64 trace variables";
	if (run->location_count > STM_TRACE_GDB_MAX_LOCATIONS)
		return "there are more than 256 locations";
	if (run->text_size > size ||
	    size - run->text_size < sizeof(*run) +
					    run->variable_count * sizeof(*agent_variables(run)) +
					    run->location_count * sizeof(*agent_locations(run)))
		return "the run is cut short";
	for (i = 0; i < run->variable_count; i++)
		if (agent_variables(run)[i].kind >= STM_TRACE_GDB_VARIABLE_KINDS)
			return "a trace variable is of an unknown kind";
	for (i = 0; i < run->location_count && !error; i++)
		error = agent_verify_layout(run, size, &agent_locations(run)[i]);
	return error;
}

#endif /* STM_TRACE_AGENT_VERIFY_H */
