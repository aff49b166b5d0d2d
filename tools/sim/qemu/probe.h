/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The probe on the trace pads: a file. */
#ifndef STMSIM_PROBE_H
#define STMSIM_PROBE_H

#include "qemu/notify.h"

typedef struct Probe {
    char *path;         /* NULL when no probe is attached */
    FILE *file;
    Notifier exit;
    void (*run_out)(void *opaque);
    void *opaque;
} Probe;

/* At exit, run_out sends what would still have left had the board stayed on. */
bool probe_open(Probe *p, void (*run_out)(void *), void *opaque, Error **errp);
void probe_write(Probe *p, const uint8_t *bytes, size_t length);

#endif
