// SPDX-License-Identifier: MIT
/* Usage: liar LIE. Writes the first 60 events of writer 1, but for one lie, to test the judge. */
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>

#include <stm_trace.h>

#include "../board/selfcheck.h"

#define WRITER 1
#define EVENTS 60

static const char *lie;

static bool tells(const char *name, bool here)
{
	return here && !strcmp(lie, name);
}

int main(int argc, char **argv)
{
	lie = argv[argc - 1];
	prctl(PR_SET_NAME, tells("name", true) ? "w2" : "w1");
	for (__u32 i = 0; i < EVENTS; i++) {
		if (tells("head", i == 0) || tells("middle", i == 31) || tells("tail", i == 59))
			continue;
		if (tells("value", i == 30))
			stm_trace_u64(selfcheck_value(WRITER, i) ^ 1);
		else if (tells("text", i == 31))
			stm_trace_log(SELFCHECK_LOG, WRITER, i, 0);
		else if (tells("slice", i == 35))
			stm_trace_log("check %u %u", WRITER, i);
		else
			selfcheck_write(STM_TRACE_DEFAULT, WRITER, i);
		if (tells("twice", i == 31) || tells("surplus", i == 59))
			selfcheck_write(STM_TRACE_DEFAULT, WRITER, i + (i == 59));
	}
	/* Half a record: a loss that is reported, but somewhere else. */
	stm_trace_put(stm_trace_thread_channel.port.data, 0, 4);
	return 0;
}
