/* SPDX-License-Identifier: MIT */
/* One connection of GDB. It takes any bytes, and touches the system only through target.h. */
#ifndef STMCTL_GDB_SESSION_H
#define STMCTL_GDB_SESSION_H

#include "definitions.h"
#include "frames.h"

enum {
	NOTE_USER,
	NOTE_NOTES,
	NOTE_STOP,
	NOTES
};

/* A note shares a trace file's status line with the others. */
#define NOTE_SIZE 256

struct session {
	FILE *out;
	struct packet_reader reader;
	struct memory_file reply;
	bool without_acks;
	bool ended;

	struct definitions definitions;
	bool incomplete; /* a definition was refused */
	size_t upload_position;
	char notes[NOTES][NOTE_SIZE + 1]; /* in hex */

	bool started; /* with these definitions */
	bool stopped;
	struct stm_trace_gdb_status status;
	struct frames frames;
	const struct frame *frame; /* selected by "tfind", or NULL */
	const struct frame *described; /* the last whose contents GDB asked for */
};

struct session *session_new(FILE *out);
/* Answers each whole packet. Returns false once GDB has left. */
bool session_feed(struct session *session, const char *bytes, size_t size);
void session_free(struct session *session);

/* For the files that answer packets. */

/* Gets what follows the packet's name. Writes session->reply, or returns words for an error. */
struct handler {
	const char *name; /* a prefix if it is one letter, or ends in a colon or a comma */
	const char *(*answer)(struct session *session, const char *rest);
	const char *usual_reply; /* if there is no other */
};

/* Each list ends with an empty one. */
extern const struct handler tracing_handlers[], inspection_handlers[];

/* Answers "OFFSET,LENGTH" with that part of a document, which it closes. */
const char *session_transfer(struct session *session, const char *range,
			     struct memory_file *document);
/* Reads the kernel's counters, and completes a run that has ended by itself. */
const char *session_update(struct session *session);
struct stm_trace_gdb_counts session_totals(const struct session *session);

#endif
