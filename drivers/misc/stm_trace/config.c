// SPDX-License-Identifier: GPL-2.0
/* What a device is, and how it is set. */
#include "client.h"

#define STM_TRACE_SETTING(bit, field)                                \
	{                                                            \
		bit, offsetof(struct stm_trace_config, field),       \
			sizeof_field(struct stm_trace_config, field) \
	}

static const struct {
	u32 bit;
	u8 offset;
	u8 size;
} stm_trace_settings[] = {
	STM_TRACE_SETTING(STM_TRACE_SET_MODE, mode),
	STM_TRACE_SETTING(STM_TRACE_SET_CLOCK, clock_hz),
	STM_TRACE_SETTING(STM_TRACE_SET_MASTERS, masters),
	STM_TRACE_SETTING(STM_TRACE_SET_LOSSY_MASTERS, lossy_masters),
	STM_TRACE_SETTING(STM_TRACE_SET_HW_EVENTS, hw_events),
	STM_TRACE_SETTING(STM_TRACE_SET_HW_TRIGGERS, hw_triggers),
	STM_TRACE_SETTING(STM_TRACE_SET_HW_EVENT_MUX, hw_event_mux),
	STM_TRACE_SETTING(STM_TRACE_SET_PORT_TRIGGERS, port_triggers),
	STM_TRACE_SETTING(STM_TRACE_SET_SYNC_PERIOD, sync_period),
	STM_TRACE_SETTING(STM_TRACE_SET_TIMESTAMP_HZ, timestamp_hz),
};

void stm_trace_query(struct stm_trace_device *stm, struct stm_trace_info *info)
{
	mutex_lock(&stm->lock);
	*info = stm->hw ? stm->hw->info : stm->info;
	info->abi_version = STM_TRACE_ABI_VERSION;
	info->record_version = STM_TRACE_RECORD_VERSION;
	info->channels = stm->map.size - stm->first_channel;
	info->free_channels = stm_trace_map_unclaimed(&stm->map);
	info->ports_size = stm->client_pages * PAGE_SIZE;
	info->window_size = stm->window_size;
	if (stm->recording)
		info->flags |= STM_TRACE_INFO_RECORDING;
	if (stm->forced_lossy)
		info->flags |= STM_TRACE_INFO_FORCED_LOSSY;
	if (stm->holder) {
		info->recorder_pid = stm->holder_pid;
		strscpy_pad(info->recorder, stm->holder_comm, sizeof(info->recorder));
	}
	mutex_unlock(&stm->lock);
}

int stm_trace_read_config(struct stm_trace_device *stm, struct stm_trace_config *config)
{
	int error;

	mutex_lock(&stm->lock);
	*config = stm->config;
	error = stm->hw ? 0 : -ENODEV;
	mutex_unlock(&stm->lock);
	return error;
}

static int stm_trace_grant(struct stm_trace_device *stm, struct stm_trace_config *request,
			   struct stm_trace_config *granted)
{
	unsigned int i;

	if (!stm->hw)
		return -ENODEV;
	request->refused = request->set & ~stm->info.settings;
	request->refused &= -request->refused;
	if (request->refused)
		return -EOPNOTSUPP;

	*granted = stm->config;
	for (i = 0; i < ARRAY_SIZE(stm_trace_settings); i++)
		if (request->set & stm_trace_settings[i].bit)
			memcpy((u8 *)granted + stm_trace_settings[i].offset,
			       (u8 *)request + stm_trace_settings[i].offset,
			       stm_trace_settings[i].size);

	if (granted->mode > STM_TRACE_MODE_LOSSY)
		request->refused = STM_TRACE_SET_MODE;
	else
		request->refused = stm->hw->ops->grant(stm->hw, granted);
	return request->refused ? -ERANGE : 0;
}

static int stm_trace_apply(struct stm_trace_device *stm, const struct stm_trace_config *granted)
{
	bool mode_changed = stm->config.mode != granted->mode;
	int error;

	/* The decoder must know that stores can be lost before the first one is. */
	if (stm->recording && granted->mode == STM_TRACE_MODE_LOSSY && !stm->was_lossy) {
		stm->was_lossy = true;
		stm_trace_send_state(stm, STM_TRACE_PHASE_RUNNING);
	}
	if (stm->powered) {
		error = stm->hw->ops->enable(stm->hw, granted, stm->forced_lossy);
		if (error)
			return error;
	}
	stm->config = *granted;
	if (stm->live && mode_changed) {
		stm_trace_kernel_channels_point(stm, stm->hw);
		stm_trace_clients_invite(stm);
	}
	return 0;
}

int stm_trace_configure(struct stm_trace_device *stm, struct stm_trace_config *config)
{
	struct stm_trace_config granted;
	u32 set = config->set;
	int error;

	config->refused = 0;
	if (set & ~STM_TRACE_SET_ALL || memchr_inv(config->reserved, 0, sizeof(config->reserved)))
		return -EINVAL;

	mutex_lock(&stm->lock);
	error = stm_trace_grant(stm, config, &granted) ?: stm_trace_apply(stm, &granted);
	mutex_unlock(&stm->lock);
	if (error)
		return error;
	*config = granted;
	config->set = set;
	return 0;
}

int stm_trace_get_info(struct stm_trace_info *info)
{
	struct stm_trace_device *stm = stm_trace_device(0);

	if (!stm)
		return -ENODEV;
	stm_trace_query(stm, info);
	return 0;
}
EXPORT_SYMBOL_GPL(stm_trace_get_info);

int stm_trace_get_config(struct stm_trace_config *config)
{
	struct stm_trace_device *stm = stm_trace_device(0);

	return stm ? stm_trace_read_config(stm, config) : -ENODEV;
}
EXPORT_SYMBOL_GPL(stm_trace_get_config);

int stm_trace_set_config(struct stm_trace_config *config)
{
	struct stm_trace_device *stm = stm_trace_device(0);

	return stm ? stm_trace_configure(stm, config) : -ENODEV;
}
EXPORT_SYMBOL_GPL(stm_trace_set_config);
