// SPDX-License-Identifier: MIT
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <stm_trace/ioctl.h>
#include "selection.h"
#include "util.h"

static int add_pid(struct stm_trace_start *start, pid_t pid)
{
	if (start->pid_count == STM_TRACE_MAX_SELECTED)
		return fail("at most %d PIDs can be selected", STM_TRACE_MAX_SELECTED);
	start->pids[start->pid_count++] = pid;
	return 0;
}

int select_own_descendants(void *start, const char *unused)
{
	(void)unused;
	return add_pid(start, getpid());
}

static int select_pid(void *start, const char *text)
{
	uint64_t pid;

	if (parse_number("--pid", text, 0, INT_MAX, &pid))
		return -1;
	if (!pid || (kill(pid, 0) && errno == ESRCH))
		return fail("there is no process %s", text);
	return add_pid(start, pid);
}

static int add_pattern(const char *option, char *list, size_t size, const char *pattern)
{
	size_t used = 0;

	if (!*pattern)
		return fail("%s needs a pattern that is not empty", option);
	while (list[used])
		used += strlen(list + used) + 1;
	if (used + strlen(pattern) + 2 > size)
		return fail("the patterns of %s must fit in %zu bytes", option, size - 2);
	strcpy(list + used, pattern);
	return 0;
}

static int select_process(void *target, const char *pattern)
{
	struct stm_trace_start *start = target;

	if (!strpbrk(pattern, "*?") && strlen(pattern) >= STM_TRACE_COMM_SIZE)
		return fail("Linux keeps %d characters of a name; use --process '%.*s'",
			    STM_TRACE_COMM_SIZE - 1, STM_TRACE_COMM_SIZE - 1, pattern);
	return add_pattern("--process", start->process_patterns, sizeof(start->process_patterns),
			   pattern);
}

static int select_site(void *target, const char *pattern)
{
	struct stm_trace_start *start = target;

	return add_pattern("--site", start->site_patterns, sizeof(start->site_patterns), pattern);
}

const struct option_spec selection_options[] = {
	{ "pid", "PID", "trace this process and its descendants; repeatable", select_pid, 0, 'p' },
	{ "process", "GLOB", "trace processes or threads of this name; repeatable", select_process,
	  0, 0 },
	{ "site", "GLOB", "trace call sites with this name, format or file; repeatable",
	  select_site, 0, 0 },
	{}
};
