/* SPDX-License-Identifier: MIT */
/* Other programs: the COMMAND that a recording is made of, and modprobe. */
#ifndef STMCTL_CHILD_H
#define STMCTL_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

struct child {
	pid_t pid; /* 0: none is running */
	int status; /* as a shell would give it, also after a failure to start */
	int fatal_signal;
};

/* With @spare_stdout, what it prints goes to standard error. */
int child_start(struct child *child, char *const *command, bool spare_stdout);
void child_signal(const struct child *child, int number);
/* Returns whether it has just ended. */
bool child_reap(struct child *child);

/* Silent, because whether it worked shows in what the module provides. */
void load_module(const char *name);

#endif
