// SPDX-License-Identifier: GPL-2.0
/* Binds a CoreSight STM, on the AMBA bus or through ACPI, as a source for Linux's sinks. */
#include <linux/amba/bus.h>
#include <linux/clk.h>
#include <linux/coresight.h>
#include <linux/mod_devicetable.h>
#include <linux/module.h>
#include <linux/of_address.h>
#include <linux/platform_device.h>
#include <linux/pm_runtime.h>
#include <linux/slab.h>

#include "coresight.h"

DEFINE_CS_NAMES(stm_coresight_names, "stm");

/* The open path holds the power of every device on it, ours included. */
static int stm_source_enable(CS_SOURCE_PARAMETERS(csdev, mode))
{
	int error;

	if (mode != CS_MODE_SYSFS)
		return -EOPNOTSUPP;
	if (!coresight_take_mode(csdev, mode))
		return -EBUSY;
	error = stm_trace_connected(dev_get_drvdata(csdev->dev.parent));
	if (error)
		coresight_set_mode(csdev, CS_MODE_DISABLED);
	return error;
}

static void stm_source_disable(struct coresight_device *csdev, struct perf_event *event)
{
	stm_trace_disconnected(dev_get_drvdata(csdev->dev.parent));
	coresight_set_mode(csdev, CS_MODE_DISABLED);
}

static int __maybe_unused stm_source_trace_id(CS_TRACE_ID_PARAMETERS(csdev))
{
	struct stm_trace_hw *hw = dev_get_drvdata(csdev->dev.parent);

	return hw->info.trace_id;
}

/* clang-format off */
static const struct coresight_ops_source stm_source_ops = {
	.enable = stm_source_enable,
	.disable = stm_source_disable,
	CS_SOURCE_OPS_TRACE_ID(stm_source_trace_id)
};

static const struct coresight_ops stm_coresight_ops = {
	.source_ops = &stm_source_ops,
	CS_OPS_TRACE_ID(stm_source_trace_id)
};

/* clang-format on */

/* Tools written for coresight-stm read this to find the STM's stream. */
static ssize_t traceid_show(struct device *dev, struct device_attribute *attr, char *text)
{
	struct stm_trace_hw *hw = dev_get_drvdata(dev->parent);

	return sysfs_emit(text, "%#x\n", hw->info.trace_id);
}
static DEVICE_ATTR_RO(traceid);

static struct attribute *stm_coresight_attrs[] = { &dev_attr_traceid.attr, NULL };
ATTRIBUTE_GROUPS(stm_coresight);

static int stm_coresight_map(struct stm_coresight *cs, struct resource *registers,
			     struct resource *window)
{
	struct stm_trace_hw *hw = &cs->hw;

	if (!registers || !window)
		return dev_err_probe(hw->dev, -EINVAL, "no stm-stimulus-base among its regions\n");
	cs->regs = devm_ioremap_resource(hw->dev, registers);
	if (IS_ERR(cs->regs))
		return PTR_ERR(cs->regs);
	stm_coresight_identify(cs, resource_size(window));
	hw->window_phys = window->start;
	hw->window = devm_ioremap_resource(hw->dev, window);
	return PTR_ERR_OR_ZERO(hw->window);
}

static int stm_coresight_register(struct stm_coresight *cs)
{
	struct device *dev = cs->hw.dev;
	struct coresight_desc desc = {
		.type = CORESIGHT_DEV_TYPE_SOURCE,
		.subtype.source_subtype = CORESIGHT_DEV_SUBTYPE_SOURCE_SOFTWARE,
		.ops = &stm_coresight_ops,
		.groups = stm_coresight_groups,
		.access = CSDEV_ACCESS_IOMEM(cs->regs),
		.dev = dev,
	};

	desc.name = coresight_alloc_device_name(stm_coresight_names, dev);
	if (!desc.name)
		return -ENOMEM;
	desc.pdata = coresight_get_platform_data(dev);
	if (IS_ERR(desc.pdata))
		return PTR_ERR(desc.pdata);
	dev->platform_data = desc.pdata;
	strscpy(cs->hw.info.source, desc.name, sizeof(cs->hw.info.source));
	cs->hw.coresight = coresight_register(&desc);
	return PTR_ERR_OR_ZERO(cs->hw.coresight);
}

/* Also drops the connections that sysfs and the stm class's open files hold. */
static void stm_coresight_retire(struct stm_trace_hw *hw)
{
	stm_trace_quiesce(hw);
	stm_trace_class_detach(hw);
	while (coresight_get_mode(hw->coresight) == CS_MODE_SYSFS)
		coresight_disable_sysfs(hw->coresight);
	stm_trace_remove(hw);
}

/* Called with the device active, for both buses. */
static int stm_coresight_probe(struct device *dev, struct resource *registers,
			       struct resource *window)
{
	struct stm_coresight *cs = devm_kzalloc(dev, sizeof(*cs), GFP_KERNEL);
	int error, trace_id;

	if (!cs)
		return -ENOMEM;
	cs->hw.dev = dev;
	dev_set_drvdata(dev, &cs->hw);

	cs->atclk = devm_clk_get_optional_enabled(dev, "atclk");
	if (dev_is_platform(dev))
		cs->pclk = devm_clk_get_optional_enabled(dev, "apb_pclk");
	error = PTR_ERR_OR_ZERO(cs->atclk) ?: PTR_ERR_OR_ZERO(cs->pclk);
	if (!error)
		error = stm_coresight_map(cs, registers, window);
	if (error)
		return error;

	trace_id = coresight_trace_id_get_system_id();
	if (trace_id < 0)
		return dev_err_probe(dev, trace_id, "no free trace ID\n");
	cs->hw.info.trace_id = trace_id;
	error = stm_coresight_register(cs);
	if (error)
		goto put_id;
	error = stm_trace_add(&cs->hw);
	if (error)
		goto unregister;
	error = stm_trace_class_attach(&cs->hw);
	if (error)
		goto retire;
	pm_runtime_put(dev);
	return 0;

retire:
	stm_coresight_retire(&cs->hw);
unregister:
	coresight_unregister(cs->hw.coresight);
put_id:
	coresight_trace_id_put_system_id(trace_id);
	return error;
}

/* Called with the device active; takes back the reference that probing dropped. */
static void stm_coresight_remove(struct device *dev)
{
	struct stm_trace_hw *hw = dev_get_drvdata(dev);

	pm_runtime_get_noresume(dev);
	stm_coresight_retire(hw);
	coresight_unregister(hw->coresight);
	coresight_trace_id_put_system_id(hw->info.trace_id);
}

static int stm_coresight_runtime_suspend(struct device *dev)
{
	struct stm_coresight *cs = to_coresight(dev_get_drvdata(dev));

	clk_disable_unprepare(cs->atclk);
	clk_disable_unprepare(cs->pclk);
	return 0;
}

static int stm_coresight_runtime_resume(struct device *dev)
{
	struct stm_coresight *cs = to_coresight(dev_get_drvdata(dev));
	int error = clk_prepare_enable(cs->pclk);

	if (error)
		return error;
	error = clk_prepare_enable(cs->atclk);
	if (error)
		clk_disable_unprepare(cs->pclk);
	return error;
}

static const struct dev_pm_ops stm_coresight_pm_ops = {
	SYSTEM_SLEEP_PM_OPS(stm_trace_suspend, stm_trace_resume)
		RUNTIME_PM_OPS(stm_coresight_runtime_suspend, stm_coresight_runtime_resume, NULL)
};

static int stm_amba_probe(struct amba_device *adev, const struct amba_id *id)
{
	struct device_node *node = adev->dev.of_node;
	int index = of_property_match_string(node, "reg-names", "stm-stimulus-base");
	struct resource window;
	bool found = index >= 0 && !of_address_to_resource(node, index, &window);

	return stm_coresight_probe(&adev->dev, &adev->res, found ? &window : NULL);
}

static void stm_amba_remove(struct amba_device *adev)
{
	stm_coresight_remove(&adev->dev);
}

static const struct amba_id stm_amba_ids[] = {
	{ .id = 0x000bb962, .mask = 0x000fffff },
	{ .id = 0x000bb963, .mask = 0x000fffff },
	{},
};
MODULE_DEVICE_TABLE(amba, stm_amba_ids);

static struct amba_driver stm_amba_driver = {
	.drv = {
		.name = "stm_trace",
		.pm = pm_ptr(&stm_coresight_pm_ops),
	},
	.id_table = stm_amba_ids,
	.probe = stm_amba_probe,
	.remove = stm_amba_remove,
};

static int stm_platform_probe(struct platform_device *pdev)
{
	int error;

	stm_trace_runtime_pm_on(&pdev->dev);
	error = stm_coresight_probe(&pdev->dev, platform_get_resource(pdev, IORESOURCE_MEM, 0),
				    platform_get_resource(pdev, IORESOURCE_MEM, 1));
	if (error)
		stm_trace_runtime_pm_off(&pdev->dev);
	return error;
}

static void stm_platform_remove(struct platform_device *pdev)
{
	pm_runtime_get_sync(&pdev->dev);
	stm_coresight_remove(&pdev->dev);
	pm_runtime_put_noidle(&pdev->dev);
	stm_trace_runtime_pm_off(&pdev->dev);
}
DEFINE_PLATFORM_REMOVE(stm_platform_remove);

static const struct acpi_device_id stm_acpi_ids[] = { { .id = "ARMHC502" }, {} };
MODULE_DEVICE_TABLE(acpi, stm_acpi_ids);

static struct platform_driver stm_platform_driver = {
	.driver = {
		.name = "stm_trace",
		.acpi_match_table = stm_acpi_ids,
		.pm = pm_ptr(&stm_coresight_pm_ops),
	},
	.probe = stm_platform_probe,
	.remove = PLATFORM_REMOVE(stm_platform_remove),
};

int __init stm_trace_coresight_init(void)
{
	int error = amba_driver_register(&stm_amba_driver);

	if (error)
		return error;
	error = platform_driver_register(&stm_platform_driver);
	if (error)
		amba_driver_unregister(&stm_amba_driver);
	return error;
}

void stm_trace_coresight_exit(void)
{
	platform_driver_unregister(&stm_platform_driver);
	amba_driver_unregister(&stm_amba_driver);
	cs_names_free(stm_coresight_names);
}
