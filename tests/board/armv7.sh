#!/bin/bash
# SPDX-License-Identifier: MIT
# The cases that every board must pass.
BOARD=armv7
# shellcheck source=tests/board/cases/all.sh
. "$(dirname "$0")/cases/all.sh"
run_tests
