/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * The calls that write events. Include <stm_trace.h>, or <linux/stm_trace.h> in
 * the kernel, which supply:
 *
 *   STM_TRACE_DEFAULT        the caller's implicit channel
 *   stm_trace_state()        0 if nothing is to be written
 *   stm_trace_allows()       whether that state lets this event be written inline
 *   stm_trace_enter/leave()  the bracket around inline stores
 *   STM_TRACE_SITE()         defines the call site "stm_trace_this_site"
 *
 * No call needs set-up, fails or changes errno. Every call is safe in a signal
 * or interrupt handler. Each has a twin, stm_trace_channel_*(), that writes on
 * an allocated channel, which one thread at a time may use.
 */
#ifndef STM_TRACE_CALLS_H
#define STM_TRACE_CALLS_H

#include <linux/errno.h>

#ifndef STM_TRACE_CALL
#define STM_TRACE_CALL STM_TRACE_INLINE
#endif

/* What the inline code calls when it cannot do the work itself. */
void stm_trace_write_value(struct stm_trace_channel *channel, __u64 value, unsigned int size,
			   int timestamp);
void stm_trace_write_buffer(struct stm_trace_channel *channel, const void *data, size_t length);
void stm_trace_write_slice(struct stm_trace_channel *channel, struct stm_trace_site *site);
void stm_trace_write_end(struct stm_trace_channel *channel);
void stm_trace_write_site(struct stm_trace_channel *channel, struct stm_trace_site *site,
			  unsigned int size, ...);
void stm_trace_write_args(struct stm_trace_channel *channel, struct stm_trace_site *site,
			  unsigned long shape, const __u64 *args);

#ifdef STM_TRACE_DISABLE
#define STM_TRACE_ENABLED 0
STM_TRACE_INLINE struct stm_trace_channel *stm_trace_no_channel(const char *name,
								unsigned int flags)
{
	static struct stm_trace_channel none;

	(void)name;
	(void)flags;
	return &none;
}

STM_TRACE_INLINE int stm_trace_no_device(const void *unused)
{
	(void)unused;
	return -ENODEV;
}

#define stm_trace_get_info(info) stm_trace_no_device(info)
#define stm_trace_get_config(config) stm_trace_no_device(config)
#define stm_trace_set_config(config) stm_trace_no_device(config)
#define stm_trace_enable() stm_trace_no_device(NULL)
#define stm_trace_disable() stm_trace_no_device(NULL)
#define stm_trace_channel_alloc(name, flags) stm_trace_no_channel(name, flags)
#define stm_trace_channel_free(channel) ((void)(channel))
#define stm_trace_trigger() ((void)0)
#else
#define STM_TRACE_ENABLED 1
#endif

#define STM_TRACE_LIKELY(condition) __builtin_expect(!!(condition), 1)

STM_TRACE_INLINE void stm_trace_value(struct stm_trace_channel *channel, __u64 value,
				      unsigned int size, int timestamp)
{
	unsigned int needed =
		size == 8 && sizeof(long) == 8 ? STM_TRACE_STATE_WIDE : STM_TRACE_STATE_READY;
	unsigned int state;

	if (!STM_TRACE_ENABLED)
		return;
	state = stm_trace_state(channel);
	if (!state)
		return;
	if (STM_TRACE_LIKELY(stm_trace_allows(state, needed, 0))) {
		stm_trace_put_value(stm_trace_enter(channel), value, size, timestamp, 1);
		stm_trace_leave();
	} else {
		stm_trace_write_value(channel, value, size, timestamp);
	}
}

/* stm_trace_u8(value) to stm_trace_u64(value), and each with _nots for no timestamp. */
#define STM_TRACE_VALUE_CALLS(name, type, timestamp)                                    \
	STM_TRACE_CALL void stm_trace_channel_##name(struct stm_trace_channel *channel, \
						     type value)                        \
	{                                                                               \
		stm_trace_value(channel, value, sizeof(type), timestamp);               \
	}                                                                               \
	STM_TRACE_CALL void stm_trace_##name(type value)                                \
	{                                                                               \
		stm_trace_value(STM_TRACE_DEFAULT, value, sizeof(type), timestamp);     \
	}

STM_TRACE_VALUE_CALLS(u8, __u8, 1)
STM_TRACE_VALUE_CALLS(u16, __u16, 1)
STM_TRACE_VALUE_CALLS(u32, __u32, 1)
STM_TRACE_VALUE_CALLS(u64, __u64, 1)
STM_TRACE_VALUE_CALLS(u8_nots, __u8, 0)
STM_TRACE_VALUE_CALLS(u16_nots, __u16, 0)
STM_TRACE_VALUE_CALLS(u32_nots, __u32, 0)
STM_TRACE_VALUE_CALLS(u64_nots, __u64, 0)

STM_TRACE_CALL void stm_trace_channel_buffer(struct stm_trace_channel *channel, const void *data,
					     size_t length)
{
	if (STM_TRACE_ENABLED && stm_trace_state(channel))
		stm_trace_write_buffer(channel, data, length);
}

/* Bytes at any alignment, as one event. */
STM_TRACE_CALL void stm_trace_buffer(const void *data, size_t length)
{
	stm_trace_channel_buffer(STM_TRACE_DEFAULT, data, length);
}

STM_TRACE_CALL void stm_trace_channel_end(struct stm_trace_channel *channel)
{
	unsigned int state;

	if (!STM_TRACE_ENABLED)
		return;
	state = stm_trace_state(channel);
	if (!state)
		return;
	if (STM_TRACE_LIKELY(stm_trace_allows(state, STM_TRACE_STATE_ALL_SITES, 1))) {
		stm_trace_put_trailer(stm_trace_enter(channel),
				      STM_TRACE_TRAILER(STM_TRACE_END, 0));
		stm_trace_leave();
	} else {
		stm_trace_write_end(channel);
	}
}

/* Ends the slice that the caller began last. */
STM_TRACE_CALL void stm_trace_end(void)
{
	stm_trace_channel_end(STM_TRACE_DEFAULT);
}

/*
 * Names and formats are string literals. Arguments, 16 at most, are evaluated
 * once, and only while recording.
 */
#define stm_trace_log(...) stm_trace_channel_log(STM_TRACE_DEFAULT, __VA_ARGS__)
#define stm_trace_begin(name) stm_trace_channel_begin(STM_TRACE_DEFAULT, name)
#define stm_trace_instant(name) stm_trace_channel_instant(STM_TRACE_DEFAULT, name)
#define stm_trace_counter(name, value) stm_trace_channel_counter(STM_TRACE_DEFAULT, name, value)

#define stm_trace_channel_log(channel, ...)                                \
	do {                                                               \
		if (0)                                                     \
			stm_trace_check_format(__VA_ARGS__);               \
		STM_TRACE_EVENT(channel, STM_TRACE_SITE_LOG, __VA_ARGS__); \
	} while (0)
#define stm_trace_channel_begin(channel, name) STM_TRACE_EVENT(channel, STM_TRACE_SITE_BEGIN, name)
#define stm_trace_channel_instant(channel, name) \
	STM_TRACE_EVENT(channel, STM_TRACE_SITE_INSTANT, name)
#define stm_trace_channel_counter(channel, name, value) \
	STM_TRACE_EVENT(channel, STM_TRACE_SITE_COUNTER, name, (__s64)(value))

static inline __attribute__((__format__(__printf__, 1, 2), __unused__)) void stm_trace_check_format(
	const char *format, ...)
{
	(void)format;
}

/* clang-format off */
#ifdef STM_TRACE_DISABLE
#define STM_TRACE_EVENT(channel, kind, ...)						\
	do {										\
		(void)sizeof(channel);							\
		STM_TRACE_EACH(STM_TRACE_IGNORE, __VA_ARGS__)				\
	} while (0)
#else
#define STM_TRACE_EVENT(channel, kind, ...)						\
	do {										\
		struct stm_trace_channel *stm_trace_on = (channel);			\
		unsigned int stm_trace_now = stm_trace_state(stm_trace_on);		\
											\
		if (stm_trace_now) {							\
			STM_TRACE_SITE(kind, STM_TRACE_FIRST(__VA_ARGS__, 0));		\
			STM_TRACE_EACH(STM_TRACE_DECLARE, __VA_ARGS__)			\
			STM_TRACE_WRITE(kind, __VA_ARGS__)				\
		}									\
	} while (0)
#endif

/* The trailer is read inside the bracket: in the kernel it lasts for one recording. */
#define STM_TRACE_WRITE(kind, ...)							\
	if (STM_TRACE_ALL_FIT(__VA_ARGS__) && STM_TRACE_ANY_TEXT(__VA_ARGS__)) {	\
		__u64 stm_trace_args[STM_TRACE_COUNT(__VA_ARGS__) + !STM_TRACE_COUNT(__VA_ARGS__)]; \
											\
		STM_TRACE_EACH(STM_TRACE_STORE_ARG, __VA_ARGS__)			\
		stm_trace_write_args(stm_trace_on, &stm_trace_this_site,		\
				     STM_TRACE_SHAPE(__VA_ARGS__), stm_trace_args);	\
		break;									\
	}										\
	if (STM_TRACE_ALL_FIT(__VA_ARGS__) &&						\
	    STM_TRACE_LIKELY(stm_trace_allows(stm_trace_now, STM_TRACE_STATE_ALL_SITES,	\
					      STM_TRACE_IS_SLICE(kind)))) {		\
		const struct stm_trace_port *stm_trace_to = stm_trace_enter(stm_trace_on); \
		__u32 stm_trace_last = *(volatile __u32 *)&stm_trace_this_site.trailer;	\
											\
		if (STM_TRACE_LIKELY(stm_trace_last)) {					\
			struct stm_trace_packer stm_trace_pairs = { 0, 0 };		\
			STM_TRACE_TARGET stm_trace_data =				\
				STM_TRACE_SIZE(__VA_ARGS__) ? stm_trace_to->data : NULL; \
											\
			STM_TRACE_EACH(STM_TRACE_PACK, __VA_ARGS__)			\
			stm_trace_pack_end(stm_trace_data, &stm_trace_pairs);		\
			stm_trace_put_trailer(stm_trace_to, stm_trace_last);		\
			stm_trace_leave();						\
			break;								\
		}									\
		stm_trace_leave();							\
	}										\
	if (STM_TRACE_IS_SLICE(kind))							\
		stm_trace_write_slice(stm_trace_on, &stm_trace_this_site);		\
	else										\
		stm_trace_write_site(stm_trace_on, &stm_trace_this_site,		\
				     STM_TRACE_SIZE(__VA_ARGS__)			\
				     STM_TRACE_EACH(STM_TRACE_PASS, __VA_ARGS__));

#define STM_TRACE_IS_SLICE(kind)	((kind) == STM_TRACE_SITE_BEGIN || (kind) == STM_TRACE_SITE_INSTANT)
#define STM_TRACE_SIZE(...)		(0 STM_TRACE_EACH(STM_TRACE_ADD_SIZE, __VA_ARGS__))
#define STM_TRACE_ALL_FIT(...)		(1 STM_TRACE_EACH(STM_TRACE_AND_FITS, __VA_ARGS__))
#define STM_TRACE_ANY_TEXT(...)		(0 STM_TRACE_EACH(STM_TRACE_OR_TEXT, __VA_ARGS__))
#define STM_TRACE_SHAPE(...)		\
	((0UL STM_TRACE_EACH(STM_TRACE_OR_SHAPE, __VA_ARGS__)) >> (32 - 2 * STM_TRACE_COUNT(__VA_ARGS__)) % 32)
#define STM_TRACE_COUNT(...)		(0 STM_TRACE_EACH(STM_TRACE_ADD_ONE, __VA_ARGS__))
#define STM_TRACE_FIRST(first, ...)	first

#define STM_TRACE_IGNORE(n, x)		if (0) (void)(x);
#define STM_TRACE_ADD_SIZE(n, x)	+ (unsigned int)sizeof(__typeof__(stm_trace_arg##n))
#define STM_TRACE_PASS(n, x)		, stm_trace_arg##n
#define STM_TRACE_AND_FITS(n, x)	& (sizeof(__typeof__(stm_trace_arg##n)) <= 8)
#define STM_TRACE_OR_TEXT(n, x)		| STM_TRACE_IS_TEXT(stm_trace_arg##n)
#define STM_TRACE_ADD_ONE(n, x)		+ 1
#define STM_TRACE_OR_SHAPE(n, x)	\
	| (STM_TRACE_IS_TEXT(stm_trace_arg##n) ? STM_TRACE_SHAPE_TEXT :			\
						 sizeof(__typeof__(stm_trace_arg##n)) / 4 % 4) << (32 - 2 * n)
#define STM_TRACE_STORE_ARG(n, x)	\
	stm_trace_args[sizeof(stm_trace_args) / 8 - n] =				\
		stm_trace_arg_bits(&stm_trace_arg##n, sizeof(__typeof__(stm_trace_arg##n)));
#define STM_TRACE_PACK(n, x)		\
	stm_trace_pack(stm_trace_data, &stm_trace_pairs, &stm_trace_arg##n,		\
		       sizeof(__typeof__(stm_trace_arg##n)));

/* Each argument becomes a variable of the type that a variadic call would pass. */
#ifdef __cplusplus
extern "C++" {
template <class T> STM_TRACE_INLINE T stm_trace_promote(T value) { return value; }
STM_TRACE_INLINE double stm_trace_promote(float value) { return value; }
template <class T> STM_TRACE_INLINE auto stm_trace_widen(T value, int) -> decltype(+value)
{
	return +value;
}
template <class T> STM_TRACE_INLINE T stm_trace_widen(T value, long) { return value; }
char stm_trace_text_test(const char *);
long stm_trace_text_test(...);
}
#define STM_TRACE_DECLARE(n, x)	auto stm_trace_arg##n = stm_trace_widen(stm_trace_promote(x), 0);
#define STM_TRACE_IS_TEXT(arg)	(sizeof(stm_trace_text_test(arg)) == 1)
#else
#ifdef __KERNEL__
#define STM_TRACE_DECLARE(n, x)	__typeof__(1 ? (x) : (x)) stm_trace_arg##n = (x);
#else
#define STM_TRACE_DECLARE(n, x)	\
	__typeof__(1 ? (x) : _Generic((x), float: 0.0, default: 0)) stm_trace_arg##n = (x);
#endif
#define STM_TRACE_IS_TEXT(arg)	_Generic(arg, char *: 1, const char *: 1, default: 0)
#endif

/* Applies @m to the number, counted from the last, and the text of each argument but the first. */
#define STM_TRACE_EACH(m, ...)								\
	STM_TRACE_PICK(__VA_ARGS__, MANY, MANY, MANY, MANY, MANY, MANY, MANY, MANY,	\
		       16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)(m, __VA_ARGS__)
#define STM_TRACE_PICK(t, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p,		\
		       q, r, s, u, v, w, x, y, count, ...)	STM_TRACE_EACH_##count
#define STM_TRACE_EACH_MANY(m, ...)	stm_trace_log_takes_at_most_16_arguments
#define STM_TRACE_EACH_0(m, t)
#define STM_TRACE_EACH_1(m, t, x)	m(1, x)
#define STM_TRACE_EACH_2(m, t, x, ...)	m(2, x) STM_TRACE_EACH_1(m, t, __VA_ARGS__)
#define STM_TRACE_EACH_3(m, t, x, ...)	m(3, x) STM_TRACE_EACH_2(m, t, __VA_ARGS__)
#define STM_TRACE_EACH_4(m, t, x, ...)	m(4, x) STM_TRACE_EACH_3(m, t, __VA_ARGS__)
#define STM_TRACE_EACH_5(m, t, x, ...)	m(5, x) STM_TRACE_EACH_4(m, t, __VA_ARGS__)
#define STM_TRACE_EACH_6(m, t, x, ...)	m(6, x) STM_TRACE_EACH_5(m, t, __VA_ARGS__)
#define STM_TRACE_EACH_7(m, t, x, ...)	m(7, x) STM_TRACE_EACH_6(m, t, __VA_ARGS__)
#define STM_TRACE_EACH_8(m, t, x, ...)	m(8, x) STM_TRACE_EACH_7(m, t, __VA_ARGS__)
#define STM_TRACE_EACH_9(m, t, x, ...)	m(9, x) STM_TRACE_EACH_8(m, t, __VA_ARGS__)
#define STM_TRACE_EACH_10(m, t, x, ...)	m(10, x) STM_TRACE_EACH_9(m, t, __VA_ARGS__)
#define STM_TRACE_EACH_11(m, t, x, ...)	m(11, x) STM_TRACE_EACH_10(m, t, __VA_ARGS__)
#define STM_TRACE_EACH_12(m, t, x, ...)	m(12, x) STM_TRACE_EACH_11(m, t, __VA_ARGS__)
#define STM_TRACE_EACH_13(m, t, x, ...)	m(13, x) STM_TRACE_EACH_12(m, t, __VA_ARGS__)
#define STM_TRACE_EACH_14(m, t, x, ...)	m(14, x) STM_TRACE_EACH_13(m, t, __VA_ARGS__)
#define STM_TRACE_EACH_15(m, t, x, ...)	m(15, x) STM_TRACE_EACH_14(m, t, __VA_ARGS__)
#define STM_TRACE_EACH_16(m, t, x, ...)	m(16, x) STM_TRACE_EACH_15(m, t, __VA_ARGS__)
/* clang-format on */

#endif /* STM_TRACE_CALLS_H */
