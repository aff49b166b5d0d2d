// SPDX-License-Identifier: GPL-2.0
#include <linux/vmalloc.h>

#include "rig.h"

static int collect(struct kunit *test, const void *address, unsigned int size, u8 opcode)
{
	struct rig *rig = test->priv;
	int count = rig_evaluate(test, CODE(POINTER(address), NUMBER(size), opcode, OP(END)));

	return rig->machine.fault_count ? -EFAULT : count;
}

static void every_length_at_every_alignment(struct kunit *test)
{
	struct rig *rig = test->priv;
	u8 *bytes = kunit_kmalloc(test, 64, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, bytes);
	for (int i = 0; i < 64; i++)
		bytes[i] = i + 1;
	for (int i = 0; i < 8 * 48; i++) {
		memset(rig->machine.hit, 0, 64);
		KUNIT_ASSERT_EQ(test, collect(test, bytes + i % 8, i / 8, OP(TRACE)), i / 8);
		KUNIT_ASSERT_EQ(test, memcmp(rig->machine.hit, bytes + i % 8, i / 8), 0);
		KUNIT_ASSERT_EQ(test, rig->machine.hit[i / 8], 0);
	}
}

static void bad_pointers_fault(struct kunit *test)
{
	const unsigned long addresses[] = { 0, 0x10000, -8UL, VMALLOC_END - PAGE_SIZE,
					    (unsigned long)high_memory - 4 };

	for (int i = 0; i < ARRAY_SIZE(addresses); i++)
		KUNIT_EXPECT_EQ(test, collect(test, (void *)addresses[i], 16, OP(TRACE)), -EFAULT);
	KUNIT_EXPECT_EQ(test, collect(test, NULL, 16, OP(TRACENZ)), -EFAULT);
}

static void a_read_may_end_at_a_guard_page(struct kunit *test)
{
	char *pages = vmalloc(4 * PAGE_SIZE), *end = pages + 4 * PAGE_SIZE;
	struct rig *rig = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, pages);
	memset(pages, 'x', 4 * PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, collect(test, end - 5, 5, OP(TRACE)), 5);
	KUNIT_EXPECT_EQ(test, collect(test, end - 5, 6, OP(TRACE)), -EFAULT);
	KUNIT_EXPECT_EQ(test, collect(test, end - 5, 100, OP(TRACENZ)), -EFAULT);
	end[-1] = '\0';
	KUNIT_EXPECT_EQ(test, collect(test, end - 5, 100, OP(TRACENZ)), 5);

	rig_evaluate(test,
		     CODE(POINTER(pages), OP(TRACE_QUICK), 1, NUMBER(-1), OP(TRACENZ), OP(END)));
	KUNIT_EXPECT_EQ(test, rig_run(rig), STM_TRACE_GDB_MAX_READ);
	KUNIT_EXPECT_TRUE_MSG(test, rig->machine.failed, "a string that fills the hit");
	vfree(pages);
}

/* The same page of RAM, mapped in each way. */
static void device_mappings_are_not_read(struct kunit *test)
{
	const pgprot_t ways[] = { PAGE_KERNEL, pgprot_device(PAGE_KERNEL),
				  pgprot_noncached(PAGE_KERNEL), pgprot_writecombine(PAGE_KERNEL) };
	struct page *page = alloc_page(GFP_KERNEL | __GFP_ZERO);

	KUNIT_ASSERT_NOT_NULL(test, page);
	for (int i = 0; i < ARRAY_SIZE(ways); i++) {
		void *mapping = vmap(&page, 1, VM_MAP, ways[i]);

		KUNIT_ASSERT_NOT_NULL(test, mapping);
		KUNIT_EXPECT_EQ(test, collect(test, mapping, 4, OP(TRACE)), i ? -EFAULT : 4);
		KUNIT_EXPECT_EQ(test, collect(test, mapping, 4, OP(TRACENZ)), i ? -EFAULT : 1);
		vunmap(mapping);
	}
	__free_page(page);
}

static struct kunit_case cases[] = { KUNIT_CASE(every_length_at_every_alignment),
				     KUNIT_CASE(bad_pointers_fault),
				     KUNIT_CASE(a_read_may_end_at_a_guard_page),
				     KUNIT_CASE(device_mappings_are_not_read),
				     {} };

static struct kunit_suite suite = { .name = "gdb_memory", .init = rig_init, .test_cases = cases };
kunit_test_suite(suite);
