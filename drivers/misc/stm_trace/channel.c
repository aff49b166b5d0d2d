// SPDX-License-Identifier: GPL-2.0
/* A channel's addresses and tenants, and the channels that the kernel itself writes. */
#include <linux/slab.h>

#include "client.h"

/* Where stores go while nothing is recording. */
static u64 stm_trace_void;
#define STM_TRACE_VOID ((void __force __iomem *)&stm_trace_void)
const struct stm_trace_port stm_trace_void_port = { STM_TRACE_VOID, STM_TRACE_VOID, STM_TRACE_VOID,
						    STM_TRACE_VOID };

/* Offsets from the start of a channel. */
void stm_trace_port_offsets(const struct stm_trace_device *stm, const struct stm_trace_hw *hw,
			    unsigned int flags, struct stm_trace_slot *offsets)
{
	const struct stm_trace_layout *layout = hw->layout;
	u32 records = stm_trace_is_lossy(stm, flags) ? layout->lossy : 0;
	u32 values = records + layout->port_size;

	offsets->data = records + layout->plain;
	offsets->mark = records + layout->marked_timestamped;
	offsets->value = values + layout->timestamped;
	offsets->value_nots = values + layout->plain;
}

void stm_trace_port_at(const struct stm_trace_hw *hw, unsigned int channel, unsigned int flags,
		       struct stm_trace_port *port)
{
	void __iomem *base = STM_TRACE_VOID;
	struct stm_trace_slot offsets = {};

	if (hw) {
		base = hw->window + channel * 2 * hw->layout->port_size;
		stm_trace_port_offsets(hw->stm, hw, flags, &offsets);
	}
	WRITE_ONCE(port->data, base + offsets.data);
	WRITE_ONCE(port->mark, base + offsets.mark);
	WRITE_ONCE(port->value, base + offsets.value);
	WRITE_ONCE(port->value_nots, base + offsets.value_nots);
}

int stm_trace_check_channel(const struct stm_trace_device *stm, const char *name,
			    unsigned int flags)
{
	if (!name || !*name || flags > STM_TRACE_CHANNEL_GUARANTEED)
		return -EINVAL;
	if (strnlen(name, STM_TRACE_NAME_SIZE) == STM_TRACE_NAME_SIZE)
		return -ENAMETOOLONG;
	if (flags && !(stm->info.flags & STM_TRACE_INFO_CHANNEL_MODES))
		return -EOPNOTSUPP;
	return 0;
}

static void stm_trace_send_reset(struct stm_trace_device *stm, const struct stm_trace_owner *owner,
				 u32 id)
{
	struct stm_trace_reset reset = {
		.version = STM_TRACE_RECORD_VERSION,
		.flags = owner->flags,
		.channel = owner->channel,
		.owner = id,
	};

	stm_trace_guarantee(stm, true);
	stm_trace_send(stm, owner->channel, STM_TRACE_RESET, &reset, sizeof(reset));
	stm_trace_guarantee(stm, false);
}

/* Before the tenant can write. It keeps its ID across a suspend, so that its slices pair. */
void stm_trace_tenant_enter(struct stm_trace_device *stm, struct stm_trace_tenant *tenant)
{
	if (tenant->recording != stm->recording_id) {
		tenant->recording = stm->recording_id;
		tenant->owner.id = ++stm->last_owner;
		tenant->owner.since_ns = ktime_get_boottime_ns();
		stm_trace_note(stm, STM_TRACE_OWNER, &tenant->owner, sizeof(tenant->owner));
	}
	stm_trace_send_reset(stm, &tenant->owner, tenant->owner.id);
}

/* After its last store. */
void stm_trace_tenant_leave(struct stm_trace_device *stm, struct stm_trace_tenant *tenant)
{
	if (tenant->recording == stm->recording_id)
		stm_trace_send_reset(stm, &tenant->owner, 0);
	tenant->recording = 0;
}

static void stm_trace_kernel_channel_point(struct stm_trace_kernel_channel *channel,
					   const struct stm_trace_hw *hw)
{
	const struct stm_trace_owner *owner = &channel->tenant.owner;

	if (hw)
		stm_trace_port_at(hw, owner->channel, owner->flags, &channel->port);
	/* A writer that finds the port finds it filled in. */
	smp_store_release(&channel->handle->port, hw ? &channel->port : &stm_trace_void_port);
}

/* With @handle NULL, writers use the channel's own. */
static struct stm_trace_kernel_channel *stm_trace_kernel_channel_add(
	struct stm_trace_device *stm, enum stm_trace_owner_kind kind, const char *name,
	unsigned int flags, unsigned int cpu, struct stm_trace_channel *handle)
{
	struct stm_trace_kernel_channel *channel = kzalloc(sizeof(*channel), GFP_KERNEL);
	struct stm_trace_owner *owner;
	int number;

	if (!channel)
		return ERR_PTR(-ENOMEM);

	mutex_lock(&stm->lock);
	number = stm_trace_claim_channels(stm, 1);
	if (number < 0) {
		mutex_unlock(&stm->lock);
		kfree(channel);
		return ERR_PTR(number);
	}
	owner = &channel->tenant.owner;
	owner->channel = number;
	owner->kind = kind;
	owner->flags = flags;
	owner->tid = cpu;
	strscpy_pad(owner->name, name, sizeof(owner->name));
	channel->handle = handle ?: &channel->channel;
	list_add_tail(&channel->list, &stm->kernel_channels);
	if (stm->live)
		stm_trace_tenant_enter(stm, &channel->tenant);
	stm_trace_kernel_channel_point(channel, stm->live);
	mutex_unlock(&stm->lock);
	return channel;
}

int stm_trace_kernel_channels_init(struct stm_trace_device *stm)
{
	struct stm_trace_kernel_channel *channel;
	unsigned int i;

	stm->channel_of_cpu = kcalloc(nr_cpu_ids, sizeof(*stm->channel_of_cpu), GFP_KERNEL);
	if (!stm->channel_of_cpu)
		return -ENOMEM;
	channel = stm_trace_kernel_channel_add(stm, STM_TRACE_OWNER_DRIVER, "stm_trace",
					       STM_TRACE_CHANNEL_GUARANTEED, 0, NULL);
	if (IS_ERR(channel))
		return PTR_ERR(channel);
	stm->driver_channel = channel->tenant.owner.channel;

	for_each_possible_cpu(i) {
		channel = stm_trace_kernel_channel_add(stm, STM_TRACE_OWNER_CPU, "kernel", 0, i,
						       &per_cpu_ptr(stm->cpus, i)->channel);
		if (IS_ERR(channel))
			return PTR_ERR(channel);
		stm->channel_of_cpu[i] = channel->tenant.owner.channel;
	}

	/* Long records can do without the pool; on a small STM, threads need the channels more. */
	stm->pool_busy = ~0UL;
	for (i = 0; i < STM_TRACE_POOL_SIZE && stm_trace_map_unclaimed(&stm->map) >= 64; i++) {
		channel = stm_trace_kernel_channel_add(stm, STM_TRACE_OWNER_POOL, "kernel", 0, 0,
						       NULL);
		if (IS_ERR(channel))
			return PTR_ERR(channel);
		stm->pool[i] = &channel->channel;
		clear_bit(i, &stm->pool_busy);
	}
	return 0;
}

void stm_trace_kernel_channels_destroy(struct stm_trace_device *stm)
{
	struct stm_trace_kernel_channel *channel, *next;

	list_for_each_entry_safe(channel, next, &stm->kernel_channels, list)
		kfree(channel);
	kfree(stm->channel_of_cpu);
}

void stm_trace_kernel_channels_announce(struct stm_trace_device *stm)
{
	struct stm_trace_kernel_channel *channel;

	list_for_each_entry(channel, &stm->kernel_channels, list)
		stm_trace_tenant_enter(stm, &channel->tenant);
}

/* Points every kernel writer at @hw, in the present mode, or with NULL away from it. */
void stm_trace_kernel_channels_point(struct stm_trace_device *stm, const struct stm_trace_hw *hw)
{
	struct stm_trace_kernel_channel *channel;

	list_for_each_entry(channel, &stm->kernel_channels, list)
		stm_trace_kernel_channel_point(channel, hw);
}

static struct stm_trace_channel *stm_trace_channel_new(enum stm_trace_owner_kind kind,
						       const char *name, unsigned int flags,
						       unsigned int cpu)
{
	struct stm_trace_device *stm = stm_trace_device(0);
	struct stm_trace_kernel_channel *channel;
	int error = stm ? stm_trace_check_channel(stm, name, flags) : -ENODEV;

	if (error)
		return ERR_PTR(error);
	channel = stm_trace_kernel_channel_add(stm, kind, name, flags, cpu, NULL);
	return IS_ERR(channel) ? ERR_CAST(channel) : &channel->channel;
}

struct stm_trace_channel *stm_trace_channel_alloc(const char *name, unsigned int flags)
{
	return stm_trace_channel_new(STM_TRACE_OWNER_KERNEL, name, flags, 0);
}
EXPORT_SYMBOL_GPL(stm_trace_channel_alloc);

struct stm_trace_channel *stm_trace_source_channel(const char *name, unsigned int cpu)
{
	return stm_trace_channel_new(STM_TRACE_OWNER_SOURCE, name, 0, cpu);
}
EXPORT_SYMBOL_GPL(stm_trace_source_channel);

void stm_trace_channel_free(struct stm_trace_channel *handle)
{
	struct stm_trace_device *stm = stm_trace_device(0);
	struct stm_trace_kernel_channel *channel;

	if (IS_ERR_OR_NULL(handle))
		return;
	channel = container_of(handle, struct stm_trace_kernel_channel, channel);
	mutex_lock(&stm->lock);
	list_del(&channel->list);
	stm_trace_tenant_leave(stm, &channel->tenant);
	stm_trace_release_channels(stm, channel->tenant.owner.channel, 1);
	mutex_unlock(&stm->lock);
	kfree(channel);
}
EXPORT_SYMBOL_GPL(stm_trace_channel_free);
