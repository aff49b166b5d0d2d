/* SPDX-License-Identifier: MIT */
/* Unless it says otherwise, a function of stmctl that fails has said why, and returns -1. */
#ifndef STMCTL_UTIL_H
#define STMCTL_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define KIB 1024ULL
#define MIB (1024 * KIB)
#define GIB (1024 * MIB)

/* For a variadic function whose last named parameter is @format. */
#define FORMAT_INTO(buffer, format)                                   \
	do {                                                          \
		va_list arguments;                                    \
		va_start(arguments, format);                          \
		vsnprintf(buffer, sizeof(buffer), format, arguments); \
		va_end(arguments);                                    \
	} while (0)

/* One line on standard error. Both keep errno, and take %m. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define fail(...) (say(__VA_ARGS__), -1)

/* These exit when memory runs out. */
_Noreturn void out_of_memory(void);
void *or_exit(void *memory);
void *allocate(size_t size);
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A number up to @highest, in which k, M and G are powers of @kilo. @what names it. */
int parse_number(const char *what, const char *text, unsigned int kilo, uint64_t highest,
		 uint64_t *number);

struct size_text {
	char text[24];
};

struct size_text size_text(uint64_t bytes);
#define SIZE_TEXT(bytes) (size_text(bytes).text)

uint64_t monotonic_ms(void);

#endif
