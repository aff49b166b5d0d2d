# SPDX-License-Identifier: MIT
# Entry points. Each folder's build.mk says how to build what it holds.

VERSION := 0.1.0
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

# Each machine has its own objects, whether CROSS_COMPILE or CC chooses it.
machine_of = $(shell $(1) -dumpmachine 2>/dev/null)
NATIVE_CPU := $(firstword $(subst -, ,$(call machine_of,gcc)))
MACHINE := $(or $(notdir $(CROSS_COMPILE:-=)),$(filter-out $(NATIVE_CPU)-%,$(call machine_of,$(CC))))
O ?= build/$(or $(MACHINE),host)

CFLAGS ?= -O2 -g
PROJECT_CFLAGS := -std=gnu11 -Wall -Wextra -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DSTMTRACE_VERSION='"$(VERSION)"' -Iuapi -Iuserlib/include

SANITIZERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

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
		$(CC) $(PROJECT_CFLAGS) $(LIBRARY_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# These add to "all", "board-files" (what a board's root holds), "host-tests" and
# "host-benchmarks".
include $(wildcard userlib/*/build.mk tools/*/build.mk tests/*/build.mk) packaging/build.mk
-include $(shell find $(O)/obj -name '*.d' 2>/dev/null)

# $(call need,FILE...): installs the Debian packages that these files list.
need = @tools/need-packages gcc libc6-dev $$(cat tools/stmview/packages $(1) | grep -v '^\#')
PARALLEL = -j$$(nproc)

demo:
	$(call need)
	@$(MAKE) $(PARALLEL) all
	@examples/demo build/demo

test:
	$(call need,tests/packages tests/*/packages)
	@$(MAKE) $(PARALLEL) all host-tests
	@$(MAKE) sim
	@tests/run

bench:
	$(call need,tests/packages tests/*/packages)
	@$(MAKE) $(PARALLEL) all host-benchmarks
	@status=0; for bench in tests/bench-*/run; do $$bench || status=1; done; exit $$status

sanitized:
	$(call need,tests/packages tests/*/packages)
	@tools/need-packages clang libclang-rt-14-dev llvm
	@$(MAKE) $(PARALLEL) fuzz-targets
	@$(MAKE) $(PARALLEL) O=build/debug CFLAGS='-O1 -g --coverage $(SANITIZERS)' \
		build/debug/stmview host-tests

# TEST_KERNEL=64k or rt runs the same suites on that kernel. SUITES picks some.
TEST_KERNEL ?= debug
test-debug: sanitized
	@$(MAKE) $(PARALLEL) all
	@tests/debug/run $(TEST_KERNEL) $(SUITES)

coverage: test-debug
	@tests/debug/coverage

# FUZZ picks targets.
FUZZ_SECONDS ?= 600
fuzz: sanitized
	@tests/fuzz/run $(FUZZ_SECONDS) $(FUZZ)

test-packages:
	$(call need)
	@$(MAKE) $(PARALLEL) all
	@tests/packaging/run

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

.PHONY: all board-files host-tests host-benchmarks demo test test-debug test-packages bench lint \
	sanitized coverage fuzz fuzz-targets modules modules_install clean
