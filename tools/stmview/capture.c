// SPDX-License-Identifier: MIT
/* Reads the input into the decoder: a file at full speed, a pipe without delay. */
#include "output.h"
#include "stmview.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define PIECE (128 << 10)
/* How long live input may lie in the decoder. */
#define LATENCY_MS 40

static uint8_t piece[PIECE];

static uint64_t now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000ULL + now.tv_nsec / 1000000;
}

static void open_path(struct job *job, const char *path)
{
	bool is_stdin = !strcmp(path, "-");

	job->name = is_stdin ? "standard input" : path;
	job->fd = is_stdin ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	if (job->fd < 0 || fstat(job->fd, &job->input))
		fatal("%s: %s", job->name, strerror(errno));
	if (is_stdin && isatty(job->fd))
		fatal("standard input is a terminal; name a file, or pipe a capture in");
}

void capture_open(struct job *job)
{
	open_path(job, job->path);
	if (S_ISDIR(job->input.st_mode)) {
		close(job->fd);
		open_path(job, snapshot_find_trace(job->path, &job->options));
	}
}

static size_t read_piece(const struct job *job)
{
	ssize_t size = TEMP_FAILURE_RETRY(read(job->fd, piece, sizeof(piece)));

	if (size < 0)
		fatal("%s: %s", job->name, strerror(errno));
	return size;
}

static void check(const struct job *job, int result)
{
	if (result)
		fatal("%s: %s", job->name, stmdecode_error(job->decoder));
}

static void read_file(const struct job *job)
{
	off_t start = lseek(job->fd, 0, SEEK_CUR);
	uint64_t done = 0, total = job->input.st_size - start;
	size_t size;

	while ((size = read_piece(job)) && stmdecode_preview(job->decoder, piece, size))
		progress_show("looking for names", done += size, total, now_ms());
	if (lseek(job->fd, start, SEEK_SET) < 0)
		fatal("%s: %s", job->name, strerror(errno));
	for (done = 0; (size = read_piece(job));) {
		check(job, stmdecode_feed(job->decoder, piece, size));
		progress_show("decoding", done += size, total, now_ms());
	}
}

/* @deadline is 0 for none. */
static bool input_comes_by(const struct job *job, uint64_t deadline)
{
	struct pollfd input = { .fd = job->fd, .events = POLLIN };
	uint64_t now = now_ms();

	return TEMP_FAILURE_RETRY(poll(&input, 1, deadline ? (int)(MAX(deadline, now) - now) : -1));
}

static void read_stream(const struct job *job)
{
	uint64_t deadline = 0, holding_since = 0, done = 0;

	for (size_t size = 1; size;) {
		if (input_comes_by(job, deadline)) {
			size = read_piece(job);
			check(job, stmdecode_feed(job->decoder, piece, size));
			deadline = deadline ?: now_ms() + LATENCY_MS;
			progress_show("decoding", done += size, 0, now_ms());
		} else {
			holding_since = holding_since ?: now_ms();
			if (!stmdecode_flush(job->decoder, now_ms() - holding_since))
				holding_since = 0;
			if (job->view->pause)
				job->view->pause(job);
			deadline = holding_since ? now_ms() + LATENCY_MS : 0;
		}
		output_flush(&standard_output);
	}
}

static void take_filtered(void *context, const struct stmdecode_event *event)
{
	struct job *job = context;

	if (filter_passes(&job->filter, event))
		job->view->event(job, event);
}

void capture_decode(struct job *job)
{
	job->options.event = job->filter.active ? take_filtered : job->view->event;
	job->options.packets = job->view->packets;
	job->options.trace = job->view->trace;
	job->options.context = job;
	job->options.without_log_text = job->view->ignores_log_text;
	job->decoder = must(stmdecode_new(&job->options));

	if (S_ISREG(job->input.st_mode))
		read_file(job);
	else
		read_stream(job);
	check(job, stmdecode_finish(job->decoder));
	progress_clear();
}
