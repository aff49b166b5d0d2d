# SPDX-License-Identifier: GPL-2.0

ifdef KBUILD_EXTMOD
ifneq ($(and $(CONFIG_ARM64),$(CONFIG_DYNAMIC_FTRACE_WITH_ARGS)$(CONFIG_DYNAMIC_FTRACE_WITH_REGS)),)
CONFIG_STM_TRACE_MMIO := m
else ifeq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
$(info stm_trace_mmio is left out: it needs arm64 and CONFIG_DYNAMIC_FTRACE)
endif
endif

# This code runs as an ftrace callback.
ccflags-remove-y += $(CC_FLAGS_FTRACE)

obj-$(CONFIG_STM_TRACE_MMIO) += stm_trace_mmio.o
stm_trace_mmio-y := fault.o forbidden.o hooks.o main.o mappings.o ranges.o tables.o
