#!/bin/bash
# SPDX-License-Identifier: MIT
# Users of Linux's stm class, served by our driver in place of coresight-stm.
# shellcheck source=tests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

# policy PROTOCOL
policy() {
	echo "modprobe stm_p_basic; modprobe stm_p_sys-t
		policy=/sys/kernel/config/stp-policy/stm0:$1.test
		mkdir \$policy \$policy/user \$policy/default
		echo 256 511 >\$policy/user/channels"
}

TEXTS='select(.type != "loss") | .text | rtrimstr("\n") | sub("[0-9]+$"; "N")'

test_a_class_program_runs_beside_ours() {
	for BOARD in arm64 armv7; do
		program calls
		program class_user
		run_script "$(policy p_basic); rec sh -ec 'class_user \"calls hello\"; calls hello'"
		printf '%s\n' "by write()" "hello N" "by mmap!" "hello N" | expect_events "$TEXTS"
	done
}

test_closing_an_unlinked_file_stops_nothing() {
	run_script "$(policy p_basic)
		rec sh -ec 'for i in 1 2 3; do : </dev/stm0; echo theirs >/dev/stm0; echo ours >/dev/stm; done'"
	printf 'theirs\nours\n%.0s' 1 2 3 | expect_events "$TEXTS"
}

test_sys_t_and_stm_console() {
	run_script "$(policy p_sys-t); modprobe stm_console
		rec sh -ec 'echo by SyS-T >/dev/stm0
			echo stm0 >/sys/class/stm_source/console/stm_source_link
			echo \"<2>by the console\" >/dev/kmsg
			rmmod stm_console; echo ours >/dev/stm'"
	events "$TEXTS" | grep -oE 'by SyS-T|by the console|^ours' >actual.txt
	printf '%s\n' "by SyS-T" "by the console" ours | diff -u - actual.txt
}

test_sysfs_alone_starts_and_stops() {
	program calls
	board -- sh -ec "$(policy p_basic); cd /sys/bus/coresight/devices
		echo 1 >tmc_etr0/enable_sink; echo 1 >stm0/enable_source
		echo theirs >/dev/stm0; calls hello
		echo 0 >stm0/enable_source; cat /dev/tmc_etr0" >dump.bin
	stmview report --format jsonl dump.bin >events.jsonl
	printf '%s\n' theirs "hello N" | expect_events "$TEXTS"
}

# Its store after the unbind would be a bus error if the clock had stopped.
test_unbinding_under_an_open_and_mapped_file() {
	program class_user
	board -- sh -ec "$(policy p_basic)
		echo 1 >/sys/bus/coresight/devices/tmc_etr0/enable_sink
		class_user 'echo 20100000.stm >/sys/bus/amba/drivers/stm_trace/unbind; sleep 0.2'
		echo 20100000.stm >/sys/bus/amba/drivers/stm_trace/bind
		stmctl record -- sh -c 'echo again >/dev/stm'"
	stmview report --format jsonl trace.stm >events.jsonl
	expect_events "$TEXTS" <<<again
}

test_the_class_gets_as_many_ports_as_asked() {
	expect_eq "$(board --driver-args class_ports=256 -- cat /sys/class/stm/stm0/channels)" 256
	board --driver-args class_ports=0 -- test ! -e /dev/stm0
}

test_switching_drivers_in_both_directions() {
	run_script 'rmmod stm_trace; modprobe coresight-stm; test -e /dev/stm0 -a ! -e /dev/stm
		rmmod coresight_stm; modprobe stm_trace
		rec sh -c "echo back >/dev/stm"'
	expect_events "$TEXTS" <<<back
}

run_tests
