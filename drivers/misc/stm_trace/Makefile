# SPDX-License-Identifier: GPL-2.0

ifeq ($(KBUILD_EXTMOD),)
subdir-ccflags-y += -include $(srctree)/drivers/misc/stm_trace/compat.h
else
# In a kernel tree, these headers are under its include/.
subdir-ccflags-y += -include $(src)/compat.h -I$(src)/include -I$(src)/../../../uapi
endif
# Otherwise a store made for a traced register access would be traced itself.
subdir-ccflags-y += -D__DISABLE_TRACE_MMIO__
# Writers run under the function tracer.
ccflags-remove-y += $(CC_FLAGS_FTRACE)

obj-$(CONFIG_STM_TRACE) += stm_trace.o sink/ sources/

stm_trace-y := beacon.o cdev.o channel.o channel_map.o config.o console.o core.o debugfs.o \
	dictionary.o journal.o kernel_log.o kernel_sites.o metadata.o mmap.o overflow.o \
	recording.o slots.o source.o write.o
stm_trace-$(CONFIG_ARM) += ux500.o
ifneq ($(CONFIG_CORESIGHT),)
stm_trace-y += coresight.o coresight_hw.o $(if $(CONFIG_STM),class.o)
endif

# Out of tree, this does Kconfig's job. Only the pass that compiles has need-modorder.
ifneq ($(and $(KBUILD_EXTMOD),$(need-modorder)),)

ifeq ($(CONFIG_ARM)$(CONFIG_ARM64),)
$(error stm_trace is for arm64 and 32-bit Arm, and this kernel is for $(SRCARCH))
endif
ifdef CONFIG_CPU_BIG_ENDIAN
$(error stm_trace needs a little-endian kernel)
endif

lacking = $(strip $(foreach option,$(1),$(if $(CONFIG_$(option)),,CONFIG_$(option))))
tell = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,$(info $(1)))
# $(call supports,WHAT,OPTIONS) is "m" if the kernel has them all, and says so if it does not.
supports = $(if $(call lacking,$(2)),$(call tell,$(1) is left out: the kernel lacks $(call lacking,$(2))),m)

$(if $(call supports,Support for CoreSight STMs,CORESIGHT),$(if $(call supports,The stm class,STM),))
export CONFIG_STM_TRACE_TMC := $(call supports,stm_trace_tmc,CORESIGHT)
export CONFIG_STM_TRACE_BOOT := m
export CONFIG_STM_TRACE_SYMBOLS := $(call supports,stm_trace_symbols,KALLSYMS)
export CONFIG_STM_TRACE_HOOKS := $(call supports,stm_trace_hooks,TRACING)
export CONFIG_STM_TRACE_CONSOLE := $(call supports,stm_trace_console,TRACING PRINTK)
export CONFIG_STM_TRACE_SCHED := $(call supports,stm_trace_sched,TRACING)
export CONFIG_STM_TRACE_IRQ := $(call supports,stm_trace_irq,TRACING)
export CONFIG_STM_TRACE_EVENT := $(call supports,stm_trace_event,EVENT_TRACING PERF_EVENTS KALLSYMS)
export CONFIG_STM_TRACE_FUNCTION := $(call supports,stm_trace_function,DYNAMIC_FTRACE KALLSYMS)
export CONFIG_STM_TRACE_GRAPH := $(call supports,stm_trace_graph,DYNAMIC_FTRACE KALLSYMS KRETPROBES)
export CONFIG_STM_TRACE_GDB := $(call supports,stm_trace_gdb,KPROBES)
export CONFIG_STM_TRACE_MMIO := $(call supports,stm_trace_mmio,ARM64 \
	$(if $(CONFIG_DYNAMIC_FTRACE_WITH_REGS),,DYNAMIC_FTRACE_WITH_ARGS))

endif
