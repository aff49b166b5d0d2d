// SPDX-License-Identifier: MIT
/* Hits as GDB wants them, for "stmview export" and "stmctl gdbserver". */
#include <stm_trace/agent.h>
#include <stmdecode/tracepoint.h>
#include "bytes.h"

#define MEMORY_HEAD 11
#define VARIABLE_BLOCK 13

void stmdecode_register_name(char *text, unsigned int word_size, unsigned int number)
{
	unsigned int pc = STM_TRACE_GDB_PC(word_size);

	if (number >= pc)
		strcpy(text, number == pc ? "pc" : "cpsr");
	else if (number == (word_size == 8 ? 31 : 13))
		strcpy(text, "sp");
	else if (word_size == 4 && number == 14)
		strcpy(text, "lr");
	else
		sprintf(text, "%c%u", word_size == 8 ? 'x' : 'r', number);
}

void stmdecode_write_gdb_target(FILE *to, unsigned int word_size, const char *prefix)
{
	const char *architecture = word_size == 8 ? "aarch64" : "arm";

	fprintf(to, "%s<target><architecture>%s</architecture>\n", prefix, architecture);
	/* GDB would take a kernel for a Linux process, and look for its libraries. */
	fprintf(to, "%s<osabi>none</osabi>\n", prefix);
	fprintf(to, "%s<feature name=\"org.gnu.gdb.%s.core\">\n", prefix, architecture);
	for (unsigned int i = 0; i < STM_TRACE_GDB_REGISTERS(word_size); i++) {
		const char *type = "int";
		char name[8];

		stmdecode_register_name(name, word_size, i);
		if (!strcmp(name, "pc"))
			type = "code_ptr";
		else if (!strcmp(name, "sp"))
			type = "data_ptr";
		fprintf(to, "%s<reg name=\"%s\" bitsize=\"%u\" type=\"%s\"/>\n", prefix, name,
			8 * stmdecode_register_size(word_size, i), type);
	}
	fprintf(to, "%s</feature></target>\n", prefix);
}

/*
 * Linux's linker script leaves addresses in a few of a module's sections. GDB then lays
 * the debug information of all its code sections over one another, and takes the first
 * functions for the init and exit functions. So GDB is given a copy without them.
 */
static const char module_loader[] =
	"python\n"
	"def stm_add_module(path, sections, copies=globals().setdefault('stm_copies', [])):\n"
	"    import struct, tempfile\n"
	"    elf = bytearray(open(path, 'rb').read())\n"
	"    if elf[:4] != b'\\x7fELF':\n"
	"        raise gdb.GdbError('not an uncompressed module: %r' % path)\n"
	"    word = 4 * elf[4]\n"
	"    table, = struct.unpack_from('<Q' if word == 8 else '<I', elf, 24 + 2 * word)\n"
	"    size, count = struct.unpack_from('<HH', elf, 34 + 3 * word)\n"
	"    for at in range(table + 8 + word, table + count * size, size):\n"
	"        elf[at:at + word] = bytes(word)\n"
	"    copies.append(tempfile.NamedTemporaryFile(suffix='.ko'))\n"
	"    copies[-1].write(elf)\n"
	"    copies[-1].flush()\n"
	"    gdb.execute('add-symbol-file \"%s\" %s' % (copies[-1].name, sections), to_string=True)\n"
	"end\n";

static void put_literal(FILE *to, const char *text)
{
	putc('\'', to);
	for (const uint8_t *at = (const uint8_t *)text; *at; at++)
		fprintf(to, *at < ' ' || *at > '~' || strchr("'\\", *at) ? "\\x%02x" : "%c", *at);
	putc('\'', to);
}

void stmdecode_write_gdb_module(FILE *to, const char *path, const char *sections)
{
	fprintf(to, "%spython stm_add_module(b", module_loader);
	put_literal(to, path);
	fputs(", ", to);
	put_literal(to, sections);
	fputs(")\n", to);
}

static void put_number(FILE *to, uint64_t value, size_t size)
{
	value = htole64(value);
	fwrite_unlocked(&value, size, 1, to);
}

/* Built-in variables are in every frame, at no cost to the hit: the event has them. */
static bool find_value(const struct stmdecode_event *event, unsigned int index, uint64_t *value)
{
	const struct stmdecode_hit *hit = event->hit;
	unsigned int kind = agent_variables(hit->run)[index].kind;

	*value = hit->variables[index];
	if (kind == STM_TRACE_GDB_ERRORS)
		*value = hit->errors;
	else if (hit->known_variables >> index & 1)
		return true;
	else if (kind == STM_TRACE_GDB_TIME && event->flags & STMDECODE_HAS_TIME)
		*value = event->time;
	else if (kind == STM_TRACE_GDB_CPU && event->cpu != STMDECODE_NONE)
		*value = event->cpu;
	else if (kind == STM_TRACE_GDB_TID && event->writer->tid != STMDECODE_NONE)
		*value = event->writer->tid;
	else
		return false;
	return true;
}

void stmdecode_write_tfile_frame(FILE *to, const struct stmdecode_event *event)
{
	const struct stmdecode_hit *hit = event->hit;
	const struct stm_trace_gdb_run *run = hit->run;
	uint32_t size = 1 + stmdecode_registers_size(run->word_size);
	uint64_t value;

	for (uint32_t i = 0; i < hit->memory_count; i++)
		size += MEMORY_HEAD + hit->memory[i].size;
	for (unsigned int i = 0; i < run->variable_count; i++)
		size += find_value(event, i, &value) ? VARIABLE_BLOCK : 0;
	put_number(to, hit->location->tracepoint, 2);
	put_number(to, size, 4);

	putc_unlocked('R', to);
	for (unsigned int i = 0; i < STM_TRACE_GDB_REGISTERS(run->word_size); i++)
		put_number(to, hit->registers[i], stmdecode_register_size(run->word_size, i));
	for (uint32_t i = 0; i < hit->memory_count; i++) {
		putc_unlocked('M', to);
		put_number(to, hit->memory[i].address, 8);
		put_number(to, hit->memory[i].size, 2);
		fwrite_unlocked(hit->memory[i].bytes, hit->memory[i].size, 1, to);
	}
	for (unsigned int i = 0; i < run->variable_count; i++) {
		if (find_value(event, i, &value)) {
			putc_unlocked('V', to);
			put_number(to, agent_variables(run)[i].number, 4);
			put_number(to, value, 8);
		}
	}
}
