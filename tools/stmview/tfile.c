// SPDX-License-Identifier: MIT
/*
 * GDB's trace file, and the commands that load its symbols. Either describes one
 * run of tracepoints: the last that has hits.
 */
#include "export.h"

#include <errno.h>
#include <stdlib.h>
#include <stm_trace/agent.h>
#include <stmdecode/tracepoint.h>

#define ALPHANUMERIC "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

static struct output *out;
static struct stm_trace_gdb_run *run;
static char *run_text;
static struct stm_trace_gdb_counts counts[STM_TRACE_GDB_MAX_LOCATIONS];
static uint64_t hits, earlier_hits, gaps;
/* They wait here, because the header counts them. */
static FILE *frames;

static void check_frames(bool succeeded)
{
	if (!succeeded)
		fatal("cannot keep the hits in a temporary file: %s", strerror(errno));
}

static void begin_run(const struct stmdecode_hit *hit)
{
	free(run);
	free(run_text);
	run = memcpy(must(malloc(hit->run_size)), hit->run, hit->run_size);
	run_text = must(strndup((char *)run + hit->run_size - run->text_size, run->text_size));
	memset(counts, 0, sizeof(counts));
	earlier_hits += hits;
	hits = 0;
	if (frames)
		rewind(frames);
}

static void take_event(void *job __maybe_unused, const struct stmdecode_event *event)
{
	const struct stmdecode_hit *hit = event->hit;
	struct stm_trace_gdb_counts *count;

	gaps += event->type == STMDECODE_LOSS || event->type == STMDECODE_RAW;
	if (!hit)
		return;
	if (!run || run->first_id != hit->run->first_id ||
	    run->location_count != hit->run->location_count ||
	    run->word_size != hit->run->word_size)
		begin_run(hit);
	count = &counts[hit->location - agent_locations(hit->run)];
	count->hits++;
	count->bytes += hit->size;
	hits++;
	if (frames)
		stmdecode_write_tfile_frame(frames, event);
}

static void need_run(const struct job *job)
{
	if (!run)
		fatal("%s: it has no hit of a GDB tracepoint", job->name);
}

static bool starts_with(const char *line, const char *word)
{
	return !strncmp(line, word, strlen(word));
}

static bool holds_only(const char *line, const char *letters)
{
	return !line[strspn(line, letters)];
}

/*
 * "tdump" evaluates the actions' source. No real action calls one of GDB's own
 * functions, such as $_shell(), since that cannot be compiled.
 */
static bool calls_gdb(const char *line)
{
	for (const char *at = strrchr(line, ':') ?: ""; at[0] && at[1]; at += 2)
		if (!strncasecmp(at + 1, "245f", 4) && !starts_with(at + 5, "726574"))
			return true; /* "$_", and not "$_ret" */
	return false;
}

static bool is_definition(const char *line)
{
	return (starts_with(line, "tp ") || starts_with(line, "tsv ")) &&
	       holds_only(line, ALPHANUMERIC " :,-") && strlen(line) <= STMDECODE_TFILE_MAX_LINE &&
	       !(starts_with(line, "tp Z") && calls_gdb(line));
}

static void write_header(void)
{
	char *description;
	size_t size;
	FILE *text = must(open_memstream(&description, &size));

	fprintf(text, "\x7fTRACE0\nR %x\n", stmdecode_registers_size(run->word_size));
	stmdecode_write_gdb_target(text, run->word_size, "tdesc ");
	fprintf(text, "status 0;tstop::0;tframes:%jx;tcreated:%jx\n", (uintmax_t)hits,
		(uintmax_t)hits);
	for (char *rest = run_text, *line; (line = strsep(&rest, "\n"));) {
		if (is_definition(line))
			fprintf(text, "%s\n", line);
		else if (*line && !starts_with(line, "module "))
			note("a definition that no server writes was left out");
	}
	for (unsigned int i = 0; i < run->location_count; i++)
		fprintf(text, "tp V%x:%llx:%llx:%llx\n", agent_locations(run)[i].tracepoint,
			agent_locations(run)[i].address, counts[i].hits, counts[i].bytes);
	fputc('\n', text);
	must_succeed(!fclose(text));
	output_bytes(out, description, size);
	free(description);
}

static void copy_frames(void)
{
	off_t left = ftello(frames);
	char piece[16 << 10];

	check_frames(!fflush(frames) && !ferror(frames));
	rewind(frames);
	for (size_t size; left; left -= size) {
		size = fread(piece, 1, MIN((off_t)sizeof(piece), left), frames);
		check_frames(size);
		output_bytes(out, piece, size);
	}
	output_bytes(out, "\0\0\0", 4);
}

static void begin_tfile(const struct job *job)
{
	out = export_begin_file(job);
	frames = tmpfile();
	check_frames(frames);
}

static void end_tfile(const struct job *job)
{
	need_run(job);
	if (earlier_hits)
		note("%ju hits of earlier runs were left out", (uintmax_t)earlier_hits);
	if (gaps)
		note("hits may be missing: stmview report shows the capture's losses");
	if (run->slide || strstr(run_text, "\nmodule "))
		note("GDB needs the addresses from --format gdb-symbols to read this file");
	write_header();
	copy_frames();
	export_finish(job);
}

static void begin_symbols(const struct job *job)
{
	out = export_begin_file(job);
}

/* From "NAME -s SECTION ADDRESS ...". */
static void write_module(char *words)
{
	char path[128], *commands;
	size_t size;
	FILE *text = must(open_memstream(&commands, &size));

	snprintf(path, sizeof(path), "%.64s.ko", strsep(&words, " "));
	stmdecode_write_gdb_module(text, path, words ?: "");
	must_succeed(!fclose(text));
	output_bytes(out, commands, size);
	free(commands);
}

static void end_symbols(const struct job *job)
{
	need_run(job);
	output_printf(out, "symbol-file -o 0x%llx vmlinux\n", run->slide);
	for (char *rest = run_text, *line; (line = strsep(&rest, "\n"));)
		if (starts_with(line, "module ") && holds_only(line, ALPHANUMERIC " ._-"))
			write_module(line + strlen("module "));
	export_finish(job);
}

const struct view tfile_view = {
	.command = "export",
	.format = "tfile",
	.help = "hits of GDB tracepoints, for GDB's \"target tfile\"",
	.ignores_log_text = true,
	.begin = begin_tfile,
	.end = end_tfile,
	.event = take_event,
};

const struct view gdb_symbols_view = {
	.command = "export",
	.format = "gdb-symbols",
	.help = "GDB commands that load the symbols for a tfile",
	.ignores_log_text = true,
	.begin = begin_symbols,
	.end = end_symbols,
	.event = take_event,
};
