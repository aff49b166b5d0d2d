# SPDX-License-Identifier: GPL-2.0

ifdef KBUILD_EXTMOD
ifdef CONFIG_KPROBES
CONFIG_STM_TRACE_GDB := m
else
$(info stm_trace_gdb is left out: the kernel lacks CONFIG_KPROBES)
endif
endif

ccflags-remove-y += $(CC_FLAGS_FTRACE)

obj-$(CONFIG_STM_TRACE_GDB) += stm_trace_gdb.o
stm_trace_gdb-y := file.o hit.o memory.o run.o
