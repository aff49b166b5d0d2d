/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What differs between QEMU 7.2 and 10.0. */
#ifndef STMSIM_COMPAT_H
#define STMSIM_COMPAT_H

#include "hw/qdev-properties.h"

#if QEMU_VERSION_MAJOR >= 10
#include "system/cpu-timers.h"
#include "system/cpus.h"
#include "system/system.h"

typedef const Property PropertyEntry;
#define END_OF_PROPERTIES
#else
#include "sysemu/cpu-timers.h"
#include "sysemu/cpus.h"
#include "sysemu/sysemu.h"

typedef Property PropertyEntry;
#define END_OF_PROPERTIES DEFINE_PROP_END_OF_LIST()
#define bql_lock qemu_mutex_lock_iothread
#define bql_unlock qemu_mutex_unlock_iothread
#endif

#endif
