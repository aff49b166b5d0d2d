/* SPDX-License-Identifier: MIT */
/* Command lines, and the --help that the same tables give. */
#ifndef STMCTL_OPTIONS_H
#define STMCTL_OPTIONS_H

#include <stddef.h>

#define EXIT_USAGE 2

/* A list of these ends with an empty one. */
struct option_spec {
	const char *name;
	const char *argument; /* NULL for a flag. In [brackets], it is optional. */
	const char *help;
	int (*set)(void *target, const char *value);
	size_t offset; /* of @set's target in the group's object */
	char letter;
};

/* Setters whose target is a bool, and a const char *. */
int option_flag(void *target, const char *value);
int option_text(void *target, const char *value);

struct command_line {
	const char *usage; /* what follows "stmctl" */
	const char *description;
	void (*more_help)(void);
	unsigned int group_count;
	struct {
		const struct option_spec *specs;
		void *object;
	} groups[24];
};

void options_add(struct command_line *line, const struct option_spec *specs, void *object);

/* Returns the operands. Exits after --help or a mistake. */
char **options_parse(const struct command_line *line, int argc, char **argv);
void options_parse_no_operands(const struct command_line *line, int argc, char **argv);

#endif
