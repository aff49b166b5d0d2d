// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <string.h>

#include <stm_trace.h>

#include "../lib/clock.h"

#define show(name, first, worst) printf("%s %ld %ld\n", name, first, worst)
#include "worst.h"

int main(void)
{
	show_worst();
	return 0;
}
