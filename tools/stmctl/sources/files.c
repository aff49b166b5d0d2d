// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include "../util.h"
#include "files.h"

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
