/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "qemu/osdep.h"
#include "formatter.h"

#define AUX (FRAME_BYTES - 1)   /* holds a bit for each even byte */
#define ID_PADDING 0
#define ID_REPEAT_FRAMES 8

void formatter_reset(Formatter *f)
{
    *f = (Formatter) { .emit = f->emit };
}

static void append(Formatter *f, uint8_t byte)
{
    f->frame[f->used++] = byte;
    if (f->used == AUX) {
        f->emit(f);
        f->frame[AUX] = 0;
        f->used = 0;
        f->frames_since_id++;
    }
}

static void put_data(Formatter *f, uint8_t byte)
{
    if (!(f->used & 1)) {
        f->frame[AUX] |= (byte & 1) << f->used / 2;
        byte &= ~1;
    }
    append(f, byte);
}

static void put_id(Formatter *f, uint8_t id)
{
    uint8_t byte = id << 1 | 1;

    f->id = id;
    f->frames_since_id = 0;
    if (f->used & 1) {
        /* IDs go in even bytes: swap with the last data, marked as older. */
        unsigned pair = f->used / 2;
        uint8_t data = f->frame[2 * pair] | (f->frame[AUX] >> pair & 1);

        f->frame[2 * pair] = byte;
        f->frame[AUX] |= 1 << pair;
        byte = data;
    }
    append(f, byte);
}

void formatter_put(Formatter *f, uint8_t id, const uint8_t *bytes,
                   unsigned length)
{
    for (unsigned i = 0; i < length; i++) {
        if (id != f->id || f->frames_since_id >= ID_REPEAT_FRAMES) {
            put_id(f, id);
        }
        put_data(f, bytes[i]);
    }
}

void formatter_finish(Formatter *f)
{
    if (f->used) {
        put_id(f, ID_PADDING);
    }
    while (f->used) {
        put_data(f, 0);
    }
}
