/* SPDX-License-Identifier: MIT */
/* Writes a recording, front to back. */
#ifndef STMCTL_OUTPUT_H
#define STMCTL_OUTPUT_H

#include <stm_trace/file.h>
#include "util.h"

struct output {
	const char *name; /* for messages */
	int fd;
	int error; /* of the first failed write; later ones fail quietly */
	bool regular;
	char *path; /* where the file belongs */
	char *provisional; /* a file of ours that is removed unless it is committed */
	uint64_t size;
};

/* "-" is standard output. An earlier recording at @path is not touched yet. */
int output_open(struct output *output, const char *path);
/* Moves an earlier recording to PATH.old, and this one into its place. */
int output_commit(struct output *output);
int output_close(struct output *output);

int output_header(struct output *output, enum stm_trace_encoding encoding, unsigned int trace_id);
/* @size is at most STM_TRACE_MAX_CHUNK. */
int output_chunk(struct output *output, uint32_t type, const void *data, size_t size);
/* What was written before this survives a power loss. */
int output_sync(struct output *output);

#endif
