// SPDX-License-Identifier: MIT
/* A summary of a capture. */
#include "frames.h"
#include "tables.h"
#include "views.h"

#include <inttypes.h>
#include <stdlib.h>

#define LABEL "%-14s"
#define LISTED_WRITERS 50

struct tally {
	uint64_t count;
	uint32_t revision;
	struct stmdecode_writer writer;
};

struct loss_tally {
	uint64_t count, missing, bytes;
	const char *cause;
};

static struct output *const out = &standard_output;
static struct map writers, losses;
static uint64_t by_type[STMDECODE_EVENT_TYPES], events;
static uint64_t earliest = UINT64_MAX, latest;
static uint32_t time_flags;

static void take_loss(const struct stmdecode_loss *loss)
{
	struct loss_tally *tally = table_entry(&losses, name_of(loss->cause)->id, sizeof(*tally));

	tally->cause = loss->cause;
	tally->count++;
	tally->missing += loss->count;
	tally->bytes += loss->bytes;
}

static void take_event(void *job __maybe_unused, const struct stmdecode_event *event)
{
	struct tally *tally;

	if (unlikely(event->loss)) {
		take_loss(event->loss);
		return;
	}
	events++;
	by_type[event->type]++;
	time_flags |= event->flags;
	earliest = MIN(earliest, event->flags & STMDECODE_HAS_TIME ? event->time : UINT64_MAX);
	latest = MAX(latest, event->flags & STMDECODE_HAS_TIME ? event->time : 0);

	tally = table_entry(&writers, event->writer->id, sizeof(*tally));
	if (unlikely(!tally->count++ || tally->revision != event->writer->revision)) {
		tally->revision = event->writer->revision;
		tally->writer = *event->writer;
	}
}

static void show_text(const char *text, size_t size)
{
	output_commit(out, output_escaped(out, output_reserve(out), text, size, FOR_PEOPLE));
}

static void show_input(const struct stmdecode_summary *summary)
{
	static const char *const encodings[] = {
		[STMDECODE_FRAMES] = "STPv2 in formatter frames",
		[STMDECODE_STPV2] = "STPv2",
		[STMDECODE_STPV1] = "STPv1",
	};

	output_printf(out, LABEL "%s%s of %s\n", "input:", summary->compressed ? "compressed " : "",
		      summary->recording_file ? "recording" : "dump", encodings[summary->encoding]);
	if (summary->trace_id)
		output_printf(out, LABEL "%#x\n", "trace ID:", summary->trace_id);
	for (unsigned int id = 1; id <= FRAME_LAST_SOURCE_ID; id++)
		if (id != summary->trace_id && summary->source_bytes[id])
			output_printf(out, LABEL "%#x, %" PRIu64 " bytes\n", "other source:", id,
				      summary->source_bytes[id]);

	for (const char *line = summary->info, *end; *line; line = end + !!*end) {
		size_t key = strcspn(line, "=\n");

		end = strchrnul(line, '\n');
		if (line[key] != '=')
			continue;
		show_text(line, key);
		output_printf(out, ": %*s", (int)(12 - MIN(key, 12)), "");
		show_text(line + key + 1, end - line - key - 1);
		output_printf(out, "\n");
	}
}

static void show_amounts(const struct stmdecode_summary *summary)
{
	output_printf(out, LABEL "%" PRIu64 "\n", "STP bytes:", summary->stp_bytes);
	output_printf(out, LABEL "%" PRIu64 "\n", "packets:", summary->packets);
	output_printf(out, LABEL "%" PRIu64 "\n", "data packets:", summary->data_packets);
	if (summary->recordings > 1)
		output_printf(out, LABEL "%" PRIu64 "\n", "recordings:", summary->recordings);
	output_printf(out, LABEL "%" PRIu64 "\n", "events:", events);
	for (size_t type = 0; type < ARRAY_SIZE(by_type); type++)
		if (by_type[type])
			output_printf(out, "  %-12s%" PRIu64 "\n", stmdecode_event_name(type),
				      by_type[type]);
}

/* Returns the duration in seconds, or 0. */
static double show_time(const struct stmdecode_summary *summary)
{
	double seconds = (double)(latest - earliest) / NS_PER_SECOND;
	char *at;

	if (summary->frequency)
		output_printf(out, LABEL "%.4g MHz\n", "timestamps:", summary->frequency / 1e6);
	output_printf(out, LABEL, "duration:");
	if (earliest > latest) {
		output_printf(out, "unknown%s\n",
			      time_flags & STMDECODE_HAS_TICKS ?
				      "; --frequency gives the timestamps' rate" :
				      "");
		return 0;
	}
	at = put_literal(put_seconds(output_reserve(out), latest - earliest), " s, from ");
	output_commit(out, put_seconds(put_literal(put_seconds(at, earliest), " to "), latest));
	output_printf(out, "%s\n", time_flags & STMDECODE_APPROXIMATE ? ", approximate" : "");
	if (seconds)
		output_printf(out, LABEL "%.0f events/s, %.3f Mbit/s\n", "rate:", events / seconds,
			      summary->stp_bytes * 8e-6 / seconds);
	return seconds;
}

static void show_losses(void)
{
	struct loss_tally **sorted = table_sorted(&losses);

	output_printf(out, LABEL "%s\n", "loss:", losses.count ? "yes" : "none");
	for (size_t i = 0; i < losses.count; i++) {
		output_printf(out, "  %-14s%" PRIu64 " gap%s", sorted[i]->cause, sorted[i]->count,
			      sorted[i]->count == 1 ? "" : "s");
		if (sorted[i]->missing)
			output_printf(out, ", %" PRIu64 " known missing", sorted[i]->missing);
		if (sorted[i]->bytes)
			output_printf(out, ", %" PRIu64 " bytes", sorted[i]->bytes);
		output_printf(out, "\n");
	}
	free(sorted);
}

static void show_writers(double seconds)
{
	struct tally **sorted = table_sorted(&writers);

	output_printf(out, LABEL "%zu\n", "writers:", writers.count);
	if (writers.count)
		output_printf(out, "  %12s %12s %7s  %s\n", "events", "a second", "channel",
			      "writer");
	for (size_t i = 0; i < MIN(writers.count, LISTED_WRITERS); i++) {
		const struct stmdecode_writer *writer = &sorted[i]->writer;
		char rate[DIGITS_ROOM] = "-", channel[DIGITS_ROOM] = "-";

		if (seconds)
			*put_decimal(rate, sorted[i]->count / seconds + 0.5) = 0;
		if (writer->channel != STMDECODE_NONE)
			*put_decimal(channel, writer->channel) = 0;
		output_printf(out, "  %12" PRIu64 " %12s %7s  ", sorted[i]->count, rate, channel);
		show_text(writer->label, strlen(writer->label));
		output_printf(out, "%s", writer->stream[0] ? " " : "");
		show_text(writer->stream, strlen(writer->stream));
		output_printf(out, "%s\n",
			      writer->kind == STMDECODE_WRITER_KERNEL_TASK ? ", in the kernel" :
									     "");
	}
	if (writers.count > LISTED_WRITERS)
		output_printf(out, "  and %zu more\n", writers.count - LISTED_WRITERS);
	free(sorted);
}

static void end(const struct job *job)
{
	const struct stmdecode_summary *summary = stmdecode_summary(job->decoder);
	double seconds;

	show_input(summary);
	show_amounts(summary);
	seconds = show_time(summary);
	show_losses();
	show_writers(seconds);
}

const struct view info_view = {
	.command = "info",
	.format = "text",
	.help = "duration, writers, rates and loss",
	.ignores_log_text = true,
	.end = end,
	.event = take_event,
};
