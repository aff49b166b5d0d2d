/* SPDX-License-Identifier: MIT */
/*
 * Numbers as text, several times as fast as printf. Each function returns the end of what it
 * wrote, and may scribble on DIGITS_ROOM bytes from @at.
 */
#ifndef STMDECODE_DIGITS_H
#define STMDECODE_DIGITS_H

#include "bytes.h"

#define DIGITS_ROOM 32
#define TEN_TO_THE_8 100000000U

/* A digit in each byte, the first in the lowest. It divides all lanes at once. */
static inline uint64_t eight_digits(uint32_t number)
{
	uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
	uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007f;
	uint64_t twos = (fours - 100 * hundreds) << 16 | hundreds;
	uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000f;

	return (twos - 10 * tens) << 8 | tens;
}

static inline char *put_eight_digits(char *at, uint32_t number)
{
	store_le(at, eight_digits(number) + EACH_BYTE('0'), 8);
	return at + 8;
}

static inline char *put_leading_digits(char *at, uint32_t number)
{
	uint64_t digits = eight_digits(number);
	unsigned int zeros = __builtin_ctzll(digits | 1ULL << 56) / 8;

	store_le(at, (digits + EACH_BYTE('0')) >> 8 * zeros, 8);
	return at + 8 - zeros;
}

static inline char *put_decimal(char *at, uint64_t number)
{
	uint64_t high = number / TEN_TO_THE_8;

	if (!high)
		return put_leading_digits(at, number);
	if (high < TEN_TO_THE_8)
		at = put_leading_digits(at, high);
	else
		at = put_eight_digits(put_leading_digits(at, high / TEN_TO_THE_8),
				      high % TEN_TO_THE_8);
	return put_eight_digits(at, number % TEN_TO_THE_8);
}

/* With no branch, for numbers whose length nothing predicts. */
static inline char *put_decimal_32(char *at, uint32_t number)
{
	uint32_t high = number / TEN_TO_THE_8, tens = high / 10;
	uint64_t digits = eight_digits(number % TEN_TO_THE_8);
	unsigned int zeros = __builtin_ctzll(digits | 1ULL << 56 | (high != 0)) / 8;

	*at = '0' + tens;
	at += tens != 0;
	*at = '0' + high - 10 * tens;
	at += high != 0;
	store_le(at, (digits + EACH_BYTE('0')) >> 8 * zeros, 8);
	return at + 8 - zeros;
}

static inline char *put_signed(char *at, int64_t number)
{
	*at = '-';
	return put_decimal(at + (number < 0), number < 0 ? -(uint64_t)number : (uint64_t)number);
}

static inline uint64_t eight_hex_digits(uint32_t number)
{
	uint64_t lanes = number;

	lanes = (lanes | lanes << 16) & 0x0000ffff0000ffff;
	lanes = (lanes | lanes << 8) & 0x00ff00ff00ff00ff;
	lanes = __builtin_bswap64((lanes | lanes << 4) & EACH_BYTE(0x0f));
	return lanes + EACH_BYTE('0') +
	       ((lanes + EACH_BYTE(6)) >> 4 & EACH_BYTE(1)) * ('a' - '0' - 10);
}

/* The low @digits digits, from 1 to 16. */
static inline char *put_hex(char *at, uint64_t number, unsigned int digits)
{
	number <<= 64 - 4 * digits;
	store_le(at, eight_hex_digits(number >> 32), 8);
	store_le(at + 8, eight_hex_digits(number), 8);
	return at + digits;
}

static inline unsigned int hex_digits(uint64_t number)
{
	return 16 - __builtin_clzll(number | 1) / 4;
}

#endif
