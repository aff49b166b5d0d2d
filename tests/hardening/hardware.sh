#!/bin/bash
# SPDX-License-Identifier: MIT
# An STM that misbehaves.
# shellcheck source=tests/hardening/suite.rc
. "$(dirname "$0")/suite.rc"

test_busy_that_never_clears() {
	abuse --stm-set busy-stuck=on <<-'EOF'
		stmctl record -q -b 1M -o buffer.stm -- sh -c 'echo one >/dev/stm'
		stmctl record -q --stream -o stream.stm -- sh -c 'echo two >/dev/stm'
		stmctl start
		echo 20100000.stm >/sys/bus/amba/drivers/stm_trace/unbind
		echo 20100000.stm >/sys/bus/amba/drivers/stm_trace/bind
		[ "$(dmesg | grep -c 'still busy after the stop')" = 3 ] || fail "not told each time"
	EOF
	expect_texts buffer.stm one
	expect_texts stream.stm two
}

# times_within NS OPTION...: three seconds of events, on a board with these options.
times_within() {
	board_program calls
	record --icount "${@:2}" -- calls times
	expect_no_loss
	jq -se --argjson slack "$1" -f "$ROOT/tests/board/times.jq" events.jsonl
}

# Events then have the time of the clock record before them.
test_a_stopped_timestamp_counter() {
	times_within 110000000 --stm-set timestamp-hz=0
	expect_eq "$(events .approximate | sort -u)" true "marked as approximate"
}

test_a_timestamp_counter_that_wraps() {
	times_within 1000 --stm-set timestamp-origin="$(printf %u $((-2 * 76800000)))"
	times_within 1000 --stm-set timestamp-bits=26
	BOARD=armv7 times_within 1000 \
		--stm-set timestamp-origin=$(((1 << 48) - 2 * 50000000))
}

# Any access is then a bus error, as the one that is made on purpose shows.
test_nothing_touches_it_while_its_clock_is_off() {
	board_program calls
	abuse 2>errors <<-'EOF' || fail "$(cat errors)"
		is_off() { grep -qx suspended /sys/class/misc/stm/device/power/runtime_status; }
		off() { wait_until is_off; "$@" >/dev/null; }
		calls ticks &
		wait_until test -e /tmp/started
		stmctl record -q -b 1M -- sh -c 'rm /tmp/started; until [ -e /tmp/started ]; do usleep 50000; done'
		off ends 135 '' devmem 0x20100e80
		off stmctl status
		off stmctl set mode=lossy hw-events=1 sync-period=256
		off stmctl set mode=guaranteed hw-events=none
		off stmctl stop
		for file in /sys/kernel/debug/stm_trace/* $SINKS/stm0/traceid; do off cat $file; done
		off sh -c 'echo 0 >/sys/kernel/debug/stm_trace/overflow; echo text >/dev/stm'
		off calls each-call
		off modprobe stm_test_calls run=each-call
		off sh -c 'for state in 0 1; do echo $state >/sys/devices/system/cpu/cpu1/online; done'
		off sh -c 'echo 20100000.stm >/sys/bus/amba/drivers/stm_trace/unbind'
		echo 20100000.stm >/sys/bus/amba/drivers/stm_trace/bind
		touch /tmp/finish; wait $!
	EOF
	expect_eq "$(grep -c 'clock off' errors)" 1 "accesses with the clock off"
}

run_tests
