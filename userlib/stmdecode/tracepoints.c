// SPDX-License-Identifier: MIT
/* The kernel source "gdb": runs of tracepoints, and their hits. */
#include <stdlib.h>
#include <stm_trace/agent_verify.h>
#include "digits.h"
#include "events.h"
#include "replay.h"
#include "sources.h"

/* For the runs and programs of one recording. */
#define MEMORY_LIMIT (64U << 20)
/* "NAME=0xVALUE " or "0xADDRESS:" */
#define ITEM_TEXT 32

struct tracepoints {
	struct map runs; /* by the first ID */
	struct map programs; /* by ID */
	size_t memory;
	struct agent_verifier verifier;
	struct replay replay;
	char registers[STM_TRACE_GDB_MAX_REGISTERS * ITEM_TEXT + DIGITS_ROOM];
	char variables[STM_TRACE_GDB_MAX_VARIABLES * 2 * ITEM_TEXT];
	char blocks[STM_TRACE_GDB_MAX_STEPS * ITEM_TEXT + 2 * STM_TRACE_GDB_MAX_READ + DIGITS_ROOM];
};

static void *keep(struct stmdecode *d, struct tracepoints *all, struct map *map, uint64_t key,
		  size_t size)
{
	void *kept;

	if (size > MEMORY_LIMIT - all->memory || map_get(map, key))
		return NULL;
	all->memory += size;
	kept = map_add(map, key, size);
	decoder_has_memory(d, kept);
	return kept;
}

static void add_program(struct stmdecode *d, struct tracepoints *all,
			const struct stm_trace_gdb_run *run, uint32_t run_size, unsigned int index)
{
	struct agent_verifier *verifier = &all->verifier;
	struct replay_program *program;
	size_t steps_size;

	if (agent_verify_location(verifier, run, index))
		return;
	steps_size = verifier->count * sizeof(*verifier->steps);
	program =
		keep(d, all, &all->programs, run->first_id + index, sizeof(*program) + steps_size);
	if (!program)
		return;
	*program = (struct replay_program){ run, run_size, &agent_locations(run)[index],
					    verifier->needs };
	memcpy(program->steps, verifier->steps, steps_size);
}

static bool take_run(struct stmdecode *d, struct tracepoints *all, const struct record *record)
{
	struct stm_trace_gdb_run *run;
	uint32_t first_id;

	if (record->size < sizeof(*run) || record->size > STM_TRACE_GDB_MAX_RUN)
		return false;
	/* A probe is sent each run again and again. */
	first_id = LOAD_MEMBER(record->payload, stm_trace_gdb_run, first_id);
	if (map_get(&all->runs, first_id))
		return true;
	run = keep(d, all, &all->runs, first_id, record->size);
	if (!run)
		return false;
	memcpy(run, record->payload, record->size);
	if (agent_verify_run(run, record->size))
		return false;
	for (unsigned int i = 0; i < run->location_count; i++)
		add_program(d, all, run, record->size, i);
	return true;
}

static const char *show_registers(char *text, const struct stmdecode_hit *hit)
{
	unsigned int word_size = hit->run->word_size;
	__u64 left = hit->known_registers & ~(1ULL << STM_TRACE_GDB_PC(word_size));
	char *at = text;

	for (*at = '\0'; left;) {
		unsigned int i = agent_take_bit(&left);

		stmdecode_register_name(at, word_size, i);
		at += strlen(at);
		at += sprintf(at, "=0x%llx%s", (__u64)hit->registers[i], left ? " " : "");
	}
	return text;
}

/* The run's text has "tsv NUMBER:INITIAL:BUILT-IN:NAME", all in hex. */
static char *put_variable_name(char *at, const struct stmdecode_hit *hit, uint32_t number)
{
	const char *end = (const char *)hit->run + hit->run_size, *name, *line_end;
	const char *most = at + ITEM_TEXT;
	char start[16];

	sprintf(start, "tsv %x:", number);
	name = memmem(end - hit->run->text_size, hit->run->text_size, start, strlen(start));
	line_end = name ? memchr(name, '\n', end - name) : NULL;
	if (!line_end)
		return at + sprintf(at, "%u", number);
	for (name = (char *)memrchr(name, ':', line_end - name) + 1;
	     line_end - name > 1 && at < most; name += 2)
		*at++ = strtoul((char[]){ name[0], name[1], '\0' }, NULL, 16) ?: '?';
	return at;
}

static const char *show_variables(char *text, const struct stmdecode_hit *hit)
{
	__u64 left = hit->known_variables;
	char *at = text;

	for (*at = '\0'; left;) {
		unsigned int i = agent_take_bit(&left);
		const struct stm_trace_gdb_variable *variable = &agent_variables(hit->run)[i];

		at = put_variable_name(at, hit, variable->number);
		at += sprintf(at, variable->kind == STM_TRACE_GDB_CURRENT ? "=0x%llx%s" : "=%lld%s",
			      (__u64)hit->variables[i], left ? " " : "");
	}
	return text;
}

static const char *show_memory(char *text, const struct stmdecode_hit *hit)
{
	char *at = text;

	for (uint32_t i = 0; i < hit->memory_count; i++) {
		const struct stmdecode_memory *block = &hit->memory[i];

		at += sprintf(at, "%s0x%llx:", i ? " " : "", (__u64)block->address);
		for (uint32_t j = 0; j < block->size; j++) {
			*at++ = "0123456789abcdef"[block->bytes[j] >> 4];
			*at++ = "0123456789abcdef"[block->bytes[j] & 15];
		}
	}
	*at = '\0';
	return text;
}

static void add_text(struct stmdecode_field *fields, uint32_t *count, const char *name,
		     const char *text)
{
	if (*text)
		fields[(*count)++] =
			(struct stmdecode_field){ name, STMDECODE_FIELD_STRING, 0, text };
}

static void deliver(struct stmdecode *d, struct tracepoints *all, const struct record *record)
{
	const struct stmdecode_hit *hit = &all->replay.hit;
	struct stmdecode_field fields[6] = {
		{ "tracepoint", STMDECODE_FIELD_UNSIGNED, hit->location->tracepoint, NULL },
		{ "address", STMDECODE_FIELD_HEX, hit->location->address, NULL },
	};
	struct stmdecode_event event;

	event_on(d, &event, STMDECODE_TRACEPOINT, record->packet, record->channel);
	event_in_context(d, &event, all->replay.context);
	event.name = hit->location->name;
	event.hit = hit;
	event.fields = fields;
	event.field_count = 2;
	add_text(fields, &event.field_count, "error", hit->error);
	if (!d->options.without_log_text) {
		add_text(fields, &event.field_count, "registers",
			 show_registers(all->registers, hit));
		add_text(fields, &event.field_count, "variables",
			 show_variables(all->variables, hit));
		add_text(fields, &event.field_count, "memory", show_memory(all->blocks, hit));
	}
	event_deliver(d, &event);
}

static bool take_record(struct stmdecode *d, void *state, const struct record *record)
{
	struct tracepoints *all = state;
	const struct replay_program *program;
	uint32_t id;

	if (STM_TRACE_TYPE(record->trailer) == STM_TRACE_GDB_RUN)
		return take_run(d, all, record);
	if (!record->packet || record->size < sizeof(struct stm_trace_gdb_hit))
		return false;

	id = LOAD_MEMBER(record->payload, stm_trace_gdb_hit, id_and_faults) >>
	     (32 - STM_TRACE_GDB_ID_BITS);
	program = map_get(&all->programs, id);
	if (!program)
		records_show_raw(d, record, "a hit of an unknown tracepoint");
	else if (!replay_hit(&all->replay, program, record->payload, record->size))
		records_show_raw(d, record, "a hit that does not fit its tracepoint");
	else
		deliver(d, all, record);
	return true;
}

static void clear(void *state)
{
	struct tracepoints *all = state;

	map_clear(&all->runs, free);
	map_clear(&all->programs, free);
}

const struct source tracepoint_source = {
	.name = "gdb",
	.first_record_type = STM_TRACE_GDB_RUN,
	.last_record_type = STM_TRACE_GDB_HIT,
	.state_size = sizeof(struct tracepoints),
	.take_record = take_record,
	.clear = clear,
};
