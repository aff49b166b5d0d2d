// SPDX-License-Identifier: MIT
/* Usage: fill COUNT. Writes that many logs. */
#include <stdlib.h>

#include <stm_trace.h>

int main(int argc, char **argv)
{
	for (int left = argc > 1 ? atoi(argv[1]) : 0; left; left--)
		stm_trace_log("x=%d y=%d", left, left * 7);
	return 0;
}
