// SPDX-License-Identifier: MIT
#include <stdlib.h>
#include <string.h>
#include <stm_trace/agent_verify.h>
#include "fake_target.h"
#include "gdb/session.h"
#include "gdb/target.h"
#include "replay.h"

#define LONGEST_FAKE_HIT 512

struct target target = { .word_size = 8, .slide = 0x200000, .image = 0xffff800080200000 };

static struct agent_verifier verifier;
static struct stm_trace_gdb_run *run;
static unsigned int state;

const char *target_start(const void *bytes, size_t size)
{
	const char *error;

	free(run);
	run = memcpy(allocate(size), bytes, size);
	error = agent_verify_run(run, size);
	for (unsigned int i = 0; !error && i < run->location_count; i++)
		error = agent_verify_location(&verifier, run, i);
	state = error ? STM_TRACE_GDB_NOT_RUN : STM_TRACE_GDB_RUNNING;
	return error;
}

void target_stop(void)
{
	state = STM_TRACE_GDB_STOPPED;
}

void target_close(void)
{
}

/* Tries each length of record, as only one can fit. */
static void add_hit(struct frames *frames, const struct replay_program *program)
{
	static const uint8_t record[LONGEST_FAKE_HIT];
	static const struct stmdecode_writer writer = { .tid = STMDECODE_NONE };
	static struct replay replay;
	struct stmdecode_event event = { .cpu = 3, .writer = &writer, .hit = &replay.hit };

	for (size_t size = 0; size <= sizeof(record); size++)
		if (replay_hit(&replay, program, record, size))
			frames_add(frames, &event);
}

const char *target_load_frames(struct frames *frames)
{
	struct replay_program *program = allocate(sizeof(*program) + sizeof(verifier.steps));

	for (unsigned int i = 0; i < run->location_count; i++) {
		agent_verify_location(&verifier, run, i);
		*program =
			(struct replay_program){ run, 0, &agent_locations(run)[i], verifier.needs };
		memcpy(program->steps, verifier.steps, sizeof(verifier.steps));
		add_hit(frames, program);
	}
	free(program);
	return NULL;
}

const char *target_status(struct stm_trace_gdb_status *status)
{
	status->state = state;
	return NULL;
}

const char *target_enable(unsigned int location, bool on)
{
	(void)location;
	(void)on;
	return NULL;
}

bool target_peek(struct stm_trace_gdb_peek *peek)
{
	memset(peek->bytes, FAKE_PEEK_BYTE, peek->size);
	return true;
}

/* Every function is 4 KiB long. */
void target_name(struct stm_trace_gdb_symbol *symbol)
{
	sprintf(symbol->name, "f%llx+0x%llx", symbol->address >> 12, symbol->address & 0xfff);
}

char *target_module_sections(const char *module)
{
	return strcmp(module, "my_driver") ? NULL : format_text(" -s .text 0x1000");
}

char *fake_connection(const void *bytes, size_t size)
{
	struct memory_file out;
	struct session *session;

	memory_file_open(&out);
	session = session_new(out.file);
	session_feed(session, bytes, size);
	session_free(session);
	fclose(out.file);
	return out.bytes;
}
