// SPDX-License-Identifier: MIT
#include "output.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define QUIET_MS 500
#define PERIOD_MS 100

static uint64_t next_ms;
static bool shown, unwanted;

void progress_show(const char *doing, uint64_t done, uint64_t total, uint64_t now_ms)
{
	if (!next_ms) {
		next_ms = now_ms + QUIET_MS;
		unwanted |= !isatty(STDERR_FILENO);
	}
	if (unwanted || now_ms < next_ms)
		return;
	next_ms = now_ms + PERIOD_MS;
	shown = true;
	if (total)
		fprintf(stderr, "\r%s: %.0f of %.0f MB, %.0f%%\e[K", doing, done / 1e6, total / 1e6,
			100.0 * done / total);
	else
		fprintf(stderr, "\r%s: %.1f MB\e[K", doing, done / 1e6);
}

void progress_clear(void)
{
	if (shown)
		fputs("\r\e[K", stderr);
	shown = false;
}

void progress_yield(int fd)
{
	struct stat status;

	/* A pipe's reader, such as a pager, most likely has the terminal. */
	if (unwanted || !(isatty(fd) || (!fstat(fd, &status) && S_ISFIFO(status.st_mode))))
		return;
	progress_clear();
	unwanted = true;
}
