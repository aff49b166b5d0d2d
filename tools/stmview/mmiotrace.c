// SPDX-License-Identifier: MIT
/* The log format of Linux's mmiotrace, version 20070824. */
#include "export.h"

#include <inttypes.h>

/* Readers keep a line in 1,024 bytes. */
#define MAX_MARK 960

static struct output *out;
static bool has_accesses;

static void write_time(const struct stmdecode_event *event)
{
	uint64_t ns = event->flags & STMDECODE_HAS_TICKS ? 0 : event->time;

	output_printf(out, " %" PRIu64 ".%06" PRIu64, ns / NS_PER_SECOND,
		      ns % NS_PER_SECOND / 1000);
}

/* A line of its own for each of the text's, so that none can pass for another record. */
static void write_marks(const struct stmdecode_event *event)
{
	const char *text = event->text, *end = text + event->text_size;

	while (text < end) {
		size_t size = ((const char *)memchr(text, '\n', end - text) ?: end) - text;
		char *start, *at;

		output_printf(out, "MARK");
		write_time(event);
		start = put_literal(output_reserve(out), " ");
		at = put_clipped_text(start, text, size, MAX_MARK);
		/* An escape takes up to six bytes for one. */
		if (at - start > MAX_MARK + 16)
			at = put_clipped_text(start, text, size, MAX_MARK / 6);
		output_commit(out, put_literal(at, "\n"));
		text += size + 1;
	}
}

static void write_mmio(const struct stmdecode_event *event, const struct stmdecode_mmio *mmio)
{
	static const char *const keywords[] = {
		[STMDECODE_MMIO_READ] = "R",	      [STMDECODE_MMIO_WRITE] = "W",
		[STMDECODE_MMIO_UNKNOWN] = "UNKNOWN", [STMDECODE_MMIO_MAP] = "MAP",
		[STMDECODE_MMIO_UNMAP] = "UNMAP",     [STMDECODE_MMIO_RESUME] = "MARK",
	};

	output_printf(out, "%s", keywords[mmio->access]);
	if (event->flags & STMDECODE_HAS_VALUE)
		output_printf(out, " %" PRIu64, mmio->size);
	write_time(event);
	if (mmio->access == STMDECODE_MMIO_RESUME) {
		output_printf(out, " mapping %" PRIu32 " is traced again\n", mmio->mapping);
		return;
	}
	output_printf(out, " %" PRIu32, mmio->mapping);
	if (mmio->access != STMDECODE_MMIO_UNMAP)
		output_printf(out, " 0x%" PRIx64, mmio->address);

	if (mmio->access == STMDECODE_MMIO_MAP)
		output_printf(out, " 0x%" PRIx64 " 0x%" PRIx64, mmio->virtual_address, mmio->size);
	else if (mmio->access == STMDECODE_MMIO_UNKNOWN)
		/* Room for three bytes: the upper ones say most about an A64 instruction. */
		output_printf(out, " %02x,%02x,%02x", mmio->opcode >> 24, mmio->opcode >> 16 & 0xff,
			      mmio->opcode >> 8 & 0xff);
	else if (event->flags & STMDECODE_HAS_VALUE)
		output_printf(out, " 0x%" PRIx64, event->value);
	output_printf(out, " 0x%" PRIx64 " %d\n", mmio->pc, MAX(event->writer->tid, 0));
}

static void take_event(void *job __maybe_unused, const struct stmdecode_event *event)
{
	if (event->mmio) {
		has_accesses = true;
		write_mmio(event, event->mmio);
	}
	/* The format cannot say "some"; the mark that follows does. */
	if (event->loss)
		output_printf(out, "MARK 0.000000 Lost %" PRIu64 " events.\n",
			      event->loss->count ?: 1);
	if (event->text &&
	    (event->loss || event->type == STMDECODE_TEXT || event->type == STMDECODE_LOG))
		write_marks(event);
}

static void begin(const struct job *job)
{
	out = export_begin_file(job);
	output_printf(out, "VERSION 20070824\n");
}

static void end(const struct job *job)
{
	if (!has_accesses)
		note("no register access is in it; see stmctl record --mmio");
	export_finish(job);
}

const struct view mmiotrace_view = {
	.command = "export",
	.format = "mmiotrace",
	.help = "register accesses, as Linux's mmiotrace logs them",
	.begin = begin,
	.end = end,
	.event = take_event,
};
