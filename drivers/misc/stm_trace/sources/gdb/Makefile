# SPDX-License-Identifier: GPL-2.0

ccflags-remove-y += $(CC_FLAGS_FTRACE)

obj-$(CONFIG_STM_TRACE_GDB) += stm_trace_gdb.o
stm_trace_gdb-y := file.o hit.o memory.o run.o
