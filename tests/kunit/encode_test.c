// SPDX-License-Identifier: GPL-2.0
/* The encoder's stores, on a port that writes them down. */
#include <kunit/test.h>

static struct {
	u8 bytes[128];
	unsigned int length;
	char stores[128]; /* for each: the port's letter, then the size */
} seen;

static void see_store(void __iomem *to, u64 value, unsigned int size)
{
	memcpy(seen.bytes + seen.length, &value, size);
	seen.length += size;
	sprintf(seen.stores + strlen(seen.stores), "%c%u", (char)(unsigned long)to, size);
}

#define STM_TRACE_STORE(bits, to, value) see_store(to, value, (bits) / 8)
#include <stm_trace/encode.h>

#define LETTER(letter) ((void __force __iomem *)(letter))
#define BY_WIDTH(wide, narrow) (IS_ENABLED(CONFIG_64BIT) ? (wide) : (narrow))

static const struct stm_trace_port port = { LETTER('d'), LETTER('m'), LETTER('t'), LETTER('v') };

static void expect_stores(struct kunit *test, const char *stores, const void *bytes,
			  unsigned int length)
{
	if (stores)
		KUNIT_EXPECT_STREQ(test, seen.stores, stores);
	KUNIT_EXPECT_EQ(test, seen.length, length);
	KUNIT_EXPECT_EQ(test, memcmp(seen.bytes, bytes, length), 0);
	memset(&seen, 0, sizeof(seen));
}

static void every_length_takes_the_fewest_stores(struct kunit *test)
{
	u8 source[80], expected[72];
	unsigned int offset, length;

	for (offset = 0; offset < sizeof(source); offset++)
		source[offset] = offset + 1;
	for (offset = 0; offset < 8; offset++) {
		for (length = 0; length <= 64; length++) {
			memcpy_and_pad(expected, sizeof(expected), source + offset, length, 0);
			stm_trace_put_bytes(port.data, source + offset, length);
			KUNIT_EXPECT_EQ(test, strlen(seen.stores) / 2,
					DIV_ROUND_UP(length, sizeof(long)));
			expect_stores(test, NULL, expected, STM_TRACE_PADDED(length));
		}
	}
}

static void a_value_is_one_store_if_it_fits(struct kunit *test)
{
	static const u32 record[] = { 0x04030201, 0x08070605, 0x01000008 };

	stm_trace_put_value(&port, 0x0201, 2, true, false);
	expect_stores(test, "t2", record, 2);
	stm_trace_put_value(&port, 0x04030201, 4, false, false);
	expect_stores(test, "v4", record, 4);
	stm_trace_put_value(&port, 0x0807060504030201, 8, true, true);
	expect_stores(test, BY_WIDTH("t8", "d4d4m4"), record, BY_WIDTH(8, 12));
	stm_trace_put_value(&port, 0x0807060504030201, 8, true, false);
	expect_stores(test, BY_WIDTH("d8m4", "d4d4m4"), record, 12);
}

static void a_marked_store_is_never_wider_than_the_stm(struct kunit *test)
{
	static const u32 words[] = { 7, 9 };

	stm_trace_put_last(&port, 7, 9, true);
	expect_stores(test, BY_WIDTH("m8", "d4m4"), words, 8);
	stm_trace_put_last(&port, 7, 9, false);
	expect_stores(test, "d4m4", words, 8);
}

static void arguments_pack_without_gaps(struct kunit *test)
{
	static const u32 words[] = { 1, 2, 3, 4, 5, 6, 7 };
	struct stm_trace_packer packer = {};

	stm_trace_pack(port.data, &packer, &words[0], 4);
	stm_trace_pack(port.data, &packer, &words[1], 8);
	stm_trace_pack(port.data, &packer, &words[3], 4);
	stm_trace_pack(port.data, &packer, &words[4], 8);
	stm_trace_pack(port.data, &packer, &words[6], 4);
	stm_trace_pack_end(port.data, &packer);
	expect_stores(test, BY_WIDTH("d8d8d8d4", "d4d4d4d4d4d4d4"), words, sizeof(words));
}

static struct kunit_case encode_cases[] = {
	KUNIT_CASE(every_length_takes_the_fewest_stores),
	KUNIT_CASE(a_value_is_one_store_if_it_fits),
	KUNIT_CASE(a_marked_store_is_never_wider_than_the_stm),
	KUNIT_CASE(arguments_pack_without_gaps),
	{},
};

static struct kunit_suite encode_suite = {
	.name = "stm_trace_encode",
	.test_cases = encode_cases,
};

kunit_test_suite(encode_suite);
