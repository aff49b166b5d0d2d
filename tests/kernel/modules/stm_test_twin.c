// SPDX-License-Identifier: GPL-2.0
/* The same code under other names, which loads where the first module was. */
#define NAME(part) twin_##part
#include "stm_test_callee.c"
