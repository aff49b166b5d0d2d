/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A store that does not fit is kept, as in a CPU's write buffer, and the CPU
 * is then stopped. A stopped CPU takes no interrupt, holds up no other, and
 * counts as idle under -icount.
 */
#include "qemu/osdep.h"
#include "qemu/main-loop.h"
#include "qemu/processor.h"
#include "hw/core/cpu.h"
#include "compat.h"
#include "fifo.h"

/* Stopping and waking a host thread takes about this long. */
#define SPIN_LIMIT_NS 50000
#define SHORTEST_SAMPLE_BITS 12

static void fifo_timer(void *opaque)
{
    SampleFifo *f = opaque;

    f->drain(f->opaque);
}

void fifo_init(SampleFifo *f, uint32_t depth, FifoDrain *drain, void *opaque)
{
    f->depth = depth;
    f->capacity = pow2ceil(depth);
    f->ring = g_new(Sample, f->capacity);
    f->timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, fifo_timer, f);
    f->drain = drain;
    f->opaque = opaque;
}

void fifo_push(SampleFifo *f, const Sample *sample)
{
    if (fifo_level(f) == f->capacity) {
        /* With a copy in each half, every index still finds its sample. */
        f->ring = g_renew(Sample, f->ring, 2 * f->capacity);
        memcpy(f->ring + f->capacity, f->ring, f->capacity * sizeof(Sample));
        f->capacity *= 2;
    }
    f->ring[f->pushed++ & (f->capacity - 1)] = *sample;
}

static bool spin_until(int64_t deadline)
{
    if (icount_enabled() ||
        deadline - qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) > SPIN_LIMIT_NS) {
        return false;
    }
    bql_unlock();
    /* The clock stands still once QEMU has asked the CPU to stop. */
    while (qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) <= deadline &&
           !qatomic_read(&current_cpu->stop)) {
        cpu_relax();
    }
    bql_lock();
    return !current_cpu->stop;
}

void fifo_finish_store(SampleFifo *f, bool may_stall)
{
    uint64_t mine = f->pushed;
    Pacer *port = f->drain(f->opaque);

    while (may_stall && current_cpu && mine > f->popped + f->depth) {
        if (!port || !spin_until(port->free_at)) {
            f->stalled |= 1 << current_cpu->cpu_index;
            /* Waiting for more than one free place saves most wake-ups. */
            f->resume_at[current_cpu->cpu_index] = mine - f->depth / 2;
            cpu_stop_current();
            f->drain(f->opaque);
            return;
        }
        port = f->drain(f->opaque);
    }
}

void fifo_wake(SampleFifo *f, const Pacer *port)
{
    for (int cpu = 0; f->stalled >> cpu; cpu++) {
        if (f->stalled & 1 << cpu && f->popped >= f->resume_at[cpu]) {
            f->stalled &= ~(1 << cpu);
            cpu_resume(qemu_get_cpu(cpu));
        }
    }
    if (f->stalled && port) {
        /* As late as can be without the port running dry. */
        timer_mod_anticipate(f->timer, port->free_at + 1 +
                    pacer_duration(port, f->depth * SHORTEST_SAMPLE_BITS));
    }
}
