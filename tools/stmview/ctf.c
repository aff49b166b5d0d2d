// SPDX-License-Identifier: MIT
/*
 * The Common Trace Format 1.8. Each combination of a type and the members that an event has is
 * an event class, described when it first occurs.
 */
#include "export.h"
#include "tables.h"

#include <stdio.h>

#define PACKET_MAGIC 0xc1fc1fc1
#define PACKET_HEAD 36
#define PACKET_SIZE (256 << 10)
#define MAX_TEXT 65536
#define MAX_MEMBERS 48
/* Time never goes back within a stream, so events that are out of order need several. */
#define MAX_STREAMS 16

static const char preamble[] =
	"/* CTF 1.8 */\n"
	"typealias integer { size = 8; align = 8; signed = false; base = 16; } := byte;\n"
	"typealias integer { size = 16; align = 8; signed = false; } := u16;\n"
	"typealias integer { size = 32; align = 8; signed = false; } := u32;\n"
	"typealias integer { size = 32; align = 8; signed = true; } := s32;\n"
	"typealias integer { size = 64; align = 8; signed = false; } := u64;\n"
	"typealias integer { size = 64; align = 8; signed = true; } := s64;\n"
	"typealias integer { size = 64; align = 8; signed = false; base = 16; } := x64;\n"
	"trace {\n"
	"\tmajor = 1; minor = 8; byte_order = le;\n"
	"\tpacket.header := struct { u32 magic; };\n"
	"};\n"
	"env { tracer_name = \"stmtrace\"; };\n"
	"clock { name = stm; freq = 1000000000; };\n"
	"typealias integer { size = 64; align = 8; map = clock.stm.value; } := time;\n"
	"stream {\n"
	"\tpacket.context := struct {\n"
	"\t\ttime timestamp_begin; time timestamp_end; u64 content_size; u64 packet_size;\n"
	"\t};\n"
	"\tevent.header := struct { u32 id; time timestamp; };\n"
	"\tevent.context := struct { u16 channel; s32 cpu; s32 pid; s32 tid; string comm; };\n"
	"};\n";

struct stream {
	struct output *out;
	struct buffer packet;
	uint64_t first, last;
};

/* What an event has besides its data. */
struct members {
	struct member {
		const char *name;
		enum stmdecode_field_kind kind;
		uint64_t value; /* or the string's size */
		const char *string;
	} at[MAX_MEMBERS];
	size_t count;
	size_t room; /* that they need */
	uint64_t shape;
};

static struct output *metadata;
static struct stream streams[MAX_STREAMS];
static size_t stream_count;
static struct map classes;
static uint64_t moved;

static inline void add(struct members *m, const char *name, enum stmdecode_field_kind kind,
		       uint64_t value, const char *string)
{
	if (m->count == MAX_MEMBERS)
		return;
	m->at[m->count++] = (struct member){ name, kind, value, string };
	m->room += ESCAPED_ROOM(string ? MIN(value, MAX_TEXT) : 0);
	/* The names are literals, so their addresses tell them apart. */
	m->shape = (m->shape ^ m->shape >> 29 ^ ((uintptr_t)name << 2 | kind)) * 0x9e3779b97f4a7c15;
}

static inline void add_string(struct members *m, const char *name, const char *string)
{
	if (string)
		add(m, name, STMDECODE_FIELD_STRING, strlen(string), string);
}

/* A trace event's field may be named like any other member. The result is as good as a literal. */
static const char *own_field_name(const struct stmdecode_field *field)
{
	char name[256];

	snprintf(name, sizeof(name), "field_%s", field->name);
	return name_of(name)->text;
}

static void list_members(struct members *m, const struct stmdecode_event *event)
{
	m->count = 0;
	m->room = LINE_ROOM + (event->data ? event->size : 0);
	m->shape = (uint64_t)(2 * event->type + !!event->data) << 52;
	if (event->flags & STMDECODE_FOREIGN)
		add(m, "master", STMDECODE_FIELD_UNSIGNED, event->master, NULL);
	add_string(m, "name", event->name);
	add_string(m, "stream", event->stream);
	add_string(m, "cause", event->loss ? event->loss->cause : NULL);
	if (event->text)
		add(m, "text", STMDECODE_FIELD_STRING, event->text_size, event->text);
	if (event->flags & STMDECODE_HAS_VALUE)
		add(m, "value",
		    event->flags & STMDECODE_SIGNED ? STMDECODE_FIELD_SIGNED :
						      STMDECODE_FIELD_UNSIGNED,
		    event->value, NULL);
	if (event->flags & STMDECODE_HAS_DURATION)
		add(m, "duration_ns", STMDECODE_FIELD_UNSIGNED, event->duration, NULL);
	for (size_t i = 0; i < event->field_count; i++) {
		const struct stmdecode_field *field = &event->fields[i];
		const char *name =
			event->type == STMDECODE_TRACE_EVENT ? own_field_name(field) : field->name;

		if (field->kind == STMDECODE_FIELD_STRING)
			add_string(m, name, field->string);
		else
			add(m, name, field->kind, field->value, NULL);
	}
}

static uint32_t class_of(const struct members *m, const struct stmdecode_event *event)
{
	static const char *const types[] = {
		[STMDECODE_FIELD_UNSIGNED] = "u64",
		[STMDECODE_FIELD_SIGNED] = "s64",
		[STMDECODE_FIELD_HEX] = "x64",
		[STMDECODE_FIELD_STRING] = "string",
	};
	uint32_t *id = table_entry(&classes, m->shape, sizeof(*id));

	if (likely(*id))
		return *id;
	*id = classes.count;
	output_printf(metadata, "event {\n\tid = %u; name = \"%s\";\n\tfields := struct {", *id,
		      stmdecode_event_name(event->type));
	/* Readers drop the underscore, which keeps a name from being a keyword. */
	for (size_t i = 0; i < m->count; i++)
		output_printf(metadata, " %s _%s;", types[m->at[i].kind], m->at[i].name);
	output_printf(metadata, "%s };\n};\n", event->data ? " u32 size; byte data[size];" : "");
	return *id;
}

static inline char *put_number(char *at, uint64_t number, size_t size)
{
	store_le(at, number, size);
	return at + size;
}

static char *put_string(char *at, const char *text, size_t size)
{
	return put_number(put_clipped_text(at, text, size, MAX_TEXT), 0, 1);
}

static void write_packet(struct stream *stream)
{
	uint64_t bits = 8 * (PACKET_HEAD + (uint64_t)stream->packet.size);
	char *at = put_number(output_reserve(stream->out), PACKET_MAGIC, 4);

	at = put_number(put_number(at, stream->first, 8), stream->last, 8);
	output_commit(stream->out, put_number(put_number(at, bits, 8), bits, 8));
	output_bytes(stream->out, stream->packet.bytes, stream->packet.size);
	stream->packet.size = 0;
	if (stream->packet.capacity > 4 * PACKET_SIZE)
		buffer_clear(&stream->packet);
}

static struct stream *stream_for(uint64_t time)
{
	struct stream *earliest = streams;
	char name[DIGITS_ROOM];

	for (struct stream *stream = streams; stream < streams + stream_count; stream++) {
		if (stream->last <= time)
			return stream;
		if (stream->last < earliest->last)
			earliest = stream;
	}
	if (stream_count == MAX_STREAMS) {
		moved++;
		return earliest;
	}
	snprintf(name, sizeof(name), "stream%zu", stream_count);
	streams[stream_count].out = export_add_to_folder(name);
	return &streams[stream_count++];
}

static void take_event(void *job __maybe_unused, const struct stmdecode_event *event)
{
	static const struct stmdecode_writer nobody = { .pid = STMDECODE_NONE,
							.tid = STMDECODE_NONE };
	const struct stmdecode_writer *writer = event->writer ?: &nobody;
	uint64_t time = MIN(event->time, INT64_MAX / 2);
	struct stream *stream = stream_for(time);
	struct members m;
	char *at;

	list_members(&m, event);
	stream->last = MAX(stream->last, time);
	if (!stream->packet.size)
		stream->first = stream->last;
	must_succeed(buffer_reserve(&stream->packet, m.room));

	at = (char *)stream->packet.bytes + stream->packet.size;
	at = put_number(put_number(at, class_of(&m, event), 4), stream->last, 8);
	at = put_number(put_number(at, event->channel, 2), event->cpu, 4);
	at = put_number(put_number(at, writer->pid, 4), writer->tid, 4);
	at = put_string(at, writer->comm, strlen(writer->comm));
	for (const struct member *member = m.at; member < m.at + m.count; member++)
		at = member->string ? put_string(at, member->string, member->value) :
				      put_number(at, member->value, 8);
	if (event->data)
		at = mempcpy(put_number(at, event->size, 4), event->data, event->size);
	stream->packet.size = at - (char *)stream->packet.bytes;
	if (stream->packet.size >= PACKET_SIZE)
		write_packet(stream);
}

static void begin(const struct job *job)
{
	export_begin_folder(job);
	metadata = export_add_to_folder("metadata");
	output_bytes(metadata, preamble, strlen(preamble));
}

static void end(const struct job *job)
{
	for (size_t i = 0; i < stream_count; i++)
		if (streams[i].packet.size)
			write_packet(&streams[i]);
	export_finish(job);
	if (moved)
		note("%ju events were too far out of order for CTF, and have a later time",
		     (uintmax_t)moved);
}

const struct view ctf_view = {
	.command = "export",
	.format = "ctf",
	.help = "a folder for babeltrace2 and Trace Compass",
	.begin = begin,
	.end = end,
	.event = take_event,
};
