/* SPDX-License-Identifier: MIT */
/* Signals as events, so that a recorder always ends by putting things back. */
#ifndef STMCTL_SIGNALS_H
#define STMCTL_SIGNALS_H

#include <stdbool.h>

struct signal_event {
	int number;
	bool from_terminal; /* then the whole process group had it */
};

/* Catches INT, TERM, HUP, QUIT, USR1 and CHLD. Returns a descriptor to poll for them. */
int signals_catch(void);
bool signals_next(struct signal_event *event);

/* The user has asked twice for the end, and nothing should be waited for any longer. */
bool signals_insist(void);

#endif
