// SPDX-License-Identifier: MIT
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include "child.h"
#include "util.h"

enum {
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNALLED = 128
};

int child_start(struct child *child, char *const *command, bool spare_stdout)
{
	posix_spawn_file_actions_t actions;
	int error;

	*child = (struct child){};
	posix_spawn_file_actions_init(&actions);
	if (spare_stdout)
		posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	error = posix_spawnp(&child->pid, command[0], &actions, NULL, command, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (!error)
		return 0;
	child->pid = 0;
	child->status = error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
	return fail("cannot run %s: %s", command[0], strerror(error));
}

void child_signal(const struct child *child, int number)
{
	if (child->pid)
		kill(child->pid, number);
}

bool child_reap(struct child *child)
{
	int status;

	if (!child->pid || waitpid(child->pid, &status, WNOHANG) <= 0)
		return false;
	child->pid = 0;
	child->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	child->status =
		child->fatal_signal ? STATUS_SIGNALLED + child->fatal_signal : WEXITSTATUS(status);
	return true;
}

void load_module(const char *name)
{
	char *const command[] = { "modprobe", "-q", (char *)name, NULL };
	pid_t pid;

	if (!posix_spawnp(&pid, command[0], NULL, NULL, command, environ))
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
}
