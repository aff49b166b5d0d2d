// SPDX-License-Identifier: MIT
/*
 * Usage: cpu-time COMMAND...
 * Runs it without output, and prints its CPU seconds, its peak MB and its seconds in user mode.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds(struct timeval time)
{
	return time.tv_sec + time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
	pid_t child = argc > 1 ? fork() : -1;
	struct rusage usage;
	int status;

	if (!child) {
		dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
		execvp(argv[1], argv + 1);
		perror(argv[1]);
		_exit(127);
	}
	if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status)
		return 1;
	printf("%.6f %.1f %.6f\n", seconds(usage.ru_utime) + seconds(usage.ru_stime),
	       usage.ru_maxrss * 1024 / 1e6, seconds(usage.ru_utime));
	return 0;
}
