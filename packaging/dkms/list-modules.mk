# SPDX-License-Identifier: MIT
# Usage: make -s -f list-modules.mk KDIR=KERNEL src=FOLDER
# Prints the modules that kbuild would make in FOLDER and below, which dkms must know beforehand.

include $(KDIR)/.config
KBUILD_EXTMOD := $(src)
need-modorder := 1
CONFIG_STM_TRACE := m
include $(src)/Makefile

list:
	@$(foreach module,$(filter %.o,$(obj-m)),echo $(src)/$(module:.o=);)
	@$(foreach folder,$(filter %/,$(obj-m)),$(MAKE) -f list-modules.mk src=$(src)/$(folder:/=);)
