# SPDX-License-Identifier: GPL-2.0

ifneq ($(KBUILD_EXTMOD),)
CONFIG_STM_TRACE_TMC ?= $(if $(CONFIG_CORESIGHT_LINK_AND_SINK_TMC),m)
endif

obj-$(CONFIG_STM_TRACE_TMC) += stm_trace_tmc.o

stm_trace_tmc-y := file.o loan.o stream.o tmc.o
