// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include "util.h"

#define FORMAT_INTO(buffer, format)                                   \
	do {                                                          \
		va_list arguments;                                    \
		va_start(arguments, format);                          \
		vsnprintf(buffer, sizeof(buffer), format, arguments); \
		va_end(arguments);                                    \
	} while (0)

void say(const char *format, ...)
{
	char line[PATH_MAX + 256];
	int error = errno;

	FORMAT_INTO(line, format);
	fprintf(stderr, "stmctl: %s\n", line);
	errno = error;
}

static void *or_exit(void *memory)
{
	if (!memory) {
		say("out of memory");
		exit(EXIT_FAILURE);
	}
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

int read_text(char *text, size_t size, const char *path_format, ...)
{
	char path[PATH_MAX];
	ssize_t length;
	int fd;

	FORMAT_INTO(path, path_format);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -1;
	length = read(fd, text, size - 1);
	close(fd);
	if (length < 0)
		return -1;
	if (length && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
	return length;
}

int write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	ssize_t written;

	if (fd < 0)
		return -1;
	written = write(fd, text, strlen(text));
	close(fd);
	return written < 0 ? -1 : 0;
}

bool path_exists(const char *path_format, ...)
{
	char path[PATH_MAX];

	FORMAT_INTO(path, path_format);
	return !access(path, F_OK);
}

uint64_t monotonic_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}
