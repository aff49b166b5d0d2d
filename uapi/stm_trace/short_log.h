/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * The usual log with strings: short, and with a plain %s for each. This builds what
 * <stm_trace/payload.h> would, from the caller's shape and with no call.
 */
#ifndef STM_TRACE_SHORT_LOG_H
#define STM_TRACE_SHORT_LOG_H

#include <stm_trace/payload.h>

/* Past this, the C library's functions are quicker. */
#define STM_TRACE_SHORT_LOG 128
/* Each argument may add a length and two words more. */
#define STM_TRACE_SHORT_LOG_SIZE (STM_TRACE_SHORT_LOG + STM_TRACE_MAX_ARGS * 18 + 16)

/* The size of the arguments that a shape describes. */
static inline unsigned int stm_trace_shape_size(__u32 shape)
{
	unsigned int size = 0;

	for (; shape; shape >>= 2)
		size += shape % 4 == STM_TRACE_SHAPE_TEXT ? sizeof(long) : shape % 4 * 4;
	return size;
}

/* Whether a planned site's format takes its arguments as their types suggest. */
static inline int stm_trace_has_shape(const struct stm_trace_site *site, __u32 shape)
{
	const struct stm_trace_plan *plan = &site->plan;
	__u32 planned = 0;
	unsigned int i;

	for (i = plan->count; i--;)
		planned = planned << 2 | (plan->arg_class[i] == STM_TRACE_ARG_STRING ?
						  STM_TRACE_SHAPE_TEXT :
						  stm_trace_arg_size(plan->arg_class[i]) / 4);
	return planned == shape && !plan->needs_format && !plan->has_errno;
}

/* Of an aligned word, so it never reaches into another page or another memory tag. */
#ifdef __KERNEL__
#define stm_trace_read_word read_word_at_a_time
#else
static inline __attribute__((__no_sanitize_address__)) unsigned long stm_trace_read_word(
	const char *from)
{
	typedef unsigned long __attribute__((__may_alias__)) word;

	return *(const word *)(const void *)from;
}
#endif

/* The lowest bit that this sets is in the first NUL. @ones has 1 in each byte. */
STM_TRACE_INLINE unsigned long stm_trace_find_nul(unsigned long word, unsigned long ones)
{
	return (word - ones) & ~word & ~0UL / 0xff << 7;
}

/* Measures and copies in one pass. Returns 0 if the string runs past @limit. */
STM_TRACE_INLINE int stm_trace_add_short_string(char **at, const char *limit, const char *string)
{
	unsigned long skipped = (unsigned long)string % sizeof(long), ones = ~0UL / 0xff, nul;
	unsigned long word = stm_trace_read_word(string -= skipped);
	char *start = *at + sizeof(__u16), *to = start - skipped;

	/* These two keep GCC from preparing the loop for longer than it runs. */
	__asm__("" : "+r"(ones));
	nul = stm_trace_find_nul(word | ~(~0UL << 8 * skipped), ones);
	word >>= 8 * skipped;
	__builtin_memcpy(start, &word, sizeof(word));
	while (!nul) {
		word = stm_trace_read_word(string += sizeof(word));
		__builtin_memcpy(to += sizeof(word), &word, sizeof(word));
		nul = stm_trace_find_nul(word, ones);
		__asm__("" : "+r"(string));
		if (!nul && __builtin_expect(to > limit, 0))
			return 0;
	}
	to += (unsigned long)__builtin_ctzl(nul) / 8;
	stm_trace_close_string(*at, to - start, 0);
	*at = to;
	return 1;
}

/* Returns the payload's length, or 0 if a string is long or unreadable. */
STM_TRACE_INLINE unsigned long stm_trace_build_short_log(char *payload, unsigned long shape,
							 const __u64 *args)
{
	char *at = payload;

	do {
		__u64 arg = *args++;

		if (shape % 4 != STM_TRACE_SHAPE_TEXT)
			at = stm_trace_add_number(at, shape % 4 * 4, arg);
		else if (__builtin_expect(!stm_trace_is_readable(stm_trace_pointer(arg)), 0) ||
			 !stm_trace_add_short_string(&at, payload + STM_TRACE_SHORT_LOG,
						     stm_trace_pointer(arg)))
			return 0;
	} while (shape >>= 2);
	if (at == payload)
		__builtin_unreachable();
	return stm_trace_close_payload(payload, at);
}

STM_TRACE_INLINE void stm_trace_put_short_log(const struct stm_trace_port *port, __u32 trailer,
					      const char *payload, unsigned long length)
{
	stm_trace_put_padded(port->data, payload, length);
	stm_trace_put_trailer(port, trailer | STM_TRACE_SITE_LENGTH(length));
}

#endif /* STM_TRACE_SHORT_LOG_H */
