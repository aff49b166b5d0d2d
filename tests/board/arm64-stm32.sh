#!/bin/bash
# SPDX-License-Identifier: MIT
# The cases that every board must pass, with a 32-bit STM under a 64-bit kernel.
BOARD=arm64
BOARD_OPTIONS=--stm32
# shellcheck source=tests/board/cases/all.sh
. "$(dirname "$0")/cases/all.sh"
run_tests
