#!/bin/bash
# SPDX-License-Identifier: MIT
BOARD=arm64
# shellcheck source=tests/gdb/cases.rc
. "$(dirname "$0")/cases.rc"

run_tests
