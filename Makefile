# SPDX-License-Identifier: MIT
# Entry points. Each folder's build.mk says how to build what it holds.

VERSION := 0.1.0
O       ?= build/$(if $(CROSS_COMPILE),$(notdir $(CROSS_COMPILE:-=)),host)
PREFIX  ?= /usr/local

ifeq ($(origin CC),default)
CC := $(CROSS_COMPILE)gcc
endif
ifeq ($(origin CXX),default)
CXX := $(CROSS_COMPILE)g++
endif
ifeq ($(origin AR),default)
AR := $(CROSS_COMPILE)ar
endif
CFLAGS ?= -O2 -g
PROJECT_CFLAGS := -std=gnu11 -Wall -Wextra -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DSTMTRACE_VERSION='"$(VERSION)"' -Iuapi -Iuserlib/include

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

ifeq ($(V),1)
show =
else
show = @printf '  %-7s %s\n' $(1) $@;
endif

# $(call objects,FOLDER): the objects of every C file in FOLDER.
objects = $(patsubst %.c,$(O)/obj/%.o,$(wildcard $(1)/*.c))
LINK = $(call show,LD)mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^)
ARCHIVE = $(call show,AR)rm -f $@ && $(AR) rcs $@ $^

all:

$(O)/obj/%.o: %.c
	$(call show,CC)mkdir -p $(@D) && \
		$(CC) $(PROJECT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# These add to "all", "board-files" (what a board's root holds), "host-tests" and
# "host-benchmarks".
include $(wildcard userlib/*/build.mk tools/*/build.mk tests/*/build.mk) packaging/build.mk
-include $(shell find $(O)/obj -name '*.d' 2>/dev/null)

# $(call need,FILE...): installs the Debian packages that these files list.
need = @tools/need-packages gcc libc6-dev $$(cat tools/stmview/packages $(1) | grep -v '^\#')
JOBS = -j$$(nproc)

demo:
	$(call need)
	@$(MAKE) $(JOBS) all
	@examples/demo build/demo

test:
	$(call need,tests/packages tests/*/packages)
	@$(MAKE) $(JOBS) all host-tests
	@$(MAKE) sim
	@tests/run

bench:
	$(call need,tests/packages tests/*/packages)
	@$(MAKE) $(JOBS) all host-benchmarks
	@status=0; for bench in tests/bench-*/run; do $$bench || status=1; done; exit $$status

# The tests of life cycle and bad input, under KASAN, UBSAN and lockdep.
DEBUG_TESTS := unbind|suspend|hotplug|bad_input|running_out|fork|configuration|unloading
DEBUG_TESTS := $(DEBUG_TESTS)|changing_mode|kernel_logs|console|plugins|dies|class|unlinked|switching
test-debug:
	$(call need,tests/packages tests/*/packages)
	@$(MAKE) $(JOBS) all host-tests
	@ONLY='$(DEBUG_TESTS)' STMSIM_OPTIONS='--kernel debug --timeout 600' \
		tests/run tests/board/arm64.sh tests/board/class.sh

lint:
	$(call need)
	@tools/need-packages clang-format git perl shellcheck sparse gcc-arm-linux-gnueabihf \
		libc6-dev-armhf-cross
	@tools/lint

KDIR ?= /lib/modules/$(shell uname -r)/build
modules modules_install:
	$(MAKE) -C $(KDIR) M=$(CURDIR)/drivers/misc/stm_trace CONFIG_STM_TRACE=m $@

clean:
	rm -rf build

.PHONY: all board-files host-tests host-benchmarks demo test test-debug bench lint modules \
	modules_install clean
