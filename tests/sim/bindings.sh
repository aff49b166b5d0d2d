#!/bin/bash
# SPDX-License-Identifier: MIT
# The bindings, and the boards' STM nodes against them.
# shellcheck disable=SC2317 # run_tests calls the functions

# shellcheck source=tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"
"$ROOT/tools/need-packages" dt-schema

# complaints STMSIM-OPTION...: dt-validate exits with 0 whatever it finds.
complaints() {
	stmsim "$@" dtb board.dtb
	dt-validate -s "$ROOT/dts/bindings" board.dtb 2>&1 | grep -E 'stm@|Traceback|ignoring' || true
}

test_bindings_are_valid_schemas() {
	expect_eq "$(dt-doc-validate -u "$ROOT/dts/bindings" "$ROOT/dts/bindings" 2>&1)" ""
}

test_boards_follow_the_bindings() {
	expect_eq "$(complaints --board arm64 --stms 2 --channel-offset)" ""
	expect_eq "$(complaints --board armv7)" ""
	expect_eq "$(complaints --board ux500)" ""
}

test_bindings_reject_wrong_nodes() {
	echo '&stm { arm,timestamp-frequency = <0>; };' >wrong.dtsi
	complaints --dts wrong.dtsi | grep timestamp-frequency
	echo '&stm { stericsson,reserved-channels = <100 256>; };' >wrong.dtsi
	complaints --board ux500 --dts wrong.dtsi | grep reserved-channels
}

run_tests
