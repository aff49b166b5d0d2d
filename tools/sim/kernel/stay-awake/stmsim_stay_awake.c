// SPDX-License-Identifier: GPL-2.0
/*
 * Resuming resets virtio devices, which the shared folder does not survive. On a
 * kernel that we do not build, this leaves them out of system sleep.
 */
#include <linux/module.h>
#include <linux/of.h>
#include <linux/platform_device.h>

static int stay_awake(struct device *dev, void *unused)
{
	if (of_device_is_compatible(dev->of_node, "virtio,mmio"))
		dev_pm_syscore_device(dev, true);
	return 0;
}

static int __init stay_awake_init(void)
{
	return bus_for_each_dev(&platform_bus_type, NULL, NULL, stay_awake);
}
module_init(stay_awake_init);

MODULE_DESCRIPTION("Keeps the simulated boards' virtio devices out of system sleep");
MODULE_LICENSE("GPL");
