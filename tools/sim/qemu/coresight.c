/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The "stmsim-coresight" device: its properties, addresses and wiring. */
#include "qemu/osdep.h"
#include "qemu/module.h"
#include "qemu/units.h"
#include "qapi/error.h"
#include "compat.h"
#include "coresight.h"

#define TYPE_CORESIGHT "stmsim-coresight"
DECLARE_INSTANCE_CHECKER(CoreSight, CORESIGHT, TYPE_CORESIGHT)

/* dts/coresight.dtsi has the same addresses and GPIO lines. */
#define ETF_BASE        0x20010000
#define TPIU_BASE       0x20030000
#define FUNNEL_BASE     0x20040000
#define ETR_BASE        0x20070000
#define STM_BASE(n)     (0x20100000 + (n) * 0x10000)
#define REPLICATOR_BASE 0x20120000
#define EVENTS_BASE     0x20200000
#define PORTS_BASE(n)   (0x28000000 + (n) * 0x1000000)
#define STM_CLOCK_LINE(n) (n)
#define PATH_CLOCK_LINE 2

enum {
    CLAIMSET = 0xfa0,
    CLAIMCLR = 0xfa4,
    LAR = 0xfb0,
    LSR = 0xfb4,
    AUTHSTATUS = 0xfb8,
    DEVARCH = 0xfbc,
    DEVID = 0xfc8,
    DEVTYPE = 0xfcc,
    PIDR4 = 0xfd0,
    PIDR0 = 0xfe0,
    CIDR0 = 0xff0,
};

#define UNLOCK_KEY 0xc5acce55
#define CLAIM_TAGS 0xf
#define DESIGNER_ARM 0xbb000
#define CORESIGHT_CID 0xb105900d

static uint32_t component_read(void *opaque, hwaddr offset)
{
    Component *c = opaque;
    uint32_t value;

    switch (offset) {
    case CLAIMSET:
        return CLAIM_TAGS;
    case CLAIMCLR:
        return c->claimed;
    case LSR:
        return c->unlocked ? 1 : 3;
    case AUTHSTATUS:
        return c->authstatus;
    case DEVARCH:
        return c->devarch;
    case DEVID:
        return c->devid;
    case DEVTYPE:
        return c->devtype;
    case PIDR4:
        return 4;
    case PIDR0 ... PIDR0 + 12:
        return extract32(c->revision << 20 | DESIGNER_ARM | c->part,
                         (offset - PIDR0) * 2, 8);
    case CIDR0 ... CIDR0 + 12:
        return extract32(CORESIGHT_CID, (offset - CIDR0) * 2, 8);
    }
    coresight_drain(c->cs);
    value = c->read(c, offset);
    coresight_drain(c->cs);
    return value;
}

static void component_write(void *opaque, hwaddr offset, uint64_t value,
                            unsigned size)
{
    Component *c = opaque;

    if (offset == LAR) {
        c->unlocked = value == UNLOCK_KEY;
    } else if (!c->unlocked) {
        return;
    } else if (offset == CLAIMSET) {
        c->claimed |= value & CLAIM_TAGS;
    } else if (offset == CLAIMCLR) {
        c->claimed &= ~value;
    } else {
        coresight_drain(c->cs);
        c->write(c, offset, value);
        coresight_drain(c->cs);
    }
}

void component_map(Component *c, CoreSight *cs, const char *name, hwaddr base,
                   const ClockGate *clock)
{
    static const BlockOps ops = { component_read, component_write, 4, 4 };

    c->cs = cs;
    block_map(name, base, 4 * KiB, clock, &ops, c);
}

Pacer *coresight_drain(void *opaque)
{
    CoreSight *cs = opaque;
    Pacer *ports[] = { &cs->etf.pacer, &cs->etr.pacer, &cs->tpiu.pacer };
    Pacer *blocking = NULL;

    etf_forward(&cs->etf, false);
    funnel_run(cs, false);
    for (int i = 0; i < ARRAY_SIZE(ports); i++) {
        pacer_settle(ports[i]);
        if (ports[i]->backlog) {
            blocking = ports[i];
        }
    }
    for (int i = 0; i < cs->stm_count; i++) {
        fifo_wake(&cs->stm[i].fifo, blocking);
    }
    return blocking;
}

uint64_t coresight_timestamp(const CoreSight *cs)
{
    uint64_t ticks = muldiv64(qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL),
                              cs->timestamp_hz, NANOSECONDS_PER_SECOND);

    return extract64(cs->timestamp_origin + ticks, 0, cs->timestamp_bits);
}

/* No real chip has this block: it lets a test pulse the event inputs. */
static void events_write(void *opaque, hwaddr offset, uint64_t value,
                         unsigned size)
{
    CoreSight *cs = opaque;

    for (int i = 0; i < cs->stm_count; i++) {
        if (offset == 0) {
            stm_raise_event(&cs->stm[i], value);
        } else if (offset == 8 || offset == 12) {
            stm_raise_events(&cs->stm[i], offset == 12, value);
        }
    }
}

static void other_master_tick(void *opaque)
{
    CoreSight *cs = opaque;

    stm_foreign_store(&cs->stm[0], cs->other_channel, cs->other_count++);
    timer_mod(cs->other_timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) +
              NANOSECONDS_PER_SECOND / cs->other_hz);
}

static bool in_range(const char *name, uint32_t value, uint32_t low,
                     uint32_t high, Error **errp)
{
    if (value < low || value > high) {
        error_setg(errp, "%s must be from %u to %u", name, low, high);
        return false;
    }
    return true;
}

static void coresight_realize(DeviceState *dev, Error **errp)
{
    static const BlockOps events_ops = { NULL, events_write, 4, 4 };
    CoreSight *cs = CORESIGHT(dev);

    if (!in_range("stms", cs->stm_count, 1, MAX_STMS, errp) ||
        !in_range("ports", cs->ports, 1, 65536, errp) ||
        !in_range("first-channel", cs->first_channel, 0, cs->ports - 1, errp) ||
        !in_range("mapped-ports", cs->mapped_ports, 1,
                  cs->ports - cs->first_channel, errp) ||
        !in_range("fifo-depth", cs->fifo_depth, 2, 65536, errp) ||
        !in_range("etf-bytes", cs->etf_bytes, 512, 16 * MiB, errp) ||
        !in_range("timestamp-bits", cs->timestamp_bits, 1, 64, errp) ||
        !in_range("other-hz", cs->other_hz, 0, 100000, errp) ||
        !tpiu_init(cs, TPIU_BASE, errp)) {
        return;
    }
    clock_gate_init(&cs->clock, PATH_CLOCK_LINE, coresight_drain, cs);
    for (int i = 0; i < cs->stm_count; i++) {
        stm_init(&cs->stm[i], cs, STM_BASE(i), PORTS_BASE(i),
                 STM_CLOCK_LINE(i));
    }
    funnel_init(cs, FUNNEL_BASE);
    etf_init(cs, ETF_BASE);
    if (cs->has_etr) {
        replicator_init(cs, REPLICATOR_BASE);
        etr_init(cs, ETR_BASE);
    }
    block_map("event inputs", EVENTS_BASE, 4 * KiB, NULL, &events_ops, cs);
    if (cs->other_hz) {
        cs->other_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL,
                                       other_master_tick, cs);
        timer_mod(cs->other_timer, 0);
    }
}

static PropertyEntry coresight_properties[] = {
    DEFINE_PROP_UINT32("stms", CoreSight, stm_count, 1),
    DEFINE_PROP_BOOL("stm32", CoreSight, stm32, false),
    DEFINE_PROP_UINT32("ports", CoreSight, ports, 65536),
    DEFINE_PROP_UINT32("mapped-ports", CoreSight, mapped_ports, 6144),
    DEFINE_PROP_UINT32("first-channel", CoreSight, first_channel, 0),
    DEFINE_PROP_UINT32("fifo-depth", CoreSight, fifo_depth, 32),
    DEFINE_PROP_BOOL("single-master", CoreSight, single_master, false),
    DEFINE_PROP_BOOL("gray", CoreSight, gray, false),
    DEFINE_PROP_UINT32("timestamp-hz", CoreSight, timestamp_hz, 76800000),
    DEFINE_PROP_UINT32("timestamp-bits", CoreSight, timestamp_bits, 64),
    DEFINE_PROP_UINT64("timestamp-origin", CoreSight, timestamp_origin,
                       0x123456789a),
    DEFINE_PROP_UINT32("etf-bytes", CoreSight, etf_bytes, 64 * KiB),
    DEFINE_PROP_BOOL("etr", CoreSight, has_etr, true),
    DEFINE_PROP_UINT64("sink-rate", CoreSight, sink_rate, 0),
    DEFINE_PROP_UINT64("port-rate", CoreSight, tpiu.pacer.rate, 1600000000),
    DEFINE_PROP_STRING("probe", CoreSight, tpiu.probe.path),
    DEFINE_PROP_UINT32("other-hz", CoreSight, other_hz, 0),
    DEFINE_PROP_UINT32("other-channel", CoreSight, other_channel, 100),
    DEFINE_PROP_BOOL("busy-stuck", CoreSight, busy_stuck, false),
    DEFINE_PROP_BOOL("debug-denied", CoreSight, debug_denied, false),
    END_OF_PROPERTIES
};

static void coresight_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->desc = "CoreSight STM with its links and sinks";
    dc->realize = coresight_realize;
    dc->hotpluggable = false;
    device_class_set_props(dc, coresight_properties);
}

static const TypeInfo coresight_types[] = {
    {
        .name = TYPE_CORESIGHT,
        .parent = TYPE_DEVICE,
        .instance_size = sizeof(CoreSight),
        .class_init = coresight_class_init,
    },
};

DEFINE_TYPES(coresight_types)
