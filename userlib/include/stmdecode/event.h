/* SPDX-License-Identifier: MIT */
/*
 * Events. An event and all that it points to are valid only during the callback. Strings come
 * from the capture unchecked: they may hold control characters and need not be UTF-8.
 */
#ifndef STMDECODE_EVENT_H
#define STMDECODE_EVENT_H

#include <stddef.h>
#include <stdint.h>

/* Later versions add types; the members that an event fills say how to show it. */
enum stmdecode_event_type {
	STMDECODE_VALUE,
	STMDECODE_BUFFER,
	STMDECODE_LOG,
	STMDECODE_TEXT,
	STMDECODE_BEGIN,
	STMDECODE_END,
	STMDECODE_INSTANT,
	STMDECODE_COUNTER,
	STMDECODE_LOSS,
	STMDECODE_RAW, /* a whole record that cannot be interpreted; @text says why */
	STMDECODE_TRIGGER,
	STMDECODE_LONE_FLAG,
	STMDECODE_HW_EVENT,
	STMDECODE_CONSOLE, /* a kernel message; @name is its level */
	STMDECODE_TRACE_EVENT, /* @name is "SYSTEM:NAME"; @fields are its own, and @text repeats them */
	STMDECODE_FUNCTION,
	STMDECODE_MMIO,
	STMDECODE_TRACEPOINT,
	STMDECODE_EVENT_TYPES
};

enum stmdecode_writer_kind {
	STMDECODE_WRITER_USER, /* a thread, or a channel that a process allocated */
	STMDECODE_WRITER_KERNEL_TASK, /* the kernel, on behalf of a thread */
	STMDECODE_WRITER_KERNEL, /* a CPU, an interrupt level or a channel of the kernel's */
	STMDECODE_WRITER_UNKNOWN, /* on a channel of stmtrace's, with no owner on record */
	STMDECODE_WRITER_FOREIGN, /* not through stmtrace */
};

#define STMDECODE_NONE (-1)

/* Slices nest within one writer. Names that do not apply or are not known are empty. */
struct stmdecode_writer {
	uint32_t id; /* counts up from 1, and is never used again */
	uint32_t revision; /* changes with any of the members below */
	enum stmdecode_writer_kind kind;
	int32_t pid; /* or STMDECODE_NONE */
	int32_t tid; /* or STMDECODE_NONE */
	int32_t channel; /* or STMDECODE_NONE, if it has none of its own */
	char comm[33];
	char process[17];
	char stream[33]; /* the name that its channel was allocated under */
	char label[61]; /* all of the above for people; never empty */
};

/* A call site in the traced program. */
struct stmdecode_site {
	uint32_t id; /* counts up from 1, and is never used again */
	uint32_t line;
	const char *file;
	const char *name; /* or a log's format */
};

enum stmdecode_field_kind {
	STMDECODE_FIELD_UNSIGNED,
	STMDECODE_FIELD_SIGNED,
	STMDECODE_FIELD_HEX,
	STMDECODE_FIELD_STRING,
};

/* What only some events have. */
struct stmdecode_field {
	const char *name;
	enum stmdecode_field_kind kind;
	uint64_t value;
	const char *string;
};

struct stmdecode_loss {
	const char *cause;
	uint64_t count; /* of events or records; 0: unknown */
	uint64_t bytes; /* 0: unknown */
	/* An overflow's possible victims. A loss of one writer's has the event's writer instead. */
	const struct stmdecode_writer *const *writers;
	size_t writer_count;
};

enum stmdecode_mmio_access {
	STMDECODE_MMIO_READ,
	STMDECODE_MMIO_WRITE,
	STMDECODE_MMIO_UNKNOWN, /* an instruction that ran untraced, as all do until RESUME */
	STMDECODE_MMIO_MAP,
	STMDECODE_MMIO_UNMAP,
	STMDECODE_MMIO_RESUME,
};

/* The event's name is the device's, if that is known, and its fields repeat most of this. */
struct stmdecode_mmio {
	enum stmdecode_mmio_access access;
	uint32_t mapping; /* tells apart those that exist at one time */
	uint32_t opcode; /* of an UNKNOWN */
	uint64_t address; /* physical */
	uint64_t offset; /* in the named device's range */
	uint64_t size; /* of the access or the mapping */
	uint64_t virtual_address; /* of a mapping */
	uint64_t pc; /* 0: not known */
	const char *function; /* or NULL */
	uint32_t function_offset;
};

#define STMDECODE_HAS_TIME 0x01
#define STMDECODE_APPROXIMATE 0x02 /* of the time */
#define STMDECODE_HAS_TICKS 0x04 /* a timestamp, but no rate to turn it into a time */
#define STMDECODE_HAS_VALUE 0x08
#define STMDECODE_SIGNED 0x10 /* of the value */
#define STMDECODE_HAS_DURATION 0x20
#define STMDECODE_FOREIGN 0x40 /* @channel is a port, and @master tells writers apart */

/* Pointers that do not apply are NULL. */
struct stmdecode_event {
	enum stmdecode_event_type type;
	uint32_t flags;
	/* In ns with HAS_TIME, in ticks with HAS_TICKS; with neither, that of the event before. */
	uint64_t time;
	uint16_t channel;
	uint16_t master;
	int32_t cpu; /* or STMDECODE_NONE */
	const struct stmdecode_writer *writer; /* NULL only in a loss that is no one writer's */
	const struct stmdecode_site *site; /* of an end: its begin's, unless that was lost */
	const char *name;
	const char *stream; /* the console's or channel's name */
	const char *text; /* not terminated */
	const uint8_t *data;
	uint32_t text_size;
	uint32_t size; /* of @data, or of a raw value, in bytes */
	uint64_t value;
	uint64_t duration; /* of the slice that an end closes */
	uint32_t depth; /* how many slices are known to be open around a begin or an end */
	uint32_t field_count;
	const struct stmdecode_field *fields;
	const char *const *stack; /* function names, innermost first, then NULL */
	const struct stmdecode_loss *loss;
	const struct stmdecode_mmio *mmio;
	const struct stmdecode_hit *hit; /* see <stmdecode/tracepoint.h> */
};

#endif /* STMDECODE_EVENT_H */
