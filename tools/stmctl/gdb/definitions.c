// SPDX-License-Identifier: MIT
#include <endian.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <stm_trace/agent.h>
#include <stmdecode/tracepoint.h>
#include "definitions.h"
#include "target.h"

/* A landing pad, and the two instructions that ftrace patches. */
#define FTRACE_ENTRY_SIZE 12
#define NO_STEPPING "while-stepping is not supported: a probe cannot step the kernel"

static const char *const built_in_names[STM_TRACE_GDB_VARIABLE_KINDS] = {
	[STM_TRACE_GDB_TIME] = "time_ns",  [STM_TRACE_GDB_CPU] = "cpu",
	[STM_TRACE_GDB_TID] = "tid",	   [STM_TRACE_GDB_CURRENT] = "current",
	[STM_TRACE_GDB_ERRORS] = "errors",
};

void definitions_free(struct definitions *all)
{
	memory_file_close(&all->code);
	memory_file_close(&all->text);
}

void definitions_reset(struct definitions *all)
{
	definitions_free(all);
	all->variable_count = 0;
	all->location_count = 0;
	memory_file_open(&all->code);
	memory_file_open(&all->text);
}

/* A longer line would make a saved file unreadable. Only "tdump" misses it. */
static const char *keep_line(struct definitions *all, const char *kind, const char *text,
			     size_t length)
{
	if (strspn(text, "0123456789abcdefghijklmnopqrstuvwxyzABCDEFMRX:,-") < length)
		return MALFORMED;
	if (strlen(kind) + length > STMDECODE_TFILE_MAX_LINE)
		say("a definition is too long for GDB's trace files, and will be left out of them");
	else
		fprintf(all->text.file, "%s%.*s\n", kind, (int)length, text);
	memory_file_flush(&all->text);
	if (all->text.size + all->code.size > STM_TRACE_GDB_MAX_RUN)
		return "the definitions are larger than 256 KiB";
	return NULL;
}

static void add_expression(struct definitions *all, const uint8_t *code, size_t size)
{
	uint16_t length = htole16(size);

	fwrite(&length, sizeof(length), 1, all->code.file);
	fwrite(code, 1, size, all->code.file);
	memory_file_flush(&all->code);
	all->locations[all->location_count - 1].code_size += sizeof(length) + size;
}

static const char *add_bytecode(struct definitions *all, const char **at)
{
	uint8_t code[PACKET_SIZE / 2];
	uint64_t size;

	if (!take_field(at, &size, ',') || size > sizeof(code) || !take_bytes(at, code, size))
		return MALFORMED;
	add_expression(all, code, size);
	return NULL;
}

static uint8_t *put_instruction(uint8_t *to, uint8_t opcode, uint64_t operand, unsigned int size)
{
	*to++ = opcode;
	while (size--)
		*to++ = operand >> 8 * size;
	return to;
}

/* A range of memory becomes an expression, so that the kernel has one kind of action. */
static const char *add_range(struct definitions *all, const char **at)
{
	uint64_t base = UINT32_MAX, offset, size;
	uint8_t code[32], *end;

	if ((!take_text(at, "-1,") && !take_field(at, &base, ',')) ||
	    (base > UINT16_MAX && base != UINT32_MAX) || !take_field(at, &offset, ',') ||
	    !take_hex(at, &size))
		return MALFORMED;
	end = base == UINT32_MAX ? put_instruction(code, AGENT_OP_CONST8, 0, 1) :
				   put_instruction(code, AGENT_OP_REG, base, 2);
	end = put_instruction(end, AGENT_OP_CONST64, offset, 8);
	*end++ = AGENT_OP_ADD;
	end = put_instruction(end, AGENT_OP_CONST64, size, 8);
	*end++ = AGENT_OP_TRACE;
	*end++ = AGENT_OP_END;
	add_expression(all, code, end - code);
	return NULL;
}

static const char *add_action(struct definitions *all, const char **at)
{
	uint64_t mask;

	switch (*(*at)++) {
	case 'R':
		if (!take_hex(at, &mask))
			return MALFORMED;
		all->locations[all->location_count - 1].registers |= mask;
		return NULL;
	case 'M':
		return add_range(all, at);
	case 'X':
		return add_bytecode(all, at);
	case 'S':
		return NO_STEPPING;
	case 'L':
		return "there is no static trace data to collect";
	default:
		return MALFORMED;
	}
}

/* A dash at the end says that more follows. */
static bool at_end(const char *at)
{
	return !*at || !strcmp(at, "-");
}

int definitions_take_location(const struct definitions *all, const char **at, char separator)
{
	uint64_t number, address;
	int i = all->location_count;

	if (!take_field(at, &number, ':') || !take_field(at, &address, separator))
		return -1;
	while (i--)
		if (all->locations[i].tracepoint == number && all->locations[i].address == address)
			break;
	return i;
}

static const char *add_actions(struct definitions *all, const char *packet)
{
	const char *at = packet, *error = NULL;
	int index = definitions_take_location(all, &at, ':');

	if (index < 0 || index + 1U != all->location_count)
		return "actions must follow their tracepoint";
	while (!error && !at_end(at))
		error = add_action(all, &at);
	return error ?: keep_line(all, "tp A", packet, at - packet);
}

const char *definitions_add_tracepoint(struct definitions *all, const char *packet)
{
	uint64_t number, address, steps, pass_count;
	struct stm_trace_gdb_location *location;
	const char *at = packet, *error = NULL;
	size_t head;
	bool enabled;

	if (take_text(&at, "-"))
		return add_actions(all, at);
	if (!take_field(&at, &number, ':') || !take_field(&at, &address, ':'))
		return MALFORMED;
	enabled = take_text(&at, "E:");
	if ((!enabled && !take_text(&at, "D:")) || !take_field(&at, &steps, ':') ||
	    !take_hex(&at, &pass_count) || pass_count > UINT32_MAX)
		return MALFORMED;
	if (steps)
		return NO_STEPPING;
	if (!number || number > INT16_MAX)
		return "a tracepoint's number must be from 1 to 32767";
	if (all->location_count == STM_TRACE_GDB_MAX_LOCATIONS)
		return "there are more than 256 locations";

	location = &all->locations[all->location_count++];
	*location = (struct stm_trace_gdb_location){
		.address = address,
		.pass_count = pass_count,
		.tracepoint = number,
		.flags = enabled ? 0 : STM_TRACE_GDB_DISABLED,
		.code_offset = all->code.size,
	};
	head = at - packet;
	if (take_text(&at, ":X")) {
		location->flags |= STM_TRACE_GDB_CONDITIONAL;
		error = add_bytecode(all, &at);
	}
	if (error || !at_end(at))
		return error ?: MALFORMED;
	/* GDB reads a condition back from its source alone. */
	return keep_line(all, "tp T", packet, head);
}

/* GDB cannot open a trace file with "collect/s" in it, and "tdump" shows strings anyway. */
static void blank_string_option(char *hex)
{
	char action[32] = "";
	const char *at = hex;
	int start = 0, end = 0;

	take_bytes(&at, action, MIN(strlen(hex) / 2, sizeof(action) - 1));
	if (sscanf(action, " %*[a-z] %n/s%n", &start, &end) == EOF || !end)
		return;
	for (end += strspn(action + end, "0123456789"); start < end; start++)
		memcpy(hex + 2 * start, "20", 2);
}

const char *definitions_add_source(struct definitions *all, const char *packet)
{
	const char *at = packet, *error;
	char *line;

	if (definitions_take_location(all, &at, ':') < 0)
		return MALFORMED;
	line = format_text("%s", packet);
	if (take_text(&at, "cmd:"))
		blank_string_option(strrchr(line, ':') + 1);
	error = keep_line(all, "tp Z", line, strlen(line));
	free(line);
	return error;
}

static unsigned int kind_of(const char *hex_name)
{
	char name[16] = "";

	if (strlen(hex_name) < 2 * sizeof(name))
		take_bytes(&hex_name, name, strlen(hex_name) / 2);
	for (unsigned int kind = STM_TRACE_GDB_TIME; kind < ARRAY_SIZE(built_in_names); kind++)
		if (!strcmp(name, built_in_names[kind]))
			return kind;
	return STM_TRACE_GDB_USER;
}

const char *definitions_add_variable(struct definitions *all, const char *packet)
{
	uint64_t number, initial, built_in;
	const char *at = packet;

	if (!take_field(&at, &number, ':') || !take_field(&at, &initial, ':') ||
	    !take_field(&at, &built_in, ':') || number > UINT16_MAX || !is_hex(at, strlen(at)))
		return MALFORMED;
	if (all->variable_count == STM_TRACE_GDB_MAX_VARIABLES)
		return "there are more than 64 trace variables";
	all->variables[all->variable_count++] = (struct stm_trace_gdb_variable){
		.initial = initial,
		.number = number,
		.kind = built_in ? kind_of(at) : STM_TRACE_GDB_USER,
	};
	return keep_line(all, "tsv ", packet, strlen(packet));
}

void definitions_add_built_in(struct definitions *all)
{
	for (unsigned int kind = STM_TRACE_GDB_TIME; kind < ARRAY_SIZE(built_in_names); kind++) {
		fprintf(all->text.file, "tsv %x:0:1:", kind);
		put_hex(all->text.file, built_in_names[kind], strlen(built_in_names[kind]));
		putc('\n', all->text.file);
	}
	memory_file_flush(&all->text);
}

static void describe_location(struct stm_trace_gdb_location *location, struct memory_file *modules)
{
	struct stm_trace_gdb_symbol symbol = { .address = location->address };
	char *line, *sections;

	target_name(&symbol);
	memcpy(location->name, symbol.name, sizeof(location->name));
	if (!*symbol.module)
		return;
	line = format_text("module %s ", symbol.module);
	sections = strstr(modules->bytes, line) ? NULL : target_module_sections(symbol.module);
	if (sections)
		fprintf(modules->file, "module %s%s\n", symbol.module, sections);
	memory_file_flush(modules);
	free(sections);
	free(line);
}

/*
 * With GCC 12.2 and earlier, an arm64 function's debug information begins after ftrace's
 * instructions at its entry. GDB then takes those for a second copy of the function.
 */
static bool is_phantom(const struct definitions *all, const struct stm_trace_gdb_location *first)
{
	size_t length = strcspn(first->name, "+");

	for (unsigned int i = 0; target.word_size == 8 && i < all->location_count; i++) {
		const struct stm_trace_gdb_location *real = &all->locations[i];

		if (real->tracepoint == first->tracepoint && real->address > first->address &&
		    first->name[length] && !strncmp(real->name, first->name, length + 1) &&
		    strtoul(real->name + length + 1, NULL, 16) <= FTRACE_ENTRY_SIZE)
			return true;
	}
	return false;
}

/* Moves them to the end, where GDB can still ask about them. Returns how many others there are. */
static unsigned int set_phantoms_aside(struct definitions *all)
{
	unsigned int count = 0;

	for (unsigned int i = 0; i < all->location_count; i++) {
		struct stm_trace_gdb_location location = all->locations[i];

		if (!is_phantom(all, &location)) {
			all->locations[i] = all->locations[count];
			all->locations[count++] = location;
		}
	}
	return count;
}

void definitions_write_run(struct definitions *all, FILE *to)
{
	struct stm_trace_gdb_run run = {
		.slide = target.slide,
		.word_size = target.word_size,
		.variable_count = all->variable_count,
	};
	struct memory_file modules;
	size_t code_start;

	memory_file_open(&modules);
	for (unsigned int i = 0; i < all->location_count; i++)
		describe_location(&all->locations[i], &modules);
	run.location_count = set_phantoms_aside(all);
	run.text_size = all->text.size + modules.size;
	code_start = sizeof(run) + run.variable_count * sizeof(*all->variables) +
		     run.location_count * sizeof(*all->locations);

	fwrite(&run, sizeof(run), 1, to);
	fwrite(all->variables, sizeof(*all->variables), run.variable_count, to);
	for (unsigned int i = 0; i < run.location_count; i++) {
		struct stm_trace_gdb_location location = all->locations[i];

		location.code_offset += code_start;
		fwrite(&location, sizeof(location), 1, to);
	}
	fwrite(all->code.bytes, 1, all->code.size, to);
	fwrite(all->text.bytes, 1, all->text.size, to);
	fwrite(modules.bytes, 1, modules.size, to);
	memory_file_close(&modules);
}
