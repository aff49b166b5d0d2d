/* SPDX-License-Identifier: MIT */
/* The part of the target that is the stm_trace_gdb module. */
#ifndef STMCTL_GDB_KERNEL_H
#define STMCTL_GDB_KERNEL_H

#include "target.h"

/* Fills in "target". Returns a descriptor that is readable when a run has ended by itself. */
int kernel_open(void);
const char *kernel_start(const void *run, size_t size);
void kernel_stop(void);

#endif
