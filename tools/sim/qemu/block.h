/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A range of addresses behind a clock gate. */
#ifndef STMSIM_BLOCK_H
#define STMSIM_BLOCK_H

#include "exec/memory.h"
#include "fifo.h"

typedef struct ClockGate {
    bool on;
    FifoDrain *drain;
    void *opaque;
} ClockGate;

typedef struct BlockOps {
    uint32_t (*read)(void *opaque, hwaddr offset);
    void (*write)(void *opaque, hwaddr offset, uint64_t value, unsigned size);
    unsigned min_size, max_size;
} BlockOps;

/* The gate follows an output of the machine's PL061 GPIO controller. */
void clock_gate_init(ClockGate *gate, int line, FifoDrain *drain, void *opaque);

/* While gate is off, any access is a bus error. It may be NULL. */
void block_map(const char *name, hwaddr base, uint64_t size,
               const ClockGate *gate, const BlockOps *ops, void *opaque);

#endif
