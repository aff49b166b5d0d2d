// SPDX-License-Identifier: MIT
/* The events that callers cannot write inline, and an exported twin of each inline call. */
#include <errno.h>
#include <stdarg.h>
#include <string.h>

#define STM_TRACE_CALL
#include "connection.h"
#include "write.h"

#include <stm_trace/select.h>
#include <stm_trace/short_log.h>

/* The channel's state, or 0 if it cannot be written. */
static inline unsigned int writable(struct stm_trace_channel *channel)
{
	unsigned int state = stm_trace_state(channel);

	if (__builtin_expect(state == STM_TRACE_STATE_ATTACH, 0))
		state = stm_trace_attach(channel);
	return state;
}

void stm_trace_write_value(struct stm_trace_channel *channel, __u64 value, unsigned int size,
			   int timestamp)
{
	unsigned int state = writable(channel);

	if (state)
		stm_trace_put_value(&channel->port, value, size, timestamp,
				    state & STM_TRACE_STATE_WIDE);
}

static __attribute__((__noinline__)) void write_parts(struct stm_trace_channel *channel,
						      const char *data, size_t length)
{
	do {
		size_t part = length < STM_TRACE_MAX_PAYLOAD ? length : STM_TRACE_MAX_PAYLOAD;

		if (!writable(channel))
			return;
		stm_trace_put_record(&channel->port, STM_TRACE_TRAILER(STM_TRACE_BUFFER, part),
				     data, part);
		data += part;
		length -= part;
	} while (length);
}

void stm_trace_write_buffer(struct stm_trace_channel *channel, const void *data, size_t length)
{
	if (stm_trace_state(channel) & STM_TRACE_STATE_READY && length <= STM_TRACE_MAX_PAYLOAD)
		stm_trace_put_record(&channel->port, STM_TRACE_TRAILER(STM_TRACE_BUFFER, length),
				     data, length);
	else
		write_parts(channel, data, length);
}

/* A slice's end has no site, so "muted" stacks a bit for each open slice that is off. */
static __attribute__((__noinline__)) bool is_deselected(struct stm_trace_channel *channel,
							struct stm_trace_site *site)
{
	const struct stm_trace_connection *connection = channel->connection;
	bool off = stm_trace_site_is_off(site, connection->status->site_patterns,
					 connection->status->recording);

	if (site->kind == STM_TRACE_SITE_BEGIN)
		channel->muted = channel->muted << 1 | off;
	return off;
}

void stm_trace_write_end(struct stm_trace_channel *channel)
{
	unsigned int state = writable(channel);
	bool off = channel->muted & 1;

	channel->muted >>= 1;
	if (state && !off)
		stm_trace_put_trailer(&channel->port, STM_TRACE_TRAILER(STM_TRACE_END, 0));
}

/* Whether the site's event is to be written. If so, the site then has an ID and a plan. */
static inline bool admit(struct stm_trace_channel *channel, struct stm_trace_site *site,
			 unsigned int size)
{
	unsigned int state = writable(channel);

	if (!state || (!(state & STM_TRACE_STATE_ALL_SITES) && is_deselected(channel, site)))
		return false;
	if (!__atomic_load_n(&site->id, __ATOMIC_RELAXED))
		stm_trace_register_stray(site);
	stm_trace_plan_site(site, size);
	return true;
}

/* Returns the trailer. */
static __u32 write_admitted(struct stm_trace_channel *channel, const struct stm_trace_site *site,
			    const __u64 *args)
{
	char payload[STM_TRACE_LOG_SIZE];
	unsigned int length =
		stm_trace_build_payload(payload, site, args, site->plan.has_errno ? errno : 0);
	__u32 trailer =
		STM_TRACE_SITE_TRAILER(__atomic_load_n(&site->id, __ATOMIC_RELAXED), length);

	stm_trace_put_padded(channel->port.data, payload, length);
	stm_trace_put_trailer(&channel->port, trailer);
	return trailer;
}

static __attribute__((__noinline__)) void write_any_args(struct stm_trace_channel *channel,
							 struct stm_trace_site *site,
							 unsigned long shape, const __u64 *args)
{
	__u32 id;

	if (!admit(channel, site, stm_trace_shape_size(shape)))
		return;
	id = STM_TRACE_SITE_ID(write_admitted(channel, site, args));
	if (!site->trailer && stm_trace_has_shape(site, shape))
		__atomic_store_n(&site->trailer, STM_TRACE_SITE_TRAILER(id, 0), __ATOMIC_RELAXED);
}

void stm_trace_write_args(struct stm_trace_channel *channel, struct stm_trace_site *site,
			  unsigned long shape, const __u64 *args)
{
	__u32 trailer = __atomic_load_n(&site->trailer, __ATOMIC_RELAXED);
	char payload[STM_TRACE_SHORT_LOG_SIZE];
	unsigned long length = 0;

	if (STM_TRACE_LIKELY(trailer && stm_trace_state(channel) & STM_TRACE_STATE_ALL_SITES))
		length = stm_trace_build_short_log(payload, shape, args);
	if (STM_TRACE_LIKELY(length))
		stm_trace_put_short_log(&channel->port, trailer, payload, length);
	else
		write_any_args(channel, site, shape, args);
}

void stm_trace_write_site_list(struct stm_trace_channel *channel, struct stm_trace_site *site,
			       unsigned int size, va_list list)
{
	struct stm_trace_fetched fetched;
	__u32 trailer;

	if (!admit(channel, site, size))
		return;
	stm_trace_fetch_args(&site->plan, list, &fetched);
	trailer = write_admitted(channel, site, fetched.args);
	if (site->planned == STM_TRACE_PLAIN && !site->trailer)
		__atomic_store_n(&site->trailer, trailer, __ATOMIC_RELAXED);
}

void stm_trace_write_site(struct stm_trace_channel *channel, struct stm_trace_site *site,
			  unsigned int size, ...)
{
	va_list list;

	va_start(list, size);
	stm_trace_write_site_list(channel, site, size, list);
	va_end(list);
}

void stm_trace_write_slice(struct stm_trace_channel *channel, struct stm_trace_site *site)
{
	stm_trace_write_site(channel, site, 0);
}
