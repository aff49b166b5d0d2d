# SPDX-License-Identifier: GPL-2.0-or-later
CONFIG_ARM_GICV3=y
