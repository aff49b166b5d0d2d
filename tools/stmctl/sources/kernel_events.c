// SPDX-License-Identifier: MIT
/* Finds trace events in tracefs, which it only reads, and puts their formats in the recording. */
#include <argz.h>
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "files.h"
#include "kernel.h"

#define MARKER "ftrace:print"
#define STRINGS_PIECE (16 * KIB)

static bool event_matches(const char *glob, const char *event)
{
	const char *name = strchr(event, ':') + 1;

	/* The rest of that system describes the records of ftrace's own tracers. */
	if (!strncmp(event, "ftrace:", strlen("ftrace:")) && strcmp(event, MARKER))
		return false;
	if (!strcmp(glob, "trace_marker"))
		return !strcmp(event, MARKER);
	return !fnmatch(glob, strchr(glob, ':') ? event : name, 0);
}

bool events_match(const struct globs *globs, const char *event)
{
	for_each_glob(glob, globs)
		if (event_matches(glob, event))
			return true;
	return false;
}

/* Turns ".../SYSTEM/NAME/format" into "SYSTEM:NAME", in place. */
static char *event_name(char *path)
{
	*strrchr(path, '/') = '\0';
	*strrchr(path, '/') = ':';
	return strrchr(path, '/') + 1;
}

static int check_globs(const struct globs *globs, char **events, size_t count, const char *tracefs)
{
	for_each_glob(glob, globs) {
		size_t i = 0;

		while (i < count && !event_matches(glob, events[i]))
			i++;
		if (i == count)
			return fail("no trace event matches '%s'; %s/available_events lists them",
				    glob, tracefs);
	}
	return 0;
}

/* This program may be a 32-bit one on a 64-bit kernel. */
static int kernel_long_size(const char *tracefs)
{
	char text[512];
	const char *field;
	int size;

	if (read_text(text, sizeof(text), "%s/events/header_page", tracefs) < 0)
		return fail("cannot read %s/events/header_page: %m", tracefs);
	field = strstr(text, "commit;");
	if (!field || sscanf(field, "commit; offset:%*d; size:%d", &size) != 1)
		return fail("%s/events/header_page does not give the size of a long", tracefs);
	return size;
}

static int describe_event(struct device *device, const char *tracefs, int long_size,
			  const char *event, struct stm_trace_event_choice *choice)
{
	int system = strcspn(event, ":"), result = -1;
	char *path =
		format_text("%s/events/%.*s/%s/format", tracefs, system, event, event + system + 1);
	char *format = read_whole(path), *record;

	if (format && sscanf(format, "name: %*s ID: %u", &choice->id) != 1) {
		say("%s has no ID", path);
	} else if (format) {
		record = format_text("%c%.*s%c%s", long_size, system, event, '\0', format);
		result = source_command(device, STM_TRACE_EVENT_SOURCE, STM_TRACE_EVENT_ADD_FORMAT,
					record, 1 + system + 1 + strlen(format));
		free(record);
	}
	snprintf(choice->name, sizeof(choice->name), "%s", event);
	free(format);
	free(path);
	return result;
}

/* Some events hold only the address of a constant string. */
static int describe_strings(struct device *device, const char *tracefs)
{
	char *path = format_text("%s/printk_formats", tracefs);
	char *text = read_whole(path);
	int result = text ? 0 : -1;
	size_t size;

	for (char *piece = text; !result && *piece; piece += size) {
		size = strnlen(piece, STRINGS_PIECE);
		size += strcspn(piece + size, "\n");
		size += piece[size] == '\n';
		result = source_command(device, STM_TRACE_EVENT_SOURCE, STM_TRACE_EVENT_ADD_STRINGS,
					piece, size);
	}
	free(text);
	free(path);
	return result;
}

static int start_chosen(struct device *device, const char *tracefs, char **events, size_t count,
			const struct globs *plain, const struct globs *stacked)
{
	struct stm_trace_event_choice *choices = allocate(count * sizeof(*choices));
	struct stm_trace_event_choice *choice = choices;
	int long_size = kernel_long_size(tracefs);
	int result = long_size < 0 ? -1 : describe_strings(device, tracefs);

	for (size_t i = 0; i < count && !result; i++) {
		bool with_stack = events_match(stacked, events[i]);

		if (!with_stack && !events_match(plain, events[i]))
			continue;
		choice->flags = (with_stack ? STM_TRACE_HOOK_STACK : 0) |
				(strcmp(events[i], MARKER) ? 0 : STM_TRACE_HOOK_MARKER);
		result = describe_event(device, tracefs, long_size, events[i], choice++);
	}
	if (!result)
		result = start_hooks(device, STM_TRACE_EVENT_SOURCE,
				     (struct stm_trace_hook_options){}, choices,
				     (choice - choices) * sizeof(*choice));
	free(choices);
	return result;
}

int events_start(struct device *device, const struct globs *plain, const struct globs *stacked)
{
	const char *tracefs = tracefs_folder("--event");
	glob_t paths = {};
	char **events, *pattern;
	int result = -1;

	if (!tracefs)
		return -1;
	pattern = format_text("%s/events/*/*/format", tracefs);
	glob(pattern, 0, NULL, &paths);
	events = allocate((paths.gl_pathc + 1) * sizeof(*events));
	for (size_t i = 0; i < paths.gl_pathc; i++)
		events[i] = event_name(paths.gl_pathv[i]);

	if (!check_globs(plain, events, paths.gl_pathc, tracefs) &&
	    !check_globs(stacked, events, paths.gl_pathc, tracefs))
		result = start_chosen(device, tracefs, events, paths.gl_pathc, plain, stacked);
	free(events);
	globfree(&paths);
	free(pattern);
	return result;
}
