/* SPDX-License-Identifier: GPL-2.0 */
/* What a hardware family gives the core, and what it may ask of it. */
#ifndef STM_TRACE_HARDWARE_H
#define STM_TRACE_HARDWARE_H

#include <linux/device.h>
#include <linux/pm_runtime.h>
#include <linux/stm_trace_source.h>

struct seq_file;
struct stm_trace_device;
struct stm_trace_hw;

/* Offsets in a port. A family that lacks the last two leaves them 0. */
struct stm_trace_layout {
	u32 port_size;
	u32 plain;
	u32 timestamped;
	u32 marked_timestamped;
	u32 trigger;
	u32 lossy; /* added to any of the above */
};

/**
 * struct stm_trace_hw_ops - a family's operations
 * @connect: powers the STM and opens its way out, then calls stm_trace_connected()
 * @disconnect: undoes one @connect; the last calls stm_trace_disconnected() first
 * @enable: programs the STM from the configuration and starts it; also called on
 *	a running STM, when the configuration has changed
 * @disable: lets every earlier store out, and stops the STM
 * @grant: rounds a configuration to what the part can do, or returns the
 *	STM_TRACE_SET_* bit of a value that it cannot take
 * @sync: optional; sends a sync sequence
 * @settle: optional; returns once this CPU's stores have reached the STM
 * @guarantee: optional; makes the CPUs' stores wait for room until called with
 *	false, on a part whose mode does not depend on the address
 * @take_overflow: optional; reads and clears the masters that have lost data
 * @show_registers: prints them, with the power on
 *
 * All but the first two run under the device's lock, or after a panic.
 */
struct stm_trace_hw_ops {
	int (*connect)(struct stm_trace_hw *hw);
	void (*disconnect)(struct stm_trace_hw *hw);
	int (*enable)(struct stm_trace_hw *hw, const struct stm_trace_config *config,
		      bool force_lossy);
	void (*disable)(struct stm_trace_hw *hw);
	u32 (*grant)(struct stm_trace_hw *hw, struct stm_trace_config *config);
	void (*sync)(struct stm_trace_hw *hw);
	void (*settle)(struct stm_trace_hw *hw);
	void (*guarantee)(struct stm_trace_hw *hw, bool on);
	u32 (*take_overflow)(struct stm_trace_hw *hw);
	void (*show_registers)(struct stm_trace_hw *hw, struct seq_file *seq);
};

/* A bound STM. The family fills in everything but @stm before stm_trace_add(). */
struct stm_trace_hw {
	struct device *dev;
	const struct stm_trace_hw_ops *ops;
	const struct stm_trace_layout *layout;
	struct stm_trace_device *stm;
	struct coresight_device *coresight; /* if it is one */
	void __iomem *window;
	phys_addr_t window_phys;
	u32 ports;
	u32 hw_event_master;
	/* Ports that other processors write. */
	const u32 *reserved_ports;
	unsigned int reserved_count;
	/* The whole window is one page, so mappings cannot keep processes apart. */
	bool shared_page;
	/* Its family, flags, settings, store_width, class_ports, hw_events, trace_id and names. */
	struct stm_trace_info info;
	/* For the first binding; the settings of an earlier one stay. */
	struct stm_trace_config defaults;
};

int stm_trace_add(struct stm_trace_hw *hw);
/* Ends the recording and refuses new ones. The family then drops what connections remain. */
void stm_trace_quiesce(struct stm_trace_hw *hw);
void stm_trace_remove(struct stm_trace_hw *hw);

/* If the core did not ask for the connection, this also starts a recording. */
int stm_trace_connected(struct stm_trace_hw *hw);
void stm_trace_disconnected(struct stm_trace_hw *hw);

/* System sleep callbacks, for a device whose driver data is its struct stm_trace_hw. */
int stm_trace_suspend(struct device *dev);
int stm_trace_resume(struct device *dev);

/* For a platform device, what the AMBA bus does around a binding: it starts active and held. */
static inline void stm_trace_runtime_pm_on(struct device *dev)
{
	pm_runtime_get_noresume(dev);
	pm_runtime_set_active(dev);
	pm_runtime_enable(dev);
}

static inline void stm_trace_runtime_pm_off(struct device *dev)
{
	pm_runtime_disable(dev);
	pm_runtime_set_suspended(dev);
	pm_runtime_put_noidle(dev);
}

/* Linux's stm class, on the ports below info.class_ports. */
#if IS_REACHABLE(CONFIG_STM) && IS_REACHABLE(CONFIG_CORESIGHT)
u32 stm_trace_class_ports(u32 ports, u32 port_size);
int stm_trace_class_attach(struct stm_trace_hw *hw);
void stm_trace_class_detach(struct stm_trace_hw *hw);
void stm_trace_class_destroy(struct stm_trace_device *stm);
#else
static inline u32 stm_trace_class_ports(u32 ports, u32 port_size)
{
	return 0;
}

static inline int stm_trace_class_attach(struct stm_trace_hw *hw)
{
	return 0;
}

static inline void stm_trace_class_detach(struct stm_trace_hw *hw)
{
}

static inline void stm_trace_class_destroy(struct stm_trace_device *stm)
{
}
#endif

int stm_trace_coresight_init(void);
void stm_trace_coresight_exit(void);
int stm_trace_ux500_init(void);
void stm_trace_ux500_exit(void);

#endif
