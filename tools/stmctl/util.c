// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include "util.h"

void say(const char *format, ...)
{
	char line[PATH_MAX + 256];
	int error = errno;

	FORMAT_INTO(line, format);
	fprintf(stderr, "stmctl: %s\n", line);
	errno = error;
}

void out_of_memory(void)
{
	say("out of memory");
	exit(EXIT_FAILURE);
}

void *or_exit(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *allocate(size_t size)
{
	return or_exit(calloc(1, size));
}

char *format_text(const char *format, ...)
{
	va_list arguments;
	char *text;
	int length;

	va_start(arguments, format);
	length = vasprintf(&text, format, arguments);
	va_end(arguments);
	return or_exit(length < 0 ? NULL : text);
}

int parse_number(const char *what, const char *text, unsigned int kilo, uint64_t highest,
		 uint64_t *number)
{
	static const char prefixes[] = "KMG";
	const char *prefix;
	uint64_t unit = 1;
	char *end;

	errno = 0;
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	prefix = *end && kilo ? strchr(prefixes, toupper((unsigned char)*end)) : NULL;
	if (prefix) {
		for (const char *power = prefixes; power <= prefix; power++)
			unit *= kilo;
		end++;
	}
	if (!isdigit((unsigned char)*text) || *end)
		return fail("%s takes a whole number%s, not '%s'", what,
			    kilo ? " (k, M and G multiply)" : "", text);
	if (errno || *number > highest / unit)
		return fail("%s takes at most %" PRIu64 ", not %s", what, highest, text);
	*number *= unit;
	return 0;
}

struct size_text size_text(uint64_t bytes)
{
	uint64_t unit = bytes >= MIB ? MIB : KIB;
	struct size_text size;

	if (bytes < KIB)
		snprintf(size.text, sizeof(size.text), "%u bytes", (unsigned int)bytes);
	else
		snprintf(size.text, sizeof(size.text), "%.*f %s", bytes % unit != 0,
			 (double)bytes / unit, unit == MIB ? "MiB" : "KiB");
	return size;
}

uint64_t monotonic_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}
