# SPDX-License-Identifier: GPL-2.0

obj-$(CONFIG_STM_TRACE_BOOT) += stm_trace_boot.o
stm_trace_boot-y := boot.o
