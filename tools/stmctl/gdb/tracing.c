// SPDX-License-Identifier: MIT
/* The packets that define, start, watch and stop a run. */
#include <inttypes.h>
#include <string.h>
#include "session.h"
#include "target.h"

struct stm_trace_gdb_counts session_totals(const struct session *session)
{
	struct stm_trace_gdb_counts totals = {};

	for (unsigned int i = 0; i < session->definitions.location_count; i++) {
		totals.hits += session->status.counts[i].hits;
		totals.errors += session->status.counts[i].errors;
		totals.missed += session->status.counts[i].missed;
	}
	return totals;
}

static const char *stop(struct session *session, const char *rest)
{
	struct stm_trace_gdb_counts totals;
	const char *error;

	(void)rest;
	if (!session->started || session->stopped)
		return NULL;
	target_stop();
	session->stopped = true;
	error = target_status(&session->status);
	totals = session_totals(session);
	if (totals.errors)
		say("in %llu of %llu hits an expression failed: see $errors in their frames",
		    totals.errors, totals.hits);
	if (totals.missed)
		say("%llu hits were missed, because they came inside another probe's handler",
		    totals.missed);
	return error;
}

const char *session_update(struct session *session)
{
	const char *error;

	if (!session->started || session->stopped)
		return NULL;
	error = target_status(&session->status);
	if (error || session->status.state == STM_TRACE_GDB_RUNNING)
		return error;
	return stop(session, "");
}

static const char *forget(struct session *session, const char *rest)
{
	stop(session, rest);
	definitions_reset(&session->definitions);
	frames_close(&session->frames);
	session->frame = NULL;
	session->described = NULL;
	session->status = (struct stm_trace_gdb_status){};
	session->started = false;
	session->stopped = false;
	session->incomplete = false;
	session->upload_position = 0;
	session->notes[NOTE_STOP][0] = '\0';
	return NULL;
}

static const char *define(struct session *session, const char *rest,
			  const char *(*add)(struct definitions *all, const char *packet))
{
	const char *error;

	if (session->started)
		return "a run's tracepoints and variables are fixed: use tstart again";
	error = session->incomplete ? "an earlier definition was refused" :
				      add(&session->definitions, rest);
	session->incomplete = error;
	return error;
}

static const char *define_tracepoint(struct session *session, const char *rest)
{
	return define(session, rest, definitions_add_tracepoint);
}

static const char *define_source(struct session *session, const char *rest)
{
	return define(session, rest, definitions_add_source);
}

static const char *define_variable(struct session *session, const char *rest)
{
	return define(session, rest, definitions_add_variable);
}

static const char *start(struct session *session, const char *rest)
{
	struct memory_file run;
	const char *error;

	(void)rest;
	if (session->started || session->incomplete)
		return "the tracepoints must be defined again";
	memory_file_open(&run);
	definitions_write_run(&session->definitions, run.file);
	memory_file_flush(&run);
	error = target_start(run.bytes, run.size);
	memory_file_close(&run);
	session->started = !error;
	return error;
}

static const char *set_enabled(struct session *session, const char *rest, bool on)
{
	int index = definitions_take_location(&session->definitions, &rest, '\0');

	if (index < 0 || !session->started)
		return "that tracepoint is not part of this run";
	return session->stopped ? NULL : target_enable(index, on);
}

static const char *enable(struct session *session, const char *rest)
{
	return set_enabled(session, rest, true);
}

static const char *disable(struct session *session, const char *rest)
{
	return set_enabled(session, rest, false);
}

static const char *set_circular(struct session *session, const char *rest)
{
	(void)session;
	return strcmp(rest, "0") ? "for a circular buffer, start stmctl gdbserver with --ring" :
				   NULL;
}

static const char *take_notes(struct session *session, const char *at)
{
	static const char *const keys[NOTES] = { "user:", "notes:", "tstop:" };

	while (*at) {
		unsigned int note = 0;
		size_t length;

		while (note < NOTES && !take_text(&at, keys[note]))
			note++;
		length = strcspn(at, ";");
		if (note == NOTES || length % 2 || !is_hex(at, length))
			return MALFORMED;
		if (length > NOTE_SIZE)
			return "a note holds at most 128 bytes";
		*(char *)mempcpy(session->notes[note], at, length) = '\0';
		at += length;
		take_text(&at, ";");
	}
	return NULL;
}

static void put_state(const struct session *session, FILE *to)
{
	static const char cut[] = "the recording ended";

	switch (session->status.state) {
	case STM_TRACE_GDB_RUNNING:
		fputs("T1", to);
		break;
	case STM_TRACE_GDB_STOPPED:
		fprintf(to, "T0;tstop:%s:0", session->notes[NOTE_STOP]);
		break;
	case STM_TRACE_GDB_PASSED:
		fprintf(to, "T0;tpasscount:%x", session->status.passed);
		break;
	case STM_TRACE_GDB_CUT:
		fputs("T0;terror:", to);
		put_hex(to, cut, strlen(cut));
		fputs(":0", to);
		break;
	default:
		fputs("T0;tnotrun:0", to);
	}
}

static const char *give_status(struct session *session, const char *rest)
{
	const char *error = session_update(session);
	uint64_t hits = session_totals(session).hits;
	FILE *to = session->reply.file;

	(void)rest;
	if (error)
		return error;
	put_state(session, to);
	fprintf(to, ";tframes:%" PRIx64 ";tcreated:%" PRIx64 ";circular:0;disconn:0",
		session->frames.file.file ? session->frames.count : hits, hits);
	fprintf(to, ";username:%s;notes:%s", session->notes[NOTE_USER], session->notes[NOTE_NOTES]);
	return NULL;
}

static const char *give_counts(struct session *session, const char *rest)
{
	int index = definitions_take_location(&session->definitions, &rest, '\0');

	if (index >= 0)
		fprintf(session->reply.file, "V%llx:%llx", session->status.counts[index].hits,
			session->status.counts[index].bytes);
	return NULL;
}

/* Replies with the next line of this kind, less its first word. */
static bool upload_line(struct session *session, const char *kind)
{
	const struct memory_file *text = &session->definitions.text;

	while (session->upload_position < text->size) {
		const char *line = text->bytes + session->upload_position;

		session->upload_position += strcspn(line, "\n") + 1;
		if (take_text(&line, kind)) {
			fwrite(line, 1, strcspn(line, "\n"), session->reply.file);
			return true;
		}
	}
	return false;
}

static const char *upload_next_variable(struct session *session, const char *rest)
{
	(void)rest;
	if (!upload_line(session, "tsv "))
		putc('l', session->reply.file);
	return NULL;
}

static const char *upload_variables(struct session *session, const char *rest)
{
	session->upload_position = 0;
	return upload_next_variable(session, rest);
}

static const char *upload_next_piece(struct session *session, const char *rest)
{
	(void)rest;
	if (!upload_line(session, "tp "))
		putc('l', session->reply.file);
	return NULL;
}

static const char *upload_tracepoints(struct session *session, const char *rest)
{
	session->upload_position = 0;
	return upload_next_piece(session, rest);
}

const struct handler tracing_handlers[] = {
	{ "QTinit", forget, "OK" },
	{ "QTDP:", define_tracepoint, "OK" },
	{ "QTDPsrc:", define_source, "OK" },
	{ "QTDV:", define_variable, "OK" },
	{ "QTro:", NULL, "OK" },
	{ "QTBuffer:circular:", set_circular, "OK" },
	{ "QTNotes:", take_notes, "OK" },
	{ "QTStart", start, "OK" },
	{ "QTStop", stop, "OK" },
	{ "QTEnable:", enable, "OK" },
	{ "QTDisable:", disable, "OK" },
	{ "qTStatus", give_status, NULL },
	{ "qTP:", give_counts, NULL },
	{ "qTfV", upload_variables, NULL },
	{ "qTsV", upload_next_variable, NULL },
	{ "qTfP", upload_tracepoints, NULL },
	{ "qTsP", upload_next_piece, NULL },
	{},
};
