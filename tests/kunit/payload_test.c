// SPDX-License-Identifier: GPL-2.0
/* What a kernel log sends. */
#include <kunit/test.h>
#include <linux/llist.h>

#include <stm_trace/payload.h>

static char payload[STM_TRACE_LOG_SIZE];

/* @size is that of the arguments. */
static __printf(2, 3) unsigned int build(unsigned int size, const char *format, ...)
{
	struct stm_trace_site site = { .text = format, .kind = STM_TRACE_SITE_LOG };
	unsigned int length;
	va_list list, all;

	stm_trace_plan_site(&site, size);
	va_start(list, format);
	va_start(all, format);
	length = stm_trace_build_payload(payload, &site, &list, &all, 0);
	va_end(all);
	va_end(list);
	return length;
}

#define EXPECT_PAYLOAD(length, bytes)                                                \
	do {                                                                         \
		KUNIT_EXPECT_EQ(test, length, sizeof(bytes) - 1);                    \
		KUNIT_EXPECT_EQ(test, memcmp(payload, bytes, sizeof(bytes) - 1), 0); \
	} while (0)

static void strings_follow_their_precision(struct kunit *test)
{
	static const char unterminated[] __nonstring = { 'x', 'y', 'z' };

	EXPECT_PAYLOAD(build(sizeof(long) + 4, "%s %c", "hi", 'A'), "\2\0hiA\0\0\0");
	EXPECT_PAYLOAD(build(sizeof(long), "%.2s", unterminated), "\2\0xy");
	EXPECT_PAYLOAD(build(4 + sizeof(long), "%.*s", 1, unterminated), "\1\0\0\0\1\0x");
}

static void bad_pointers_are_not_read(struct kunit *test)
{
	const char *bad = NULL;

	OPTIMIZER_HIDE_VAR(bad);
	EXPECT_PAYLOAD(build(sizeof(long), "%s", bad), "\xff\xff");
	EXPECT_PAYLOAD(build(sizeof(long), "%s", bad + 16), "\x08\0(efault)");
	EXPECT_PAYLOAD(build(sizeof(long), "%s", bad - EIO), "\x08\0(efault)");
}

static void pointers_travel_as_printk_shows_them(struct kunit *test)
{
	static const u8 address[] = { 10, 0, 0, 1 };
	char raw[20];

	EXPECT_PAYLOAD(build(sizeof(long), "%pI4", address), "\x08\00010.0.0.1");
	build(sizeof(long), "%p", address);
	snprintf(raw, sizeof(raw), "%0*lx", (int)(2 * sizeof(long)), (unsigned long)address);
	KUNIT_EXPECT_EQ(test, payload[0], strlen(raw));
	KUNIT_EXPECT_NE(test, memcmp(payload + 2, raw, strlen(raw)), 0);
}

static void long_strings_leave_room_for_what_follows(struct kunit *test)
{
	char *text = kunit_kzalloc(test, 2000, GFP_KERNEL);
	unsigned int length;
	u16 first;

	KUNIT_ASSERT_NOT_NULL(test, text);
	memset(text, 'x', 1999);
	length = build(2 * sizeof(long) + 4, "%s %s %d", text, text, 0x41424344);
	KUNIT_ASSERT_LE(test, length, STM_TRACE_LOG_SIZE);
	KUNIT_EXPECT_EQ(test, memcmp(payload + length - 4, "DCBA", 4), 0);
	memcpy(&first, payload, sizeof(first));
	KUNIT_EXPECT_GT(test, first, STM_TRACE_STRING_CUT + 400);
}

static void arguments_that_do_not_fit_are_not_read(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, build(sizeof(long) + 1, "%s", "never read"), 0);
}

static struct kunit_case payload_cases[] = {
	KUNIT_CASE(strings_follow_their_precision),
	KUNIT_CASE(bad_pointers_are_not_read),
	KUNIT_CASE(pointers_travel_as_printk_shows_them),
	KUNIT_CASE(long_strings_leave_room_for_what_follows),
	KUNIT_CASE(arguments_that_do_not_fit_are_not_read),
	{},
};

static struct kunit_suite payload_suite = {
	.name = "stm_trace_payload",
	.test_cases = payload_cases,
};

kunit_test_suite(payload_suite);
