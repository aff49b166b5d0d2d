# SPDX-License-Identifier: GPL-2.0

obj-$(CONFIG_STM_TRACE_TMC) += stm_trace_tmc.o
stm_trace_tmc-y := file.o loan.o stream.o tmc.o
