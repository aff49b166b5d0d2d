# SPDX-License-Identifier: GPL-2.0

obj-y += $(patsubst $(src)/%Makefile,%,$(wildcard $(src)/*/Makefile))
