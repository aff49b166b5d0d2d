// SPDX-License-Identifier: MIT
/* The decoder's printf against the host's glibc. */
#include "harness.h"
#include "printf.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#define ROUNDS 100000

static const struct packing lp64 = { 8, 16, false }, ilp32 = { 4, 8, false };
static char actual[PRINTF_ROOM + 1], expected[PRINTF_ROOM];

static const char *print(const char *text, bool kernel, const struct packing *packing,
			 const void *payload, size_t size)
{
	struct format *format = malloc(format_size(text));
	struct arguments arguments;

	assert_true(format_compile(format, text, kernel));
	assert_int_equal(format_unpack(format, packing, payload, size, &arguments), size);
	actual[format_print(actual, format, &arguments)] = 0;
	free(format);
	return actual;
}

/* The arguments follow the payload, for glibc. */
static void expect_as_glibc(const char *text, const void *payload, size_t size, ...)
{
	va_list arguments;

	va_start(arguments, size);
	vsnprintf(expected, sizeof(expected), text, arguments);
	va_end(arguments);
	if (strcmp(print(text, false, &lp64, payload, size), expected))
		fail_msg("%s gives '%.200s', not '%.200s'", text, actual, expected);
}

static const char *random_format(const char *length, const char *letters)
{
	static char text[64];
	char *at = stpcpy(text, "<%");

	for (const char *flag = "-+ #0"; *flag; flag++)
		if (!random_below(4))
			*at++ = *flag;
	if (random_below(2))
		at += sprintf(at, "%u", 1 + random_below(30));
	if (random_below(2))
		at += sprintf(at, ".%u", random_below(random_below(4) ? 9 : 40));
	sprintf(at, "%s%c>", length, letters[random_below(strlen(letters))]);
	return text;
}

TEST(integers_characters_and_pointers)
{
	static const char *const narrow[] = { "", "h", "hh" }, *const wide[] = { "l", "ll", "z",
										 "j", "t" };

	for (int i = 0; i < ROUNDS; i++) {
		int64_t value = (int64_t)random_bits() >> random_below(64);

		expect_as_glibc(random_format(narrow[i % 3], "diouxXbB"), &value, 4, (int)value);
		expect_as_glibc(random_format(wide[i % 5], "diouxXbB"), &value, 8, value);
		expect_as_glibc(random_format("", "p"), &value, 8, (void *)value);
		value |= 1;
		expect_as_glibc(random_format("", "c"), &value, 4, (int)value);
	}
}

static double random_double(void)
{
	static const double special[] = { 0.0, -0.0, INFINITY, -INFINITY, NAN,
					  0.5, 1.5,  2.5,      9.9999999, 5e-324 };
	uint64_t bits = random_bits();
	double value;

	memcpy(&value, &bits, sizeof(value));
	switch (random_below(8)) {
	case 0:
		return special[random_below(ARRAY_SIZE(special))];
	case 1:
		return value;
	case 2 ... 4:
		return ldexp(random_below(100000), -(int)random_below(16)); /* with many ties */
	default:
		return ldexp((int64_t)bits, -(int)random_below(80));
	}
}

TEST(doubles)
{
	for (int i = 0; i < ROUNDS; i++) {
		double value = random_double();

		expect_as_glibc(random_format("", "fffFeEgGaA"), &value, 8, value);
	}
}

TEST(binary128_keeps_all_its_digits)
{
	static const uint64_t third[2] = { 0x5555555555555555, 0xbffd555555555555 };

	assert_string_equal(
		print("%1$.36Lf %1$La %1$+012.2Le", false, &lp64, third, sizeof(third)),
		"-0.333333333333333333333333333333333317 -0x1.5555555555555555555555555555p-2 -0003.33e-01");
}

TEST(strings_and_errno)
{
	static const wchar_t wide[] = L"a\u00e9\u20ac\U0001f600";
	uint8_t packed[2 + sizeof(wide) - sizeof(wchar_t)] = { sizeof(packed) - 2 };

	memcpy(packed + 2, wide, packed[0]);
	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	for (int i = 0; i < ROUNDS / 10; i++) {
		int number = 1 + random_below(140);

		expect_as_glibc(random_format("", "s"), "\5\0hello", 7, "hello");
		expect_as_glibc(random_format(i % 2 ? "" : "l", "s"), "\xff\xff", 2, NULL);
		expect_as_glibc(random_format("l", "s"), packed, sizeof(packed), wide);
		expect_as_glibc(random_format("l", "c"), &wide[i % 4], 4, wide[i % 4]);
		errno = number;
		expect_as_glibc(random_format("", "m"), &number, 4);
	}
	setlocale(LC_CTYPE, "C");
}

TEST(positions_and_stars)
{
	static const int values[] = { -7, 3, 42 };

	expect_as_glibc("%3$*1$.*2$d|%3$x 100%% %1$d", values, sizeof(values), -7, 3, 42);
	expect_as_glibc("%*.*d|", values, sizeof(values), -7, 3, 42);
	expect_as_glibc("%.*d|%d", values, sizeof(values), -7, 3, 42);
}

TEST(a_32_bit_writer_has_narrow_longs)
{
	static const uint32_t words[] = { -2U, 0xbeef0000, 1, 2, 0, 0x3ff80000 };

	assert_string_equal(print("%ld %p %llx %Lg", false, &ilp32, words, sizeof(words)),
			    "-2 0xbeef0000 200000001 1.5");
}

TEST(the_kernel_follows_printk)
{
	assert_string_equal(print("%#x %.0d %06.3d %.3s %8pS!", true, &lp64,
				  "\0\0\0\0"
				  "\0\0\0\0"
				  "\7\0\0\0"
				  "\xff\xff"
				  "\3\0foo",
				  19),
			    "0x0 0 000007 (nu foo!");
}

TEST(a_cut_string_shows_it)
{
	assert_string_equal(print("%s|%.1s", false, &lp64, "\2\x80hi\2\x80hi", 8), "hi[...]|h");
}

TEST(a_hostile_format_is_bounded)
{
	static const int values[] = { INT32_MIN, INT32_MAX, 1 };
	char text[400] = "";

	assert_int_equal(strlen(print("%*.*d", false, &lp64, values, sizeof(values))),
			 PRINTF_MAX_WIDTH);
	assert_string_equal(print("a%nb", false, &lp64, "pointer", 8), "ab");
	for (int i = 0; i < 20; i++)
		strcat(text, "%1$99999999999d");
	assert_string_equal(print(text, false, &lp64, values, 4) + PRINTF_MAX_TEXT, "[...]");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integers_characters_and_pointers),
		cmocka_unit_test(doubles),
		cmocka_unit_test(binary128_keeps_all_its_digits),
		cmocka_unit_test(strings_and_errno),
		cmocka_unit_test(positions_and_stars),
		cmocka_unit_test(a_32_bit_writer_has_narrow_longs),
		cmocka_unit_test(the_kernel_follows_printk),
		cmocka_unit_test(a_cut_string_shows_it),
		cmocka_unit_test(a_hostile_format_is_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
