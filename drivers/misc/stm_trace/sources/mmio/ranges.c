// SPDX-License-Identifier: GPL-2.0
/* Turns the devices and addresses that the user names into ranges that are safe to trace. */
#include <linux/amba/bus.h>
#include <linux/mm.h>
#include <linux/pci.h>
#include <linux/platform_device.h>

#include "mmio.h"

struct stm_trace_mmio_range stm_mmio_ranges[STM_TRACE_MMIO_MAX_RANGES];
unsigned int stm_mmio_range_count;

static int stm_mmio_add_range(u64 address, u64 size, const char *device, char *message)
{
	struct stm_trace_mmio_range *range = &stm_mmio_ranges[stm_mmio_range_count];
	u64 last = address + size - 1, first_page = address & PAGE_MASK;
	const char *forbidden;

	if (!size || last < address || last > PHYS_MASK)
		return stm_trace_refuse(message, -EINVAL,
					"%#llx+%#llx is not a range of physical addresses", address,
					size);
	forbidden = stm_mmio_forbidden(first_page, PAGE_ALIGN(last + 1) - first_page);
	if (forbidden)
		return stm_trace_refuse(message, -EPERM, "%s%s%#llx+%#llx shares a page with %s",
					device, *device ? " at " : "", address, size, forbidden);
	if (stm_mmio_range_count == STM_TRACE_MMIO_MAX_RANGES)
		return stm_trace_refuse(message, -E2BIG, "at most %u ranges can be traced",
					STM_TRACE_MMIO_MAX_RANGES);
	range->address = address;
	range->size = size;
	strscpy_pad(range->device, device, sizeof(range->device));
	stm_mmio_range_count++;
	return 0;
}

static int stm_mmio_add_resources(struct device *dev, const struct resource *resources,
				  unsigned int count, char *message)
{
	unsigned int i, before = stm_mmio_range_count;
	int error = 0;

	for (i = 0; i < count && !error; i++)
		if (resource_type(&resources[i]) == IORESOURCE_MEM &&
		    !(resources[i].flags & IORESOURCE_UNSET))
			error = stm_mmio_add_range(resources[i].start, resource_size(&resources[i]),
						   dev_name(dev), message);
	if (!error && stm_mmio_range_count == before)
		error = stm_trace_refuse(message, -ENXIO, "%s has no memory-mapped registers",
					 dev_name(dev));
	put_device(dev);
	return error;
}

static int stm_mmio_add_device(const char *name, char *message)
{
	struct device *dev = bus_find_device_by_name(&platform_bus_type, NULL, name);

	if (dev)
		return stm_mmio_add_resources(dev, to_platform_device(dev)->resource,
					      to_platform_device(dev)->num_resources, message);
	dev = bus_find_device_by_name(&amba_bustype, NULL, name);
	if (dev)
		return stm_mmio_add_resources(dev, &to_amba_device(dev)->res, 1, message);
#ifdef CONFIG_PCI
	dev = bus_find_device_by_name(&pci_bus_type, NULL, name);
	if (dev)
		return stm_mmio_add_resources(dev, to_pci_dev(dev)->resource, PCI_STD_NUM_BARS,
					      message);
#endif
	return stm_trace_refuse(message, -ENODEV, "no platform, AMBA or PCI device is named %s",
				name);
}

int stm_mmio_ranges_set(const struct stm_trace_mmio_range *wanted, unsigned int count,
			char *message)
{
	int error = 0;

	stm_mmio_range_count = 0;
	for (; count && !error; count--, wanted++) {
		if (!wanted->device[0])
			error = stm_mmio_add_range(wanted->address, wanted->size, "", message);
		else if (wanted->address || wanted->size ||
			 !memchr(wanted->device, 0, sizeof(wanted->device)))
			error = -EINVAL;
		else
			error = stm_mmio_add_device(wanted->device, message);
	}
	return error;
}
