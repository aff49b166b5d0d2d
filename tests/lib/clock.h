/* SPDX-License-Identifier: MIT */
#ifndef TEST_CLOCK_H
#define TEST_CLOCK_H

#include <time.h>

/* Under --icount, a nanosecond is an instruction. */
static inline long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

#endif
