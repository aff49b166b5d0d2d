/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The trace port: frames and sync words, at the pads' rate.
 *
 * Linux only ever stops a TPIU, and leaves starting it to the probe's
 * software. Our probe restarts it as soon as there is data.
 */
#include "qemu/osdep.h"
#include "coresight.h"

enum {
    SUPPORTED_SIZES = 0x000,
    CURRENT_SIZE = 0x004,
    FFSR = 0x300,
    FFCR = 0x304,
    FSCR = 0x308,
};

#define FFSR_STOPPED        BIT(1)
#define FFCR_FLUSH          BIT(6)
#define FFCR_STOP_ON_FLUSH  BIT(12)

static void drive_pads(Tpiu *t, const uint8_t *bytes, unsigned length)
{
    pacer_spend(&t->pacer, 8 * length);
    probe_write(&t->probe, bytes, length);
}

static void tpiu_emit(Formatter *f)
{
    static const uint8_t sync[] = { 0xff, 0xff, 0xff, 0x7f };
    Tpiu *t = container_of(f, Tpiu, formatter);

    if (!t->frames_until_sync) {
        drive_pads(t, sync, sizeof(sync));
        t->frames_until_sync = t->fscr;
    }
    t->frames_until_sync--;
    drive_pads(t, f->frame, FRAME_BYTES);
}

void tpiu_put(Tpiu *t, const AtbWord *word)
{
    t->stopped = false;
    formatter_put(&t->formatter, word->id, word->bytes, word->length);
}

static void tpiu_run_out(void *opaque)
{
    CoreSight *cs = opaque;

    cs->tpiu.pacer.rate = 0;
    cs->etr.enabled = false;    /* memory is going away */
    cs->etf.pacer.rate = 0;
    etf_forward(&cs->etf, false);
    funnel_run(cs, false);
    formatter_finish(&cs->tpiu.formatter);
}

static uint32_t tpiu_read(Component *c, hwaddr offset)
{
    Tpiu *t = container_of(c, Tpiu, component);

    switch (offset) {
    case SUPPORTED_SIZES:
        return 0xffff;
    case CURRENT_SIZE:
        return t->port_size;
    case FFSR:
        return t->stopped ? FFSR_STOPPED : 0;
    case FFCR:
        return t->ffcr;
    case FSCR:
        return t->fscr;
    }
    return 0;
}

static void tpiu_write(Component *c, hwaddr offset, uint32_t value)
{
    Tpiu *t = container_of(c, Tpiu, component);

    switch (offset) {
    case CURRENT_SIZE:
        t->port_size = value;
        break;
    case FFCR:
        t->ffcr = value & ~FFCR_FLUSH;
        if (value & FFCR_FLUSH) {
            etf_flush_through(&c->cs->etf);
            formatter_finish(&t->formatter);
            t->stopped = value & FFCR_STOP_ON_FLUSH;
            t->frames_until_sync = 0;
        }
        break;
    case FSCR:
        t->fscr = value & 0xfff;
        break;
    }
}

bool tpiu_init(CoreSight *cs, hwaddr base, Error **errp)
{
    Tpiu *t = &cs->tpiu;

    t->component = (Component) {
        .part = 0x912, .devtype = 0x11, .devid = 0xa0,
        .read = tpiu_read, .write = tpiu_write,
    };
    t->formatter.emit = tpiu_emit;
    t->port_size = 1;
    t->fscr = 0x40;
    component_map(&t->component, cs, "TPIU", base, &cs->clock);
    return probe_open(&t->probe, tpiu_run_out, cs, errp);
}
