# SPDX-License-Identifier: GPL-2.0

# In a kernel tree, these headers are under its include/.
ifneq ($(KBUILD_EXTMOD),)
subdir-ccflags-y += -I$(src)/include -I$(src)/../../../uapi
endif
# Otherwise a store made for a traced register access would be traced itself.
subdir-ccflags-y += -D__DISABLE_TRACE_MMIO__
# Writers run under the function tracer.
ccflags-remove-y += $(CC_FLAGS_FTRACE)

obj-$(CONFIG_STM_TRACE) += stm_trace.o

stm_trace-y := beacon.o cdev.o channel.o channel_map.o config.o console.o core.o debugfs.o \
	dictionary.o journal.o kernel_log.o kernel_sites.o metadata.o mmap.o overflow.o \
	recording.o slots.o source.o write.o
stm_trace-$(CONFIG_ARM) += ux500.o
ifneq ($(CONFIG_CORESIGHT),)
stm_trace-y += coresight.o coresight_hw.o $(if $(CONFIG_STM),class.o)
endif

obj-$(CONFIG_STM_TRACE) += $(patsubst $(src)/%Makefile,%,$(wildcard $(src)/*/Makefile))
