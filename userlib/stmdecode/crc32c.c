// SPDX-License-Identifier: MIT
/* Castagnoli's CRC, eight bytes at a step. */
#include "crc32c.h"

#include <threads.h>

#define POLYNOMIAL 0x82f63b78

/* What a byte adds to the CRC, by how many bytes follow it. */
static uint32_t tables[8][256];

static void fill_tables(void)
{
	for (unsigned int byte = 0; byte < 256; byte++) {
		uint32_t crc = byte;

		for (size_t after = 0; after < ARRAY_SIZE(tables); after++) {
			for (int bit = 0; bit < 8; bit++)
				crc = crc >> 1 ^ (crc & 1) * POLYNOMIAL;
			tables[after][byte] = crc;
		}
	}
}

static inline uint32_t of_four(uint32_t bytes, size_t after)
{
	return tables[after + 3][bytes & 0xff] ^ tables[after + 2][bytes >> 8 & 0xff] ^
	       tables[after + 1][bytes >> 16 & 0xff] ^ tables[after][bytes >> 24];
}

uint32_t crc32c_by_table(const uint8_t *bytes, size_t size)
{
	static once_flag once = ONCE_FLAG_INIT;
	uint32_t crc = UINT32_MAX;

	call_once(&once, fill_tables);
	for (; size >= 8; bytes += 8, size -= 8)
		crc = of_four(load_le(bytes + 4, 4), 0) ^ of_four(load_le(bytes, 4) ^ crc, 4);
	for (; size; bytes++, size--)
		crc = crc >> 8 ^ tables[0][(crc ^ *bytes) & 0xff];
	return ~crc;
}

#ifdef __x86_64__
static __attribute__((__target__("sse4.2"))) uint32_t by_instruction(const uint8_t *bytes,
								     size_t size)
{
	uint32_t crc = UINT32_MAX;

	for (; size >= 8; bytes += 8, size -= 8)
		crc = __builtin_ia32_crc32di(crc, load_le(bytes, 8));
	for (; size; bytes++, size--)
		crc = __builtin_ia32_crc32qi(crc, *bytes);
	return ~crc;
}
#endif

uint32_t crc32c(const uint8_t *bytes, size_t size)
{
#ifdef __x86_64__
	if (__builtin_cpu_supports("sse4.2"))
		return by_instruction(bytes, size);
#endif
	return crc32c_by_table(bytes, size);
}
