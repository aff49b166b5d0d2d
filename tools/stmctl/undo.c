// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include "files.h"
#include "undo.h"
#include "util.h"

#define LOG_FOLDER "/run/stmctl"
#define VALUE_SIZE 32

/* With a second lock, which is independent of flock()'s. */
int undo_make_others_wait(struct undo *undo, bool wait)
{
	struct flock lock = { .l_type = wait ? F_WRLCK : F_UNLCK };

	if (fcntl(fileno(undo->log), F_OFD_SETLKW, &lock))
		return fail("cannot lock the log in " LOG_FOLDER ": %m");
	return 0;
}

int undo_open(struct undo *undo, const char *source)
{
	char *path = format_text(LOG_FOLDER "/%s", source);
	int result = 0;

	/* A minimal root may have no /run. What matters of a failure shows at fopen(). */
	mkdir("/run", 0755);
	mkdir(LOG_FOLDER, 0700);
	undo->log = fopen(path, "a+e");
	if (!undo->log) {
		result = fail("cannot keep the sinks' settings in %s: %m", path);
	} else if (undo_make_others_wait(undo, true) || undo_make_others_wait(undo, false)) {
		result = -1;
		undo_close(undo);
	} else if (flock(fileno(undo->log), LOCK_EX | LOCK_NB)) {
		result = fail("%s is busy: another stmctl is starting or saving a recording",
			      source);
		undo_close(undo);
	}
	free(path);
	undo_revert(undo);
	return result;
}

int undo_set(struct undo *undo, const char *path, const char *value)
{
	char before[VALUE_SIZE];

	if (read_text(before, sizeof(before), "%s", path) < 0)
		return fail("cannot read %s: %m", path);
	if (!strcmp(before, value))
		return 0;
	if (fprintf(undo->log, "%s %s\n", path, before) < 0 || fflush(undo->log))
		return fail("cannot write in " LOG_FOLDER ": %m");
	if (write_text(path, value))
		return fail("cannot write %s to %s: %m", value, path);
	return 0;
}

/* Newest first, so that a file changed twice ends with its first value. */
static void revert_rest(FILE *log)
{
	char path[256], value[VALUE_SIZE];

	if (fscanf(log, "%255s %31s", path, value) != 2)
		return;
	revert_rest(log);
	if (write_text(path, value) && errno != ENOENT)
		say("cannot put %s back in %s: %m", value, path);
}

void undo_revert(struct undo *undo)
{
	if (!undo->log)
		return;
	rewind(undo->log);
	revert_rest(undo->log);
	if (ftruncate(fileno(undo->log), 0))
		say("cannot empty the log in " LOG_FOLDER ": %m");
	rewind(undo->log);
}

void undo_close(struct undo *undo)
{
	if (!undo->log)
		return;
	/* First, so that whoever has waited finds it free. */
	flock(fileno(undo->log), LOCK_UN);
	fclose(undo->log);
	undo->log = NULL;
}
