/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Packs STP's nibbles into bytes, the earlier nibble in the low half. */
#ifndef STMSIM_NIBBLES_H
#define STMSIM_NIBBLES_H

#include "qemu/bswap.h"

typedef struct Nibbles {
    uint8_t bytes[64];  /* a leftover word, the longest sample, and slack */
    unsigned count;
} Nibbles;

/* Appends the low 1 to 8 nibbles of value, the most significant first. */
static inline void nibbles_put32(Nibbles *n, uint32_t value, unsigned count)
{
    uint8_t *end = &n->bytes[n->count / 2];
    uint64_t bits = bswap32(value << (32 - 4 * count));

    bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
    stq_le_p(end, n->count & 1 ? bits << 4 | (*end & 0xf) : bits);
    n->count += count;
}

static inline void nibbles_put(Nibbles *n, uint64_t value, unsigned count)
{
    if (count > 8) {
        nibbles_put32(n, value >> 32, count - 8);
        count = 8;
    }
    nibbles_put32(n, value, count);
}

/* Completes the last byte with a NULL packet. */
static inline void nibbles_pad(Nibbles *n)
{
    if (n->count & 1) {
        nibbles_put(n, 0, 1);
    }
}

static inline void nibbles_consume(Nibbles *n, unsigned bytes)
{
    n->count -= 2 * bytes;
    memmove(n->bytes, n->bytes + bytes, DIV_ROUND_UP(n->count, 2));
}

#endif
