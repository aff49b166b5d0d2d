// SPDX-License-Identifier: MIT
/* Perfetto's trace format: one sequence of TracePacket messages, written as events come. */
#include "export.h"
#include "perfetto_kernel.h"
#include "protobuf.h"
#include "tables.h"

#include <stdio.h>
#include <unistd.h>

#define MAX_TEXT 65536
#define MAX_NAME 1024
#define MAX_DATA 4096

/* Field numbers, by message. */
enum {
	TRACE_PACKET = 1
};
enum {
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE_ID = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_INTERNED_DATA = 12,
	PACKET_SEQUENCE_FLAGS = 13,
	PACKET_TRACK_DESCRIPTOR = 60,
};

enum {
	TRACK_UUID = 1,
	TRACK_NAME,
	TRACK_PROCESS,
	TRACK_THREAD,
	TRACK_PARENT,
	TRACK_COUNTER = 8
};
enum {
	PROCESS_PID = 1,
	PROCESS_NAME = 6
};
enum {
	THREAD_PID = 1,
	THREAD_TID,
	THREAD_NAME = 5
};
enum {
	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_NAME_IID = 10,
	EVENT_TRACK_UUID = 11,
	EVENT_LOG_MESSAGE = 21,
	EVENT_COUNTER_VALUE = 30,
};

enum {
	ANNOTATION_UINT = 3,
	ANNOTATION_INT,
	ANNOTATION_STRING = 6,
	ANNOTATION_POINTER,
	ANNOTATION_NAME = 10
};
enum {
	INTERNED_EVENT_NAMES = 2,
	INTERNED_LOG_BODIES = 20
};
enum {
	ENTRY_IID = 1,
	ENTRY_TEXT
};
enum {
	LOG_BODY_IID = 2,
	LOG_PRIORITY
};

/* Values. */
enum {
	STATE_CLEARED = 1,
	NEEDS_STATE
};
enum {
	SLICE_BEGIN = 1,
	SLICE_END,
	INSTANT,
	COUNTER
};
enum {
	PRIORITY_INFO = 4
};

#define SEQUENCE 1
/*
 * Perfetto keeps logs only on thread tracks, so the writers that are no thread are shown as
 * threads of two processes, with IDs above any that Linux gives.
 */
#define KERNEL_PID 1000000000
#define OTHERS_PID 1000000001
#define FIRST_MADE_UP_TID 1000000002

struct lane {
	uint64_t key; /* the writer's revision, plus 1 */
	uint64_t process, thread;
	uint64_t own; /* where its slices go */
	uint64_t last_time;
	struct open_slices open;
};

static struct output *out;
static struct dense_table lanes, interned;
static struct map tasks, counters;
static uint64_t last_uuid, last_body, gaps_uuid, last_gap;

static char *put_text(char *at, unsigned int field, const char *text, size_t size, size_t most)
{
	char *body = pb_open(at, field);

	return pb_close(body, put_clipped_text(body, text, size, most));
}

static char *put_name(char *at, unsigned int field, const char *name)
{
	return put_text(at, field, name, strlen(name), MAX_NAME);
}

static char *open_packet(void)
{
	return pb_open(output_reserve(out), TRACE_PACKET);
}

static inline void close_packet(char *packet, char *at)
{
	output_commit(out, pb_close(packet, pb_number(at, PACKET_SEQUENCE_ID, SEQUENCE)));
}

struct descriptor {
	uint64_t uuid, parent;
	const char *name;
	int pid, tid;
	bool counter;
};

static uint64_t describe(struct descriptor d)
{
	char *packet = open_packet(), *track = pb_open(packet, PACKET_TRACK_DESCRIPTOR);
	char *at = pb_number(track, TRACK_UUID, d.uuid), *inner;

	if (d.tid) {
		inner = pb_open(at, TRACK_THREAD);
		at = pb_number(pb_number(inner, THREAD_PID, d.pid), THREAD_TID, d.tid);
		at = pb_close(inner, *d.name ? put_name(at, THREAD_NAME, d.name) : at);
	} else if (d.pid) {
		inner = pb_open(at, TRACK_PROCESS);
		at = pb_number(inner, PROCESS_PID, d.pid);
		at = pb_close(inner, *d.name ? put_name(at, PROCESS_NAME, d.name) : at);
	} else {
		at = put_name(at, TRACK_NAME, d.name);
	}
	if (d.parent)
		at = pb_number(at, TRACK_PARENT, d.parent);
	if (d.counter)
		at = pb_open(at, TRACK_COUNTER);
	close_packet(packet, pb_close(track, at));
	return d.uuid;
}

/* A process if @tid is 0. */
static uint64_t describe_task(int pid, int tid, const char *name)
{
	uint64_t *uuid = table_entry(&tasks, (uint64_t)pid << 32 | tid, sizeof(*uuid));

	*uuid = *uuid ?: ++last_uuid;
	return describe((struct descriptor){ .uuid = *uuid, .name = name, .pid = pid, .tid = tid });
}

static void describe_lane(struct lane *lane, const struct stmdecode_writer *writer)
{
	bool in_kernel = writer->kind == STMDECODE_WRITER_KERNEL;
	char name[sizeof(writer->label) + sizeof(writer->stream)];
	uint64_t thread = lane->thread;
	int pid = writer->pid > 0 ? writer->pid : writer->tid;

	if (writer->tid <= 0) {
		pid = in_kernel ? KERNEL_PID : OTHERS_PID;
		snprintf(name, sizeof(name), "%s%s%s", writer->label, writer->stream[0] ? " " : "",
			 writer->stream);
		lane->process = describe_task(pid, 0, in_kernel ? "kernel" : "other writers");
		lane->thread =
			describe_task(pid, FIRST_MADE_UP_TID + writer->id % KERNEL_PID, name);
		lane->own = lane->thread;
		return;
	}
	lane->process = describe_task(pid, 0, writer->process);
	/* A process's channel does not know the name of the thread that allocated it. */
	lane->thread = describe_task(pid, writer->tid, writer->stream[0] ? "" : writer->comm);
	if (lane->thread == thread)
		return;
	lane->open.count = 0;
	lane->own = lane->thread;
	/* These slices need not nest with the thread's own. */
	if (writer->kind == STMDECODE_WRITER_KERNEL_TASK || writer->stream[0])
		lane->own = describe((struct descriptor){
			.uuid = ++last_uuid,
			.parent = lane->thread,
			.name = writer->stream[0] ? writer->stream : "kernel" });
}

static inline struct lane *lane_of(const struct stmdecode_writer *writer)
{
	struct lane *lane = dense_entry(&lanes, writer->id, sizeof(*lane));

	if (unlikely(lane->key != writer->revision + 1ULL)) {
		lane->key = writer->revision + 1ULL;
		describe_lane(lane, writer);
	}
	return lane;
}

static void intern(unsigned int table, uint64_t iid, const char *text, size_t size, size_t most)
{
	char *packet = open_packet(), *data = pb_open(packet, PACKET_INTERNED_DATA);
	char *entry = pb_open(data, table);
	char *at = put_text(pb_number(entry, ENTRY_IID, iid), ENTRY_TEXT, text, size, most);

	close_packet(packet, pb_close(data, pb_close(entry, at)));
}

static uint64_t name_iid(const struct stmdecode_event *event)
{
	const struct name *name = name_of_event(event);
	bool *known = dense_entry(&interned, name->id, sizeof(*known));

	if (unlikely(!*known)) {
		*known = true;
		intern(INTERNED_EVENT_NAMES, name->id, name->text, strlen(name->text), MAX_NAME);
	}
	return name->id;
}

/* The open messages of a track event. */
struct draft {
	char *packet, *event, *at;
};

static inline struct draft open_event(uint64_t time, unsigned int type, uint64_t track)
{
	struct draft draft = { .packet = open_packet() };
	char *at = pb_number(draft.packet, PACKET_TIMESTAMP, MIN(time, INT64_MAX));

	draft.event =
		pb_open(pb_number(at, PACKET_SEQUENCE_FLAGS, NEEDS_STATE), PACKET_TRACK_EVENT);
	draft.at = pb_number(pb_number(draft.event, EVENT_TYPE, type), EVENT_TRACK_UUID, track);
	return draft;
}

static inline void close_event(struct draft draft)
{
	close_packet(draft.packet, pb_close(draft.event, draft.at));
}

static inline char *open_annotation(char *at, const char *name, char **annotation)
{
	char *text;

	*annotation = pb_open(at, EVENT_ANNOTATION);
	text = pb_open(*annotation, ANNOTATION_NAME);
	return pb_close(text, mempcpy(text, name, strlen(name)));
}

static inline char *annotate_number(char *at, const char *name, unsigned int field, uint64_t value)
{
	char *annotation;

	at = open_annotation(at, name, &annotation);
	return pb_close(annotation, pb_number(at, field, value));
}

static char *annotate_text(char *at, const char *name, const char *text, size_t size)
{
	char *annotation;

	at = open_annotation(at, name, &annotation);
	return pb_close(annotation, put_text(at, ANNOTATION_STRING, text, size, MAX_DATA));
}

static char *annotate_data(char *at, const struct stmdecode_event *event)
{
	char *annotation, *hex;

	at = annotate_number(at, "size", ANNOTATION_UINT, event->size);
	hex = pb_open(open_annotation(at, "data", &annotation), ANNOTATION_STRING);
	return pb_close(annotation,
			pb_close(hex, put_hex_bytes(hex, event->data, MIN(event->size, MAX_DATA))));
}

static inline char *annotate(char *at, const struct stmdecode_event *event)
{
	static const unsigned int number_fields[] = {
		[STMDECODE_FIELD_UNSIGNED] = ANNOTATION_UINT,
		[STMDECODE_FIELD_SIGNED] = ANNOTATION_INT,
		[STMDECODE_FIELD_HEX] = ANNOTATION_POINTER,
	};

	if (event->flags & STMDECODE_HAS_VALUE)
		at = annotate_number(at, "value",
				     event->flags & STMDECODE_SIGNED ? ANNOTATION_INT :
								       ANNOTATION_UINT,
				     event->value);
	if (event->stream)
		at = annotate_text(at, "stream", event->stream, strlen(event->stream));
	if (event->data)
		at = annotate_data(at, event);
	for (size_t i = 0; i < event->field_count; i++) {
		const struct stmdecode_field *field = &event->fields[i];

		if (field->kind == STMDECODE_FIELD_STRING)
			at = annotate_text(at, field->name, field->string, strlen(field->string));
		else
			at = annotate_number(at, field->name, number_fields[field->kind],
					     field->value);
	}
	for (size_t i = 0; event->stack && event->stack[i]; i++) {
		char name[32];

		snprintf(name, sizeof(name), "stack_%02zu", i);
		at = annotate_text(at, name, event->stack[i], strlen(event->stack[i]));
	}
	return at;
}

static void write_named(const struct stmdecode_event *event, unsigned int type, uint64_t track)
{
	uint64_t iid = name_iid(event);
	struct draft draft = open_event(event->time, type, track);

	draft.at = annotate(pb_number(draft.at, EVENT_NAME_IID, iid), event);
	if (event->text)
		draft.at = annotate_text(draft.at, "text", event->text, event->text_size);
	if (event->loss)
		draft.at = annotate_text(draft.at, "cause", event->loss->cause,
					 strlen(event->loss->cause));
	close_event(draft);
}

static void write_log(const struct stmdecode_event *event, const struct lane *lane)
{
	uint64_t iid = name_iid(event);
	struct draft draft;
	char *log;

	intern(INTERNED_LOG_BODIES, ++last_body, event->text, event->text_size, MAX_TEXT);
	draft = open_event(event->time, INSTANT, lane->thread);
	log = pb_open(pb_number(draft.at, EVENT_NAME_IID, iid), EVENT_LOG_MESSAGE);
	draft.at = pb_number(pb_number(log, LOG_BODY_IID, last_body), LOG_PRIORITY,
			     event->type == STMDECODE_CONSOLE ? perfetto_console_priority(event) :
								PRIORITY_INFO);
	draft.at = annotate(pb_close(log, draft.at), event);
	close_event(draft);
}

static void write_counter(const struct stmdecode_event *event, const struct lane *lane)
{
	const struct name *name = name_of_event(event);
	uint64_t *uuid = table_entry(&counters, lane->process << 32 | name->id, sizeof(*uuid));
	struct draft draft;

	if (unlikely(!*uuid))
		*uuid = describe((struct descriptor){ .uuid = ++last_uuid,
						      .parent = lane->process,
						      .name = name->text,
						      .counter = true });
	draft = open_event(event->time, COUNTER, *uuid);
	draft.at = pb_number(draft.at, EVENT_COUNTER_VALUE, event->value);
	close_event(draft);
}

static void write_slice(const struct stmdecode_event *event, struct lane *lane)
{
	/* A slice whose end was lost ends at the gap. */
	for (; unlikely(open_slices_has_stale(&lane->open, event)); lane->open.count--)
		close_event(open_event(last_gap > lane->last_time ? MIN(last_gap, event->time) :
								    event->time,
				       SLICE_END, lane->own));
	lane->last_time = event->time;
	if (event->type == STMDECODE_BEGIN) {
		open_slices_push(&lane->open, event, NULL);
		write_named(event, SLICE_BEGIN, lane->own);
	} else if (open_slices_ends(&lane->open, event)) {
		lane->open.count--;
		close_event(open_event(event->time, SLICE_END, lane->own));
	}
}

/* Returns whether that shows all of the event. */
static bool write_on_cpu_track(const struct stmdecode_event *event)
{
	const struct ftrace_form *form = perfetto_ftrace_form(event);
	char *packet;

	if (!form)
		return false;
	/* This tells Perfetto the thread's process. */
	if (event->writer->tid > 0)
		lane_of(event->writer);
	packet = open_packet();
	close_packet(packet, perfetto_put_ftrace(packet, form, event));
	return !event->stack;
}

static void take_event(void *job __maybe_unused, const struct stmdecode_event *event)
{
	struct lane *lane;

	if (unlikely(event->loss)) {
		gaps_uuid = gaps_uuid ?:
					describe((struct descriptor){ .uuid = ++last_uuid,
								      .name = "gaps" });
		last_gap = event->time;
		write_named(event, INSTANT, gaps_uuid);
		return;
	}
	if (event->type == STMDECODE_TRACE_EVENT && write_on_cpu_track(event))
		return;
	lane = lane_of(event->writer);
	if (event->type == STMDECODE_BEGIN || event->type == STMDECODE_END)
		write_slice(event, lane);
	else if (event->type == STMDECODE_LOG || event->type == STMDECODE_TEXT ||
		 event->type == STMDECODE_CONSOLE)
		write_log(event, lane);
	else if (event->type == STMDECODE_COUNTER)
		write_counter(event, lane);
	else
		write_named(event, INSTANT, lane->own);
}

static void begin(const struct job *job)
{
	char *packet;

	out = export_begin_file(job);
	if (isatty(out->fd))
		quit(EXIT_USAGE, "a Perfetto trace is binary, and not for a terminal");
	packet = open_packet();
	close_packet(packet, pb_number(packet, PACKET_SEQUENCE_FLAGS, STATE_CLEARED));
}

const struct view perfetto_view = {
	.command = "export",
	.format = "perfetto",
	.help = "a file for ui.perfetto.dev",
	.begin = begin,
	.end = export_finish,
	.event = take_event,
};
