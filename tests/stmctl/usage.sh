#!/bin/bash
# SPDX-License-Identifier: MIT
# Command lines, which need no board.
# shellcheck disable=SC2317 # run_tests calls the functions
# shellcheck source=tests/stmctl/suite.rc
. "$(dirname "$0")/suite.rc"

test_every_command_has_help() {
	local command commands
	commands=$(stmctl --help | awk '/^  [a-z]/ { print $1 }')
	[[ $commands = record*doctor* ]]
	for command in $commands; do
		stmctl "$command" --help >help.txt
		grep -q "^Usage: stmctl $command " help.txt
	done
}

test_mistakes_are_named() {
	expect_error "no command 'recrod'" stmctl recrod
	expect_error 'unknown option --frob' stmctl record --frob
	expect_error '-o needs a value' stmctl record -o
	expect_error "whole number.*not '1x'" stmctl record --buffer-size 1x
	expect_error "whole number.*not '-1'" stmctl record --buffer-size -1
	expect_error 'at most' stmctl record --buffer-size 99999999999999999999G
	expect_error 'at least 4k' stmctl record --buffer-size 0
	expect_error 'no process 99999999' stmctl record --pid 99999999
	expect_error 'not empty' stmctl start --site ''
	expect_error 'must fit' stmctl start --site "$(printf '%02000d' 0)"
	expect_error "use --process 'a-very-long-nam'" stmctl start --process a-very-long-name-indeed
	expect_error "only options, not 'now'" stmctl stop now
	expect_error 'needs KEY=VALUE' stmctl set
	expect_error '1 to 31 bytes' stmctl pipe "$(printf '%032d' 0)"
}

test_a_wrong_device_is_named_and_nothing_is_touched() {
	echo precious >trace.stm
	touch plain
	expect_error 'cannot open missing: No such file' stmctl record -d missing -- touch ran
	expect_error 'plain is not a device of the stm_trace driver' stmctl record -d plain
	expect_eq "$(echo *) $(<trace.stm)" 'plain trace.stm precious'
}

run_tests
