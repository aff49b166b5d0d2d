# SPDX-License-Identifier: GPL-2.0

# This code runs as an ftrace callback.
ccflags-remove-y += $(CC_FLAGS_FTRACE)

obj-$(CONFIG_STM_TRACE_MMIO) += stm_trace_mmio.o
stm_trace_mmio-y := fault.o forbidden.o hooks.o main.o mappings.o ranges.o tables.o
