// SPDX-License-Identifier: MIT
/* The format parser and the glob matcher, against the C library's own. */
#include <fnmatch.h>
#include <printf.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include <stm_trace/payload.h>
#include <stm_trace/select.h>

#define PICK(list) ((list)[rand() % (sizeof(list) / sizeof(*(list)))])

static unsigned int glibc_size(int type)
{
	if (type == (PA_DOUBLE | PA_FLAG_LONG_DOUBLE))
		return sizeof(long double);
	if (type == PA_DOUBLE || type == (PA_INT | PA_FLAG_LONG_LONG))
		return 8;
	if (type == PA_STRING || type == PA_WSTRING || type == PA_POINTER ||
	    type == (PA_INT | PA_FLAG_LONG))
		return sizeof(long);
	return sizeof(int);
}

static void random_formats_take_what_glibc_says(void **state)
{
	static const char *const flags[] = { "", "-", "+0", "# ", "'" };
	static const char *const amounts[] = { "", "7", "*", ".3", ".*", "*.*", "10." };
	static const char *const ends[] = { "d",  "hhu", "hx", "ld", "llo", "zu", "jd", "td", "c",
					    "lc", "s",	 "S",  "p",  "f",   "Lg", "lE", "a" };
	static const char *const between[] = { "", " text ", "%%", "%%d" };
	struct stm_trace_plan plan;
	int round, i, types[16];

	(void)state;
	srand(1);
	for (round = 0; round < 5000; round++) {
		char format[128] = "";

		for (i = rand() % 6; i > 0; i--) {
			strcat(strcat(format, PICK(between)), "%");
			strcat(format, PICK(flags));
			strcat(format, PICK(amounts));
			strcat(format, PICK(ends));
		}
		assert_true(stm_trace_plan_format(&plan, format, 0));
		assert_int_equal(plan.count, parse_printf_format(format, 16, types));
		for (i = 0; i < plan.count; i++)
			assert_int_equal(stm_trace_arg_size(plan.arg_class[i]),
					 glibc_size(types[i]));
	}
}

static void unusable_formats_are_refused(void **state)
{
	struct stm_trace_plan plan;

	(void)state;
	assert_false(stm_trace_plan_format(&plan, "%2$d", 0));
	assert_false(stm_trace_plan_format(&plan, "%1$d %1$s", 0));
	assert_false(stm_trace_plan_format(&plan, "%17$d", 0));
	assert_false(stm_trace_plan_format(&plan, "%99999999999999999999$d", 0));
	assert_true(stm_trace_plan_format(&plan, "cut short %-", 0));
	assert_int_equal(plan.count, 0);
}

static void random_globs_match_as_fnmatch_does(void **state)
{
	int round, i, matches = 0;

	(void)state;
	srand(2);
	for (round = 0; round < 50000; round++) {
		char pattern[8] = "", text[8] = "";

		for (i = rand() % 7; i--;)
			pattern[i] = "ab*?"[rand() % 4];
		for (i = rand() % 7; i--;)
			text[i] = "ab/"[rand() % 3];
		assert_int_equal(stm_trace_glob(pattern, text), !fnmatch(pattern, text, 0));
		matches += stm_trace_glob(pattern, text);
	}
	assert_in_range(matches, 5000, 45000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_formats_take_what_glibc_says),
		cmocka_unit_test(unusable_formats_are_refused),
		cmocka_unit_test(random_globs_match_as_fnmatch_does),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
