// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "../../drivers/misc/stm_trace/journal.c"

static void records_come_back_in_order_and_padded(struct kunit *test)
{
	static const char text[] = "abcdefghijklmnopq";
	struct stm_trace_journal journal = {};
	u32 i, position = 0;

	for (i = 0; i < 5000; i++)
		KUNIT_ASSERT_EQ(test, stm_trace_journal_add(&journal, i % 128, text, i % 17), 0);
	for (i = 0; i < 5000; i++) {
		const u32 *record = stm_trace_journal_next(&journal, &position);
		u32 length = i % 17;

		KUNIT_ASSERT_NOT_NULL(test, record);
		KUNIT_ASSERT_EQ(test, *record, STM_TRACE_TRAILER(i % 128, length));
		KUNIT_ASSERT_EQ(test, memcmp(record + 1, text, length), 0);
		KUNIT_ASSERT_NULL(test, memchr_inv((u8 *)(record + 1) + length, 0, -length % 4));
	}
	KUNIT_EXPECT_NULL(test, stm_trace_journal_next(&journal, &position));
	stm_trace_journal_clear(&journal);
}

static void no_position_reads_outside(struct kunit *test)
{
	struct stm_trace_journal journal = {};
	u32 position, length = 0xffffff;

	KUNIT_ASSERT_EQ(test, stm_trace_journal_add(&journal, 1, &length, sizeof(length)), 0);
	for (position = 1; position < 20; position++)
		KUNIT_EXPECT_NULL(test, stm_trace_journal_next(&journal, &position));
	stm_trace_journal_clear(&journal);
}

static void the_limit_is_refused(struct kunit *test)
{
	void *block = kunit_kzalloc(test, SZ_1M, GFP_KERNEL);
	struct stm_trace_journal journal = {};
	unsigned int count = 0;
	int error;

	KUNIT_ASSERT_NOT_NULL(test, block);
	while (!(error = stm_trace_journal_add(&journal, 1, block, SZ_1M - 4)))
		count++;
	KUNIT_EXPECT_EQ(test, error, -ENOSPC);
	KUNIT_EXPECT_EQ(test, count, STM_TRACE_JOURNAL_LIMIT / SZ_1M);
	stm_trace_journal_clear(&journal);
}

static struct kunit_case journal_cases[] = {
	KUNIT_CASE(records_come_back_in_order_and_padded),
	KUNIT_CASE(no_position_reads_outside),
	KUNIT_CASE(the_limit_is_refused),
	{},
};

static struct kunit_suite journal_suite = {
	.name = "stm_trace_journal",
	.test_cases = journal_cases,
};

kunit_test_suite(journal_suite);
