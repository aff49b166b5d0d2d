// SPDX-License-Identifier: MIT
/* Logs every kind of conversion, twice, and prints what this board's printf makes of each. */
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wchar.h>

#include <stm_trace.h>

#include "check.h"

#define BOTH(...)                           \
	do {                                \
		errno = ENOENT;             \
		stm_trace_log(__VA_ARGS__); \
		printf(__VA_ARGS__);        \
		putchar('\n');              \
	} while (0)

static const char *volatile nothing;

static void integers(void)
{
	struct {
		int small : 3;
	} bits = { -2 };

	BOTH("plain, 100%%");
	BOTH("%d %i %u %o %x %X %c", INT_MIN, INT_MAX, UINT_MAX, 8, 0xabc, 0xabc, 'z');
	BOTH("%hhd %hhu %hd %hu %d", (signed char)-128, 511, (short)-1, 0x12345, bits.small);
	BOTH("%ld %lu %lld %llx", LONG_MIN, ULONG_MAX, LLONG_MIN, 0xfedcba9876543210ULL);
	BOTH("%d %lld %d %lld", 1, 2LL << 40, 3, -4LL);
	BOTH("%zu %zd %td %jd %" PRIu64, SIZE_MAX, (ssize_t)-1, (ptrdiff_t)-2, INTMAX_MIN,
	     UINT64_MAX);
	BOTH("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%.0d]", 42, 42, -42, 42, 42, 7, 0);
	BOTH("[%#x] [%#o] [%#010X] [%#x] [%#b] [%'d]", 255, 8, 255, 0, 5, 1234567);
	BOTH("[%*d] [%*d] [%.*d] [%*.*d]", 6, 1, -6, 2, -1, 3, 8, 4, 5);
	BOTH("%p %p [%20p] %p", (void *)0x1234, NULL, (void *)-1L, (const char *)0x10);
	BOTH("%d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %d", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11,
	     12, 13, 14, 15, 16);
}

static void reals(void)
{
	BOTH("%f %e %g %a", M_PI, -1e-300, 1e15, 0.1);
	BOTH("%F %E %G %A", INFINITY, DBL_MAX, DBL_MIN / 4, -0.0);
	BOTH("%d %.2f %d [%+12.4e] [%-8g] [%#.0f] %f", 1, 2.5f, 3, 1234.5678, 0.5, 2.0, NAN);
	BOTH("%.30Lf %Le %d %Lg", 1.0L / 3, LDBL_MAX, 5, -2.5L);
}

static void strings(void)
{
	size_t page = getpagesize();
	char *pages =
		mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *unterminated = memcpy(pages + page - 3, "end", 3);

	CHECK(!mprotect(pages + page, page, PROT_NONE));
	BOTH("%s|%s|%10s|%-10s|%d", "one", "", "right", "left", 5);
	BOTH("%.3s|%.*s|%.0s|%.*s", unterminated, 2, unterminated, pages + page, -1, "whole");
	BOTH("%s|%.3s|%10s", nothing, nothing, nothing);
	BOTH("%s", (const unsigned char *)"unsigned");
	BOTH("%ls|%lc|%.2ls|%6ls", L"wide", (wint_t)L'w', L"wide", L"pad");
	BOTH("%m|%-30m|%d", 3);
	BOTH("%2$s %1$d %2$.*3$s %1$x", 255, "position", 3);
	BOTH("quotes \" and \\ and caf\xc3\xa9");
}

int main(void)
{
	int pass;

	for (pass = 0; pass < 2; pass++) {
		integers();
		reals();
		strings();
	}
	return 0;
}
