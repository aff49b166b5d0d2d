/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Interleaves trace sources into CoreSight's 16-byte frames. */
#ifndef STMSIM_FORMATTER_H
#define STMSIM_FORMATTER_H

#define FRAME_BYTES 16

typedef struct Formatter {
    uint8_t frame[FRAME_BYTES];
    unsigned used;
    uint8_t id;
    unsigned frames_since_id;
    void (*emit)(struct Formatter *f);  /* takes the finished frame */
} Formatter;

void formatter_reset(Formatter *f);
void formatter_put(Formatter *f, uint8_t id, const uint8_t *bytes,
                   unsigned length);
/* Pads and emits a frame that has been begun. */
void formatter_finish(Formatter *f);

#endif
