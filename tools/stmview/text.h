/* SPDX-License-Identifier: MIT */
/* Values as text. Each put_*() writes at @at, and returns the end of what it wrote. */
#ifndef STMVIEW_TEXT_H
#define STMVIEW_TEXT_H

#include "digits.h"

#include <stmdecode.h>

#define put_literal(at, literal) ((char *)mempcpy(at, literal, sizeof(literal) - 1))

/* Both give valid UTF-8 with nothing that a terminal acts on. */
enum escaping {
	FOR_PEOPLE,
	FOR_JSON
};

#define ESCAPED_ROOM(size) (6 * (size) + DIGITS_ROOM)

char *put_escaped(char *at, const char *text, size_t size, enum escaping escaping);
/* How much of @text is at most @most bytes, and does not end within a character. */
size_t whole_characters(const char *text, size_t size, size_t most);
/* As FOR_PEOPLE, without a final newline, and cut with a mark after @most bytes. */
char *put_clipped_text(char *at, const char *text, size_t size, size_t most);
char *put_hex_bytes(char *at, const uint8_t *bytes, size_t size);
/* Fills with spaces from @at until the escaped text from @start is @columns wide. */
char *put_padding(const char *start, char *at, size_t columns);
char *put_seconds(char *at, uint64_t ns);
/* Four digits and a unit, such as "12.35 ms". */
char *put_duration(char *at, uint64_t ns);

static inline char *put_value(char *at, const struct stmdecode_event *event)
{
	return event->flags & STMDECODE_SIGNED ? put_signed(at, event->value) :
						 put_decimal(at, event->value);
}

static inline size_t without_newline(const char *text, size_t size)
{
	return size - (size && text[size - 1] == '\n');
}

#endif
