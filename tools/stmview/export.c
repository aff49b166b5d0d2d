// SPDX-License-Identifier: MIT
#include "export.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char target[PATH_MAX], draft[PATH_MAX + 32];
static volatile sig_atomic_t drafting;
static const char *shown_name;
static int folder = -1;
static mode_t mode;

static struct {
	struct output *out;
	char name[32]; /* in the folder */
} files[EXPORT_MAX_FILES];
static size_t file_count;

static void remove_draft(void)
{
	if (!drafting)
		return;
	for (size_t i = 0; folder >= 0 && i < file_count; i++)
		unlinkat(folder, files[i].name, 0);
	if (unlink(draft))
		rmdir(draft);
}

static void die_cleanly(int number)
{
	remove_draft();
	signal(number, SIG_DFL);
	raise(number);
}

static void check(bool succeeded)
{
	if (!succeeded)
		fatal("%s: %s", shown_name, strerror(errno));
}

static void prepare_draft(const struct job *job)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGTERM, SIGXFSZ };
	mode_t mask = umask(0);

	umask(mask);
	/* An export is as private as its capture. */
	mode = 0600 | ((S_ISREG(job->input.st_mode) ? job->input.st_mode : 0) & 0066 & ~mask);
	if (!realpath(job->out, target))
		snprintf(target, sizeof(target), "%s", job->out);
	for (size_t end = strlen(target); end > 1 && target[end - 1] == '/';)
		target[--end] = 0;
	snprintf(draft, sizeof(draft), "%s.partial-XXXXXX", target);

	atexit(remove_draft);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (signal(signals[i], die_cleanly) == SIG_IGN)
			signal(signals[i], SIG_IGN);
}

static struct output *add_file(int fd)
{
	struct output *out = must(calloc(1, sizeof(*out)));

	check(fd >= 0);
	out->fd = fd;
	out->name = shown_name;
	files[file_count++].out = out;
	return out;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether @path is a file of the snapshot folder that is being read. */
static bool is_in_input_folder(const struct job *job, const char *path)
{
	char input[PATH_MAX], out[PATH_MAX];

	return realpath(job->path, input) && realpath(path, out) &&
	       !strncmp(out, input, strlen(input)) && out[strlen(input)] == '/' &&
	       fnmatch("*.ini", out, FNM_CASEFOLD) == 0;
}

struct output *export_begin_file(const struct job *job)
{
	bool to_stdout = !strcmp(job->out, "-");
	struct stat existing;
	bool exists = !(to_stdout ? fstat(STDOUT_FILENO, &existing) : stat(job->out, &existing));
	int fd;

	shown_name = job->out;
	if (exists && S_ISREG(existing.st_mode) &&
	    (is_same_file(&existing, &job->input) || is_in_input_folder(job, job->out)))
		fatal("%s: the export would replace its own input", job->out);
	if (to_stdout)
		return &standard_output;
	if (exists && !S_ISREG(existing.st_mode))
		return add_file(open(job->out, O_WRONLY | O_CLOEXEC));

	prepare_draft(job);
	fd = mkostemp(draft, O_CLOEXEC);
	drafting = fd >= 0;
	check(drafting && !fchmod(fd, mode));
	return add_file(fd);
}

static bool is_empty(DIR *directory)
{
	size_t entries = 0;

	while (entries <= 2 && readdir(directory))
		entries++;
	closedir(directory);
	return entries <= 2;
}

void export_begin_folder(const struct job *job)
{
	DIR *existing = opendir(job->out);

	shown_name = job->out;
	if (!strcmp(job->out, "-"))
		quit(EXIT_USAGE, "%s is a folder, so it cannot go to standard output",
		     job->view->format);
	check(existing || errno == ENOENT);
	if (existing && !is_empty(existing))
		fatal("%s: the folder is not empty; remove it, or name another", job->out);

	prepare_draft(job);
	drafting = !!mkdtemp(draft);
	check(drafting);
	folder = open(draft, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	check(folder >= 0 && !fchmod(folder, mode | (mode & 0444) >> 2));
}

struct output *export_add_to_folder(const char *name)
{
	snprintf(files[file_count].name, sizeof(files->name), "%s", name);
	return add_file(openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
}

void export_finish(const struct job *job __maybe_unused)
{
	for (size_t i = 0; i < file_count; i++) {
		output_flush(files[i].out);
		check(!close(files[i].out->fd));
	}
	check(!drafting || !rename(draft, target));
	drafting = false;
}
