/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * Builds a call site's payload from its arguments, and its dictionary entry.
 * For the driver and the library, not for their callers. The payload is whole
 * before the first store, so a bad pointer cannot leave half a record.
 */
#ifndef STM_TRACE_PAYLOAD_H
#define STM_TRACE_PAYLOAD_H

#include <stm_trace/encode.h>
#include <stm_trace/site.h>

#ifdef __KERNEL__
#define STM_TRACE_IN_KERNEL 1
#define STM_TRACE_LONG_DOUBLE_SIZE 8
#define STM_TRACE_LOG_SIZE 512
/* Not the bare attribute, which loses the alignment that ftrace needs. */
#define STM_TRACE_RARE static __maybe_unused noinline __cold
#else
#define STM_TRACE_IN_KERNEL 0
#define STM_TRACE_LONG_DOUBLE_SIZE __SIZEOF_LONG_DOUBLE__
#define STM_TRACE_LOG_SIZE 2048
#define STM_TRACE_RARE static __attribute__((__unused__, __cold__))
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
STM_TRACE_RARE unsigned int stm_trace_make_plan(struct stm_trace_site *site, unsigned int size)
{
	struct stm_trace_plan plan = { 0 };
	unsigned int i, planned, expected = 0;
	int valid = 1;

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
	if (valid && expected == size)
		site->plan = plan;
	else
		planned = STM_TRACE_MISMATCHED;
	__atomic_store_n(&site->planned, planned, __ATOMIC_RELEASE);
	return planned;
}

/* @size is that of the caller's arguments. */
STM_TRACE_INLINE unsigned int stm_trace_plan_site(struct stm_trace_site *site, unsigned int size)
{
	return __atomic_load_n(&site->planned, __ATOMIC_ACQUIRE) ?: stm_trace_make_plan(site, size);
}

/* A variadic caller's arguments, as stm_trace_write_args() takes them. */
struct stm_trace_fetched {
	__u64 args[STM_TRACE_MAX_ARGS];
#ifndef __KERNEL__
	long double long_doubles[STM_TRACE_MAX_ARGS]; /* too long for @args, which points here */
#endif
};

static inline void stm_trace_fetch_args(const struct stm_trace_plan *plan, va_list list,
					struct stm_trace_fetched *to)
{
	unsigned int i;

	for (i = 0; i < plan->count; i++) {
		if (plan->arg_class[i] == STM_TRACE_ARG_INT) {
			to->args[i] = va_arg(list, unsigned int);
		} else if (plan->arg_class[i] == STM_TRACE_ARG_LONG_LONG) {
			to->args[i] = va_arg(list, unsigned long long);
#ifndef __KERNEL__
		} else if (plan->arg_class[i] == STM_TRACE_ARG_DOUBLE) {
			to->args[i] = stm_trace_arg_bits(&(double){ va_arg(list, double) }, 8);
		} else if (plan->arg_class[i] == STM_TRACE_ARG_LONG_DOUBLE) {
			to->long_doubles[i] = va_arg(list, long double);
			to->args[i] = STM_TRACE_LONG_DOUBLE_SIZE > 8 ?
					      (unsigned long)&to->long_doubles[i] :
					      stm_trace_arg_bits(&to->long_doubles[i], 8);
#endif
		} else {
			to->args[i] = va_arg(list, unsigned long);
		}
	}
}

STM_TRACE_INLINE const char *stm_trace_pointer(__u64 arg)
{
	return (const char *)(unsigned long)arg;
}

/* How far the format may read string argument @arg, which need not end in a NUL. */
static inline unsigned int stm_trace_string_bound(const struct stm_trace_site *site, int arg,
						  const __u64 *args)
{
	struct stm_trace_parser parser = { site->text, 0, STM_TRACE_IN_KERNEL };
	struct stm_trace_conversion c;
	unsigned int bound = 0;

	while (stm_trace_next_conversion(&parser, &c)) {
		int precision = c.precision_arg ? (int)args[c.precision_arg - 1] : c.precision;

		/* printk takes a negative precision as 0, and printf as none. */
		if (STM_TRACE_IN_KERNEL && c.precision_arg && precision < 0)
			precision = 0;
		if (c.arg == arg && (unsigned int)precision > bound)
			bound = precision;
	}
	return bound;
}

/* As far as its value shows. */
STM_TRACE_INLINE int stm_trace_is_readable(const char *string)
{
#ifdef __KERNEL__
	return (unsigned long)string + MAX_ERRNO >= PAGE_SIZE + MAX_ERRNO;
#else
	return !!string;
#endif
}

STM_TRACE_INLINE char *stm_trace_close_string(char *at, unsigned int bytes, unsigned int marks)
{
	__u16 length = bytes | marks;

	__builtin_memcpy(at, &length, sizeof(length));
	return at + sizeof(length) + bytes;
}

/* At most @bound characters of @unit bytes, in at most @room bytes after the length. */
STM_TRACE_INLINE char *stm_trace_add_string(char *at, unsigned int room, const char *string,
					    unsigned int bound, unsigned int unit)
{
	unsigned int length = 0;

	if (!string)
		return stm_trace_close_string(at, 0, STM_TRACE_STRING_NULL);
	if (!stm_trace_is_readable(string))
		string = "(efault)";
	room /= unit;
	if (bound > room)
		bound = room + 1;
	if (unit == 1)
		length = strnlen(string, bound);
	else
		while (length < bound && ((const __u32 *)(const void *)string)[length])
			length++;
	if (__builtin_expect(length > room, 0)) {
		memcpy(at + 2, string, room * unit);
		return stm_trace_close_string(at, room * unit, STM_TRACE_STRING_CUT);
	}
	memcpy(at + 2, string, length * unit);
	return stm_trace_close_string(at, length * unit, 0);
}

#ifdef __KERNEL__
static inline char *stm_trace_add_pointer(char *at, unsigned int room,
					  const struct stm_trace_site *site, int arg,
					  const __u64 *args)
{
	struct stm_trace_parser parser = { site->text, 0, 1 };
	struct stm_trace_conversion c = {};
	const void *pointer = stm_trace_pointer(args[arg - 1]);
	char format[24];
	unsigned int length;

	while (stm_trace_next_conversion(&parser, &c) && c.arg != arg)
		;
	strscpy(format, c.start, min_t(size_t, sizeof(format), c.end - c.start + 1));

	/* The NUL lands on what follows, for which the caller has left room. */
	if (c.width_arg && c.precision_arg)
		length = snprintf(at + 2, room + 1, format, (int)args[c.width_arg - 1],
				  (int)args[c.precision_arg - 1], pointer);
	else if (c.width_arg || c.precision_arg)
		length = snprintf(at + 2, room + 1, format,
				  (int)args[c.width_arg + c.precision_arg - 1], pointer);
	else
		length = snprintf(at + 2, room + 1, format, pointer);
	return stm_trace_close_string(at, min(length, room),
				      length > room ? STM_TRACE_STRING_CUT : 0);
}
#endif

/* A string that takes the format, and perhaps other arguments, to make sense of. */
STM_TRACE_RARE char *stm_trace_add_by_format(char *at, unsigned int room,
					     const struct stm_trace_site *site, int arg,
					     const __u64 *args)
{
	unsigned int arg_class = site->plan.arg_class[arg - 1];

#ifdef __KERNEL__
	if (arg_class == STM_TRACE_ARG_KERNEL_POINTER)
		return stm_trace_add_pointer(at, room, site, arg, args);
#endif
	return stm_trace_add_string(at, room, stm_trace_pointer(args[arg - 1]),
				    stm_trace_string_bound(site, arg, args),
				    arg_class == STM_TRACE_ARG_WIDE_STRING ? 4 : 1);
}

/* Adds 4 or 8 bytes, and may write 8. */
STM_TRACE_INLINE char *stm_trace_add_number(char *at, unsigned long size, __u64 bits)
{
	__builtin_memcpy(at, &bits, sizeof(bits));
	return at + size;
}

/* Returns the length, and pads so that whole words can be sent. */
STM_TRACE_INLINE unsigned long stm_trace_close_payload(char *payload, char *end)
{
	__builtin_memset(end, 0, 4);
	return end - payload;
}

/*
 * Fills @payload, of STM_TRACE_LOG_SIZE bytes, for a planned site, and returns the
 * length. A long string leaves room for each argument after it, and for errno.
 */
static inline unsigned int stm_trace_build_payload(char *payload, const struct stm_trace_site *site,
						   const __u64 *args, int error)
{
	unsigned int i, count = site->plan.count;
	char *at = payload;

	for (i = 0; i < count; i++) {
		unsigned int arg_class = site->plan.arg_class[i];

		if (arg_class >= STM_TRACE_ARG_STRING) {
			unsigned int room =
				payload + STM_TRACE_LOG_SIZE - 4 - at - (count - i) * 16;

			if (site->plan.needs_format >> i & 1)
				at = stm_trace_add_by_format(at, room, site, i + 1, args);
			else
				at = stm_trace_add_string(at, room, stm_trace_pointer(args[i]),
							  STM_TRACE_LOG_SIZE, 1);
		} else if (!STM_TRACE_IN_KERNEL && arg_class == STM_TRACE_ARG_LONG_DOUBLE &&
			   STM_TRACE_LONG_DOUBLE_SIZE > 8) {
			memcpy(at, stm_trace_pointer(args[i]), STM_TRACE_LONG_DOUBLE_SIZE);
			at += STM_TRACE_LONG_DOUBLE_SIZE;
		} else {
			at = stm_trace_add_number(at, stm_trace_arg_size(arg_class), args[i]);
		}
	}
	if (!STM_TRACE_IN_KERNEL && site->plan.has_errno)
		at = stm_trace_add_number(at, sizeof(error), error);
	return stm_trace_close_payload(payload, at);
}

/* Writes the start of a dictionary entry: STM_TRACE_SITE_ENTRY_HEAD bytes. */
static inline void stm_trace_site_entry_head(char *to, const struct stm_trace_site *site)
{
	to[0] = site->kind;
	memcpy(to + 1, &site->line, sizeof(site->line));
}

#endif /* STM_TRACE_PAYLOAD_H */
