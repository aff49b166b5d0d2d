// SPDX-License-Identifier: MIT
/* Usage: elapsed COMMAND... Prints the instructions of its quickest of three runs. */
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../lib/clock.h"

int main(int argc, char **argv)
{
	long long best = -1ULL >> 1;

	for (int run = 0; run < 3; run++) {
		long long start = now_ns(), spent;
		int status;
		pid_t child;

		if (argc < 2 || posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, environ) ||
		    waitpid(child, &status, 0) != child || status)
			return 1;
		spent = now_ns() - start;
		best = spent < best ? spent : best;
	}
	printf("%lld\n", best);
	return 0;
}
