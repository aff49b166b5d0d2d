// SPDX-License-Identifier: MIT
/*
 * libFuzzer's entry points. Its own time limits go by the wall clock, which on a busy host says
 * nothing, so these go by processor time.
 *
 *	FUZZ_SEEDS=FOLDER   only write the seeds there
 *	FUZZ_SECONDS=N      stop after this much
 *	FUZZ_CAPTURES=FILE  add what the decoder is given to this file
 */
#include "fuzz.h"

#include <pthread.h>
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define SECONDS_FOR_ONE_INPUT 5

static time_t seconds;

static void report_slowness(int number __maybe_unused)
{
	fuzz_fail(__FILE__, __LINE__, "one input took too long");
}

/* The decoder tries formats in a child, whose death is no finding. */
static void disown_child(void)
{
	__sanitizer_set_death_callback(NULL);
	close(STDERR_FILENO);
}

int LLVMFuzzerInitialize(int *argc __maybe_unused, char ***argv __maybe_unused)
{
	if (getenv("FUZZ_SEEDS")) {
		fuzz_seeds();
		exit(0);
	}
	seconds = atol(getenv("FUZZ_SECONDS") ?: "0");
	signal(SIGPROF, report_slowness);
	pthread_atfork(NULL, NULL, disown_child);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static const struct itimerval limit = { .it_value.tv_sec = SECONDS_FOR_ONE_INPUT };

	setitimer(ITIMER_PROF, &limit, NULL);
	random_state = size;
	fuzz_one((struct input_bytes){ bytes, size });
	if (seconds && clock() / CLOCKS_PER_SEC >= seconds) {
		seconds = 0;
		raise(SIGUSR1); /* libFuzzer then ends in good order */
	}
	return 0;
}
