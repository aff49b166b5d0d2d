/* SPDX-License-Identifier: MIT */
/* The options that choose processes and call sites. */
#ifndef STMCTL_SELECTION_H
#define STMCTL_SELECTION_H

#include "options.h"

/* Their object is a struct stm_trace_start. */
extern const struct option_spec selection_options[];

/* Selects this process, and so the command that it runs. */
int select_own_descendants(void *start, const char *unused);

#endif
