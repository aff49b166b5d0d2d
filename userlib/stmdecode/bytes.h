/* SPDX-License-Identifier: MIT */
/* Unaligned access to bytes, and the few macros that every file wants. */
#ifndef STMDECODE_BYTES_H
#define STMDECODE_BYTES_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#endif
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define __printf(string, first) __attribute__((__format__(__printf__, string, first)))
#define noinline __attribute__((__noinline__))
#define __maybe_unused __attribute__((__unused__))

#define CACHE_LINE 64
#define NS_PER_SECOND 1000000000U

/* "?:" for a condition that follows no pattern. The compiler cannot make a branch of this. */
static inline uint64_t either(bool condition, uint64_t if_true, uint64_t if_false)
{
	return if_false ^ ((if_true ^ if_false) & -(uint64_t)condition);
}

/* A little-endian number of up to 8 bytes. */
static inline uint64_t load_le(const void *at, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, at, size);
	return le64toh(value);
}

static inline void store_le(void *at, uint64_t value, size_t size)
{
	value = htole64(value);
	memcpy(at, &value, size);
}

#define EACH_BYTE(byte) (0x0101010101010101ULL * (byte))

/* These set the high bit of the first such byte of @word, and of none before it. */
static inline uint64_t bytes_below(uint64_t word, uint8_t limit)
{
	return (word - EACH_BYTE(limit)) & ~word & EACH_BYTE(0x80);
}

static inline uint64_t bytes_not_plain_ascii(uint64_t word)
{
	return ((word | (word + EACH_BYTE(1))) & EACH_BYTE(0x80)) | bytes_below(word, ' ');
}

/* A member of a structure that lies little-endian and unaligned at @bytes. */
#define LOAD_MEMBER(bytes, tag, member) \
	load_le((bytes) + offsetof(struct tag, member), sizeof(((struct tag *)0)->member))

#endif
