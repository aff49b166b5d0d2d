// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "files.h"
#include "util.h"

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

char *read_whole(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t size = 0;

	if (!file || getdelim(&text, &size, '\0', file) < 0) {
		free(text);
		text = file && !ferror(file) ? allocate(1) : NULL;
	}
	if (!text)
		say("cannot read %s: %m", path);
	if (file)
		fclose(file);
	return text;
}

const char *tracefs_folder(const char *option)
{
	static const char *const folders[] = { "/sys/kernel/tracing", "/sys/kernel/debug/tracing" };

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		if (path_exists("%s/trace", folders[i]))
			return folders[i];
	say("%s needs tracefs: mount -t tracefs nodev %s", option, folders[0]);
	return NULL;
}
