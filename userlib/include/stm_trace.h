/* SPDX-License-Identifier: MIT */
/*
 * Writes trace events from C and C++; link with -lstmtrace. The calls that write
 * are in <stm_trace/calls.h>. Defining STM_TRACE_DISABLE compiles them out.
 */
#ifndef STM_TRACE_H
#define STM_TRACE_H

#include <stddef.h>

#include <stm_trace/encode.h>
#include <stm_trace/ioctl.h>
#include <stm_trace/site.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Callers inline @state and @port. The library alone knows what follows them. */
struct stm_trace_channel {
	const volatile __u8 *volatile state;
	struct stm_trace_port port;
	void *connection;
	__u64 muted;
	__u32 slot;
	__u32 recording;
};

/**
 * stm_trace_channel_alloc() - get a named channel, which any one thread at a time may write
 * @name: shown in reports; up to 31 bytes
 * @flags: STM_TRACE_CHANNEL_LOSSY, STM_TRACE_CHANNEL_GUARANTEED, or 0 for the device's mode
 *
 * Without a device the channel does nothing. Not for signal handlers.
 *
 * Return: the channel, or NULL with errno set: EINVAL, ENAMETOOLONG, ENOSPC,
 * ENOMEM, or EOPNOTSUPP if this part's channels have no modes of their own.
 */
struct stm_trace_channel *stm_trace_channel_alloc(const char *name, unsigned int flags);
void stm_trace_channel_free(struct stm_trace_channel *channel);

/* Marks the timeline, and makes a flight recorder save. Costs a system call. */
void stm_trace_trigger(void);

/*
 * These return 0 or a negative errno; all but the first two need CAP_SYS_ADMIN.
 * See <stm_trace/ioctl.h> for the structures and the errors.
 */
int stm_trace_get_info(struct stm_trace_info *info);
int stm_trace_get_config(struct stm_trace_config *config);
int stm_trace_set_config(struct stm_trace_config *config);
int stm_trace_enable(void);
int stm_trace_disable(void);

/* The rest serves the inline calls. */

extern __thread struct stm_trace_channel stm_trace_thread_channel
	__attribute__((__tls_model__("initial-exec")));
#ifdef STM_TRACE_DISABLE
#define STM_TRACE_DEFAULT ((struct stm_trace_channel *)NULL)
#else
#define STM_TRACE_DEFAULT (&stm_trace_thread_channel)
#endif

STM_TRACE_INLINE unsigned int stm_trace_state(const struct stm_trace_channel *channel)
{
	return __atomic_load_n(channel->state, __ATOMIC_RELAXED);
}

STM_TRACE_INLINE int stm_trace_allows(unsigned int state, unsigned int needed, int is_slice)
{
	(void)is_slice;
	return (int)(state & needed);
}

STM_TRACE_INLINE const struct stm_trace_port *stm_trace_enter(struct stm_trace_channel *channel)
{
	return &channel->port;
}

STM_TRACE_INLINE void stm_trace_leave(void)
{
}

#include <stm_trace/calls.h>

void stm_trace_register_sites(unsigned int version, struct stm_trace_site *const *start,
			      struct stm_trace_site *const *stop);

#pragma GCC visibility pop

/* clang-format off */

/* Each executable or library lists its sites in one section, and hands them over as it loads. */
#ifdef __cplusplus
/*
 * In C++ a section attribute clashes between inline and other functions, and
 * templates ignore it. Assembly can make the entry, given a hidden symbol.
 */
extern "C++" {
template <class Here> struct __attribute__((__visibility__("hidden"))) stm_trace_site_of {
	static struct stm_trace_site site;
};
template <class Here> struct stm_trace_site stm_trace_site_of<Here>::site = Here::describe();
}

#if defined(__aarch64__)
#define STM_TRACE_SYMBOL "S"
#elif defined(__arm__) && !defined(__clang__)
#define STM_TRACE_SYMBOL "US"
#else
#define STM_TRACE_SYMBOL "i"
#endif

#define STM_TRACE_SITE(kind, text)							\
	struct stm_trace_here {								\
		static constexpr struct stm_trace_site describe()			\
		{									\
			return STM_TRACE_SITE_INIT(kind, text);				\
		}									\
	};										\
	__asm__(".pushsection stm_trace_sites, \"aw?\"\n"				\
		".balign %c1\n.dc.a %c0\n.popsection"					\
		: : STM_TRACE_SYMBOL(&stm_trace_site_of<stm_trace_here>::site),		\
		    "i"(sizeof(void *)));						\
	struct stm_trace_site &stm_trace_this_site = stm_trace_site_of<stm_trace_here>::site
#else
#define STM_TRACE_SITE(kind, text)							\
	static struct stm_trace_site stm_trace_this_site = STM_TRACE_SITE_INIT(kind, text); \
	static struct stm_trace_site *stm_trace_entry					\
		__attribute__((__section__("stm_trace_sites"), __used__)) = &stm_trace_this_site
#endif

#if !defined(STM_TRACE_DISABLE) && !defined(STM_TRACE_LIBRARY)
#define STM_TRACE_LOCAL __attribute__((__weak__, __visibility__("hidden")))
extern struct stm_trace_site *const __start_stm_trace_sites[] STM_TRACE_LOCAL;
extern struct stm_trace_site *const __stop_stm_trace_sites[] STM_TRACE_LOCAL;
extern char stm_trace_loaded STM_TRACE_LOCAL;
char stm_trace_loaded;

/* Early, so that other constructors can trace. */
static __attribute__((__constructor__(101))) void stm_trace_load_sites(void)
{
	if (stm_trace_loaded)
		return;
	stm_trace_loaded = 1;
	stm_trace_register_sites(STM_TRACE_RECORD_VERSION, __start_stm_trace_sites,
				 __stop_stm_trace_sites);
}
#endif

/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif /* STM_TRACE_H */
