#!/bin/bash
# SPDX-License-Identifier: MIT
# What other programs make of our stream, stmctl bench, and the driver built in.
# shellcheck source=tests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"
# shellcheck source=tests/lib/opencsd.sh
. "$ROOT/tests/lib/opencsd.sh"

# The snapshot is made here, so that OpenCSD reads the sink's own bytes.
test_opencsd_agrees_on_what_both_drivers_emit() {
	local driver
	program writers
	cat >script <<-'EOF'
		cd /sys/bus/coresight/devices
		capture() {
			echo 1 >tmc_etr0/enable_sink; echo 1 >stm0/enable_source
			sh -ec "$2"
			echo 0 >stm0/enable_source
			cat /dev/tmc_etr0 >"$OLDPWD/$1.bin"; cat stm0/traceid >"$OLDPWD/$1.id"
		}
		capture ours 'writers 4 500; modprobe stm_test_calls run=each-call; echo text >/dev/stm'
		rmmod stm_test_calls stm_trace; modprobe coresight-stm; modprobe stm_p_basic
		policy=/sys/kernel/config/stp-policy/stm0:p_basic.test
		mkdir $policy $policy/default
		capture linux 'for i in $(seq 400); do seq -s , $((i % 20)); done >/dev/stm0'
	EOF
	board -- sh -e script
	for driver in ours linux; do
		mkdir $driver
		cp $driver.bin $driver/trace.bin
		printf '%s\n' '[snapshot]' version=1.0 '[device_list]' device0=stm.ini '[trace]' \
			metadata=trace.ini >$driver/snapshot.ini
		printf '%s\n' '[device]' name=STM_0 class=trace_source type=STM '[regs]' \
			"STMTCSR(0x3A0)=$(printf %#x $(($(<$driver.id) << 16 | 7)))" >$driver/stm.ini
		printf '%s\n' '[trace_buffers]' buffers=buffer0 '[buffer0]' name=BUF file=trace.bin \
			format=coresight '[source_buffers]' STM_0=BUF >$driver/trace.ini
		opencsd_packets $driver >expected.txt
		(($(grep -c '^D' expected.txt) > 1000)) || fail "too few packets from $driver"
		our_packets $driver.bin | diff expected.txt -
	done
}

# Under --icount a nanosecond is an instruction, so the figures are known.
test_stmctl_bench() {
	board --icount -- stmctl bench >on-chip.txt
	BOARD=ux500 board --icount --probe pads.bin -- stmctl bench >pads.txt
	awk '/^u32/ { value = $NF } /^buffer/ { buffer = $NF } /not recording/ { off = $NF }
		END { exit !(off > 2 && off < 12 && value > 5 && value < 15 && buffer > 80) }' on-chip.txt
	# 11 nibbles at 25 MHz take 440 ns, which a burst does not wait for.
	awk '/^u32/ { exit !($2 < 50 && $3 > 350 && $3 < 450) }' pads.txt
}

test_the_driver_built_in() {
	program calls
	run_script --kernel builtin 'test -d /sys/module/stm_trace -a ! -e /sys/module/stm_trace/initstate
		rec sh -c "calls hello && modprobe stm_test_calls run=each-call"'
	expect_eq "$(events .type | wc -l)" 53 events
	expect_eq "$(events 'select(.type == "log") | .text | sub("[0-9]+$"; "N")' | head -n 2 | xargs)" \
		"hello N it has -N"
}

run_tests
