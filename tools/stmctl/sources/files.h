/* SPDX-License-Identifier: MIT */
/* The kernel's long text files. */
#ifndef STMCTL_FILES_H
#define STMCTL_FILES_H

/* Returns the text, which the caller frees, or NULL after saying why. */
char *read_whole(const char *path);

/* Where tracefs is mounted, or NULL after saying that @option needs it. */
const char *tracefs_folder(const char *option);

#endif
