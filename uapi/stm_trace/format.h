/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * printf formats, parsed alike by writers and readers.
 *
 * A log's payload is its arguments in call order, unaligned, each as its class
 * says. A string is a __u16 (length in bytes, or one of the marks below) and
 * its bytes without a NUL. If the format has %m, errno follows the last
 * argument as an int. In the kernel, every %p and its extension travels as the
 * string that printk would make of it, already padded to its width.
 */
#ifndef STM_TRACE_FORMAT_H
#define STM_TRACE_FORMAT_H

#include <linux/types.h>

#define STM_TRACE_MAX_ARGS 16

#define STM_TRACE_STRING_NULL 0xffff
#define STM_TRACE_STRING_CUT 0x8000 /* added to the length of a string that did not fit */

enum stm_trace_arg_class {
	STM_TRACE_ARG_NONE,
	STM_TRACE_ARG_INT, /* 4 bytes */
	STM_TRACE_ARG_LONG, /* the writer's long: also pointers and sizes */
	STM_TRACE_ARG_LONG_LONG, /* 8 bytes */
	STM_TRACE_ARG_DOUBLE, /* 8 bytes */
	STM_TRACE_ARG_LONG_DOUBLE, /* the writer's long double */
	STM_TRACE_ARG_STRING,
	STM_TRACE_ARG_WIDE_STRING, /* a string of 4-byte characters */
	STM_TRACE_ARG_KERNEL_POINTER, /* a string */
};

#define STM_TRACE_FLAG_LEFT 0x01
#define STM_TRACE_FLAG_PLUS 0x02
#define STM_TRACE_FLAG_SPACE 0x04
#define STM_TRACE_FLAG_ALTERNATE 0x08
#define STM_TRACE_FLAG_ZERO 0x10

/* Argument numbers start at 1; 0 is none. */
struct stm_trace_conversion {
	const char *start; /* at the '%' */
	const char *end;
	int width; /* 0: none */
	int precision; /* -1: none */
	int arg;
	int width_arg;
	int precision_arg;
	__u8 arg_class;
	__u8 flags;
	__u8 shorts; /* 1: h; 2: hh */
	__u8 longs; /* 1: l, z, t; 2: ll, j, q, L */
	char letter; /* 0: not a valid conversion */
};

struct stm_trace_parser {
	const char *at;
	int last_arg;
	int kernel;
};

static inline int stm_trace_parse_number(const char **at)
{
	int number = 0;

	for (; **at >= '0' && **at <= '9'; ++*at)
		number = number < 100000000 ? number * 10 + (**at - '0') : number;
	return number;
}

/* The N of "N$", or 0. */
static inline int stm_trace_parse_position(const char **at)
{
	const char *after = *at;
	int position = stm_trace_parse_number(&after);

	if (!position || *after != '$')
		return 0;
	*at = after + 1;
	return position;
}

/* A width or a precision: a number, or "*" and the argument that holds it. */
static inline int stm_trace_parse_amount(struct stm_trace_parser *parser, int *arg)
{
	if (*parser->at != '*')
		return stm_trace_parse_number(&parser->at);
	parser->at++;
	*arg = stm_trace_parse_position(&parser->at);
	if (!*arg)
		*arg = ++parser->last_arg;
	return 0;
}

static inline void stm_trace_parse_flags(const char **at, struct stm_trace_conversion *c)
{
	for (c->flags = 0;; ++*at) {
		if (**at == '-')
			c->flags |= STM_TRACE_FLAG_LEFT;
		else if (**at == '+')
			c->flags |= STM_TRACE_FLAG_PLUS;
		else if (**at == ' ')
			c->flags |= STM_TRACE_FLAG_SPACE;
		else if (**at == '#')
			c->flags |= STM_TRACE_FLAG_ALTERNATE;
		else if (**at == '0')
			c->flags |= STM_TRACE_FLAG_ZERO;
		else if (**at != '\'' && **at != 'I') /* no effect in the C locale */
			return;
	}
}

static inline void stm_trace_parse_length(const char **at, struct stm_trace_conversion *c)
{
	c->shorts = 0;
	for (c->longs = 0;; ++*at) {
		if (**at == 'h')
			c->shorts = c->shorts ? 2 : 1;
		else if (**at == 'l' || **at == 'z' || **at == 'Z' || **at == 't')
			c->longs = c->longs ? 2 : 1;
		else if (**at == 'L' || **at == 'q' || **at == 'j')
			c->longs = 2;
		else
			return;
	}
}

static inline void stm_trace_parse_letter(struct stm_trace_parser *parser,
					  struct stm_trace_conversion *c)
{
	c->arg_class = STM_TRACE_ARG_NONE;
	c->letter = *parser->at;
	if (c->letter)
		parser->at++;
	if (c->letter == 'C' || c->letter == 'S') {
		c->letter = c->letter == 'C' ? 'c' : 's';
		c->longs = 1;
	}

	switch (c->letter) {
	case 'b':
	case 'B':
	case 'd':
	case 'i':
	case 'o':
	case 'u':
	case 'x':
	case 'X':
		c->arg_class = (__u8)(STM_TRACE_ARG_INT + c->longs);
		break;
	case 'c':
		c->arg_class = STM_TRACE_ARG_INT;
		break;
	case 'a':
	case 'A':
	case 'e':
	case 'E':
	case 'f':
	case 'F':
	case 'g':
	case 'G':
		c->arg_class = c->longs == 2 ? STM_TRACE_ARG_LONG_DOUBLE : STM_TRACE_ARG_DOUBLE;
		break;
	case 's':
		c->arg_class = c->longs ? STM_TRACE_ARG_WIDE_STRING : STM_TRACE_ARG_STRING;
		break;
	case 'n': /* takes its pointer, and is never carried out */
		c->arg_class = STM_TRACE_ARG_LONG;
		break;
	case 'p':
		c->arg_class = parser->kernel ? STM_TRACE_ARG_KERNEL_POINTER : STM_TRACE_ARG_LONG;
		while (parser->kernel && ((*parser->at >= '0' && *parser->at <= '9') ||
					  ((*parser->at | 32) >= 'a' && (*parser->at | 32) <= 'z')))
			parser->at++;
		break;
	case 'm':
	case '%':
		break;
	default:
		c->letter = 0;
	}
}

/* Finds the next conversion, "%%" included. Returns 0 at the end of the format. */
static inline int stm_trace_next_conversion(struct stm_trace_parser *parser,
					    struct stm_trace_conversion *c)
{
	for (; *parser->at != '%'; parser->at++)
		if (!*parser->at)
			return 0;

	c->start = parser->at++;
	c->width_arg = 0;
	c->precision_arg = 0;
	c->precision = -1;
	c->arg = stm_trace_parse_position(&parser->at);
	stm_trace_parse_flags(&parser->at, c);
	c->width = stm_trace_parse_amount(parser, &c->width_arg);
	if (*parser->at == '.') {
		parser->at++;
		c->precision = stm_trace_parse_amount(parser, &c->precision_arg);
	}
	stm_trace_parse_length(&parser->at, c);
	stm_trace_parse_letter(parser, c);
	if (c->arg_class == STM_TRACE_ARG_NONE)
		c->arg = 0;
	else if (!c->arg)
		c->arg = ++parser->last_arg;
	c->end = parser->at;
	return 1;
}

/* What a format takes. */
struct stm_trace_plan {
	__u8 count;
	__u8 has_errno;
	__u16 needs_format; /* bit N: argument N + 1 is a string, but no plain %s */
	__u8 arg_class[STM_TRACE_MAX_ARGS];
};

static inline int stm_trace_plan_arg(struct stm_trace_plan *plan, int arg, __u8 arg_class)
{
	if (!arg)
		return 1;
	if (arg > STM_TRACE_MAX_ARGS)
		return 0;
	if (arg > plan->count)
		plan->count = (__u8)arg;
	if (!plan->arg_class[arg - 1])
		plan->arg_class[arg - 1] = arg_class;
	return plan->arg_class[arg - 1] == arg_class;
}

/*
 * Returns 0 if the format has too many arguments, skips one or uses one as two
 * classes. The payload of such a log is whatever the caller passed.
 */
static inline int stm_trace_plan_format(struct stm_trace_plan *plan, const char *format, int kernel)
{
	struct stm_trace_parser parser = { format, 0, kernel };
	struct stm_trace_conversion c;
	int i;

	__builtin_memset(plan, 0, sizeof(*plan));
	while (stm_trace_next_conversion(&parser, &c)) {
		if (!stm_trace_plan_arg(plan, c.width_arg, STM_TRACE_ARG_INT) ||
		    !stm_trace_plan_arg(plan, c.precision_arg, STM_TRACE_ARG_INT) ||
		    !stm_trace_plan_arg(plan, c.arg, c.arg_class))
			return 0;
		if (c.arg_class > STM_TRACE_ARG_STRING ||
		    (c.arg_class == STM_TRACE_ARG_STRING && c.precision >= 0))
			plan->needs_format |= (__u16)(1U << (c.arg - 1));
		if (c.letter == 'm' && !kernel)
			plan->has_errno = 1;
	}
	for (i = 0; i < plan->count; i++)
		if (!plan->arg_class[i])
			return 0;
	return 1;
}

#endif /* STM_TRACE_FORMAT_H */
