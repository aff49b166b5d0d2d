/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "qemu/osdep.h"
#include "qemu/host-utils.h"
#include "stpv2.h"

enum {
    OP_M8 = 0x1,
    OP_MERR = 0x2,
    OP_C8 = 0x3,
    OP_FLAG_TS = 0xe,
    OP_GERR = 0xf2,
    OP_C16 = 0xf3,
    OP_FLAG = 0xfe,
    OP_VERSION = 0xf00,
    OP_TRIG = 0xf06,
    OP_TRIG_TS = 0xf07,
    OP_FREQ = 0xf08,
};

enum { VERSION_NATURAL = 3, VERSION_GRAY = 4 };

static const uint8_t data_opcodes[2][2][5] = {
    /* [marked][timestamped] D4, D8, D16, D32, D64 */
    [false][false] = { 0xc, 0x4, 0x5, 0x6, 0x7 },
    [false][true] = { 0xfc, 0xf4, 0xf5, 0xf6, 0xf7 },
    [true][false] = { 0xfd, 0xf8, 0xf9, 0xfa, 0xfb },
    [true][true] = { 0xd, 0x8, 0x9, 0xa, 0xb },
};

static void put_packet(Stpv2 *e, unsigned opcode, uint64_t value,
                       unsigned nibbles)
{
    nibbles_put(&e->out, opcode, 1 + (opcode > 0xf) + (opcode > 0xff));
    if (nibbles) {
        nibbles_put(&e->out, value, nibbles);
    }
}

/* Only the low nibbles that changed travel, and never fewer than one. */
static void put_timestamp(Stpv2 *e, uint64_t ticks)
{
    uint64_t time = e->gray ? ticks ^ ticks >> 1 : ticks;
    unsigned nibbles = 16;

    if (e->time_known) {
        nibbles -= clz64((time ^ e->time) | 1) / 4;
    }
    if (nibbles > 12) {
        nibbles = ROUND_UP(nibbles, 2);
        put_packet(e, nibbles == 14 ? 0xd : 0xe, time, nibbles);
    } else {
        put_packet(e, nibbles, time, nibbles);
    }
    e->time = time;
    e->time_known = true;
}

static void select_master(Stpv2 *e, uint8_t master)
{
    if (master != e->master) {
        put_packet(e, OP_M8, master, 2);
        e->master = master;
        e->channel = 0;
    }
}

static void select_channel(Stpv2 *e, uint16_t channel)
{
    if ((channel ^ e->channel) >> 8) {
        put_packet(e, OP_C16, channel, 4);
    } else if (channel != e->channel) {
        put_packet(e, OP_C8, channel, 2);
    }
    e->channel = channel;
}

void stpv2_sync(Stpv2 *e)
{
    /* ASYNC is 21 F nibbles and a 0. */
    nibbles_put(&e->out, UINT64_MAX, 16);
    nibbles_put(&e->out, 0xfffff0, 6);
    put_packet(e, OP_VERSION, e->gray ? VERSION_GRAY : VERSION_NATURAL, 1);
    e->master = 0;
    e->channel = 0;
    e->time_known = false;
}

void stpv2_frequency(Stpv2 *e, uint32_t hz)
{
    put_packet(e, OP_FREQ, hz, 8);
}

void stpv2_sample(Stpv2 *e, const Sample *s)
{
    if (s->kind == SAMPLE_GLOBAL_ERROR) {
        put_packet(e, OP_GERR, 0, 2);
        e->master = 0;
        e->channel = 0;
        return;
    }
    select_master(e, s->master);
    if (s->kind == SAMPLE_MASTER_ERROR) {
        put_packet(e, OP_MERR, 0, 2);
        e->channel = 0;
        return;
    }
    select_channel(e, s->channel);
    if (s->kind == SAMPLE_DATA) {
        put_packet(e, data_opcodes[s->marked][s->timestamped][ctz32(s->nibbles)],
                   s->value, s->nibbles);
    } else if (s->kind == SAMPLE_FLAG) {
        put_packet(e, s->timestamped ? OP_FLAG_TS : OP_FLAG, 0, 0);
    } else {
        put_packet(e, s->timestamped ? OP_TRIG_TS : OP_TRIG, 0, 2);
    }
    if (s->timestamped) {
        put_timestamp(e, s->time);
    }
}
