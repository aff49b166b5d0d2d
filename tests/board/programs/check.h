/* SPDX-License-Identifier: MIT */
/* Assertions for programs that run on the board. */
#ifndef CHECK_H
#define CHECK_H

#include <err.h>
#include <errno.h>
#include <string.h>
#include <sys/wait.h>

#define CHECK(condition)                                                                           \
	do {                                                                                       \
		if (!(condition))                                                                  \
			errx(1, "line %d: %s (errno: %s)", __LINE__, #condition, strerror(errno)); \
	} while (0)

/* The call returns -1 and sets exactly this errno. */
#define REFUSED(call, error) CHECK((errno = 0, (long)(call) == -1 && errno == (error)))

static inline void wait_for_success(pid_t child)
{
	int status;

	CHECK(waitpid(child, &status, 0) == child && status == 0);
}

struct scenario {
	const char *name;
	void (*run)(void);
};

/* Runs the scenario that the first argument names. The list ends with an empty one. */
static inline int run_scenario(const struct scenario *scenario, int argc, char **argv)
{
	for (; argc > 1 && scenario->name; scenario++) {
		if (!strcmp(scenario->name, argv[1])) {
			scenario->run();
			return 0;
		}
	}
	errx(2, "no such scenario");
}

#endif
