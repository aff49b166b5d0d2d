// SPDX-License-Identifier: GPL-2.0
/* What a kernel log sends. */
#include <kunit/test.h>
#include <linux/llist.h>

#include <stm_trace/short_log.h>

static char payload[STM_TRACE_LOG_SIZE];

/* @size is that of the arguments. */
static __printf(2, 3) unsigned int build(unsigned int size, const char *format, ...)
{
	struct stm_trace_site site = { .text = format, .kind = STM_TRACE_SITE_LOG };
	struct stm_trace_fetched fetched;
	va_list list;

	stm_trace_plan_site(&site, size);
	va_start(list, format);
	stm_trace_fetch_args(&site.plan, list, &fetched);
	va_end(list);
	return stm_trace_build_payload(payload, &site, fetched.args, 0);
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

/* Each string ends its allocation, so that KASAN sees a read that goes too far. */
static void short_logs_are_built_alike(struct kunit *test)
{
	struct stm_trace_site site = { .text = "%d %s %lld %s", .kind = STM_TRACE_SITE_LOG };
	const u32 shape = 1 | STM_TRACE_SHAPE_TEXT << 2 | 2 << 4 | STM_TRACE_SHAPE_TEXT << 6;
	char quick[STM_TRACE_SHORT_LOG_SIZE];
	unsigned int offset, length, i;

	stm_trace_plan_site(&site, stm_trace_shape_size(shape));
	KUNIT_ASSERT_TRUE(test, stm_trace_has_shape(&site, shape));
	KUNIT_ASSERT_FALSE(test, stm_trace_has_shape(&site, shape ^ 1 << 4));
	for (i = 0; i < 8 * STM_TRACE_SHORT_LOG; i++) {
		char *text;
		u64 args[] = { -1U, 0, 0x0102030405060708, 0 };

		offset = i % 8;
		length = i / 8;
		text = kunit_kzalloc(test, offset + length + 1, GFP_KERNEL);
		KUNIT_ASSERT_NOT_NULL(test, text);
		memset(text + offset, 1 + i % 255, length);
		args[1] = (unsigned long)(text + offset);
		args[3] = (unsigned long)(text + offset + length / 2);

		length = stm_trace_build_short_log(quick, shape, args);
		if (!length) {
			KUNIT_ASSERT_GT(test, stm_trace_build_payload(payload, &site, args, 0),
					STM_TRACE_SHORT_LOG);
			continue;
		}
		KUNIT_ASSERT_EQ(test, length, stm_trace_build_payload(payload, &site, args, 0));
		KUNIT_ASSERT_EQ(test, memcmp(quick, payload, STM_TRACE_PADDED(length)), 0);
	}
}

static struct kunit_case payload_cases[] = {
	KUNIT_CASE(strings_follow_their_precision),
	KUNIT_CASE(bad_pointers_are_not_read),
	KUNIT_CASE(pointers_travel_as_printk_shows_them),
	KUNIT_CASE(long_strings_leave_room_for_what_follows),
	KUNIT_CASE(short_logs_are_built_alike),
	KUNIT_CASE(arguments_that_do_not_fit_are_not_read),
	{},
};

static struct kunit_suite payload_suite = {
	.name = "stm_trace_payload",
	.test_cases = payload_cases,
};

kunit_test_suite(payload_suite);
