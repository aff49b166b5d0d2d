/* SPDX-License-Identifier: MIT */
#ifndef STMCTL_GDB_MEMORY_FILE_H
#define STMCTL_GDB_MEMORY_FILE_H

#include <stdio.h>

/* Text or bytes that grow in memory. @bytes and @size are current after a flush of @file. */
struct memory_file {
	FILE *file;
	char *bytes;
	size_t size;
};

/* These exit when memory runs out. The structure must not move while it is open. */
void memory_file_open(struct memory_file *memory);
void memory_file_flush(struct memory_file *memory);
void memory_file_close(struct memory_file *memory);

#endif
