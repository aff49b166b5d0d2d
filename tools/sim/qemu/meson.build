# SPDX-License-Identifier: GPL-2.0-or-later
# QEMU 7.2 has the second name.
get_variable('system_ss', get_variable('softmmu_ss', '')).add(files(
  'block.c',
  'coresight.c',
  'fifo.c',
  'formatter.c',
  'links.c',
  'probe.c',
  'stm.c',
  'stpv2.c',
  'tmc.c',
  'tpiu.c',
  'ux500.c',
))
