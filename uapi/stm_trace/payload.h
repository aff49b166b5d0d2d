/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * Builds a call site's payload from its arguments, and its dictionary entry.
 * For the driver and the library, not for their callers. The payload is whole
 * before the first store, so a bad pointer cannot leave half a record.
 */
#ifndef STM_TRACE_PAYLOAD_H
#define STM_TRACE_PAYLOAD_H

#include <stm_trace/record.h>
#include <stm_trace/site.h>

#ifdef __KERNEL__
#define STM_TRACE_IN_KERNEL 1
#define STM_TRACE_LONG_DOUBLE_SIZE 8
#define STM_TRACE_LOG_SIZE 512
#else
#define STM_TRACE_IN_KERNEL 0
#define STM_TRACE_LONG_DOUBLE_SIZE __SIZEOF_LONG_DOUBLE__
#define STM_TRACE_LOG_SIZE 2048
#endif

enum stm_trace_planned {
	STM_TRACE_UNPLANNED,
	STM_TRACE_PLAIN, /* the arguments travel as they are */
	STM_TRACE_REWRITTEN,
	STM_TRACE_MISMATCHED, /* the arguments do not fit the format, and are not read */
};

/* How many bytes a caller passes for an argument of this class. */
static inline unsigned int stm_trace_arg_size(unsigned int arg_class)
{
	switch (arg_class) {
	case STM_TRACE_ARG_INT:
		return 4;
	case STM_TRACE_ARG_LONG_LONG:
	case STM_TRACE_ARG_DOUBLE:
		return 8;
	case STM_TRACE_ARG_LONG_DOUBLE:
		return STM_TRACE_LONG_DOUBLE_SIZE;
	default:
		return sizeof(long);
	}
}

/* Writers that race here all store the same plan. */
static inline unsigned int stm_trace_plan_site(struct stm_trace_site *site, unsigned int size)
{
	unsigned int planned = __atomic_load_n(&site->planned, __ATOMIC_ACQUIRE);
	struct stm_trace_plan plan = { 0 };
	unsigned int i, expected = 0;
	int valid = 1;

	if (planned)
		return planned;

	if (site->kind == STM_TRACE_SITE_LOG)
		valid = stm_trace_plan_format(&plan, site->text, STM_TRACE_IN_KERNEL);
	else if (site->kind == STM_TRACE_SITE_COUNTER)
		plan.arg_class[plan.count++] = STM_TRACE_ARG_LONG_LONG;

	planned = plan.has_errno ? STM_TRACE_REWRITTEN : STM_TRACE_PLAIN;
	for (i = 0; i < plan.count; i++) {
		expected += stm_trace_arg_size(plan.arg_class[i]);
		if (plan.arg_class[i] >= STM_TRACE_ARG_STRING)
			planned = STM_TRACE_REWRITTEN;
		if (STM_TRACE_IN_KERNEL && (plan.arg_class[i] == STM_TRACE_ARG_DOUBLE ||
					    plan.arg_class[i] == STM_TRACE_ARG_LONG_DOUBLE))
			valid = 0;
	}
	if (!valid || expected != size)
		planned = STM_TRACE_MISMATCHED;

	site->plan = plan;
	__atomic_store_n(&site->planned, planned, __ATOMIC_RELEASE);
	return planned;
}

union stm_trace_arg {
	int as_int;
	long as_long;
	long long as_long_long;
	const void *pointer;
#ifndef __KERNEL__
	double as_double;
	long double as_long_double;
#endif
};

static inline void stm_trace_fetch_args(const struct stm_trace_plan *plan, va_list list,
					union stm_trace_arg *args)
{
	unsigned int i;

	for (i = 0; i < plan->count; i++) {
		if (plan->arg_class[i] == STM_TRACE_ARG_INT)
			args[i].as_int = va_arg(list, int);
		else if (plan->arg_class[i] == STM_TRACE_ARG_LONG_LONG)
			args[i].as_long_long = va_arg(list, long long);
#ifndef __KERNEL__
		else if (plan->arg_class[i] == STM_TRACE_ARG_DOUBLE)
			args[i].as_double = va_arg(list, double);
		else if (plan->arg_class[i] == STM_TRACE_ARG_LONG_DOUBLE)
			args[i].as_long_double = va_arg(list, long double);
#endif
		else
			args[i].as_long = va_arg(list, long);
	}
}

/* How far the format may read string argument @arg, which need not end in a NUL. */
static inline unsigned int stm_trace_string_bound(const struct stm_trace_site *site, int arg,
						  const union stm_trace_arg *args)
{
	struct stm_trace_parser parser = { site->text, 0, STM_TRACE_IN_KERNEL };
	struct stm_trace_conversion c;
	unsigned int bound = 0;

	while (stm_trace_next_conversion(&parser, &c)) {
		int precision = c.precision_arg ? args[c.precision_arg - 1].as_int : c.precision;

		/* printk takes a negative precision as 0, and printf as none. */
		if (STM_TRACE_IN_KERNEL && c.precision_arg && precision < 0)
			precision = 0;
		if (c.arg == arg && (unsigned int)precision > bound)
			bound = precision;
	}
	return bound;
}

/* These two write a string's bytes, and return its length word. */
static inline unsigned int stm_trace_copy_string(char *to, unsigned int room, const char *string,
						 unsigned int bound, unsigned int unit)
{
	unsigned int length = 0;

	if (!string)
		return STM_TRACE_STRING_NULL;
#ifdef __KERNEL__
	if ((unsigned long)string < PAGE_SIZE || IS_ERR(string))
		string = "(efault)";
#endif
	room /= unit;
	if (bound > room)
		bound = room + 1;
	if (unit == 1)
		length = strnlen(string, bound);
	else
		while (length < bound && ((const __u32 *)(const void *)string)[length])
			length++;
	memcpy(to, string, (length > room ? room : length) * unit);
	return length > room ? room * unit | STM_TRACE_STRING_CUT : length * unit;
}

#ifdef __KERNEL__
static inline unsigned int stm_trace_print_pointer(char *to, unsigned int room,
						   const struct stm_trace_site *site, int arg,
						   const union stm_trace_arg *args)
{
	struct stm_trace_parser parser = { site->text, 0, 1 };
	struct stm_trace_conversion c = {};
	const void *pointer = args[arg - 1].pointer;
	char format[24];
	unsigned int length;

	while (stm_trace_next_conversion(&parser, &c) && c.arg != arg)
		;
	strscpy(format, c.start, min_t(size_t, sizeof(format), c.end - c.start + 1));

	/* The NUL lands on what follows, for which the caller has left room. */
	if (c.width_arg && c.precision_arg)
		length = snprintf(to, room + 1, format, args[c.width_arg - 1].as_int,
			       args[c.precision_arg - 1].as_int, pointer);
	else if (c.width_arg || c.precision_arg)
		length = snprintf(to, room + 1, format,
			       args[c.width_arg + c.precision_arg - 1].as_int, pointer);
	else
		length = snprintf(to, room + 1, format, pointer);
	return length > room ? room | STM_TRACE_STRING_CUT : length;
}
#endif

static inline char *stm_trace_add_string(char *at, unsigned int room,
					 const struct stm_trace_site *site, unsigned int i,
					 const union stm_trace_arg *args)
{
	unsigned int arg_class = site->plan.arg_class[i];
	unsigned int bound = ~0U;
	__u16 length;

	if (site->plan.bounded >> i & 1)
		bound = stm_trace_string_bound(site, i + 1, args);
#ifdef __KERNEL__
	if (arg_class == STM_TRACE_ARG_KERNEL_POINTER)
		length = stm_trace_print_pointer(at + 2, room, site, i + 1, args);
	else
#endif
		length = stm_trace_copy_string(at + 2, room, args[i].pointer, bound,
					       arg_class == STM_TRACE_ARG_WIDE_STRING ? 4 : 1);
	memcpy(at, &length, 2);
	return at + 2 + (length == STM_TRACE_STRING_NULL ? 0 : length & ~STM_TRACE_STRING_CUT);
}

/* Fills @payload, of STM_TRACE_LOG_SIZE bytes, for a planned site. Returns the length. */
static inline unsigned int stm_trace_build_payload(char *payload,
						   const struct stm_trace_site *site, va_list list,
						   int error)
{
	const struct stm_trace_plan *plan = &site->plan;
	union stm_trace_arg args[STM_TRACE_MAX_ARGS];
	char *at = payload;
	unsigned int i;

	if (site->planned == STM_TRACE_MISMATCHED)
		return 0;
	stm_trace_fetch_args(plan, list, args);
	for (i = 0; i < plan->count; i++) {
		/* A long string leaves room for each argument after it, and for errno. */
		unsigned int kept = (plan->count - i) * 16 + 4;
		unsigned int left = STM_TRACE_LOG_SIZE - (at - payload);

		if (plan->arg_class[i] >= STM_TRACE_ARG_STRING) {
			at = stm_trace_add_string(at, left - kept, site, i, args);
		} else {
			memcpy(at, &args[i], sizeof(args[i]));
			at += stm_trace_arg_size(plan->arg_class[i]);
		}
	}
	if (plan->has_errno) {
		memcpy(at, &error, sizeof(error));
		at += sizeof(error);
	}
	return at - payload;
}

/* Writes the start of a dictionary entry: STM_TRACE_SITE_ENTRY_HEAD bytes. */
static inline void stm_trace_site_entry_head(char *to, const struct stm_trace_site *site)
{
	to[0] = site->kind;
	memcpy(to + 1, &site->line, sizeof(site->line));
}

#endif /* STM_TRACE_PAYLOAD_H */
