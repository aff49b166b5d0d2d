/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The "stmsim-ux500" device: ST-Ericsson's STM, which sends STPv1 to pads. */
#include "qemu/osdep.h"
#include "qemu/module.h"
#include "qemu/units.h"
#include "qapi/error.h"
#include "hw/core/cpu.h"
#include "compat.h"
#include "block.h"
#include "fifo.h"
#include "nibbles.h"
#include "probe.h"

#define TYPE_UX500 "stmsim-ux500"
OBJECT_DECLARE_SIMPLE_TYPE(Ux500, UX500)

/* dts/ux500.dts has the same addresses and GPIO line. */
#define CHANNELS_BASE   0x20100000
#define REGISTERS_BASE  0x2010f000
#define PINS_BASE       0x20200000
#define CLOCK_LINE      0

enum {
    CR = 0x000,
    MMC = 0x008,
    TER = 0x010,
    OVERFLOW = 0x018,   /* this project's invention */
    FIRST_ID = 0xfc0,
};

enum { OP_MASTER = 1, OP_OVRF, OP_C8, OP_D8, OP_D8TS = 8 };

#define FIFO_DEPTH      256
#define CHANNEL_BYTES   16
#define CHANNEL_TIMED   BIT(3)
#define MASTERS         6
#define MASTER_PRCMU    5       /* has no lossless mode */
#define UNKNOWN         (-1)

struct Ux500 {
    DeviceState parent_obj;

    uint64_t port_rate;         /* with the smallest divider */
    uint32_t other_hz, other_channel;
    bool single_master;

    ClockGate clock;
    SampleFifo fifo;
    Pacer pacer;
    Probe probe;
    Nibbles out;
    uint32_t cr, mmc, ter, overflow, pins;
    uint8_t lost[MASTERS];      /* samples not yet reported by OVRF */
    int master, channel;        /* as last sent */
    QEMUTimer *other_timer;
    uint32_t other_count;
};

static void put_message(Ux500 *s, unsigned opcode, uint64_t value,
                        unsigned nibbles)
{
    nibbles_put(&s->out, opcode, 1);
    nibbles_put(&s->out, value, nibbles);
}

/* Sources disagree on what MASTER and OVRF reset, so restate everything. */
static void encode(Ux500 *s, const Sample *sample)
{
    if (sample->master != s->master) {
        put_message(s, OP_MASTER, sample->master, 2);
        s->master = sample->master;
        s->channel = UNKNOWN;
    }
    if (sample->channel != s->channel) {
        put_message(s, OP_C8, sample->channel, 2);
        s->channel = sample->channel;
    }
    if (sample->kind == SAMPLE_MASTER_ERROR) {
        put_message(s, OP_OVRF, sample->value, 2);
        s->master = UNKNOWN;
        return;
    }
    put_message(s, (sample->timestamped ? OP_D8TS : OP_D8) +
                ctz32(sample->nibbles / 2), sample->value, sample->nibbles);
    if (sample->timestamped) {
        nibbles_put(&s->out, sample->time, 2);
    }
}

static void queue_overflow(Ux500 *s, unsigned master)
{
    if (s->lost[master]) {
        fifo_push(&s->fifo, &(Sample) {
            .kind = SAMPLE_MASTER_ERROR,
            .master = master,
            .value = s->lost[master],
        });
        s->lost[master] = 0;
    }
}

static void send_waiting(Ux500 *s)
{
    while (s->clock.on && fifo_level(&s->fifo) && pacer_ready(&s->pacer)) {
        unsigned before = s->out.count;

        encode(s, fifo_pop(&s->fifo));
        pacer_spend(&s->pacer, 4 * (s->out.count - before));
        if (s->pins & 1) {
            probe_write(&s->probe, s->out.bytes, s->out.count / 2);
            nibbles_consume(&s->out, s->out.count / 2);
        } else {
            s->out.count = before;
        }
        /* A master that writes no more must still report its loss. */
        for (int m = 0; m < MASTERS && !fifo_level(&s->fifo); m++) {
            queue_overflow(s, m);
        }
    }
}

static Pacer *ux500_drain(void *opaque)
{
    Ux500 *s = opaque;
    Pacer *blocking;

    send_waiting(s);
    pacer_settle(&s->pacer);
    blocking = s->pacer.backlog ? &s->pacer : NULL;
    fifo_wake(&s->fifo, blocking);
    return blocking;
}

static void ux500_run_out(void *opaque)
{
    Ux500 *s = opaque;

    s->pacer.rate = 0;
    send_waiting(s);
    nibbles_pad(&s->out);
    probe_write(&s->probe, s->out.bytes, s->out.count / 2);
}

static void ux500_store(Ux500 *s, Sample sample)
{
    unsigned master = sample.master;
    bool lossless = !(s->mmc & BIT(master)) && master != MASTER_PRCMU;

    if (!(s->ter & BIT(master)) || !s->clock.on) {
        return;
    }
    ux500_drain(s);
    if (!lossless && fifo_full(&s->fifo)) {
        s->lost[master] = MIN(s->lost[master] + 1, UINT8_MAX);
        s->overflow |= BIT(master);
        return;
    }
    queue_overflow(s, master);
    /* STPv1's timestamp is no time, but the depth of the queue. */
    sample.time = MIN(fifo_level(&s->fifo), UINT8_MAX);
    fifo_push(&s->fifo, &sample);
    fifo_finish_store(&s->fifo, lossless);
}

static void channel_write(void *opaque, hwaddr offset, uint64_t value,
                          unsigned size)
{
    Ux500 *s = opaque;

    ux500_store(s, (Sample) {
        .master = current_cpu && !s->single_master ?
                  current_cpu->cpu_index % 2 : 0,
        .channel = offset / CHANNEL_BYTES,
        .timestamped = offset & CHANNEL_TIMED,
        .value = value,
        .nibbles = 2 * size,
    });
}

static void other_master_tick(void *opaque)
{
    Ux500 *s = opaque;

    ux500_store(s, (Sample) {
        .master = MASTER_PRCMU,
        .channel = s->other_channel,
        .timestamped = true,
        .value = s->other_count++,
        .nibbles = 8,
    });
    timer_mod(s->other_timer, qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) +
              NANOSECONDS_PER_SECOND / s->other_hz);
}

static void set_control(Ux500 *s, uint32_t value)
{
    s->cr = value;
    s->pacer.rate = DIV_ROUND_UP(s->port_rate, extract32(value, 6, 3) + 1);
}

static uint32_t register_read(void *opaque, hwaddr offset)
{
    static const uint8_t ids[] = {
        0xec, 0x0d, 0x38, 0x00, 0x0d, 0xf0, 0x05, 0xb1
    };
    Ux500 *s = opaque;

    switch (offset) {
    case CR:
        return s->cr;
    case MMC:
        return s->mmc;
    case TER:
        return s->ter;
    case OVERFLOW:
        return s->overflow;
    }
    return offset >= FIRST_ID && offset % 8 == 0 ?
           ids[(offset - FIRST_ID) / 8] : 0;
}

static void register_write(void *opaque, hwaddr offset, uint64_t value,
                           unsigned size)
{
    Ux500 *s = opaque;

    ux500_drain(s);
    switch (offset) {
    case CR:
        set_control(s, value);
        break;
    case MMC:
        s->mmc = value;
        break;
    case TER:
        s->ter = value;
        s->master = UNKNOWN;
        break;
    case OVERFLOW:
        s->overflow &= ~value;
        break;
    }
}

static uint32_t pins_read(void *opaque, hwaddr offset)
{
    Ux500 *s = opaque;

    return s->pins;
}

static void pins_write(void *opaque, hwaddr offset, uint64_t value,
                       unsigned size)
{
    Ux500 *s = opaque;

    ux500_drain(s);
    s->pins = value;
}

static void ux500_realize(DeviceState *dev, Error **errp)
{
    static const BlockOps channel_ops = { NULL, channel_write, 1, 8 };
    static const BlockOps register_ops = { register_read, register_write, 1, 4 };
    static const BlockOps pins_ops = { pins_read, pins_write, 4, 4 };
    Ux500 *s = UX500(dev);

    if (s->other_hz > 100000 || s->other_channel > UINT8_MAX) {
        error_setg(errp, "other-hz is at most 100000, and other-channel 255");
        return;
    }
    if (!probe_open(&s->probe, ux500_run_out, s, errp)) {
        return;
    }
    s->mmc = UINT32_MAX;
    s->master = UNKNOWN;
    set_control(s, 0);
    fifo_init(&s->fifo, FIFO_DEPTH, ux500_drain, s);
    clock_gate_init(&s->clock, CLOCK_LINE, ux500_drain, s);
    block_map("STM", REGISTERS_BASE, 4 * KiB, &s->clock, &register_ops, s);
    block_map("STM stimulus area", CHANNELS_BASE, 4 * KiB, &s->clock,
              &channel_ops, s);
    block_map("pin multiplexer", PINS_BASE, 4, NULL, &pins_ops, s);
    if (s->other_hz) {
        s->other_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, other_master_tick, s);
        timer_mod(s->other_timer, 0);
    }
}

static PropertyEntry ux500_properties[] = {
    DEFINE_PROP_UINT64("port-rate", Ux500, port_rate, 400000000),
    DEFINE_PROP_STRING("probe", Ux500, probe.path),
    DEFINE_PROP_BOOL("single-master", Ux500, single_master, false),
    DEFINE_PROP_UINT32("other-hz", Ux500, other_hz, 0),
    DEFINE_PROP_UINT32("other-channel", Ux500, other_channel, 100),
    END_OF_PROPERTIES
};

static void ux500_class_init(ObjectClass *klass, void *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->desc = "ST-Ericsson ux500 STM";
    dc->realize = ux500_realize;
    dc->hotpluggable = false;
    device_class_set_props(dc, ux500_properties);
}

static const TypeInfo ux500_types[] = {
    {
        .name = TYPE_UX500,
        .parent = TYPE_DEVICE,
        .instance_size = sizeof(Ux500),
        .class_init = ux500_class_init,
    },
};

DEFINE_TYPES(ux500_types)
