/* SPDX-License-Identifier: MIT */
/* printf for formats that cannot be trusted and arguments from another machine. */
#ifndef STMDECODE_PRINTF_H
#define STMDECODE_PRINTF_H

#include "bytes.h"

#include <stm_trace/format.h>

#define PRINTF_MAX_TEXT 65536
#define PRINTF_MAX_CONVERSIONS 4096 /* each takes time, even if it prints nothing */
#define PRINTF_MAX_WIDTH 4096 /* and precision */
/* The longest number: binary128 has 4,933 digits before the point. */
#define PRINTF_MAX_NUMBER (PRINTF_MAX_WIDTH + 5000)
#define PRINTF_ROOM (PRINTF_MAX_TEXT + 2 * PRINTF_MAX_NUMBER)
#define PRINTF_CUT_MARK "[...]"

struct format {
	const char *text;
	const char *end;
	bool kernel;
	bool all_decimal; /* it is short, and has no conversion but a bare %d or %u */
	struct stm_trace_plan plan;
	size_t count;
	struct stm_trace_conversion conversions[];
};

struct argument {
	uint64_t value;
	const uint8_t *bytes; /* of a string, which may be NULL, or of a floating-point number */
	uint32_t size;
	bool cut;
};

/* How a writer packs its arguments. */
struct packing {
	uint8_t long_size;
	uint8_t long_double_size;
	bool terminated_strings; /* they end in a NUL, and do not begin with their length */
};

/* An argument for each in the plan, then errno. */
struct arguments {
	struct argument at[STM_TRACE_MAX_ARGS + 1];
};

size_t format_size(const char *text);

/* Fills format_size() bytes. @text must outlive them. Returns false if it cannot be printed. */
bool format_compile(struct format *format, const char *text, bool kernel);

/* Returns how many bytes the arguments took, or -1 if @size is too few. */
ptrdiff_t format_unpack(const struct format *format, const struct packing *packing,
			const uint8_t *bytes, size_t size, struct arguments *arguments);

/* Writes to PRINTF_ROOM bytes at @out, and returns the length. */
size_t format_print(char *out, const struct format *format, const struct arguments *arguments);

/* The same for an all_decimal format, straight from its packed arguments. */
size_t format_print_decimals(char *out, const struct format *format, const uint8_t *ints);

struct float_text {
	char *end;
	bool negative;
	bool finite;
};

/* The magnitude of a binary64 or binary128 number, in lower case and without "0x". */
struct float_text print_float(char *out, const struct argument *number, char letter, int precision,
			      bool alternate);

#endif
