// SPDX-License-Identifier: MIT
/* Built as a program, as C++, and as a shared object that load.c opens. */
#include <stm_trace.h>

#include "user.h"
#include "ours.h"

int main(void)
{
	bench_row = FIRST_ROW();
	measure_ours();
	return 0;
}
