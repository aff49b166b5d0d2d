// SPDX-License-Identifier: MIT
/* Usage: story crash|trigger|sites|say TEXT */
#include <stdlib.h>
#include <unistd.h>

#include <stm_trace.h>

#include "../../board/programs/check.h"

#define STEPS 20000

static char **arguments;

static void take_steps(void)
{
	for (int i = 1; i <= STEPS; i++) {
		stm_trace_log("step %d", i);
		/* Slowly enough for a stream. */
		if (i % 50 == 0 && getenv("SLOWLY"))
			usleep(1000);
	}
}

static void crash(void)
{
	take_steps();
	stm_trace_log("last words");
	*(volatile int *)NULL = 0;
}

/* Outlives the recording, and so shows that the trigger ended it. */
static void trigger(void)
{
	struct stm_trace_info info;

	take_steps();
	stm_trace_log("something is wrong");
	stm_trace_trigger();
	do
		usleep(10000);
	while (!stm_trace_get_info(&info) && info.flags & STM_TRACE_INFO_RECORDING);
	stm_trace_log("too late");
}

static void say(void)
{
	stm_trace_log("%s", arguments[2]);
}

static void sites(void)
{
	stm_trace_instant("net.rx");
	stm_trace_instant("disk.read");
	stm_trace_counter("net.queue", 3);
	for (int i = 0; i < 1000; i++)
		stm_trace_log("noise %d", i);
#line 1 "lib/cache.c"
	stm_trace_log("cache miss");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "crash", crash }, { "trigger", trigger }, { "say", say }, { "sites", sites }, {}
	};

	arguments = argv;
	return run_scenario(scenarios, argc, argv);
}
