/* SPDX-License-Identifier: MIT */
/* Register accesses in reports. These pass each event on to @show, changed or later. */
#ifndef STMVIEW_MMIO_H
#define STMVIEW_MMIO_H

#include <stmdecode.h>

typedef void mmio_show(const struct stmdecode_event *event);

/* Adds the fields "register" and "bits" to an access that an SVD file names. */
void mmio_show_named(const struct stmdecode_event *event, mmio_show *show);

/* Shows it as one line of text. With @fold, accesses are held back until a loop has ended. */
void mmio_show_line(const struct stmdecode_event *event, bool fold, mmio_show *show);
/* Before any other event, and at the end, if this is not 0: shows what is held back. */
extern size_t mmio_held;
void mmio_flush(mmio_show *show);

#endif
