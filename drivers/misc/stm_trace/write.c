// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel's writers, for what the inline calls cannot do. Everything here
 * runs in any context, and under the function tracer without being traced.
 */
#include <linux/hash.h>
#include <linux/sched.h>

#include "device.h"

#include <stm_trace/select.h>
#include <stm_trace/short_log.h>

/* The most that one record sends with preemption off, if it has a channel to itself. */
#define STM_TRACE_PIECE 512
#define STM_TRACE_MUTED_BITS 9

DEFINE_STATIC_KEY_FALSE(stm_trace_key);
EXPORT_SYMBOL_GPL(stm_trace_key);
DEFINE_STATIC_KEY_TRUE(stm_trace_wide_key);
EXPORT_SYMBOL_GPL(stm_trace_wide_key);
DEFINE_PER_CPU(struct stm_trace_cpu, stm_trace_cpus);
EXPORT_PER_CPU_SYMBOL_GPL(stm_trace_cpus);
static DEFINE_STATIC_KEY_FALSE(stm_trace_selective_key);

/*
 * A slice's end has no call site. While only some sites are on, each context
 * with an open slice that is off stacks a bit here for each slice.
 */
static struct stm_trace_muted {
	unsigned long key;
	u64 slices;
} stm_trace_muted[1 << STM_TRACE_MUTED_BITS];

/* The key that led here is enabled only after the first device exists. */
static __always_inline struct stm_trace_device *stm_trace_first(void)
{
	return READ_ONCE(stm_trace_devices[0]);
}

static __always_inline const struct stm_trace_port *stm_trace_enter_on(
	struct stm_trace_device *stm, struct stm_trace_channel *channel)
{
	preempt_disable_notrace();
	return READ_ONCE((channel ?: &raw_cpu_ptr(stm->cpus)->channel)->port);
}

noinline void stm_trace_send_name(struct stm_trace_cpu *cpu, const struct task_struct *task)
{
	struct stm_trace_thread thread = { .pid = task->tgid, .tid = task->pid };
	const struct stm_trace_port *port = READ_ONCE(cpu->channel.port);

	/* Just before a start: the name would go nowhere, and count as sent. */
	if (port == &stm_trace_void_port)
		return;
	*stm_trace_named(cpu, task) = stm_trace_name_key(task);
	memcpy(thread.comm, task->comm, sizeof(thread.comm));
	stm_trace_put_record(port, STM_TRACE_TRAILER(STM_TRACE_THREAD, sizeof(thread)), &thread,
			     sizeof(thread));
}
EXPORT_SYMBOL_GPL(stm_trace_send_name);

/* With preemption off. Names the thread, unless this CPU has done so lately. */
static __always_inline u32 stm_trace_context_on(struct stm_trace_device *stm)
{
	struct stm_trace_cpu *cpu = raw_cpu_ptr(stm->cpus);
	u32 context = stm_trace_current_context();

	if (!(context & STM_TRACE_CONTEXT_CPU_BIT))
		stm_trace_name_task(cpu, current);
	return context;
}

u32 stm_trace_context(void)
{
	return stm_trace_context_on(stm_trace_first());
}
EXPORT_SYMBOL_GPL(stm_trace_context);

void stm_trace_write_value(struct stm_trace_channel *channel, u64 value, unsigned int size,
			   int timestamp)
{
	stm_trace_put_value(stm_trace_enter(channel), value, size, timestamp, stm_trace_is_wide());
	stm_trace_leave();
}
EXPORT_SYMBOL_GPL(stm_trace_write_value);

static struct stm_trace_channel *stm_trace_borrow(struct stm_trace_device *stm, unsigned int *index)
{
	for (*index = 0; *index < STM_TRACE_POOL_SIZE; ++*index)
		if (!test_and_set_bit_lock(*index, &stm->pool_busy))
			return stm->pool[*index];
	return NULL;
}

/* Ends a record, as @type says: text carries its writer, and perhaps its name. */
static __always_inline void stm_trace_finish(struct stm_trace_device *stm,
					     const struct stm_trace_port *port, u32 type,
					     u32 length, u32 name_id)
{
	if (type == STM_TRACE_NAMED_TEXT) {
		stm_trace_put(port->data, name_id, 4);
		length += 4;
	}
	if (type == STM_TRACE_TEXT || type == STM_TRACE_NAMED_TEXT)
		stm_trace_put_last(port, stm_trace_context_on(stm),
				   STM_TRACE_TRAILER(type, length + 4), stm->wide);
	else
		stm_trace_put_trailer(port, STM_TRACE_TRAILER(type, length));
}

/*
 * A CPU's channel cannot be kept across a preemption, so a long record borrows
 * one. If none is free it goes out in one piece, which is slow but loses nothing.
 */
static noinline void stm_trace_write_long(struct stm_trace_device *stm,
					  struct stm_trace_channel *channel, u32 type,
					  const u8 *data, u32 length, u32 name_id)
{
	unsigned int borrowed = STM_TRACE_POOL_SIZE;
	const struct stm_trace_port *port;
	u32 left = length;

	if (!channel && length > STM_TRACE_PIECE && preemptible())
		channel = stm_trace_borrow(stm, &borrowed);

	for (; channel && left > STM_TRACE_PIECE; left -= STM_TRACE_PIECE) {
		stm_trace_put_bytes(stm_trace_enter(channel)->data, data, STM_TRACE_PIECE);
		stm_trace_leave();
		data += STM_TRACE_PIECE;
	}
	port = stm_trace_enter_on(stm, channel);
	stm_trace_put_bytes(port->data, data, left);
	stm_trace_finish(stm, port, type, length, name_id);
	stm_trace_leave();

	if (borrowed < STM_TRACE_POOL_SIZE)
		clear_bit_unlock(borrowed, &stm->pool_busy);
}

static noinline void stm_trace_write_parts(struct stm_trace_channel *channel, const void *data,
					   size_t length, u32 type)
{
	do {
		u32 part = min_t(size_t, length, STM_TRACE_MAX_PAYLOAD);

		stm_trace_write_long(stm_trace_first(), channel, type, data, part, 0);
		data += part;
		length -= part;
	} while (length);
}

static __always_inline void stm_trace_write_bytes(struct stm_trace_channel *channel,
						  const void *data, size_t length, u32 type)
{
	if (unlikely(length > STM_TRACE_PIECE)) {
		stm_trace_write_parts(channel, data, length, type);
		return;
	}
	stm_trace_put_record(stm_trace_enter(channel), STM_TRACE_TRAILER(type, length), data,
			     length);
	stm_trace_leave();
}

void stm_trace_write_record(struct stm_trace_channel *channel, u32 type, const void *data,
			    size_t length)
{
	stm_trace_write_bytes(channel, data, length, type);
}
EXPORT_SYMBOL_GPL(stm_trace_write_record);

void stm_trace_write_buffer(struct stm_trace_channel *channel, const void *data, size_t length)
{
	stm_trace_write_bytes(channel, data, length, STM_TRACE_BUFFER);
}
EXPORT_SYMBOL_GPL(stm_trace_write_buffer);

/* @name_id is the site that names the console, or 0. */
void stm_trace_write_text(struct stm_trace_device *stm, const void *text, u32 length, u32 name_id)
{
	stm_trace_write_long(stm, NULL, name_id ? STM_TRACE_NAMED_TEXT : STM_TRACE_TEXT, text,
			     length, name_id);
}

/* With @claim, takes a free entry if need be. NULL if there is none. */
static struct stm_trace_muted *stm_trace_find_muted(struct stm_trace_channel *channel, u32 context,
						    bool claim)
{
	unsigned long key = channel ? (unsigned long)channel | 1 : rol32(context, 2) & ~1U;
	unsigned int i, start = hash_long(key, STM_TRACE_MUTED_BITS);
	struct stm_trace_muted *muted;

	for (i = 0; i < 8; i++) {
		muted = &stm_trace_muted[(start + i) % ARRAY_SIZE(stm_trace_muted)];
		if (READ_ONCE(muted->key) == key)
			return muted;
	}
	for (i = 0; claim && i < 8; i++) {
		muted = &stm_trace_muted[(start + i) % ARRAY_SIZE(stm_trace_muted)];
		if (!cmpxchg(&muted->key, 0, key))
			return muted;
	}
	return NULL;
}

/* A slice that is off, but that there is no room to remember, is traced after all. */
static noinline bool stm_trace_is_deselected(struct stm_trace_device *stm,
					     struct stm_trace_channel *channel,
					     struct stm_trace_site *site)
{
	bool off = stm_trace_site_is_off(site, stm->options.site_patterns, stm->recording_id);
	struct stm_trace_muted *muted;

	if (site->kind != STM_TRACE_SITE_BEGIN)
		return off;
	muted = stm_trace_find_muted(channel, stm_trace_current_context(), off);
	if (muted)
		muted->slices = muted->slices << 1 | off;
	return off && muted;
}

static noinline bool stm_trace_is_muted_end(struct stm_trace_channel *channel)
{
	struct stm_trace_muted *muted;
	bool off;

	muted = stm_trace_find_muted(channel, stm_trace_current_context(), false);
	if (!muted)
		return false;
	off = muted->slices & 1;
	muted->slices >>= 1;
	if (!muted->slices)
		/* The next context to take the entry finds it empty. */
		smp_store_release(&muted->key, 0);
	return off;
}

/* Before the first device's recording has any writer, with the hotplug lock held. */
void stm_trace_writers_prepare(const struct stm_trace_device *stm)
{
	memset(stm_trace_muted, 0, sizeof(stm_trace_muted));
	if (stm->options.site_patterns[0])
		static_branch_enable_cpuslocked(&stm_trace_selective_key);
	else
		static_branch_disable_cpuslocked(&stm_trace_selective_key);
	if (stm->wide)
		static_branch_enable_cpuslocked(&stm_trace_wide_key);
	else
		static_branch_disable_cpuslocked(&stm_trace_wide_key);
}

/* On a channel of the caller's own, slices pair without a context. */
static __always_inline void stm_trace_put_slice(struct stm_trace_device *stm,
						struct stm_trace_channel *channel, u32 bare,
						u32 with_context)
{
	const struct stm_trace_port *port = stm_trace_enter(channel);

	if (channel)
		stm_trace_put_trailer(port, bare);
	else
		stm_trace_put_last(port, stm_trace_context_on(stm), with_context, stm->wide);
	stm_trace_leave();
}

/* The usual slice, with no call: that of a thread which this CPU has named. Idle never is. */
static __always_inline bool stm_trace_put_thread_slice(u32 trailer)
{
	struct stm_trace_cpu *cpu = raw_cpu_ptr(&stm_trace_cpus);

	if (unlikely(!in_task() || !stm_trace_is_named(cpu, current)))
		return false;
	stm_trace_put_last(READ_ONCE(cpu->channel.port), current->pid, trailer,
			   stm_trace_is_wide());
	return true;
}

/* Ends the caller's stretch with preemption off. */
static noinline void stm_trace_write_any_end(struct stm_trace_channel *channel)
{
	if (!static_branch_unlikely(&stm_trace_selective_key) || !stm_trace_is_muted_end(channel))
		stm_trace_put_slice(stm_trace_first(), channel, STM_TRACE_TRAILER(STM_TRACE_END, 0),
				    STM_TRACE_TRAILER(STM_TRACE_END, 4));
	preempt_enable_notrace();
}

void stm_trace_write_end(struct stm_trace_channel *channel)
{
	preempt_disable_notrace();
	if (likely(!channel) && !static_branch_unlikely(&stm_trace_selective_key) &&
	    stm_trace_put_thread_slice(STM_TRACE_TRAILER(STM_TRACE_END, 4)))
		preempt_enable_notrace();
	else
		stm_trace_write_any_end(channel);
}
EXPORT_SYMBOL_GPL(stm_trace_write_end);

/* With preemption off: the site's ID in this recording, or 0 if it is not to be written. */
static __always_inline u32 stm_trace_admit(struct stm_trace_device *stm,
					   struct stm_trace_channel *channel,
					   struct stm_trace_site *site)
{
	/* Pairs with the release that makes the device writable. */
	if (unlikely(!smp_load_acquire(&stm->writable)))
		return 0;
	if (static_branch_unlikely(&stm_trace_selective_key) &&
	    stm_trace_is_deselected(stm, channel, site))
		return 0;
	return READ_ONCE(site->defined_id) ?: stm_trace_kernel_site_id(stm, site);
}

/* Ends the caller's stretch with preemption off. */
static noinline void stm_trace_write_any_slice(struct stm_trace_channel *channel,
					       struct stm_trace_site *site)
{
	u32 id = stm_trace_admit(stm_trace_first(), channel, site);

	if (id)
		stm_trace_put_slice(stm_trace_first(), channel, STM_TRACE_SITE_TRAILER(id, 0),
				    STM_TRACE_SITE_TRAILER(id, 4));
	if (id && !static_branch_unlikely(&stm_trace_selective_key))
		WRITE_ONCE(site->trailer, STM_TRACE_SITE_TRAILER(id, 4));
	preempt_enable_notrace();
}

void stm_trace_write_slice(struct stm_trace_channel *channel, struct stm_trace_site *site)
{
	u32 trailer;

	preempt_disable_notrace();
	trailer = READ_ONCE(site->trailer);
	if (likely(!channel && trailer) && stm_trace_put_thread_slice(trailer))
		preempt_enable_notrace();
	else
		stm_trace_write_any_slice(channel, site);
}
EXPORT_SYMBOL_GPL(stm_trace_write_slice);

/* @shape is 0 for a caller that sends the arguments itself once the site has a trailer. */
static noinline void stm_trace_write_planned(struct stm_trace_channel *channel,
					     struct stm_trace_site *site, unsigned long shape,
					     const u64 *args)
{
	char payload[STM_TRACE_LOG_SIZE] __uninitialized;
	unsigned int length = stm_trace_build_payload(payload, site, args, 0);
	const struct stm_trace_port *port = stm_trace_enter(channel);
	u32 id = stm_trace_admit(stm_trace_first(), channel, site);

	if (id) {
		stm_trace_put_padded(port->data, payload, length);
		stm_trace_put_trailer(port, STM_TRACE_SITE_TRAILER(id, length));
	}
	if (id && !READ_ONCE(site->trailer) &&
	    (shape ? stm_trace_has_shape(site, shape) : site->planned == STM_TRACE_PLAIN))
		WRITE_ONCE(site->trailer, STM_TRACE_SITE_TRAILER(id, shape ? 0 : length));
	stm_trace_leave();
}

/* Ends the caller's stretch with preemption off first, as this way is long. */
static noinline void stm_trace_write_any_args(struct stm_trace_channel *channel,
					      struct stm_trace_site *site, unsigned long shape,
					      const u64 *args)
{
	stm_trace_leave();
	stm_trace_plan_site(site, stm_trace_shape_size(shape));
	stm_trace_write_planned(channel, site, shape, args);
}

void stm_trace_write_args(struct stm_trace_channel *channel, struct stm_trace_site *site,
			  unsigned long shape, const u64 *args)
{
	const struct stm_trace_port *port = stm_trace_enter(channel);
	char payload[STM_TRACE_SHORT_LOG_SIZE] __uninitialized;
	u32 trailer = READ_ONCE(site->trailer);
	unsigned long length;

	length = likely(trailer) ? stm_trace_build_short_log(payload, shape, args) : 0;
	if (unlikely(!length)) {
		stm_trace_write_any_args(channel, site, shape, args);
		return;
	}
	stm_trace_put_short_log(port, trailer, payload, length);
	stm_trace_leave();
}
EXPORT_SYMBOL_GPL(stm_trace_write_args);

void stm_trace_write_site(struct stm_trace_channel *channel, struct stm_trace_site *site,
			  unsigned int size, ...)
{
	struct stm_trace_fetched fetched __uninitialized;
	va_list list;

	stm_trace_plan_site(site, size);
	va_start(list, size);
	stm_trace_fetch_args(&site->plan, list, &fetched);
	va_end(list);
	stm_trace_write_planned(channel, site, 0, fetched.args);
}
EXPORT_SYMBOL_GPL(stm_trace_write_site);

void stm_trace_trigger_on(struct stm_trace_device *stm)
{
	const struct stm_trace_port *port = stm_trace_enter_on(stm, NULL);
	const struct stm_trace_hw *hw = READ_ONCE(stm->live);
	struct stm_trace_port hardware;

	if (hw && READ_ONCE(stm->writable)) {
		stm_trace_put_last(port, stm_trace_context_on(stm),
				   STM_TRACE_TRAILER(STM_TRACE_TRIGGER, 4), stm->wide);
		/* The hardware's own trigger, for a probe or a cross trigger to act on. */
		stm_trace_port_at(hw, stm->channel_of_cpu[raw_smp_processor_id()], 0, &hardware);
		if (hw->layout->trigger)
			stm_trace_put(hardware.value_nots - hw->layout->plain + hw->layout->trigger,
				      0, 1);
		WRITE_ONCE(stm->triggered, true);
		irq_work_queue(&stm->trigger_work);
	}
	stm_trace_leave();
}

void stm_trace_trigger(void)
{
	if (static_branch_unlikely(&stm_trace_key))
		stm_trace_trigger_on(stm_trace_first());
}
EXPORT_SYMBOL_GPL(stm_trace_trigger);
