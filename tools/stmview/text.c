// SPDX-License-Identifier: MIT
#include "printf.h"
#include "text.h"

#include <sys/types.h>
#include <wchar.h>
#include <wctype.h>

#define LAST_CODE_POINT 0x10ffff

/* The high bit of the first byte that is not plain ASCII is set, and of none before it. */
static inline uint64_t special_bytes(uint64_t word, enum escaping escaping)
{
	uint64_t special = bytes_not_plain_ascii(word);

	if (escaping == FOR_JSON)
		special |= bytes_below(word ^ EACH_BYTE('"'), 1) |
			   bytes_below(word ^ EACH_BYTE('\\'), 1);
	return special;
}

/* Marks that change the direction of the text after them. */
static bool reorders_text(wchar_t character)
{
	return (character >= 0x202a && character <= 0x202e) ||
	       (character >= 0x2066 && character <= 0x2069);
}

/* Returns how many bytes of @text it took. */
static size_t put_special(char **out, const char *text, size_t size, enum escaping escaping)
{
	static const char named[] = "\n\r\t\"\\", letters[] = "nrt\"\\";
	const char *name = *text ? strchr(named, *text) : NULL;
	wchar_t character = 0;
	size_t length = mbrtowc(&character, text, size, &(mbstate_t){ 0 }) ?: 1;
	bool valid = length <= size && character <= LAST_CODE_POINT;

	if (name)
		*out = mempcpy(*out, (char[]){ '\\', letters[name - named] }, 2);
	else if (valid &&
		 (character > 0xffff || (iswprint(character) && !reorders_text(character))))
		*out = mempcpy(*out, text, length);
	else if (escaping == FOR_JSON || (valid && length > 1))
		*out = put_hex(put_literal(*out, "\\u"), valid ? character : 0xfffd, 4);
	else
		*out = put_hex(put_literal(*out, "\\x"), *text, 2);
	return valid ? length : 1;
}

/* Up to 8 bytes, then zeros, without reading beyond them. */
static inline uint64_t load_tail(const char *text, size_t size)
{
	if (size >= 8)
		return load_le(text, 8);
	if (size >= 4)
		return load_le(text, 4) | load_le(text + size - 4, 4) << 8 * (size - 4);
	return load_le(text, 1) | load_le(text + size / 2, 1) << 8 * (size / 2) |
	       load_le(text + size - 1, 1) << 8 * (size - 1);
}

char *put_escaped(char *at, const char *text, size_t size, enum escaping escaping)
{
	while (size) {
		uint64_t word = load_tail(text, size), special = special_bytes(word, escaping);
		size_t taken = 8;

		store_le(at, word, 8);
		if (special)
			taken = __builtin_ctzll(special) / 8;
		at += taken;
		if (unlikely(!taken))
			taken = put_special(&at, text, size, escaping);
		text += taken;
		size -= taken;
	}
	return at;
}

size_t whole_characters(const char *text, size_t size, size_t most)
{
	if (size <= most)
		return size;
	for (int i = 0; i < 3 && (text[most] & 0xc0) == 0x80; i++)
		most--;
	return most;
}

char *put_clipped_text(char *at, const char *text, size_t size, size_t most)
{
	size = without_newline(text, size);
	at = put_escaped(at, text, whole_characters(text, size, most), FOR_PEOPLE);
	return size > most ? put_literal(at, PRINTF_CUT_MARK) : at;
}

char *put_hex_bytes(char *at, const uint8_t *bytes, size_t size)
{
	for (; size >= 4; size -= 4, bytes += 4, at += 8)
		store_le(at, eight_hex_digits(__builtin_bswap32(load_le(bytes, 4))), 8);
	for (; size; size--)
		at = put_hex(at, *bytes++, 2);
	return at;
}

char *put_padding(const char *start, char *at, size_t columns)
{
	mbstate_t state = { 0 };
	size_t used = 0;

	while (start < at) {
		wchar_t character = 0;
		ssize_t length = mbrtowc(&character, start, at - start, &state);

		used += MAX(wcwidth(character), 0);
		start += MAX(length, 1);
	}
	for (; used < columns; used++)
		*at++ = ' ';
	return at;
}

char *put_seconds(char *at, uint64_t ns)
{
	uint32_t fraction = ns % NS_PER_SECOND;

	at = put_decimal(at, ns / NS_PER_SECOND);
	at[0] = '.';
	at[1] = '0' + fraction / TEN_TO_THE_8;
	return put_eight_digits(at + 2, fraction % TEN_TO_THE_8);
}

char *put_duration(char *at, uint64_t ns)
{
	static const char units[][4] = { " ns", " us", " ms", " s" };
	char digits[DIGITS_ROOM];
	size_t length = put_decimal(digits, ns) - digits;
	size_t unit = MIN((length - 1) / 3, ARRAY_SIZE(units) - 1), whole = length - 3 * unit;

	memcpy(at, digits, 16);
	at += whole;
	if (unit && whole < 4) {
		*at = '.';
		memcpy(at + 1, digits + whole, 4);
		at += 1 + 4 - whole;
	}
	return stpcpy(at, units[unit]);
}
