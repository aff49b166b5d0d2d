/* SPDX-License-Identifier: MIT */
#ifndef STMVIEW_H
#define STMVIEW_H

#include "filter.h"
#include "map.h"

#include <stmdecode.h>
#include <sys/stat.h>

#define EXIT_USAGE 2

struct view;

/* What the command line asks for. */
struct job {
	const struct view *view;
	const char *path;
	const char *out;
	struct stmdecode_options options;
	struct filter filter;
	bool colour;
	bool has_svd, unfolded;

	int fd;
	const char *name; /* of the input, for messages */
	struct stat input;
	struct stmdecode *decoder;
};

/* One way to show or export a capture: a file that defines it, and a row in views.c. */
struct view {
	const char *command;
	const char *format;
	const char *help;
	bool ignores_log_text;
	/* Each may be NULL. The last three are libstmdecode's callbacks, given the job. */
	void (*begin)(const struct job *job);
	void (*pause)(const struct job *job); /* live input has none for now */
	void (*end)(const struct job *job);
	void (*event)(void *job, const struct stmdecode_event *event);
	void (*packets)(void *job, const struct stmdecode_packet *packets, size_t count);
	void (*trace)(void *job, const uint8_t *bytes, size_t size);
};

/* Ends with NULL. A command's first row is its default. */
extern const struct view *const views[];

/* main.c. A message may quote the capture: its control characters are escaped. */
__printf(1, 2) void note(const char *format, ...);
__printf(2, 3) _Noreturn void quit(int status, const char *format, ...);
#define fatal(...) quit(1, __VA_ARGS__)

/* Returns its argument, and exits if that is NULL. */
void *must(void *allocated);
void must_succeed(bool allocated);

/* arguments.c */
void parse_arguments(struct job *job, int argc, char **argv);

/* capture.c */
void capture_open(struct job *job);
void capture_decode(struct job *job);

/* snapshot_read.c: completes the options, and returns the path of the folder's trace. */
char *snapshot_find_trace(const char *folder, struct stmdecode_options *options);

#endif
