/* SPDX-License-Identifier: MIT */
/* Tells text from binary data, with no branch on the bytes. */
#ifndef STMDECODE_IS_TEXT_H
#define STMDECODE_IS_TEXT_H

#include "bytes.h"

/* Control characters other than white space and ESC, and bytes that UTF-8 never uses. */
static inline uint64_t bytes_never_in_text(uint64_t word)
{
	uint8_t __attribute__((__vector_size__(8))) byte = (__typeof__(byte))word;

	return (uint64_t)(((byte < ' ') & (byte != '\t') & (byte != '\n') & (byte != '\r') &
			   (byte != '\e')) |
			  (byte == 0x7f) | (byte > 0xf4));
}

/* In UTF-8, a byte from 0x80 up has another beside it. This judges each byte's predecessor. */
static inline uint64_t lone_high_bytes(uint64_t before, uint64_t word)
{
	return (word << 8 | before >> 56) & ~(word << 16 | before >> 48) & ~word & EACH_BYTE(0x80);
}

/* Whether the first 1 to 8 bytes of @word are text, but for a last NUL, after the word @before. */
static inline bool word_ends_text(uint64_t before, uint64_t word, size_t size)
{
	uint64_t inside = ~0ULL >> (64 - 8 * size);

	word &= inside;
	inside >>= (word <= inside >> 8) * 8;
	return !((bytes_never_in_text(word) & inside) | lone_high_bytes(before, word) |
		 lone_high_bytes(word, 0) | !(before | inside));
}

static inline bool word_is_text(uint64_t word, size_t size)
{
	return word_ends_text(0, word, size);
}

/* It reads up to 7 bytes beyond @size. */
static inline bool looks_like_text(const uint8_t *bytes, size_t size)
{
	uint64_t before = 0;

	for (; size > 8; bytes += 8, size -= 8) {
		uint64_t word = load_le(bytes, 8);

		if (bytes_not_plain_ascii(word) | (before & EACH_BYTE(0x80)) &&
		    bytes_never_in_text(word) | lone_high_bytes(before, word))
			return false;
		before = word;
	}
	return size && word_ends_text(before, load_le(bytes, 8), size);
}

#endif
