/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns samples into STPv2 packets, making an Arm STM's choices. */
#ifndef STMSIM_STPV2_H
#define STMSIM_STPV2_H

#include "fifo.h"
#include "nibbles.h"

typedef struct Stpv2 {
    Nibbles out;
    bool gray;

    /* What a decoder believes by now. */
    uint8_t master;
    uint16_t channel;
    uint64_t time;
    bool time_known;
} Stpv2;

void stpv2_sync(Stpv2 *e);
void stpv2_frequency(Stpv2 *e, uint32_t hz);
void stpv2_sample(Stpv2 *e, const Sample *sample);

#endif
