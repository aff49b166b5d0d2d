// SPDX-License-Identifier: MIT
/* The results are glibc's in a UTF-8 locale, or printk's for a kernel's format. */
#include "printf.h"
#include "digits.h"

#include <locale.h>
#include <stdlib.h>
#include <threads.h>
#include <wchar.h>

#define NULL_STRING "(null)"
#define WIDE_CHAR_SIZE 4

/* A conversion, with its width and precision resolved. */
struct spec {
	int width;
	int precision;
	unsigned int flags;
	char letter;
	bool kernel;
};

static locale_t utf8_locale;

static void make_locale(void)
{
	utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* Sets the calling program's locale aside. Returns what to give uselocale() afterwards. */
static locale_t use_own_locale(void)
{
	static once_flag once = ONCE_FLAG_INIT;

	call_once(&once, make_locale);
	return uselocale(utf8_locale);
}

size_t format_size(const char *text)
{
	size_t size = sizeof(struct format);

	for (; *text; text++)
		size += *text == '%' ? sizeof(struct stm_trace_conversion) : 0;
	return size;
}

/* Most conversions are %d or %u. */
static inline bool is_bare_decimal(const struct stm_trace_conversion *c)
{
	return (c->end - c->start == 2) & ((c->letter == 'd') | (c->letter == 'u'));
}

bool format_compile(struct format *format, const char *text, bool kernel)
{
	struct stm_trace_parser parser = { text, 0, kernel };
	struct stm_trace_conversion conversion;

	format->text = text;
	format->kernel = kernel;
	format->all_decimal = true;
	for (format->count = 0; stm_trace_next_conversion(&parser, &conversion);) {
		format->conversions[format->count++] = conversion;
		format->all_decimal &= is_bare_decimal(&conversion);
	}
	format->end = parser.at;
	format->all_decimal &= format->end - text < PRINTF_MAX_TEXT / 2;
	return format->count <= PRINTF_MAX_CONVERSIONS &&
	       stm_trace_plan_format(&format->plan, text, kernel);
}

static const uint8_t *unpack_number(struct argument *argument, size_t size, const uint8_t *at,
				    const uint8_t *end)
{
	if ((size_t)(end - at) < size)
		return NULL;
	argument->value = size == 4 ? load_le(at, 4) : load_le(at, 8);
	argument->bytes = at;
	argument->size = size;
	return at + size;
}

static const uint8_t *unpack_counted(struct argument *argument, const uint8_t *at,
				     const uint8_t *end)
{
	unsigned int length;

	if (end - at < 2)
		return NULL;
	length = load_le(at, 2);
	at += 2;
	*argument = (struct argument){ 0 };
	if (length == STM_TRACE_STRING_NULL)
		return at;
	argument->bytes = at;
	argument->size = length & ~STM_TRACE_STRING_CUT;
	argument->cut = length & STM_TRACE_STRING_CUT;
	return (size_t)(end - at) < argument->size ? NULL : at + argument->size;
}

static const uint8_t *unpack_terminated(struct argument *argument, const uint8_t *at,
					const uint8_t *end)
{
	const uint8_t *nul = memchr(at, 0, end - at);

	if (!nul)
		return NULL;
	*argument = (struct argument){ .bytes = at, .size = nul - at };
	return nul + 1;
}

ptrdiff_t format_unpack(const struct format *format, const struct packing *packing,
			const uint8_t *bytes, size_t size, struct arguments *arguments)
{
	const uint8_t sizes[STM_TRACE_ARG_KERNEL_POINTER + 1] = {
		[STM_TRACE_ARG_INT] = 4,
		[STM_TRACE_ARG_LONG] = packing->long_size,
		[STM_TRACE_ARG_LONG_LONG] = 8,
		[STM_TRACE_ARG_DOUBLE] = 8,
		[STM_TRACE_ARG_LONG_DOUBLE] = packing->long_double_size,
	};
	const uint8_t *at = bytes, *end = bytes + size;
	struct argument *argument = arguments->at;

	for (unsigned int i = 0; at && i < format->plan.count; i++, argument++) {
		size_t number_size = sizes[format->plan.arg_class[i]];

		if (number_size)
			at = unpack_number(argument, number_size, at, end);
		else if (packing->terminated_strings)
			at = unpack_terminated(argument, at, end);
		else
			at = unpack_counted(argument, at, end);
	}
	if (at && format->plan.has_errno)
		at = unpack_number(argument, 4, at, end);
	return at ? at - bytes : -1;
}

/* Widens the text from @at to @end by @count copies of @fill at its start. */
static char *insert(char *at, char *end, char fill, ptrdiff_t count)
{
	if (count <= 0)
		return end;
	memmove(at + count, at, end - at);
	memset(at, fill, count);
	return end + count;
}

/* Zeros go at @digits, which is NULL where spaces must do. */
static inline char *pad(char *start, char *digits, char *end, const struct spec *spec)
{
	ptrdiff_t missing = spec->width - (end - start);

	if (missing <= 0)
		return end;
	if (spec->flags & STM_TRACE_FLAG_LEFT)
		return insert(end, end, ' ', missing);
	if (digits && spec->flags & STM_TRACE_FLAG_ZERO)
		return insert(digits, end, '0', missing);
	return insert(start, end, ' ', missing);
}

static void capitalize(char *at, const char *end)
{
	for (; at < end; at++)
		*at -= *at >= 'a' && *at <= 'z' ? 'a' - 'A' : 0;
}

static inline char *put_sign(char *at, bool negative, const struct spec *spec)
{
	if (unlikely(spec->flags & (STM_TRACE_FLAG_PLUS | STM_TRACE_FLAG_SPACE)) && !negative) {
		*at = spec->flags & STM_TRACE_FLAG_PLUS ? '+' : ' ';
		return at + 1;
	}
	*at = '-';
	return at + negative;
}

static char *put_bit_groups(char *at, uint64_t value, unsigned int bits)
{
	for (int shift = (63 - __builtin_clzll(value | 1)) / bits * bits; shift >= 0; shift -= bits)
		*at++ = '0' + (value >> shift & ((1 << bits) - 1));
	return at;
}

static char *print_integer(char *start, const struct spec *spec, uint64_t value, unsigned int size)
{
	bool alternate = spec->flags & STM_TRACE_FLAG_ALTERNATE;
	unsigned int unused_bits = 64 - 8 * size;
	char *digits = start, *end, base = spec->letter | 0x20;

	if (base == 'd' || base == 'i') {
		int64_t number = (int64_t)(value << unused_bits) >> unused_bits;

		digits = put_sign(start, number < 0, spec);
		value = number < 0 ? -(uint64_t)number : (uint64_t)number;
	} else {
		value = value << unused_bits >> unused_bits;
	}
	if (base == 'p')
		digits = mempcpy(put_sign(start, false, spec), "0x", 2);
	if (alternate && (base == 'x' || base == 'b') && (value || spec->kernel))
		digits = mempcpy(start, base == 'x' ? "0x" : "0b", 2);
	if (alternate && base == 'o' && value && spec->kernel)
		*digits++ = '0';

	if (base == 'x' || base == 'p')
		end = put_hex(digits, value, hex_digits(value));
	else if (base == 'o' || base == 'b')
		end = put_bit_groups(digits, value, base == 'o' ? 3 : 1);
	else
		end = put_decimal(digits, value);

	if (!spec->precision && !value && !spec->kernel)
		end = digits;
	if (spec->precision > 0)
		end = insert(digits, end, '0', spec->precision - (end - digits));
	if (alternate && base == 'o' && !spec->kernel && (end == digits || *digits != '0'))
		end = insert(digits, end, '0', 1);
	if (base != spec->letter)
		capitalize(start, end);
	return pad(start, spec->precision < 0 || spec->kernel ? digits : NULL, end, spec);
}

static char *print_real(char *start, const struct spec *spec, const struct argument *number)
{
	char magnitude[PRINTF_MAX_NUMBER], letter = spec->letter | 0x20, *digits, *end;
	locale_t callers = use_own_locale();
	struct float_text text = print_float(magnitude, number, letter, spec->precision,
					     spec->flags & STM_TRACE_FLAG_ALTERNATE);

	uselocale(callers);
	digits = put_sign(start, text.negative, spec);
	if (letter == 'a' && text.finite)
		digits = mempcpy(digits, "0x", 2);
	end = mempcpy(digits, magnitude, text.end - magnitude);
	if (letter != spec->letter)
		capitalize(start, end);
	return pad(start, text.finite ? digits : NULL, end, spec);
}

static char *put_cut_mark(char *at)
{
	return mempcpy(at, PRINTF_CUT_MARK, strlen(PRINTF_CUT_MARK));
}

/* Never writes far beyond @limit, but passes it if the text does not fit. */
static inline char *put_clipped(char *at, const char *limit, const void *text, size_t size)
{
	return mempcpy(at, text, MIN(size, (size_t)(limit - at) + 1));
}

static char *print_string(char *start, const char *limit, const struct spec *spec,
			  const struct argument *string)
{
	size_t most = spec->precision < 0 ? SIZE_MAX : (size_t)spec->precision;
	char *end = start;

	if (string->bytes) {
		end = put_clipped(start, limit, string->bytes, MIN(string->size, most));
		if (string->cut && string->size < most)
			end = put_cut_mark(end);
	} else if (most >= strlen(NULL_STRING) || spec->kernel) {
		end = mempcpy(start, NULL_STRING, MIN(strlen(NULL_STRING), most));
	}
	return pad(start, NULL, end, spec);
}

static char *print_word(char *start, const char *limit, const struct spec *spec, const char *word)
{
	return print_string(
		start, limit, spec,
		&(struct argument){ .bytes = (const uint8_t *)word, .size = strlen(word) });
}

static char *print_wide(char *start, const char *limit, const struct spec *spec,
			const struct argument *string)
{
	locale_t callers = use_own_locale();
	char *end = start;
	size_t at;

	for (at = 0; at + WIDE_CHAR_SIZE <= string->size && end <= limit; at += WIDE_CHAR_SIZE) {
		ssize_t size = wcrtomb(end, load_le(string->bytes + at, WIDE_CHAR_SIZE),
				       &(mbstate_t){ 0 });

		if (size < 0)
			size = stpcpy(end, "\xef\xbf\xbd") - end; /* the replacement character */
		if (spec->precision >= 0 && end - start + size > spec->precision)
			break;
		end += size;
	}
	uselocale(callers);
	if (string->cut && at >= string->size && end - start != spec->precision)
		end = put_cut_mark(end);
	return pad(start, NULL, end, spec);
}

static char *print_errno(char *start, const char *limit, struct spec *spec, int number)
{
	bool by_name = spec->flags & STM_TRACE_FLAG_ALTERNATE;
	const char *known = by_name ? strerrorname_np(number) : strerrordesc_np(number);
	char unknown[sizeof("Unknown error ") + DIGITS_ROOM];

	if (known)
		return print_word(start, limit, spec, known);
	spec->letter = 'd';
	if (by_name)
		return print_integer(start, spec, number, sizeof(number));
	*put_signed(stpcpy(unknown, "Unknown error "), number) = 0;
	return print_word(start, limit, spec, unknown);
}

static inline struct spec resolve(const struct stm_trace_conversion *c,
				  const struct arguments *arguments, bool kernel)
{
	struct spec spec = { .flags = c->flags, .letter = c->letter, .kernel = kernel };
	int64_t width = c->width_arg ? (int32_t)arguments->at[c->width_arg - 1].value : c->width;

	spec.precision = c->precision;
	if (c->precision_arg)
		spec.precision = MAX((int32_t)arguments->at[c->precision_arg - 1].value, -1);
	/* On a string it only shortens. */
	if (c->letter != 's')
		spec.precision = MIN(spec.precision, PRINTF_MAX_WIDTH);
	if (width < 0)
		spec.flags |= STM_TRACE_FLAG_LEFT;
	spec.width = MIN(llabs(width), PRINTF_MAX_WIDTH);
	return spec;
}

static char *print_conversion(char *at, const char *limit, const struct format *format,
			      const struct stm_trace_conversion *c,
			      const struct arguments *arguments)
{
	const struct argument *argument = &arguments->at[c->arg ? c->arg - 1 : format->plan.count];
	struct spec spec = resolve(c, arguments, format->kernel);

	switch (c->arg_class) {
	case STM_TRACE_ARG_NONE:
		if (c->letter == 'm' && !format->kernel)
			return print_errno(at, limit, &spec, argument->value);
		return c->letter == '%' ? mempcpy(at, "%", 1) :
					  put_clipped(at, limit, c->start, c->end - c->start);
	case STM_TRACE_ARG_DOUBLE:
	case STM_TRACE_ARG_LONG_DOUBLE:
		return print_real(at, &spec, argument);
	case STM_TRACE_ARG_KERNEL_POINTER:
		return print_string(at, limit, &(struct spec){ .precision = -1 }, argument);
	case STM_TRACE_ARG_WIDE_STRING:
	case STM_TRACE_ARG_STRING:
		if (c->longs && argument->bytes)
			return print_wide(at, limit, &spec, argument);
		return print_string(at, limit, &spec, argument);
	}

	if (c->letter == 'n')
		return at;
	if (c->letter == 'c' || (c->letter == 'p' && !argument->value)) {
		struct argument character = { .bytes = argument->bytes, .size = WIDE_CHAR_SIZE };

		spec.precision = -1;
		if (c->letter == 'p')
			return print_word(at, limit, &spec, "(nil)");
		if (c->longs && !format->kernel)
			return print_wide(at, limit, &spec, &character);
		*at = argument->value;
		return pad(at, NULL, at + 1, &spec);
	}
	return print_integer(at, &spec, argument->value,
			     c->shorts && c->letter != 'p' ? 4U >> c->shorts : argument->size);
}

static inline char *print_bare_decimal(char *at, char letter, uint32_t value)
{
	bool negative = (letter == 'd') & (value >> 31);

	*at = '-';
	return put_decimal_32(at + negative, negative ? -value : value);
}

size_t format_print(char *out, const struct format *format, const struct arguments *arguments)
{
	const char *literal = format->text;
	char *at = out, *limit = out + PRINTF_MAX_TEXT;

	for (size_t i = 0; i < format->count && at <= limit; i++) {
		const struct stm_trace_conversion *c = &format->conversions[i];

		at = put_clipped(at, limit, literal, c->start - literal);
		if (at <= limit && is_bare_decimal(c))
			at = print_bare_decimal(at, c->letter, arguments->at[c->arg - 1].value);
		else if (at <= limit)
			at = print_conversion(at, limit, format, c, arguments);
		literal = c->end;
	}
	if (at <= limit)
		at = put_clipped(at, limit, literal, format->end - literal);
	return (at <= limit ? at : put_cut_mark(limit)) - out;
}

size_t format_print_decimals(char *out, const struct format *format, const uint8_t *ints)
{
	const char *literal = format->text;
	char *at = out;

	for (size_t i = 0; i < format->count; i++) {
		const struct stm_trace_conversion *c = &format->conversions[i];

		at = mempcpy(at, literal, c->start - literal);
		at = print_bare_decimal(at, c->letter, load_le(ints + 4 * i, 4));
		literal = c->end;
	}
	return (char *)mempcpy(at, literal, format->end - literal) - out;
}
