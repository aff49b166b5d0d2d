// SPDX-License-Identifier: GPL-2.0
/* What must never be armed: the hardware that a fault, its record or its oops depends on. */
#include <linux/acpi.h>
#include <linux/amba/bus.h>
#include <linux/mm.h>
#include <linux/of.h>
#include <linux/of_address.h>
#include <linux/of_irq.h>
#include <linux/sizes.h>

#include "mmio.h"

#define STM_MMIO_HANGS ", whose tracing could hang the machine"
#define STM_MMIO_TRACE_HARDWARE "the trace hardware" STM_MMIO_HANGS
#define STM_MMIO_INTERRUPT_CONTROLLER "the interrupt controller" STM_MMIO_HANGS

static bool stm_mmio_hits(const struct resource *pages, u64 address, u64 size)
{
	return stm_mmio_overlap(pages->start, resource_size(pages), address, size);
}

static bool stm_mmio_node_hits(const struct resource *pages, struct device_node *node)
{
	struct resource reg;
	int i;

	for (i = 0; !of_address_to_resource(node, i, &reg); i++)
		if (stm_mmio_hits(pages, reg.start, resource_size(&reg)))
			return true;
	return false;
}

static bool stm_mmio_is_compatible(const struct device_node *node, const char *prefix)
{
	const char *compatible;
	int i;

	for (i = 0; !of_property_read_string_index(node, "compatible", i, &compatible); i++)
		if (strstarts(compatible, prefix))
			return true;
	return false;
}

/* One that is cascaded from another, such as a GPIO block, is an ordinary device. */
static bool stm_mmio_is_root_controller(struct device_node *node)
{
	struct device_node *parent;

	if (!of_property_read_bool(node, "interrupt-controller"))
		return false;
	parent = of_irq_find_parent(node);
	of_node_put(parent);
	return !parent || parent == node;
}

static bool stm_mmio_is_console(const struct device_node *node)
{
	struct device_node *console;
	const char *path, *options;

	if (of_property_read_string(of_chosen, "stdout-path", &path))
		return false;
	console = of_find_node_opts_by_path(path, &options);
	of_node_put(console);
	return console == node;
}

static const char *stm_mmio_node_role(struct device_node *node)
{
	if (stm_mmio_is_compatible(node, "arm,coresight-"))
		return STM_MMIO_TRACE_HARDWARE;
	if (stm_mmio_is_compatible(node, "arm,gic-") || stm_mmio_is_root_controller(node))
		return STM_MMIO_INTERRUPT_CONTROLLER;
	/* The timer's frames are its children. */
	if (stm_mmio_is_compatible(node, "arm,armv7-timer-mem") ||
	    stm_mmio_is_compatible(node->parent, "arm,armv7-timer-mem"))
		return "the system timer" STM_MMIO_HANGS;
	if (stm_mmio_is_console(node))
		return "the console" STM_MMIO_HANGS;
	return NULL;
}

static const char *stm_mmio_forbidden_by_tree(const struct resource *pages)
{
	struct device_node *node;

	for_each_node_with_property(node, "reg") {
		const char *role = stm_mmio_node_role(node);

		if (role && stm_mmio_node_hits(pages, node)) {
			of_node_put(node);
			return role;
		}
	}
	return NULL;
}

static bool stm_mmio_madt_entry_hits(const struct resource *pages, const void *entry)
{
	const struct acpi_madt_generic_redistributor *redistributors = entry;
	const struct acpi_madt_generic_distributor *distributor = entry;
	const struct acpi_madt_generic_translator *translator = entry;
	const struct acpi_madt_generic_interrupt *cpu = entry;

	switch (cpu->header.type) {
	case ACPI_MADT_TYPE_GENERIC_INTERRUPT:
		return (cpu->base_address && stm_mmio_hits(pages, cpu->base_address, SZ_8K)) ||
		       (cpu->gicr_base_address &&
			stm_mmio_hits(pages, cpu->gicr_base_address, SZ_128K));
	case ACPI_MADT_TYPE_GENERIC_DISTRIBUTOR:
		return stm_mmio_hits(pages, distributor->base_address, SZ_64K);
	case ACPI_MADT_TYPE_GENERIC_REDISTRIBUTOR:
		return stm_mmio_hits(pages, redistributors->base_address, redistributors->length);
	case ACPI_MADT_TYPE_GENERIC_TRANSLATOR:
		return stm_mmio_hits(pages, translator->base_address, SZ_128K);
	}
	return false;
}

static bool stm_mmio_madt_hits(const struct resource *pages)
{
	const struct acpi_subtable_header *entry;
	struct acpi_table_header *madt;
	bool hit = false;
	u32 at;

	if (acpi_disabled || ACPI_FAILURE(acpi_get_table(ACPI_SIG_MADT, 0, &madt)))
		return false;
	for (at = sizeof(struct acpi_table_madt); at < madt->length && !hit; at += entry->length) {
		entry = (void *)madt + at;
		if (!entry->length)
			break;
		hit = stm_mmio_madt_entry_hits(pages, entry);
	}
	acpi_put_table(madt);
	return hit;
}

static int stm_mmio_coresight_hits(struct device *dev, void *pages)
{
	const struct amba_device *amba = to_amba_device(dev);

	return amba->cid == CORESIGHT_CID &&
	       stm_mmio_hits(pages, amba->res.start, resource_size(&amba->res));
}

/* The window that our own records go to, whatever the firmware calls it. */
static bool stm_mmio_ports_hit(const struct resource *pages)
{
	unsigned long port = (__force unsigned long)stm_trace_enter(NULL)->data;
	struct stm_mmio_extent extent = { .virt = VMALLOC_START };

	stm_trace_leave();
	while (stm_mmio_next_extent(extent.virt + extent.size, &extent))
		if (port - extent.virt < extent.size)
			return stm_mmio_hits(pages, extent.phys, extent.size);
	return false;
}

const char *stm_mmio_forbidden(phys_addr_t phys, size_t size)
{
	struct resource pages = DEFINE_RES_MEM(phys, size);

	if (region_intersects(phys, size, IORESOURCE_SYSTEM_RAM, IORES_DESC_NONE) !=
	    REGION_DISJOINT)
		return "RAM, which cannot be traced";
	if (stm_mmio_ports_hit(&pages) ||
	    bus_for_each_dev(&amba_bustype, NULL, &pages, stm_mmio_coresight_hits))
		return STM_MMIO_TRACE_HARDWARE;
	if (stm_mmio_madt_hits(&pages))
		return STM_MMIO_INTERRUPT_CONTROLLER;
	return stm_mmio_forbidden_by_tree(&pages);
}
