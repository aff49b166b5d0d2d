#!/bin/bash
# SPDX-License-Identifier: MIT
# The flight recorder.
# shellcheck disable=SC2317 # run_tests calls the functions
# shellcheck source=tests/stmctl/suite.rc
. "$(dirname "$0")/suite.rc"

# expect_flight FILE LAST-TEXT...: a gap, then named steps with none missing, then those.
expect_flight() {
	local first
	decode "$1"
	head -n 1 events.jsonl | jq -e '.type == "loss"' >/dev/null
	first=$(jq -rs 'map(select(.type == "log"))[0].text' events.jsonl)
	((${first#step } > 1 && ${first#step } < 19900))
	{
		seq -f 'story step %g' "${first#step }" 20000
		printf 'story %s\n' "${@:2}"
	} | expect_events 'select(.type != "loss") | "\(.comm) \(.text // .type)"'
}

test_a_crash_leaves_its_last_event() {
	for BOARD in arm64 armv7; do
		program story
		on_board <<-'EOF'
			ends 139 'Segmentation fault' stmctl record --ring -b 64k -- story crash
			[ "$(overflow sink)" = 0 ]
		EOF
		expect_flight trace.stm 'last words'
	done
}

test_a_ring_in_memory_outgrows_a_small_sink() {
	BOARD=armv7
	program story
	on_board --icount <<-'EOF'
		ends 139 'Segmentation fault' env SLOWLY=1 stmctl record --ring --stream -b 128k -- story crash
	EOF
	expect_flight trace.stm 'last words'
	(($(wc -l <events.jsonl) > 5000))
}

test_a_program_a_driver_or_a_signal_saves_it() {
	program story
	on_board <<-'EOF'
		ends 0 triggered stmctl record --ring -b 64k -o program.stm -- story trigger

		in_background --ring -o driver.stm
		modprobe stm_test_trigger
		recorder_ends 0 triggered

		ends 5 wrote stmctl record --ring -o signal.stm -- sh -c 'story say before; kill -USR1 $PPID
			until stmctl status | grep -q stopped; do :; done; story say after; exit 5'
	EOF
	expect_flight program.stm 'something is wrong' trigger
	expect_texts driver.stm 'driver gives up' trigger
	expect_texts signal.stm before
}

test_a_cpu_that_goes_offline_keeps_its_events() {
	program story
	on_board <<-'EOF'
		stmctl record -q --ring -b 64k -- sh -c \
			'taskset 4 story crash; echo 0 >/sys/devices/system/cpu/cpu2/online'
	EOF
	expect_flight trace.stm 'last words'
}

run_tests
