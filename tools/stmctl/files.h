/* SPDX-License-Identifier: MIT */
/* The kernel's text files. */
#ifndef STMCTL_FILES_H
#define STMCTL_FILES_H

#include <stdbool.h>
#include <stddef.h>

/* Small files, as in sysfs, without their last newline. These only set errno. */
int read_text(char *text, size_t size, const char *path_format, ...)
	__attribute__((format(printf, 3, 4)));
int write_text(const char *path, const char *text);
bool path_exists(const char *path_format, ...) __attribute__((format(printf, 1, 2)));

/* Returns the text, which the caller frees, or NULL after saying why. */
char *read_whole(const char *path);

/* Where tracefs is mounted, or NULL after saying that @option needs it. */
const char *tracefs_folder(const char *option);

#endif
