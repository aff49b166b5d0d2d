// SPDX-License-Identifier: MIT
#include <stm_trace.h>

void run(int number);

void run(int number)
{
	stm_trace_log("plugin %d", number);
}
