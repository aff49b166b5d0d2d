/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Every call once, alike in a program and in a module. cases/writing.sh has what it gives. */
#ifndef TEST_CALLS_H
#define TEST_CALLS_H

static inline void write_each_call(struct stm_trace_channel *own)
{
	stm_trace_u8(0xfe);
	stm_trace_u16(0xfedc);
	stm_trace_u32(0xfedcba98);
	stm_trace_u64(0x1dcba987654321);
	stm_trace_u8_nots(1);
	stm_trace_u16_nots(2);
	stm_trace_u32_nots(3);
	stm_trace_u64_nots(4);
	stm_trace_buffer("abcde", 5);
	stm_trace_begin("outer");
	stm_trace_begin("inner");
	stm_trace_log("%s has %d", "it", -3);
	stm_trace_end();
	stm_trace_instant("now");
	stm_trace_counter("level", -5000000000LL);
	stm_trace_end();

	stm_trace_channel_u8(own, 5);
	stm_trace_channel_u16(own, 6);
	stm_trace_channel_u32_nots(own, 7);
	stm_trace_channel_u64(own, 8);
	stm_trace_channel_buffer(own, "xyz", 3);
	stm_trace_channel_begin(own, "mine");
	stm_trace_channel_log(own, "%u and %llu", 1, 2ULL);
	stm_trace_channel_instant(own, "here");
	stm_trace_channel_counter(own, "depth", 9);
	stm_trace_channel_end(own);
}

/* Byte N of the pattern is N modulo 251. */
static inline void write_each_buffer(unsigned char *pattern, unsigned int size)
{
	unsigned int i, offset, length;

	for (i = 0; i < size; i++)
		pattern[i] = i % 251;
	for (offset = 0; offset < 8; offset++)
		for (length = 0; length <= 64; length++)
			stm_trace_buffer(pattern + offset, length);
	stm_trace_buffer(pattern + 3, size - 3);
}

#endif
