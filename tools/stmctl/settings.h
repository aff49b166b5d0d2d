/* SPDX-License-Identifier: MIT */
/* struct stm_trace_config, as keys and values. */
#ifndef STMCTL_SETTINGS_H
#define STMCTL_SETTINGS_H

#include "device.h"

/* Prints the settings that @which, a set of STM_TRACE_SET_* bits, names. */
void settings_print(const struct stm_trace_config *config, uint32_t which);

#endif
