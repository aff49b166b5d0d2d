// SPDX-License-Identifier: GPL-2.0
/* ST-Ericsson's ux500 STM: STPv1, to the pads only. */
#include <linux/bitfield.h>
#include <linux/clk.h>
#include <linux/delay.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/pinctrl/consumer.h>
#include <linux/platform_device.h>
#include <linux/pm_runtime.h>
#include <linux/property.h>
#include <linux/seq_file.h>

#include "hardware.h"

#define UX500_CR 0x000
#define UX500_CR_DIVIDER GENMASK(8, 6) /* divides by 2 * (code + 1) */
#define UX500_MMC 0x008 /* bit N: master N is lossy */
#define UX500_TER 0x010 /* bit N: master N is traced */
#define UX500_PERIPHID 0xfc0 /* four bytes, 8 apart */
#define UX500_CELLID 0xfe0

#define UX500_PERIPHID_MASK 0x000fffff
#define UX500_PERIPHID_VALUE 0x00080dec
#define UX500_CELLID_VALUE 0xb105f00d

/* The wire has 8 bits for a channel; what a second block of ports does is unconfirmed. */
#define UX500_PORTS 256
#define UX500_MASTERS 0x23f
#define UX500_CPU_MASTERS 0x003
#define UX500_ALWAYS_LOSSY BIT(5) /* the PRCMU has no other mode */
#define UX500_DEFAULT_CODE 3
/* A full FIFO: 256 samples of at most 25 nibbles, at one nibble a clock. */
#define UX500_FIFO_CLOCKS (256 * 25)

struct stm_ux500 {
	struct stm_trace_hw hw;
	struct stm_trace_hw_ops ops;
	void __iomem *regs;
	struct clk *clk;
	unsigned long input_hz;
	u32 cpu_masters;
	u32 overflow_offset;
	u32 modes; /* what MMC holds, outside a guarantee */
	u32 clock_hz;
};

/* STPv1 has no marked packets: the timestamp is the mark. */
static const struct stm_trace_layout stm_ux500_layout = {
	.port_size = 16,
	.plain = 0,
	.timestamped = 8,
	.marked_timestamped = 8,
};

static struct stm_ux500 *to_ux500(struct stm_trace_hw *hw)
{
	return container_of(hw, struct stm_ux500, hw);
}

static u32 stm_ux500_rate(const struct stm_ux500 *ux, unsigned int code)
{
	return ux->input_hz / (2 * (code + 1));
}

/* The divider code of the fastest clock that is not above @hz, or one too large. */
static unsigned int stm_ux500_code(const struct stm_ux500 *ux, u32 hz)
{
	unsigned int code = 0;

	while (code <= FIELD_MAX(UX500_CR_DIVIDER) && stm_ux500_rate(ux, code) > hz)
		code++;
	return code;
}

static u32 stm_ux500_grant(struct stm_trace_hw *hw, struct stm_trace_config *config)
{
	struct stm_ux500 *ux = to_ux500(hw);
	unsigned int code = stm_ux500_code(ux, config->clock_hz);

	if (code > FIELD_MAX(UX500_CR_DIVIDER))
		return STM_TRACE_SET_CLOCK;
	/* A CPU whose master is off would lose events, and nothing could tell. */
	if (config->masters & ~(UX500_MASTERS | ux->cpu_masters) ||
	    ~config->masters & ux->cpu_masters)
		return STM_TRACE_SET_MASTERS;
	if (config->lossy_masters & (~UX500_MASTERS | ux->cpu_masters))
		return STM_TRACE_SET_LOSSY_MASTERS;
	config->clock_hz = stm_ux500_rate(ux, code);
	config->lossy_masters |= UX500_ALWAYS_LOSSY & ~ux->cpu_masters;
	return 0;
}

static int stm_ux500_enable(struct stm_trace_hw *hw, const struct stm_trace_config *config,
			    bool force_lossy)
{
	struct stm_ux500 *ux = to_ux500(hw);
	u32 control = readl(ux->regs + UX500_CR);

	ux->clock_hz = config->clock_hz;
	ux->modes = config->lossy_masters;
	if (force_lossy || config->mode == STM_TRACE_MODE_LOSSY)
		ux->modes |= ux->cpu_masters;
	u32p_replace_bits(&control, stm_ux500_code(ux, config->clock_hz), UX500_CR_DIVIDER);
	writel(control, ux->regs + UX500_CR);
	writel(ux->modes, ux->regs + UX500_MMC);
	writel(config->masters, ux->regs + UX500_TER);
	/* The ports are another region: read back, so that no store to them comes first. */
	readl(ux->regs + UX500_TER);
	return 0;
}

/* No register says that the FIFO is empty, so wait as long as a full one takes. */
static void stm_ux500_disable(struct stm_trace_hw *hw)
{
	struct stm_ux500 *ux = to_ux500(hw);
	unsigned int us = DIV_ROUND_UP_ULL((u64)UX500_FIFO_CLOCKS * USEC_PER_SEC, ux->clock_hz);

	writel(0, ux->regs + UX500_TER);
	mdelay(DIV_ROUND_UP(us, USEC_PER_MSEC));
}

static void stm_ux500_guarantee(struct stm_trace_hw *hw, bool on)
{
	struct stm_ux500 *ux = to_ux500(hw);

	writel(on ? ux->modes & ~ux->cpu_masters : ux->modes, ux->regs + UX500_MMC);
	readl(ux->regs + UX500_MMC);
}

/* We assume a sticky bit for each master, cleared by writing 1. */
static u32 stm_ux500_take_overflow(struct stm_trace_hw *hw)
{
	struct stm_ux500 *ux = to_ux500(hw);
	u32 masters = readl(ux->regs + ux->overflow_offset);

	if (masters)
		writel(masters, ux->regs + ux->overflow_offset);
	return masters;
}

static u32 stm_ux500_read_id(const struct stm_ux500 *ux, u32 offset)
{
	u32 id = 0;
	int i;

	for (i = 3; i >= 0; i--)
		id = id << 8 | readb(ux->regs + offset + 8 * i);
	return id;
}

static void stm_ux500_show_registers(struct stm_trace_hw *hw, struct seq_file *seq)
{
	struct stm_ux500 *ux = to_ux500(hw);

	seq_printf(seq, "CR           0x%08x\n", readl(ux->regs + UX500_CR));
	seq_printf(seq, "MMC          0x%08x\n", readl(ux->regs + UX500_MMC));
	seq_printf(seq, "TER          0x%08x\n", readl(ux->regs + UX500_TER));
	if (ux->ops.take_overflow)
		seq_printf(seq, "OVERFLOW     0x%08x\n", readl(ux->regs + ux->overflow_offset));
	seq_printf(seq, "PERIPHID     0x%08x\n", stm_ux500_read_id(ux, UX500_PERIPHID));
}

static int stm_ux500_connect(struct stm_trace_hw *hw)
{
	int error = pm_runtime_resume_and_get(hw->dev);

	if (error)
		return error;
	error = stm_trace_connected(hw);
	if (error)
		pm_runtime_put(hw->dev);
	return error;
}

static void stm_ux500_disconnect(struct stm_trace_hw *hw)
{
	stm_trace_disconnected(hw);
	pm_runtime_put_sync(hw->dev);
}

static const struct stm_trace_hw_ops stm_ux500_ops = {
	.connect = stm_ux500_connect,
	.disconnect = stm_ux500_disconnect,
	.enable = stm_ux500_enable,
	.disable = stm_ux500_disable,
	.grant = stm_ux500_grant,
	.guarantee = stm_ux500_guarantee,
	.show_registers = stm_ux500_show_registers,
};

static int stm_ux500_read_properties(struct stm_ux500 *ux, resource_size_t registers_size)
{
	const char *reserved_name = "stericsson,reserved-channels";
	struct device *dev = ux->hw.dev;
	int count = device_property_count_u32(dev, reserved_name);
	u32 *reserved;

	ux->cpu_masters = UX500_CPU_MASTERS;
	device_property_read_u32(dev, "stericsson,cpu-masters", &ux->cpu_masters);

	/* No public source describes this register, so it is never touched unless named. */
	if (!device_property_read_u32(dev, "stericsson,overflow-offset", &ux->overflow_offset)) {
		if (ux->overflow_offset % 4 || ux->overflow_offset <= UX500_TER ||
		    ux->overflow_offset >= registers_size)
			return dev_err_probe(dev, -EINVAL, "bad stericsson,overflow-offset\n");
		ux->ops.take_overflow = stm_ux500_take_overflow;
	}

	if (count <= 0)
		return 0;
	reserved = devm_kcalloc(dev, count, sizeof(*reserved), GFP_KERNEL);
	if (!reserved)
		return -ENOMEM;
	ux->hw.reserved_ports = reserved;
	ux->hw.reserved_count = count;
	return device_property_read_u32_array(dev, reserved_name, reserved, count);
}

static int stm_ux500_identify(struct stm_ux500 *ux, const struct resource *window)
{
	struct stm_trace_hw *hw = &ux->hw;
	u32 id = stm_ux500_read_id(ux, UX500_PERIPHID);

	if ((id & UX500_PERIPHID_MASK) != UX500_PERIPHID_VALUE ||
	    stm_ux500_read_id(ux, UX500_CELLID) != UX500_CELLID_VALUE)
		return dev_err_probe(hw->dev, -ENODEV, "unknown peripheral ID %#x\n", id);
	ux->input_hz = clk_get_rate(ux->clk);
	if (!stm_ux500_rate(ux, FIELD_MAX(UX500_CR_DIVIDER)))
		return dev_err_probe(hw->dev, -EINVAL, "its clock has no rate\n");

	hw->window_phys = window->start;
	hw->ports = min_t(u32, resource_size(window) / stm_ux500_layout.port_size, UX500_PORTS);
	hw->shared_page = true;
	hw->info.family = STM_TRACE_FAMILY_UX500;
	hw->info.store_width = 4;
	hw->info.settings = STM_TRACE_SET_MODE | STM_TRACE_SET_CLOCK | STM_TRACE_SET_MASTERS |
			    STM_TRACE_SET_LOSSY_MASTERS;
	strscpy(hw->info.model, "ST-Ericsson ux500 STM", sizeof(hw->info.model));

	hw->defaults.clock_hz = stm_ux500_rate(ux, UX500_DEFAULT_CODE);
	hw->defaults.masters = ux->cpu_masters;
	/* Tracing another processor should not be able to stall it. */
	hw->defaults.lossy_masters = UX500_MASTERS & ~ux->cpu_masters;
	return 0;
}

static int stm_ux500_probe(struct platform_device *pdev)
{
	struct device *dev = &pdev->dev;
	struct stm_ux500 *ux = devm_kzalloc(dev, sizeof(*ux), GFP_KERNEL);
	struct resource *registers, *window;
	int error;

	if (!ux)
		return -ENOMEM;
	ux->ops = stm_ux500_ops;
	ux->hw.ops = &ux->ops;
	ux->hw.layout = &stm_ux500_layout;
	ux->hw.dev = dev;
	dev_set_drvdata(dev, &ux->hw);

	registers = platform_get_resource_byname(pdev, IORESOURCE_MEM, "stm-base");
	ux->regs = devm_ioremap_resource(dev, registers);
	if (IS_ERR(ux->regs))
		return PTR_ERR(ux->regs);
	window = platform_get_resource_byname(pdev, IORESOURCE_MEM, "stm-stimulus-base");
	ux->hw.window = devm_ioremap_resource(dev, window);
	if (IS_ERR(ux->hw.window))
		return PTR_ERR(ux->hw.window);
	ux->clk = devm_clk_get_enabled(dev, "stm");
	if (IS_ERR(ux->clk))
		return dev_err_probe(dev, PTR_ERR(ux->clk), "no clock\n");

	error = stm_ux500_read_properties(ux, resource_size(registers)) ?:
			stm_ux500_identify(ux, window);
	if (error)
		return error;

	stm_trace_runtime_pm_on(dev);
	error = stm_trace_add(&ux->hw);
	if (error)
		stm_trace_runtime_pm_off(dev);
	else
		pm_runtime_put(dev);
	return error;
}

static void stm_ux500_remove(struct platform_device *pdev)
{
	struct stm_trace_hw *hw = platform_get_drvdata(pdev);

	pm_runtime_get_sync(&pdev->dev);
	stm_trace_quiesce(hw);
	stm_trace_remove(hw);
	pinctrl_pm_select_sleep_state(&pdev->dev);
	stm_trace_runtime_pm_off(&pdev->dev);
}
DEFINE_PLATFORM_REMOVE(stm_ux500_remove);

/* The pads are shared with a keypad or an SD card, which have them back between recordings. */
static int stm_ux500_runtime_suspend(struct device *dev)
{
	int error = pinctrl_pm_select_sleep_state(dev);

	if (!error)
		clk_disable_unprepare(to_ux500(dev_get_drvdata(dev))->clk);
	return error;
}

static int stm_ux500_runtime_resume(struct device *dev)
{
	struct stm_ux500 *ux = to_ux500(dev_get_drvdata(dev));
	int error = clk_prepare_enable(ux->clk);

	if (error)
		return error;
	error = pinctrl_pm_select_default_state(dev);
	if (error)
		clk_disable_unprepare(ux->clk);
	return error;
}

static const struct dev_pm_ops stm_ux500_pm_ops = {
	SYSTEM_SLEEP_PM_OPS(stm_trace_suspend, stm_trace_resume)
		RUNTIME_PM_OPS(stm_ux500_runtime_suspend, stm_ux500_runtime_resume, NULL)
};

static const struct of_device_id stm_ux500_ids[] = { { .compatible = "stericsson,db8500-stm" },
						     {} };
MODULE_DEVICE_TABLE(of, stm_ux500_ids);

static struct platform_driver stm_ux500_driver = {
	.driver = {
		.name = "stm_trace_ux500",
		.of_match_table = stm_ux500_ids,
		.pm = pm_ptr(&stm_ux500_pm_ops),
	},
	.probe = stm_ux500_probe,
	.remove = PLATFORM_REMOVE(stm_ux500_remove),
};

int __init stm_trace_ux500_init(void)
{
	return platform_driver_register(&stm_ux500_driver);
}

void stm_trace_ux500_exit(void)
{
	platform_driver_unregister(&stm_ux500_driver);
}
