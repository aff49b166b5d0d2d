// SPDX-License-Identifier: MIT
/* How long the slices of each name took. */
#include "tables.h"
#include "views.h"

#include <inttypes.h>
#include <stdlib.h>

/* Durations are kept until there are this many; then percentiles come from buckets. */
#define MAX_SAMPLES (2 << 20)
/* An octave holds the durations of one bit length. */
#define OCTAVES 65
#define BUCKET_BITS 7
#define BUCKETS (1 << BUCKET_BITS)

#define NAME_COLUMNS 28
#define MAX_NAME 1024
#define BAR_COLUMNS 40

struct octave {
	uint64_t count;
	uint64_t buckets[BUCKETS];
};

struct slice_stats {
	uint64_t total, count, max;
	const char *name;
	struct buffer samples;
	struct octave *octaves[OCTAVES];
};

static struct output *const out = &standard_output;
static struct map by_name;
static uint64_t samples, unpaired, gaps;
static bool approximate;

static uint64_t octave_start(unsigned int octave)
{
	return octave ? 1ULL << (octave - 1) : 0;
}

static uint64_t octave_last(unsigned int octave)
{
	return octave ? 2 * octave_start(octave) - 1 : 0;
}

static unsigned int bucket_shift(unsigned int octave)
{
	return octave > BUCKET_BITS ? octave - 1 - BUCKET_BITS : 0;
}

static void take_event(void *job __maybe_unused, const struct stmdecode_event *event)
{
	uint64_t ns = event->duration;
	unsigned int octave = ns ? 64 - __builtin_clzll(ns) : 0;
	struct slice_stats *stats;
	const struct name *name;

	gaps += !!event->loss;
	if (!(event->flags & STMDECODE_HAS_DURATION)) {
		unpaired += event->type == STMDECODE_END;
		return;
	}
	name = name_of_event(event);
	stats = table_entry(&by_name, name->id, sizeof(*stats));
	stats->name = name->text;
	stats->count++;
	stats->total += ns;
	stats->max = MAX(stats->max, ns);
	approximate |= event->flags & STMDECODE_APPROXIMATE;

	if (!stats->octaves[octave])
		stats->octaves[octave] = table_allocate(sizeof(struct octave));
	stats->octaves[octave]->count++;
	stats->octaves[octave]->buckets[(ns - octave_start(octave)) >> bucket_shift(octave)]++;
	if (samples++ < MAX_SAMPLES)
		must_succeed(buffer_append(&stats->samples, &ns, sizeof(ns)));
}

static int ascending(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* By nearest rank. The samples must be sorted. */
static uint64_t percentile(const struct slice_stats *stats, unsigned int percent)
{
	uint64_t rank = (stats->count * percent + 99) / 100, seen = 0;

	if (stats->samples.size == stats->count * sizeof(uint64_t))
		return ((uint64_t *)stats->samples.bytes)[rank - 1];
	for (unsigned int octave = 0; octave < OCTAVES; octave++) {
		uint64_t width = 1ULL << bucket_shift(octave);

		for (unsigned int i = 0; stats->octaves[octave] && i < BUCKETS; i++) {
			seen += stats->octaves[octave]->buckets[i];
			if (seen >= rank)
				return MIN(octave_start(octave) + i * width + width / 2,
					   stats->max);
		}
	}
	return stats->max;
}

/* The longest in total first. Ends with NULL. */
static struct slice_stats **conclude(void)
{
	struct slice_stats **all = table_sorted(&by_name);

	for (struct slice_stats **stats = all; *stats; stats++)
		if ((*stats)->samples.size)
			qsort((*stats)->samples.bytes, (*stats)->samples.size / sizeof(uint64_t),
			      sizeof(uint64_t), ascending);
	if (!by_name.count)
		note("no slice has a timed begin and end");
	if (approximate)
		note("some times are approximate");
	if (unpaired)
		note("ends left out for lack of a begin or a time: %" PRIu64, unpaired);
	if (gaps)
		note("gaps in the capture: %" PRIu64, gaps);
	return all;
}

static void show_duration(uint64_t ns)
{
	char text[2 * DIGITS_ROOM];

	put_duration(text, ns);
	output_printf(out, " %10s", text);
}

static void show_name(const char *name, size_t columns)
{
	char *start = output_reserve(out);

	output_commit(out, put_padding(start, put_clipped_text(start, name, strlen(name), MAX_NAME),
				       columns));
}

static void show_histogram(const struct slice_stats *stats)
{
	unsigned int first = OCTAVES, last = 0;
	uint64_t tallest = 0;

	for (unsigned int octave = 0; octave < OCTAVES; octave++) {
		if (!stats->octaves[octave])
			continue;
		first = MIN(first, octave);
		last = octave;
		tallest = MAX(tallest, stats->octaves[octave]->count);
	}
	output_printf(out, "\n");
	show_name(stats->name, 0);
	for (unsigned int octave = first; octave <= last; octave++) {
		uint64_t count = stats->octaves[octave] ? stats->octaves[octave]->count : 0;

		output_printf(out, "\n");
		show_duration(octave_start(octave));
		output_printf(out, " to");
		show_duration(octave_last(octave));
		output_printf(out, " %10" PRIu64 "%s", count, count ? " " : "");
		for (uint64_t i = 0; i * tallest < count * BAR_COLUMNS; i++)
			output_bytes(out, "#", 1);
	}
	output_printf(out, "\n");
}

static void end_text(const struct job *job __maybe_unused)
{
	struct slice_stats **all = conclude(), **stats;

	output_printf(out, "%-*s %10s %10s %10s %10s %10s\n", NAME_COLUMNS, "slice", "count",
		      "total", "median", "p99", "max");
	for (stats = all; *stats; stats++) {
		show_name((*stats)->name, NAME_COLUMNS);
		output_printf(out, " %10" PRIu64, (*stats)->count);
		show_duration((*stats)->total);
		show_duration(percentile(*stats, 50));
		show_duration(percentile(*stats, 99));
		show_duration((*stats)->max);
		output_printf(out, "\n");
	}
	for (stats = all; *stats; stats++)
		show_histogram(*stats);
	free(all);
}

static void show_json(const struct slice_stats *stats)
{
	char *at = put_literal(output_reserve(out), "{\"name\":\"");
	const char *separator = "";

	output_commit(out, output_escaped(out, at, stats->name, strlen(stats->name), FOR_JSON));
	output_printf(out, "\",\"count\":%" PRIu64 ",\"total_ns\":%" PRIu64, stats->count,
		      stats->total);
	output_printf(out, ",\"median_ns\":%" PRIu64 ",\"p99_ns\":%" PRIu64, percentile(stats, 50),
		      percentile(stats, 99));
	output_printf(out, ",\"max_ns\":%" PRIu64 ",\"histogram\":[", stats->max);
	for (unsigned int octave = 0; octave < OCTAVES; octave++) {
		if (!stats->octaves[octave])
			continue;
		output_printf(out, "%s{\"from_ns\":%" PRIu64 ",\"to_ns\":%" PRIu64, separator,
			      octave_start(octave), octave_last(octave));
		output_printf(out, ",\"count\":%" PRIu64 "}", stats->octaves[octave]->count);
		separator = ",";
	}
	output_printf(out, "]}\n");
}

static void end_json(const struct job *job __maybe_unused)
{
	struct slice_stats **all = conclude();

	for (struct slice_stats **stats = all; *stats; stats++)
		show_json(*stats);
	free(all);
}

const struct view stats_text_view = {
	.command = "stats",
	.format = "text",
	.help = "durations of the slices of each name, with a histogram",
	.ignores_log_text = true,
	.end = end_text,
	.event = take_event,
};

const struct view stats_json_view = {
	.command = "stats",
	.format = "jsonl",
	.help = "the same, as a JSON object a name",
	.ignores_log_text = true,
	.end = end_json,
	.event = take_event,
};
