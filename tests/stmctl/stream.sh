#!/bin/bash
# SPDX-License-Identifier: MIT
# Streaming. Where a rate matters, --icount makes it independent of the host.
# shellcheck disable=SC2317 # run_tests calls the functions
# shellcheck source=tests/stmctl/suite.rc
. "$(dirname "$0")/suite.rc"

# expect_long_and_whole SINK-BYTES EVENTS RECORD-OPTION...
expect_long_and_whole() {
	program load
	on_board --icount <<-EOF
		ends 0 'forced lossy' stmctl record ${*:3} -- sh -c \
			'load 2 50000 $(($2 / 2)); grep VmHWM /proc/\$PPID/status >memory'
		[ "\$(overflow fifo) \$(overflow sink)" = '0 0' ]
	EOF
	(($(stat -c %s trace.stm) > 100 * $1))
	(($(tr -dc 0-9 <memory) < 4096))
	decode trace.stm
	self_check whole "$2" thread=2
}

test_a_hundred_times_the_etr() {
	expect_long_and_whole 65536 300000 --stream -b 64k
}

test_a_hundred_times_the_etf_by_default() {
	BOARD=armv7 expect_long_and_whole 8192 40000
}

expect_survival_of_a_stopped_recorder() {
	program load
	on_board <<-'EOF'
		modprobe stm_trace_tmc queue_size=524288
		in_background --stream -b 64k -o /tmp/trace.stm
		kill -STOP $recorder
		load 4 0 0 &
		ends 0 'stays lossy' stmctl set mode=guaranteed
		# Each look starts a process, so the board answers all along.
		wait_until grep -qs '^dropped:.[1-9]' /proc/$recorder/fdinfo/*
		kill -CONT $recorder
		wait_until is_larger /tmp/trace.stm 700000
		kill $!
		wait $!
		kill $recorder
		recorder_ends 0 'fell behind: .* lost in [0-9]+ gap'
		[ "$(overflow sink)" -gt 0 ]
		cp /tmp/trace.stm .
	EOF
	decode trace.stm
	self_check lossy 3000 thread=4
}

test_a_stopped_recorder_hangs_nothing_on_the_etr() {
	expect_survival_of_a_stopped_recorder
}

test_a_stopped_recorder_hangs_nothing_on_the_etf() {
	BOARD=armv7 expect_survival_of_a_stopped_recorder
}

test_stopping_flushes_through_a_full_fifo() {
	BOARD=armv7
	program load
	on_board --console console.txt <<-'EOF'
		load 4 0 0 &
		for i in 1 2 3; do
			ends 0 "FIFO overflowed" stmctl record -o /tmp/trace.stm -- usleep 200000
		done
		[ "$(overflow fifo)" -gt 0 ]
		cp /tmp/trace.stm .
		kill $!
	EOF
	! grep 'still busy' console.txt || fail "the flush timed out"
	decode trace.stm
	self_check cut 100
}

# The command ends only after the host has seen its event.
test_a_lone_event_is_seen_live() {
	local line
	for BOARD in arm64 armv7; do
		program story
		rm -f seen
		board -- stmctl record -o - -- sh -c \
			'echo not trace; story say alone; until [ -e seen ]; do usleep 20000; done' |
			stmview report --format jsonl - | while read -r line; do
			echo "$line"
			touch seen
		done >events.jsonl
		expect_events '[.comm, .text]' <<<'["story","alone"]'
	done
}

test_a_viewer_that_leaves_or_stalls_does_not_keep_the_recorder() {
	program load
	on_board <<-'EOF'
		remember_sinks
		stmctl record -o - -- load 1 1000 0 2>/tmp/said | head -c 100 >/dev/null
		said 'Broken pipe'
		sinks_are_as_before

		mkfifo /tmp/stalled
		sleep 999 </tmp/stalled &
		in_background --stream -o /tmp/stalled
		load 1 0 20000
		kill -INT $recorder
		usleep 100000
		kill $recorder
		recorder_ends 1 'cut short'
		sinks_are_as_before
	EOF
}

expect_whole_up_to_a_cut() {
	decode "$1"
	tail -n 1 events.jsonl | jq -e '.type == "loss"' >/dev/null
	sed -i '$d' events.jsonl
	self_check cut 1000 thread=1 >verdict
	grep -q ' 0 missing' verdict
}

test_a_cut_recording_opens_up_to_the_cut() {
	program load
	on_board <<-'EOF'
		in_background --stream -o killed.stm
		load 1 20000 0 &
		wait_until is_larger killed.stm 100000
		kill -KILL $recorder $!
		recorder_ends 137 ''

		mkdir /small
		mount -t tmpfs -o size=100k tmpfs /small
		stmctl stop
		remember_sinks
		ends 1 'No space left.*cut short' stmctl record --stream -o /small/full.stm -- load 1 20000 10000
		sinks_are_as_before
		cp /small/full.stm .
	EOF
	for file in killed.stm full.stm; do
		expect_whole_up_to_a_cut "$file"
	done
}

test_a_recording_survives_the_loss_of_the_board() {
	program load
	on_board --allow-panic <<-'EOF'
		in_background --stream
		load 1 20000 0 &
		wait_until is_larger trace.stm 100000
		echo c >/proc/sysrq-trigger
	EOF
	expect_whole_up_to_a_cut trace.stm
}

test_the_sink_refuses_bad_input_and_guaranteed_delivery() {
	local sink
	for sink in arm64/tmc_etr0 armv7/tmc_etf0; do
		BOARD=${sink%/*}
		program sink_abi
		on_board <<-EOF
			modprobe stm_trace_tmc
			echo 1 >\$SINKS/${sink#*/}/enable_sink
			sink_abi ${sink#*/}
			rmmod stm_trace_tmc
			stmctl record -b 8k --no-stream -- sh -c 'echo given back >/dev/stm'
		EOF
		expect_texts trace.stm 'given back'
	done
}

test_no_other_stm_can_stall_on_a_stream() {
	[ "${KERNEL_NAME:-}" != debian-6.1 ] || skip "this kernel runs one STM at a time"
	program load
	on_board --stms 2 <<-'EOF'
		in_background --stream -b 64k
		echo kept >/dev/stm
		ends 1 'in use' stmctl start -d /dev/stm_trace1
		ends 1 'resource busy' sh -c "echo 1 >$SINKS/stm1/enable_source"
		ends 1 '' rmmod stm_trace_tmc
		ends 1 'another STM is streaming' stmctl start -d /dev/stm_trace1 --sink tpiu0
		STMTRACE_DEVICE=/dev/stm_trace1 load 4 0 20000
		kill $recorder
		recorder_ends 0 ''

		stmctl start -d /dev/stm_trace1 --sink tpiu0
		ends 1 'guaranteed delivery' stmctl record --stream -o refused.stm -- true
	EOF
	decode trace.stm
	expect_events 'select(.type != "loss") | .text | rtrimstr("\n")' <<<kept
}

test_without_the_module() {
	BOARD=armv7 on_board <<-'EOF'
		rm /lib/modules/*/stm_trace_tmc.ko
		ends 1 'needs the stm_trace_tmc module' stmctl record --stream -- true
		ends 0 'one buffer' stmctl record -- sh -c 'echo buffered >/dev/stm'
	EOF
	expect_texts trace.stm buffered
}

run_tests
