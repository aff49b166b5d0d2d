// SPDX-License-Identifier: MIT
#include "mmio.h"
#include "output.h"
#include "svd.h"

#include <inttypes.h>
#include <stdio.h>

/* The most accesses in one turn of a loop that is folded. */
#define MAX_TURN 4
#define MAX_FIELDS 16

/* An event that outlasts its callback. */
struct copy {
	struct stmdecode_event event;
	struct stmdecode_writer writer;
	struct stmdecode_mmio mmio;
	char access[16], device[64], function[256];
};

/*
 * The latest accesses. While a loop runs, they are its first turn and then the
 * turn that is under way.
 */
static struct copy held[2 * MAX_TURN];
size_t mmio_held;

static struct {
	size_t length; /* of a turn; 0: no loop runs */
	uint64_t turns, end_time;
} loop;

static bool is_transfer(const struct stmdecode_mmio *mmio)
{
	return mmio->access == STMDECODE_MMIO_READ || mmio->access == STMDECODE_MMIO_WRITE;
}

static bool find_names(const struct stmdecode_event *event, const struct stmdecode_mmio *mmio,
		       struct svd_names *names)
{
	struct svd_access access = { mmio->address, event->value, event->size,
				     mmio->access == STMDECODE_MMIO_WRITE };

	return is_transfer(mmio) && svd_name(&access, names);
}

void mmio_show_named(const struct stmdecode_event *event, mmio_show *show)
{
	struct stmdecode_field fields[MAX_FIELDS];
	struct stmdecode_event named = *event;
	struct svd_names names;

	if (event->field_count + 2 <= MAX_FIELDS && find_names(event, event->mmio, &names)) {
		named.fields = memcpy(fields, event->fields, event->field_count * sizeof(*fields));
		fields[named.field_count++] =
			(struct stmdecode_field){ "register", STMDECODE_FIELD_STRING, 0,
						  names.registers };
		if (*names.fields)
			fields[named.field_count++] =
				(struct stmdecode_field){ "bits", STMDECODE_FIELD_STRING, 0,
							  names.fields };
	}
	show(&named);
}

static char *put_what(char *at, const struct copy *copy)
{
	const struct stmdecode_mmio *mmio = &copy->mmio;
	struct svd_names names;

	at += sprintf(at, "%-7s 0x%08" PRIx64, copy->access, mmio->address);
	if (is_transfer(mmio))
		at += sprintf(at, " 0x%0*" PRIx64, (int)(2 * mmio->size), copy->event.value);
	else if (mmio->access == STMDECODE_MMIO_UNKNOWN)
		at += sprintf(at, " instruction %08" PRIx32, mmio->opcode);
	else
		at += sprintf(at, "+%#" PRIx64 " as mapping %" PRIu32, mmio->size, mmio->mapping);

	if (find_names(&copy->event, mmio, &names))
		at += sprintf(at, "  %s%s%s", names.registers, *names.fields ? " " : "",
			      names.fields);
	else if (*copy->device)
		at += sprintf(at, "  %s+0x%" PRIx64, copy->device, mmio->offset);

	if (*copy->function)
		at += sprintf(at, "  in %s+0x%" PRIx32, copy->function, mmio->function_offset);
	else if (mmio->pc)
		at += sprintf(at, "  at %#" PRIx64, mmio->pc);
	return at;
}

static void show_copy(const struct copy *copy, bool in_loop, mmio_show *show)
{
	char text[sizeof(struct svd_names) + sizeof(*copy) + LINE_ROOM];
	char *at = put_what(text, copy);

	if (in_loop) {
		at += sprintf(at, "  [%" PRIu64 " times", loop.turns);
		if (held->event.flags & STMDECODE_HAS_TIME && loop.end_time > held->event.time)
			at = put_duration(put_literal(at, " in "),
					  loop.end_time - held->event.time);
		if (loop.length > 1)
			at += sprintf(at, ", step %td of %zu", copy - held + 1, loop.length);
		at = put_literal(at, "]");
	}
	show(&(struct stmdecode_event){
		.type = STMDECODE_MMIO,
		.flags = copy->event.flags & ~STMDECODE_HAS_VALUE,
		.time = copy->event.time,
		.cpu = copy->event.cpu,
		.writer = &copy->writer,
		.text = text,
		.text_size = at - text,
	});
}

/* Shows the oldest. If they are a loop's first turn, the loop has ended. */
static void release(size_t count, mmio_show *show)
{
	for (size_t i = 0; i < count; i++)
		show_copy(&held[i], i < loop.length, show);
	loop.length = 0;
	mmio_held -= count;
	memmove(held, held + count, mmio_held * sizeof(*held));
}

void mmio_flush(mmio_show *show)
{
	release(mmio_held, show);
}

static bool is_repeat(const struct copy *a, const struct copy *b)
{
	return a->mmio.pc == b->mmio.pc && a->mmio.address == b->mmio.address &&
	       a->event.value == b->event.value && a->mmio.access == b->mmio.access &&
	       a->mmio.size == b->mmio.size && a->writer.id == b->writer.id &&
	       a->event.cpu == b->event.cpu;
}

/* Whether the latest accesses are two equal turns of @length that wait for something. */
static bool ends_in_loop(size_t length)
{
	const struct copy *second = held + mmio_held - length;
	bool reads = false;

	for (size_t i = 0; i < length; i++) {
		if (!is_repeat(second - length + i, second + i))
			return false;
		reads |= second[i].mmio.access == STMDECODE_MMIO_READ;
	}
	return reads;
}

static void fold_latest(mmio_show *show)
{
	const struct copy *latest = &held[mmio_held - 1];

	if (loop.length && !is_repeat(latest - loop.length, latest))
		release(loop.length, show);
	for (size_t length = 1; !loop.length && 2 * length <= mmio_held; length++) {
		if (ends_in_loop(length)) {
			release(mmio_held - 2 * length, show);
			loop.length = length;
			loop.turns = 1;
		}
	}
	if (mmio_held == 2 * loop.length) {
		loop.turns++;
		loop.end_time = held[mmio_held - 1].event.time;
		mmio_held = loop.length;
	} else if (mmio_held == ARRAY_SIZE(held)) {
		release(1, show);
	}
}

static void copy_string(char *to, size_t room, const char *from)
{
	*(char *)mempcpy(to, from ?: "", from ? strnlen(from, room - 1) : 0) = '\0';
}

void mmio_show_line(const struct stmdecode_event *event, bool fold, mmio_show *show)
{
	struct copy *copy = &held[mmio_held++];

	copy->event = *event;
	copy->writer = *event->writer;
	copy->mmio = *event->mmio;
	copy_string(copy->access, sizeof(copy->access), event->fields[0].string);
	copy_string(copy->device, sizeof(copy->device), event->name);
	copy_string(copy->function, sizeof(copy->function), event->mmio->function);
	if (fold && is_transfer(event->mmio))
		fold_latest(show);
	else
		mmio_flush(show);
}
