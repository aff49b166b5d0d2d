// SPDX-License-Identifier: GPL-2.0
/* Programs Arm's CoreSight STM and STM-500. */
#include <linux/bitfield.h>
#include <linux/coresight.h>
#include <linux/iopoll.h>
#include <linux/property.h>
#include <linux/seq_file.h>

#include "coresight.h"
#include "coresight_regs.h"

#define STM_DEFAULT_SYNC_PERIOD 1024
#define STM_MIN_SYNC_PERIOD 128
/* The FIFO drains at the port's rate, which may be slow. */
#define STM_DRAIN_TIMEOUT_US 100000

static const struct stm_trace_layout stm_coresight_layout = {
	.port_size = STM_PORT_SIZE,
	.plain = STM_PORT_DATA | STM_PORT_UNMARKED | STM_PORT_UNTIMED,
	.timestamped = STM_PORT_DATA | STM_PORT_UNMARKED,
	.marked_timestamped = STM_PORT_DATA,
	.trigger = STM_PORT_TRIGGER,
	.lossy = STM_PORT_INVARIANT,
};

static u32 stm_read(const struct stm_coresight *cs, u32 reg)
{
	return readl_relaxed(cs->regs + reg);
}

static void stm_write(const struct stm_coresight *cs, u32 reg, u32 value)
{
	writel_relaxed(value, cs->regs + reg);
}

static void stm_set_locked(const struct stm_coresight *cs, bool locked)
{
	/* Keeps register and stimulus writes on their own sides of the change. */
	mb();
	stm_write(cs, STM_LAR, locked ? 0 : STM_LAR_KEY);
	/* As above. */
	mb();
}

/* With non-invasive debug denied, stores succeed and produce nothing. */
static bool stm_check_denied(struct stm_coresight *cs)
{
	bool denied = FIELD_GET(STM_AUTHSTATUS_NSNID, stm_read(cs, STM_AUTHSTATUS)) ==
		      STM_AUTHSTATUS_DENIED;

	cs->hw.info.flags &= ~STM_TRACE_INFO_DEBUG_DENIED;
	if (denied)
		cs->hw.info.flags |= STM_TRACE_INFO_DEBUG_DENIED;
	return denied;
}

static void stm_program_hw_events(struct stm_coresight *cs, const struct stm_trace_config *config)
{
	unsigned int bank, banks = DIV_ROUND_UP(cs->hw.info.hw_events, 32);

	if (!banks)
		return;
	for (bank = 0; bank < banks; bank++) {
		if (banks > 1)
			stm_write(cs, STM_HEBSR, bank);
		stm_write(cs, STM_HEER, config->hw_events >> 32 * bank);
		stm_write(cs, STM_HETER, config->hw_triggers >> 32 * bank);
	}
	if (cs->mux_bits)
		stm_write(cs, STM_HEEXTMUXR, config->hw_event_mux);
	stm_write(cs, STM_HEMCR,
		  config->hw_events ? STM_HEMCR_EN | STM_HEMCR_ERRDETECT | STM_HEMCR_ATBTRIGEN : 0);
}

static u32 stm_sync_register(u32 period)
{
	if (period <= STM_SYNCR_COUNT)
		return period;
	return STM_SYNCR_MODE | FIELD_PREP(STM_SYNCR_EXPONENT, ilog2(period));
}

static int stm_coresight_enable(struct stm_trace_hw *hw, const struct stm_trace_config *config,
				bool force_lossy)
{
	struct stm_coresight *cs = to_coresight(hw);
	u32 control = FIELD_PREP(STM_TCSR_TRACEID, hw->info.trace_id) | STM_TCSR_TSEN;

	if (stm_check_denied(cs))
		return -EACCES;
	if (force_lossy && !cs->has_override)
		return -EOPNOTSUPP;

	stm_set_locked(cs, false);
	if (!(stm_read(cs, STM_TCSR) & STM_TCSR_EN)) {
		stm_write(cs, STM_SPER, 0);
		stm_write(cs, STM_SPSCR, 0);
		stm_write(cs, STM_SPMSCR, 0);
		stm_write(cs, STM_TCSR, control);
	}
	if (cs->has_override) {
		stm_write(cs, STM_SPMOVERRIDER, 0);
		stm_write(cs, STM_SPOVERRIDER, force_lossy ? STM_SPOVERRIDER_INVARIANT : 0);
	}
	/* Without priority, a busy STM would put off the sync that a wrapped buffer needs. */
	stm_write(cs, STM_AUXCR, stm_read(cs, STM_AUXCR) | STM_AUXCR_ASYNCPE);
	stm_write(cs, STM_SYNCR, stm_sync_register(config->sync_period));
	stm_write(cs, STM_TSFREQR, config->timestamp_hz);
	stm_write(cs, STM_SPTER, config->port_triggers);
	stm_write(cs, STM_SPTRIGCSR, STM_SPTRIGCSR_ATBTRIGEN_TE | STM_SPTRIGCSR_ATBTRIGEN_DIR);
	stm_program_hw_events(cs, config);
	stm_write(cs, STM_SPER, ~0);
	/* Compression stays off: it would lose the size of each store. */
	stm_write(cs, STM_TCSR, control | STM_TCSR_EN);
	stm_set_locked(cs, true);
	return 0;
}

/* A read of any port returns after the stores before it. */
static void stm_coresight_settle(struct stm_trace_hw *hw)
{
	readl(hw->window);
}

static void stm_coresight_disable(struct stm_trace_hw *hw)
{
	struct stm_coresight *cs = to_coresight(hw);
	u32 status;

	stm_coresight_settle(hw);
	stm_set_locked(cs, false);
	stm_write(cs, STM_TCSR, stm_read(cs, STM_TCSR) & ~STM_TCSR_EN);
	stm_write(cs, STM_SPER, 0);
	if (hw->info.hw_events)
		stm_write(cs, STM_HEMCR, 0);
	/* Whoever drives the STM next may not know of the override. */
	if (cs->has_override)
		stm_write(cs, STM_SPOVERRIDER, 0);
	stm_set_locked(cs, true);

	if (readl_relaxed_poll_timeout_atomic(cs->regs + STM_TCSR, status,
					      !(status & STM_TCSR_BUSY), 10, STM_DRAIN_TIMEOUT_US))
		dev_err(hw->dev, "still busy after the stop: the last events may be missing\n");
}

static u32 stm_coresight_grant(struct stm_trace_hw *hw, struct stm_trace_config *config)
{
	u64 events = hw->info.hw_events ? GENMASK_ULL(hw->info.hw_events - 1, 0) : 0;

	if (config->hw_events & ~events)
		return STM_TRACE_SET_HW_EVENTS;
	if (config->hw_triggers & ~events)
		return STM_TRACE_SET_HW_TRIGGERS;
	if (config->hw_event_mux >> to_coresight(hw)->mux_bits)
		return STM_TRACE_SET_HW_EVENT_MUX;
	if (config->sync_period < STM_MIN_SYNC_PERIOD || config->sync_period > STM_SYNCR_MAX_PERIOD)
		return STM_TRACE_SET_SYNC_PERIOD;

	if (config->sync_period > STM_SYNCR_COUNT)
		config->sync_period = rounddown_pow_of_two(config->sync_period);
	else
		config->sync_period = round_down(config->sync_period, STM_SYNCR_STEP);
	return 0;
}

/* Any write to this register asks for a sync sequence. */
static void stm_coresight_sync(struct stm_trace_hw *hw)
{
	struct stm_coresight *cs = to_coresight(hw);

	stm_set_locked(cs, false);
	stm_write(cs, STM_TSFREQR, stm_read(cs, STM_TSFREQR));
	stm_set_locked(cs, true);
}

/* clang-format off */
#define STM_REGISTER(name, setting) { #name, STM_##name, setting }
/* clang-format on */

static void stm_coresight_show_registers(struct stm_trace_hw *hw, struct seq_file *seq)
{
	static const struct {
		const char *name;
		u16 offset;
		u16 needs;
	} registers[] = {
		STM_REGISTER(TCSR, 0),
		STM_REGISTER(SPER, 0),
		STM_REGISTER(SPTER, 0),
		STM_REGISTER(SPSCR, 0),
		STM_REGISTER(SPMSCR, 0),
		STM_REGISTER(SPOVERRIDER, 0),
		STM_REGISTER(SPTRIGCSR, 0),
		STM_REGISTER(TSFREQR, 0),
		STM_REGISTER(SYNCR, 0),
		STM_REGISTER(AUXCR, 0),
		STM_REGISTER(HEMCR, STM_TRACE_SET_HW_EVENTS),
		STM_REGISTER(HEER, STM_TRACE_SET_HW_EVENTS),
		STM_REGISTER(HETER, STM_TRACE_SET_HW_EVENTS),
		STM_REGISTER(HEMASTR, STM_TRACE_SET_HW_EVENTS),
		STM_REGISTER(HEEXTMUXR, STM_TRACE_SET_HW_EVENT_MUX),
		STM_REGISTER(HEFEAT1R, 0),
		STM_REGISTER(FEAT1R, 0),
		STM_REGISTER(FEAT2R, 0),
		STM_REGISTER(FEAT3R, 0),
		STM_REGISTER(AUTHSTATUS, 0),
		STM_REGISTER(DEVID, 0),
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(registers); i++)
		if (!(registers[i].needs & ~hw->info.settings))
			seq_printf(seq, "%-12s 0x%08x\n", registers[i].name,
				   stm_read(to_coresight(hw), registers[i].offset));
}

/* The CoreSight core counts these, opens the path and calls the source's operations below. */
static int stm_coresight_connect(struct stm_trace_hw *hw)
{
	int error = coresight_enable_sysfs(hw->coresight);

	/* It has found a sink, so this means that it had no memory to list the path. */
	if (error == -ENODEV)
		return -ENOMEM;
	/* That is all that the core says when it finds no enabled sink. */
	return error == -EINVAL ? -ENOLINK : error;
}

static void stm_coresight_disconnect(struct stm_trace_hw *hw)
{
	coresight_disable_sysfs(hw->coresight);
}

static const struct stm_trace_hw_ops stm_coresight_hw_ops = {
	.connect = stm_coresight_connect,
	.disconnect = stm_coresight_disconnect,
	.enable = stm_coresight_enable,
	.disable = stm_coresight_disable,
	.grant = stm_coresight_grant,
	.sync = stm_coresight_sync,
	.settle = stm_coresight_settle,
	.show_registers = stm_coresight_show_registers,
};

void stm_coresight_identify(struct stm_coresight *cs, resource_size_t window_size)
{
	struct stm_trace_hw *hw = &cs->hw;
	struct stm_trace_info *info = &hw->info;
	u32 events = stm_read(cs, STM_HEFEAT1R);
	u32 features = stm_read(cs, STM_FEAT2R);
	u32 announced = FIELD_GET(STM_DEVID_PORTS, stm_read(cs, STM_DEVID)) ?: 32;

	hw->ops = &stm_coresight_hw_ops;
	hw->layout = &stm_coresight_layout;
	/* Many SoCs map far fewer ports than the STM announces. */
	hw->ports =
		min_t(resource_size_t, min(announced, STM_MAX_PORTS), window_size / STM_PORT_SIZE);
	cs->has_override = features & STM_FEAT2R_SPOVERRIDE;

	info->family = STM_TRACE_FAMILY_CORESIGHT;
	info->flags = STM_TRACE_INFO_TIMESTAMPS | STM_TRACE_INFO_CHANNEL_MODES;
	info->settings = STM_TRACE_SET_MODE | STM_TRACE_SET_PORT_TRIGGERS |
			 STM_TRACE_SET_SYNC_PERIOD | STM_TRACE_SET_TIMESTAMP_HZ;
	info->store_width = FIELD_GET(STM_FEAT2R_DSIZE, features) ? 8 : 4;
	info->class_ports = stm_trace_class_ports(hw->ports, STM_PORT_SIZE);
	info->hw_events = min_t(u32, FIELD_GET(STM_HEFEAT1R_NUMHE, events), 64);
	strscpy(info->model, info->store_width == 8 ? "CoreSight STM-500" : "CoreSight STM",
		sizeof(info->model));
	if (info->hw_events) {
		info->settings |= STM_TRACE_SET_HW_EVENTS | STM_TRACE_SET_HW_TRIGGERS;
		hw->hw_event_master = FIELD_GET(STM_HEMASTR_MASTER, stm_read(cs, STM_HEMASTR));
	}
	if (FIELD_GET(STM_HEFEAT1R_MUX, events) == STM_HEFEAT1R_MUX_8_BITS) {
		info->settings |= STM_TRACE_SET_HW_EVENT_MUX;
		cs->mux_bits = 8;
	}

	hw->defaults.sync_period = STM_DEFAULT_SYNC_PERIOD;
	device_property_read_u32(hw->dev, "arm,timestamp-frequency", &hw->defaults.timestamp_hz);
	if (stm_check_denied(cs))
		dev_notice(hw->dev, "debug authentication denies tracing\n");
}
