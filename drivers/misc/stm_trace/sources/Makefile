# SPDX-License-Identifier: GPL-2.0

obj-$(CONFIG_STM_TRACE) += kernel/ boot/ mmio/ gdb/
