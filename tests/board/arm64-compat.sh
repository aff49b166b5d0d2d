#!/bin/bash
# SPDX-License-Identifier: MIT
# The cases that every board must pass, with 32-bit programs on a 64-bit kernel.
BOARD=arm64
CC_OPTIONS=--arm32
# shellcheck source=tests/board/cases/all.sh
. "$(dirname "$0")/cases/all.sh"
run_tests
