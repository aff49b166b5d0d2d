/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "exec/address-spaces.h"
#include "hw/irq.h"
#include "hw/qdev-core.h"
#include "block.h"

typedef struct Block {
    MemoryRegion region;
    MemoryRegionOps region_ops;
    const ClockGate *gate;
    const BlockOps *ops;
    void *opaque;
} Block;

static void clock_gate_set(void *opaque, int line, int level)
{
    ClockGate *gate = opaque;

    gate->drain(gate->opaque);
    gate->on = level;
    gate->drain(gate->opaque);
}

void clock_gate_init(ClockGate *gate, int line, FifoDrain *drain, void *opaque)
{
    gate->drain = drain;
    gate->opaque = opaque;
    qdev_connect_gpio_out(DEVICE(object_resolve_path_type("", "pl061", NULL)),
                          line, qemu_allocate_irq(clock_gate_set, gate, line));
}

static bool block_clocked(Block *b)
{
    if (b->gate && !b->gate->on) {
        warn_report_once("%s was accessed with its clock off",
                         memory_region_name(&b->region));
        return false;
    }
    return true;
}

static MemTxResult block_read(void *opaque, hwaddr offset, uint64_t *value,
                              unsigned size, MemTxAttrs attrs)
{
    Block *b = opaque;

    if (!block_clocked(b)) {
        return MEMTX_ERROR;
    }
    *value = b->ops->read ? b->ops->read(b->opaque, offset) : 0;
    return MEMTX_OK;
}

static MemTxResult block_write(void *opaque, hwaddr offset, uint64_t value,
                               unsigned size, MemTxAttrs attrs)
{
    Block *b = opaque;

    if (!block_clocked(b)) {
        return MEMTX_ERROR;
    }
    b->ops->write(b->opaque, offset, value, size);
    return MEMTX_OK;
}

void block_map(const char *name, hwaddr base, uint64_t size,
               const ClockGate *gate, const BlockOps *ops, void *opaque)
{
    Block *b = g_new0(Block, 1);

    b->gate = gate;
    b->ops = ops;
    b->opaque = opaque;
    b->region_ops = (MemoryRegionOps) {
        .read_with_attrs = block_read,
        .write_with_attrs = block_write,
        .endianness = DEVICE_LITTLE_ENDIAN,
        .valid.min_access_size = ops->min_size,
        .valid.max_access_size = ops->max_size,
        .impl.max_access_size = ops->max_size,
    };
    /*
     * No owner, hence no re-entrancy guard: other CPUs come in while one
     * waits. The boards use the space of the machine's empty PCI window.
     */
    memory_region_init_io(&b->region, NULL, &b->region_ops, b, name, size);
    memory_region_add_subregion_overlap(get_system_memory(), base,
                                        &b->region, 1);
}
