/* SPDX-License-Identifier: MIT */
/*
 * Changes to sysfs, each noted in a file under /run before it is made, so that
 * another stmctl can put them back: "stop", or the one after a killed recorder.
 */
#ifndef STMCTL_UNDO_H
#define STMCTL_UNDO_H

#include <stdbool.h>
#include <stdio.h>

struct undo {
	FILE *log;
};

/* Takes the log of the CoreSight source @source, and puts back what it still holds. */
int undo_open(struct undo *undo, const char *source);
/* While this is on, another undo_open() waits for the log instead of failing. */
int undo_make_others_wait(struct undo *undo, bool wait);
int undo_set(struct undo *undo, const char *path, const char *value);
void undo_revert(struct undo *undo);
/* Leaves the changes in place. */
void undo_close(struct undo *undo);

#endif
