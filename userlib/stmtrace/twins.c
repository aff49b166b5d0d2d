// SPDX-License-Identifier: MIT
/*
 * Exported twins of the calls that are macros, for other languages. Their names and formats come
 * at run time, so each different one becomes a call site here.
 */
#include <stdbool.h>
#include <string.h>

#include "write.h"

#include <stm_trace/payload.h>

#define BUCKETS 1024
#define ARENA_SIZE (1 << 20)

struct made_site {
	struct made_site *next;
	struct stm_trace_site site;
	char text[];
};

/* Lock-free, for signal handlers. Racing callers may make a site twice, which does no harm. */
static struct made_site *buckets[BUCKETS];
static _Alignas(struct made_site) char arena[ARENA_SIZE];
static size_t arena_used;

#define OVERFLOW_SITE(kind) STM_TRACE_SITE_INIT(kind, "(too many names)")
static struct stm_trace_site overflow_sites[] = {
	[STM_TRACE_SITE_LOG] = OVERFLOW_SITE(STM_TRACE_SITE_LOG),
	[STM_TRACE_SITE_BEGIN] = OVERFLOW_SITE(STM_TRACE_SITE_BEGIN),
	[STM_TRACE_SITE_INSTANT] = OVERFLOW_SITE(STM_TRACE_SITE_INSTANT),
	[STM_TRACE_SITE_COUNTER] = OVERFLOW_SITE(STM_TRACE_SITE_COUNTER),
};

static struct made_site *allocate(size_t text_size)
{
	size_t align = _Alignof(struct made_site);
	size_t size = (sizeof(struct made_site) + text_size + align - 1) & -align;
	size_t used = __atomic_load_n(&arena_used, __ATOMIC_RELAXED);

	do {
		if (size > ARENA_SIZE - used)
			return NULL;
	} while (!__atomic_compare_exchange_n(&arena_used, &used, used + size, true,
					      __ATOMIC_RELAXED, __ATOMIC_RELAXED));
	return (struct made_site *)(arena + used);
}

/* No compiler has checked these arguments: as with printf(), the format is believed. */
static unsigned int size_of_arguments(const char *format)
{
	struct stm_trace_plan plan = { 0 };
	unsigned int size = 0;

	stm_trace_plan_format(&plan, format, 0);
	for (unsigned int i = 0; i < plan.count; i++)
		size += stm_trace_arg_size(plan.arg_class[i]);
	return size;
}

static struct stm_trace_site *find_site(unsigned int kind, const char *text)
{
	struct made_site **bucket, *made;
	unsigned int hash = kind;
	size_t size = 0;

	while (text[size])
		hash = hash * 33 + text[size++];
	size++;
	bucket = &buckets[hash % BUCKETS];
	for (made = __atomic_load_n(bucket, __ATOMIC_ACQUIRE); made; made = made->next)
		if (made->site.kind == kind && !strcmp(made->text, text))
			return &made->site;

	made = allocate(size);
	if (!made)
		return &overflow_sites[kind];
	made->site.text = memcpy(made->text, text, size);
	made->site.file = "(run time)";
	made->site.kind = kind;
	if (kind == STM_TRACE_SITE_LOG)
		stm_trace_plan_site(&made->site, size_of_arguments(text));
	while (!__atomic_compare_exchange_n(bucket, &made->next, made, true, __ATOMIC_RELEASE,
					    __ATOMIC_ACQUIRE))
		;
	return &made->site;
}

/* A log's site is planned when it is made, so the size passed here is not used. */
static void write_log(struct stm_trace_channel *channel, const char *format, va_list list)
{
	if (stm_trace_state(channel))
		stm_trace_write_site_list(channel, find_site(STM_TRACE_SITE_LOG, format), 0, list);
}

#undef stm_trace_channel_log
#undef stm_trace_channel_begin
#undef stm_trace_channel_instant
#undef stm_trace_channel_counter
#undef stm_trace_log
#undef stm_trace_begin
#undef stm_trace_instant
#undef stm_trace_counter

#pragma GCC visibility push(default)

void stm_trace_channel_log(struct stm_trace_channel *channel, const char *format, ...)
{
	va_list list;

	va_start(list, format);
	write_log(channel, format, list);
	va_end(list);
}

void stm_trace_channel_begin(struct stm_trace_channel *channel, const char *name)
{
	if (stm_trace_state(channel))
		stm_trace_write_slice(channel, find_site(STM_TRACE_SITE_BEGIN, name));
}

void stm_trace_channel_instant(struct stm_trace_channel *channel, const char *name)
{
	if (stm_trace_state(channel))
		stm_trace_write_slice(channel, find_site(STM_TRACE_SITE_INSTANT, name));
}

void stm_trace_channel_counter(struct stm_trace_channel *channel, const char *name, __s64 value)
{
	if (stm_trace_state(channel))
		stm_trace_write_site(channel, find_site(STM_TRACE_SITE_COUNTER, name),
				     sizeof(value), value);
}

void stm_trace_log(const char *format, ...)
{
	va_list list;

	va_start(list, format);
	write_log(STM_TRACE_DEFAULT, format, list);
	va_end(list);
}

void stm_trace_begin(const char *name)
{
	stm_trace_channel_begin(STM_TRACE_DEFAULT, name);
}

void stm_trace_instant(const char *name)
{
	stm_trace_channel_instant(STM_TRACE_DEFAULT, name);
}

void stm_trace_counter(const char *name, __s64 value)
{
	stm_trace_channel_counter(STM_TRACE_DEFAULT, name, value);
}

#pragma GCC visibility pop
