// SPDX-License-Identifier: MIT
/* Finds the STM's trace, its encoding and its ID in the ini files of a snapshot folder. */
#include "frames.h"
#include "stmview.h"

#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_INI_BYTES (1 << 20)
#define TCSR_TRACE_ID(tcsr) ((tcsr) >> 16 & 0x7f)

struct setting {
	char *section, *key, *value;
};

struct ini {
	char *path;
	struct buffer settings;
};

static struct setting *first_of(const struct ini *ini)
{
	return (struct setting *)ini->settings.bytes;
}

static struct setting *end_of(const struct ini *ini)
{
	return (struct setting *)(ini->settings.bytes + ini->settings.size);
}

static char *path_in(const char *folder, const char *name)
{
	char *path;

	must_succeed(asprintf(&path, "%s/%s", folder, name) >= 0);
	return path;
}

static int add_setting(void *context, const char *section, const char *key, const char *value)
{
	size_t size = strlen(value);
	bool quoted = size >= 2 && value[0] == '"' && value[size - 1] == '"';
	struct setting setting = { must(strdup(section)), must(strdup(key)),
				   must(strndup(value + quoted, size - 2 * quoted)) };

	must_succeed(buffer_append(context, &setting, sizeof(setting)));
	return 1;
}

static struct ini ini_load(const char *folder, const char *name)
{
	struct ini ini = { .path = path_in(folder, name) };
	struct stat status;
	int line;

	if (stat(ini.path, &status))
		fatal("%s: %s, so the folder is not a whole snapshot", ini.path, strerror(errno));
	if (!S_ISREG(status.st_mode) || status.st_size > MAX_INI_BYTES)
		fatal("%s: not an ini file of at most 1 MiB", ini.path);
	line = ini_parse(ini.path, add_setting, &ini.settings);
	if (line < 0)
		fatal("%s: %s", ini.path, strerror(errno));
	if (line)
		fatal("%s: line %d is neither [section] nor key=value in UTF-8", ini.path, line);
	return ini;
}

static void ini_free(struct ini *ini)
{
	for (struct setting *setting = first_of(ini); setting < end_of(ini); setting++) {
		free(setting->section);
		free(setting->key);
		free(setting->value);
	}
	buffer_clear(&ini->settings);
	free(ini->path);
}

/* A register's key goes on with its number in brackets. Returns NULL if there is none. */
static const char *ini_find(const struct ini *ini, const char *section, const char *key)
{
	for (struct setting *setting = first_of(ini); setting < end_of(ini); setting++)
		if (!strcasecmp(setting->section, section) &&
		    !strncasecmp(setting->key, key, strlen(key)) &&
		    strchr("( ", setting->key[strlen(key)]))
			return setting->value;
	return NULL;
}

static const char *ini_need(const struct ini *ini, const char *section, const char *key)
{
	const char *value = ini_find(ini, section, key);

	if (!value || !*value)
		fatal("%s: [%s] has no %s", ini->path, section, key);
	return value;
}

static unsigned int trace_id_of(const struct ini *device)
{
	const char *text = ini_need(device, "regs", "STMTCSR"), *end;
	uint64_t tcsr;

	end = parse_number(text, &tcsr);
	if (!end || *end)
		fatal("%s: STMTCSR is not a number: %s", device->path, text);
	return TCSR_TRACE_ID(tcsr);
}

/* The first STM, or the one that has @id. */
static struct ini find_stm(const char *folder, const struct ini *snapshot, unsigned int id)
{
	for (struct setting *setting = first_of(snapshot); setting < end_of(snapshot); setting++) {
		struct ini device;
		const char *type;

		if (strcasecmp(setting->section, "device_list"))
			continue;
		device = ini_load(folder, setting->value);
		type = ini_find(&device, "device", "type");
		if (type && !strncasecmp(type, "STM", 3) && (!id || id == trace_id_of(&device)))
			return device;
		ini_free(&device);
	}
	if (id)
		fatal("%s: none of its devices is an STM with trace ID %#x", snapshot->path, id);
	fatal("%s: none of its devices is an STM", snapshot->path);
}

/* Returns the section that describes the buffer of @source. */
static const char *find_buffer(const struct ini *trace, const char *source)
{
	const char *buffers = ini_need(trace, "trace_buffers", "buffers"), *name;

	if (!strchr(buffers, ','))
		return buffers;
	name = ini_need(trace, "source_buffers", source);
	for (struct setting *setting = first_of(trace); setting < end_of(trace); setting++)
		if (!strcasecmp(setting->key, "name") && !strcasecmp(setting->value, name))
			return setting->section;
	fatal("%s: no buffer is named %s", trace->path, name);
}

char *snapshot_find_trace(const char *folder, struct stmdecode_options *options)
{
	struct ini snapshot, device, trace;
	const char *buffer, *format;
	char *path;

	/* An indented line is a setting too, not the rest of the one before. */
	ini_allow_multiline = false;
	ini_max_line = 4096;
	snapshot = ini_load(folder, "snapshot.ini");
	device = find_stm(folder, &snapshot, options->trace_id);
	trace = ini_load(folder, ini_need(&snapshot, "trace", "metadata"));
	buffer = find_buffer(&trace, ini_need(&device, "device", "name"));
	format = ini_need(&trace, buffer, "format");

	if (!options->encoding && !strcasecmp(format, "coresight"))
		options->encoding = STMDECODE_FRAMES;
	if (!options->encoding && !strcasecmp(format, "source_data"))
		options->encoding = STMDECODE_STPV2;
	if (!options->encoding)
		fatal("%s: the format %s is neither coresight nor source_data", trace.path, format);
	if (options->encoding == STMDECODE_FRAMES)
		options->trace_id = trace_id_of(&device);
	path = path_in(folder, ini_need(&trace, buffer, "file"));
	ini_free(&trace);
	ini_free(&device);
	ini_free(&snapshot);
	return path;
}
