# SPDX-License-Identifier: GPL-2.0

# Sources run under the function tracer.
ccflags-remove-y += $(CC_FLAGS_FTRACE)

obj-$(CONFIG_STM_TRACE_SYMBOLS) += stm_trace_symbols.o
stm_trace_symbols-y := symbols.o

obj-$(CONFIG_STM_TRACE_HOOKS) += stm_trace_hooks.o
stm_trace_hooks-y := hooks.o

obj-$(CONFIG_STM_TRACE_CONSOLE) += stm_trace_console.o
stm_trace_console-y := console.o

obj-$(CONFIG_STM_TRACE_SCHED) += stm_trace_sched.o
stm_trace_sched-y := sched.o

obj-$(CONFIG_STM_TRACE_IRQ) += stm_trace_irq.o
stm_trace_irq-y := irq.o

obj-$(CONFIG_STM_TRACE_EVENT) += stm_trace_event.o
stm_trace_event-y := event.o

obj-$(CONFIG_STM_TRACE_FUNCTION) += stm_trace_function.o
stm_trace_function-y := function.o

obj-$(CONFIG_STM_TRACE_GRAPH) += stm_trace_graph.o
stm_trace_graph-y := graph.o
