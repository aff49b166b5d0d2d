// SPDX-License-Identifier: MIT
/* Configuration through libstmtrace. */
#include <errno.h>

#include <stm_trace.h>

#include "../configure.h"
#include "check.h"

int main(void)
{
	int line = configure_and_trace();

	if (line)
		errx(1, "configure.h:%d", line);
	return 0;
}
