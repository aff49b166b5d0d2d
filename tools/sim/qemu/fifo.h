/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An STM's FIFO of samples, and the stalling of CPUs that overfill it. */
#ifndef STMSIM_FIFO_H
#define STMSIM_FIFO_H

#include "pacer.h"

#define MAX_CPUS 8

typedef enum SampleKind {
    SAMPLE_DATA,
    SAMPLE_FLAG,
    SAMPLE_TRIGGER,
    SAMPLE_MASTER_ERROR,
    SAMPLE_GLOBAL_ERROR,
} SampleKind;

typedef struct Sample {
    uint64_t value;
    uint64_t time;
    SampleKind kind;
    uint16_t channel;
    uint8_t master;
    uint8_t nibbles;    /* of value */
    bool marked;
    bool timestamped;
} Sample;

/* Moves data on. Returns the port that holds up the rest, if one does. */
typedef Pacer *FifoDrain(void *opaque);

typedef struct SampleFifo {
    uint32_t depth;
    uint32_t capacity;  /* of ring, which also holds stalled CPUs' stores */
    Sample *ring;
    uint64_t pushed, popped;

    unsigned stalled;   /* a bit for each CPU */
    uint64_t resume_at[MAX_CPUS];   /* compared with popped */
    QEMUTimer *timer;
    FifoDrain *drain;
    void *opaque;
} SampleFifo;

static inline unsigned fifo_level(const SampleFifo *f)
{
    return f->pushed - f->popped;
}

static inline bool fifo_full(const SampleFifo *f)
{
    return fifo_level(f) >= f->depth;
}

static inline const Sample *fifo_pop(SampleFifo *f)
{
    return &f->ring[f->popped++ & (f->capacity - 1)];
}

void fifo_init(SampleFifo *f, uint32_t depth, FifoDrain *drain, void *opaque);
void fifo_push(SampleFifo *f, const Sample *sample);
/* Ends a store: drains, and stalls the CPU until its samples fit. */
void fifo_finish_store(SampleFifo *f, bool may_stall);
/* Ends a drain: resumes CPUs, or arranges to when the port has moved on. */
void fifo_wake(SampleFifo *f, const Pacer *port);

#endif
