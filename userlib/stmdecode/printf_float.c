// SPDX-License-Identifier: MIT
/* The digits come from strfromd() and its kin, which take no flags, width or arguments. */
#include "digits.h"
#include "printf.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DEFAULT_PRECISION 6
#define BINARY128_SIZE 16

static double load_binary64(const uint8_t *bytes)
{
	uint64_t bits = load_le(bytes, 8);
	double number;

	memcpy(&number, &bits, sizeof(number));
	return number;
}

#if __HAVE_FLOAT128 && __BYTE_ORDER == __LITTLE_ENDIAN
union binary128 {
	uint8_t bytes[BINARY128_SIZE];
	_Float128 value;
};

static int print_binary128(char *out, const char *format, const uint8_t *bytes)
{
	union binary128 number;

	memcpy(number.bytes, bytes, sizeof(number));
	return strfromf128(out, PRINTF_MAX_NUMBER - 1, format, __builtin_fabsf128(number.value));
}
#else
/* This host has no such type, so the number is rounded to its long double. */
static int print_binary128(char *out, const char *format, const uint8_t *bytes)
{
	long double fraction, number;
	uint64_t high = load_le(bytes + 8, 8);
	int exponent = high >> 48 & 0x7fff;

	fraction = (high << 16) * 0x1p-64L + load_le(bytes, 8) * 0x1p-112L;
	number = ldexpl(fraction + !!exponent, MAX(exponent, 1) - 0x3fff);
	if (exponent == 0x7fff)
		number = fraction ? NAN : INFINITY;
	return strfroml(out, PRINTF_MAX_NUMBER - 1, format, number);
}
#endif

/*
 * The commonest case, %f of an everyday number, in exact integer arithmetic.
 * Returns NULL for the others.
 */
static char *print_fixed(char *out, double number, int precision)
{
	static const uint32_t scales[] = { 1, 10, 100, 1000, 10000, 100000, 1000000, 10000000 };
	uint64_t whole, fraction, low, high, rest;
	uint32_t decimals;

	/* From 2^-12 up, no bit of the number lies below 2^-64. */
	if (precision >= (int)ARRAY_SIZE(scales) || !(number < 0x1p53) ||
	    (number && number < 0x1p-12))
		return NULL;
	whole = number;
	fraction = (number - whole) * 0x1p64;
	low = (fraction & UINT32_MAX) * scales[precision];
	high = (fraction >> 32) * scales[precision] + (low >> 32);
	decimals = high >> 32;
	rest = high << 32 | (low & UINT32_MAX);
	decimals += rest > 1ULL << 63 || (rest == 1ULL << 63 && (precision ? decimals : whole) % 2);

	out = put_decimal(out, whole + (decimals == scales[precision]));
	if (!precision)
		return out;
	*out++ = '.';
	store_le(out, (eight_digits(decimals) + EACH_BYTE('0')) >> 8 * (8 - precision), 8);
	return out + precision;
}

static char *print_magnitude(char *out, const struct argument *number, char letter, int precision)
{
	char format[DIGITS_ROOM + 4] = "%.", *end = NULL;

	if (letter == 'f' && number->size != BINARY128_SIZE)
		end = print_fixed(out, fabs(load_binary64(number->bytes)), precision);
	if (end) {
		*end = 0;
		return end;
	}
	end = precision < 0 ? format + 1 : put_decimal(format + 2, precision);
	end[0] = letter;
	end[1] = 0;
	if (number->size == BINARY128_SIZE)
		return out + print_binary128(out, format, number->bytes);
	return out +
	       strfromd(out, PRINTF_MAX_NUMBER - 1, format, fabs(load_binary64(number->bytes)));
}

/* %#g keeps its trailing zeros, so it is plain %e or %f. */
static char *print_significant(char *out, const struct argument *number, int digits)
{
	char *end = print_magnitude(out, number, 'e', digits - 1);
	const char *exponent_text = strchr(out, 'e');
	long exponent = exponent_text ? strtol(exponent_text + 1, NULL, 10) : digits;

	if (exponent < -4 || exponent >= digits)
		return end;
	return print_magnitude(out, number, 'f', digits - 1 - exponent);
}

struct float_text print_float(char *out, const struct argument *number, char letter, int precision,
			      bool alternate)
{
	struct float_text text = { .negative = number->bytes[number->size - 1] & 0x80 };

	if (precision < 0 && letter != 'a')
		precision = DEFAULT_PRECISION;
	if (letter == 'g' && alternate)
		text.end = print_significant(out, number, MAX(precision, 1));
	else
		text.end = print_magnitude(out, number, letter, precision);
	text.finite = *out >= '0' && *out <= '9';

	if (letter == 'a' && text.finite) {
		text.end -= strlen("0x");
		memmove(out, out + strlen("0x"), text.end - out + 1);
	}
	if (alternate && text.finite && !strchr(out, '.')) {
		char *point = strchrnul(out, letter == 'a' ? 'p' : 'e');

		memmove(point + 1, point, text.end++ - point);
		*point = '.';
	}
	return text;
}
