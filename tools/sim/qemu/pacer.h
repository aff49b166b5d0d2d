/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Holds a port to its bit rate.
 *
 * A timer for each packet would be far too slow, so ports drain lazily: any
 * access first lets out what would have left since the last one.
 */
#ifndef STMSIM_PACER_H
#define STMSIM_PACER_H

#include "qemu/timer.h"

typedef struct Pacer {
    uint64_t rate;      /* bits a second; 0 is unlimited */
    double free_at;     /* when the last bit taken will have left, in ns */
    bool refused;       /* data was turned away in this round */
    bool backlog;       /* data has waited since the last round */
} Pacer;

static inline bool pacer_ready(Pacer *p)
{
    int64_t now;

    if (!p->rate) {
        return true;
    }
    now = qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL);
    if (p->free_at > now) {
        p->refused = p->backlog = true;
        return false;
    }
    if (!p->backlog) {
        p->free_at = now;   /* idle time earns no credit */
    }
    return true;
}

static inline double pacer_duration(const Pacer *p, unsigned bits)
{
    return p->rate ? bits * 1e9 / p->rate : 0;
}

static inline void pacer_spend(Pacer *p, unsigned bits)
{
    p->free_at += pacer_duration(p, bits);
}

/* Ends a round in which all waiting data was offered. */
static inline void pacer_settle(Pacer *p)
{
    p->backlog = p->refused;
    p->refused = false;
}

#endif
