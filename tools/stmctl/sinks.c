// SPDX-License-Identifier: MIT
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include "files.h"
#include "sinks.h"

static enum sink_kind kind_of(const char *name)
{
	if (strstr(name, "etr"))
		return SINK_ETR;
	if (strstr(name, "etf"))
		return SINK_ETF;
	return strstr(name, "etb") ? SINK_ETB : SINK_PADS;
}

static const struct sink *look_up(const struct sinks *sinks, const char *name)
{
	for (const struct sink *sink = sinks->sink; *sink->name; sink++)
		if (!strcmp(sink->name, name))
			return sink;
	return NULL;
}

static void add_sinks_from(struct sinks *sinks, const char *name)
{
	char *pattern = format_text(CORESIGHT_DEVICES "/%s/connections/out:*", name);
	char target[PATH_MAX];
	glob_t links = {};

	if (path_exists(CORESIGHT_DEVICES "/%s/enable_sink", name) && !look_up(sinks, name) &&
	    sinks->count < MAX_SINKS) {
		struct sink *sink = &sinks->sink[sinks->count++];

		snprintf(sink->name, sizeof(sink->name), "%s", name);
		sink->kind = kind_of(name);
	}
	if (glob(pattern, 0, NULL, &links))
		snprintf(sinks->dead_end, sizeof(sinks->dead_end), "%s", name);
	for (size_t i = 0; i < links.gl_pathc; i++)
		if (realpath(links.gl_pathv[i], target))
			add_sinks_from(sinks, basename(target));
	globfree(&links);
	free(pattern);
}

void sinks_find(struct sinks *sinks, const char *source)
{
	memset(sinks, 0, sizeof(*sinks));
	if (*source)
		add_sinks_from(sinks, source);
}

struct sink_names sinks_names(const struct sinks *sinks)
{
	struct sink_names names = { " none" };
	char *end = names.text;

	for (const struct sink *sink = sinks->sink; *sink->name; sink++)
		end = stpcpy(stpcpy(end, " "), sink->name);
	return names;
}

const struct sink *sinks_named(const struct sinks *sinks, const char *name)
{
	const struct sink *sink = look_up(sinks, name);

	if (!sink)
		say("the STM reaches no sink '%s'; it reaches%s", name, sinks_names(sinks).text);
	return sink;
}

const struct sink *sinks_best_on_chip(const struct sinks *sinks)
{
	const struct sink *best = NULL;

	for (const struct sink *sink = sinks->sink; *sink->name; sink++)
		if (sink->kind > (best ? best->kind : SINK_PADS))
			best = sink;
	return best;
}

const struct sink *sinks_pads(const struct sinks *sinks)
{
	for (const struct sink *sink = sinks->sink; *sink->name; sink++)
		if (sink->kind == SINK_PADS)
			return sink;
	return NULL;
}

const struct sink *sinks_enabled(const struct sinks *sinks)
{
	for (const struct sink *sink = sinks->sink; *sink->name; sink++)
		if (sink_is_enabled(sink))
			return sink;
	return NULL;
}

static uint64_t read_attribute(const struct sink *sink, const char *attribute)
{
	char text[32];

	if (read_text(text, sizeof(text), CORESIGHT_DEVICES "/%s/%s", sink->name, attribute) < 0)
		return 0;
	return strtoull(text, NULL, 0);
}

static int set_attribute(const struct sink *sink, const char *attribute, uint64_t value,
			 struct undo *undo)
{
	char path[PATH_MAX], text[32];

	snprintf(path, sizeof(path), CORESIGHT_DEVICES "/%s/%s", sink->name, attribute);
	snprintf(text, sizeof(text), "%" PRIu64, value);
	return undo_set(undo, path, text);
}

int sinks_select(const struct sinks *sinks, const struct sink *chosen, struct undo *undo)
{
	for (const struct sink *sink = sinks->sink; *sink->name; sink++)
		if (set_attribute(sink, "enable_sink", sink == chosen, undo))
			return -1;
	return 0;
}

bool sink_is_enabled(const struct sink *sink)
{
	return read_attribute(sink, "enable_sink");
}

bool sink_is_capturing(const struct sink *sink)
{
	return read_attribute(sink, "mgmt/ctl") & 1;
}

uint64_t sink_size(const struct sink *sink)
{
	/* The older ETB has only its depth register, in words. */
	return read_attribute(sink, "buffer_size") ?: 4 * read_attribute(sink, "mgmt/rdp");
}

static uint64_t memory_info(const char *key)
{
	char text[4096];
	const char *line;

	if (read_text(text, sizeof(text), "/proc/meminfo") < 0)
		return 0;
	line = strstr(text, key);
	return line ? strtoull(line + strlen(key), NULL, 10) * KIB : 0;
}

static bool etr_takes_scattered_pages(const struct sink *sink)
{
	char modes[64] = "";

	read_text(modes, sizeof(modes), CORESIGHT_DEVICES "/%s/buf_modes_available", sink->name);
	return strstr(modes, "tmc-sg") || strstr(modes, "catu") ||
	       path_exists(CORESIGHT_DEVICES "/%s/../iommu_group", sink->name);
}

/* What the page allocator gives in one piece: 4 MiB, or with larger pages one huge page. */
static uint64_t largest_plain_allocation(void)
{
	uint64_t page = getpagesize();

	return MAX(4 * MIB, page / sizeof(uint64_t) * page);
}

/* Asking for more contiguous memory than can exist makes the kernel warn. */
uint64_t etr_largest_size(const struct sink *sink)
{
	uint64_t largest = memory_info("MemAvailable:") / 2;

	if (!etr_takes_scattered_pages(sink))
		largest = MIN(largest,
			      MAX(memory_info("CmaFree:") / 8 * 7, largest_plain_allocation()));
	return MAX(largest / MIB, 1) * MIB;
}

int etr_resize(const struct sink *sink, uint64_t size, struct undo *undo)
{
	return set_attribute(sink, "buffer_size", size, undo);
}
