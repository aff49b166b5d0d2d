# SPDX-License-Identifier: GPL-2.0

# Sources run under the function tracer.
ccflags-remove-y += $(CC_FLAGS_FTRACE)

lacking = $(strip $(foreach option,$(1),$(if $(CONFIG_$(option)),,CONFIG_$(option))))

# $(call source,NAME,SYMBOL,NEEDS) builds NAME.c under CONFIG_STM_TRACE_SYMBOL.
# Out of tree, that is set if the kernel has each of the options NEEDS.
define source
ifdef KBUILD_EXTMOD
ifeq ($(call lacking,$(3)),)
CONFIG_STM_TRACE_$(2) := m
else ifeq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
$$(info stm_trace_$(1) is left out: the kernel lacks $(call lacking,$(3)))
endif
endif
obj-$$(CONFIG_STM_TRACE_$(2)) += stm_trace_$(1).o
stm_trace_$(1)-y := $(1).o
endef

$(eval $(call source,symbols,SYMBOLS,KALLSYMS))
$(eval $(call source,hooks,HOOKS,TRACING))
$(eval $(call source,console,CONSOLE,TRACING PRINTK))
$(eval $(call source,sched,SCHED,TRACING))
$(eval $(call source,irq,IRQ,TRACING))
$(eval $(call source,event,EVENT,EVENT_TRACING PERF_EVENTS KALLSYMS))
$(eval $(call source,function,FUNCTION,DYNAMIC_FTRACE KALLSYMS))
$(eval $(call source,graph,GRAPH,DYNAMIC_FTRACE KALLSYMS KRETPROBES))
