#!/bin/bash
# SPDX-License-Identifier: MIT
# What differs from one STM, and one SoC, to another.
# shellcheck source=tests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

# load THREADS OPTION...: on a board with these options.
load() {
	program writers
	# The threads come first: on a small STM, the module's channels would take their page.
	record "${@:2}" -- sh -ec "writers $1 0 & writers round; modprobe stm_test_writers
		for i in \$(seq 8); do writers round; done
		rmmod stm_test_writers; kill \$!; wait \$!"
	self_check whole 7000 "thread=$1" "signal=$1"
}

test_three_cpus() {
	load 12 --cpus 3
}

test_six_cpus_and_only_32_ports() {
	load 8 --cpus 6 --ports 32
}

test_one_master_for_all_cpus() {
	load 12 --single-master
}

test_window_that_starts_at_a_later_channel() {
	load 12 --channel-offset
}

test_a_thread_without_a_port_is_named_as_loss() {
	program writers
	record --ports 32 -- writers 10 60
	expect_eq "$(events 'select(.type == "log") | .comm' | sort -u | wc -l)" 8 "traced threads"
	expect_eq "$(events 'if .type == "loss" then .text | scan("w[0-9]") else .comm end' |
		sort -u | wc -l)" 10 "threads that are traced or named"
}

test_a_lossy_channel_beside_guaranteed_ones() {
	cat >mixed.c <<-EOF
		#include <stm_trace.h>
		int main(void)
		{
			struct stm_trace_channel *c = stm_trace_channel_alloc("lossy", STM_TRACE_CHANNEL_LOSSY);
			for (int i = 0; i < 20000; i++) {
				stm_trace_channel_log(c, "%d %d", i, -i);
				if (i % 100 == 0)
					stm_trace_log("%d %d", i, -i);
			}
		}
	EOF
	compile cc -o mixed mixed.c
	record --sink-rate 1M -- mixed
	seq 0 100 19999 | awk '{ print $1, 0 - $1 }' |
		expect_events 'select(.type == "log" and .stream == null) | .text'
	events 'select(.type == "log" and .stream == "lossy") | .text' |
		awk '$1 + $2 { exit 1 } END { exit NR == 0 || NR == 20000 }'
	events 'select(.type == "loss")' | contains lossy
}

test_pads_cannot_tell_of_overflow() {
	PADS=1 run_script 'rec true; cat /sys/kernel/debug/stm_trace/overflow >overflow'
	grep -qx 'fifo: unknown' overflow
}

test_hardware_events_are_named() {
	for BOARD in arm64 armv7; do
		# shellcheck disable=SC2016 # for the board's shell
		run_script 'stmctl set hw-events=vsync,wake-up,20 >/dev/null
			rec sh -c "for event in 0 1 3 20 21; do devmem 0x20200000 32 \$event; done"'
		printf '%s\n' "1 vsync" "3 wake-up" "20 null" | expect_events '"\(.value) \(.name)"'
	done
}

test_second_bank_of_hardware_events() {
	run_script 'stmctl set hw-events=40 >/dev/null
		rec sh -c "devmem 0x20200000 32 8; devmem 0x20200000 32 40"'
	expect_events .value <<<40
	BOARD=armv7 expect_error 'hw-events' board -- stmctl set hw-events=40
}

test_sync_period_and_timestamp_frequency() {
	program calls
	run_script 'stmctl set sync-period=256 timestamp-frequency=76800000 >/dev/null
		rec calls each-buffer
		stmctl set sync-period=16384 >/dev/null
		rec calls each-buffer'
	stmview packets --format tsv trace.1001.stm >often.tsv
	stmview packets --format tsv trace.1002.stm >seldom.tsv
	local often seldom
	often=$(grep -c ^ASYNC often.tsv) seldom=$(grep -c ^ASYNC seldom.tsv)
	((often > 400 && seldom > 5 && seldom < 15)) || fail "$often and $seldom syncs"
	expect_eq "$(($(awk -F '\t' '$1 == "FREQ" { print $4; exit }' often.tsv)))" 76800000 FREQ
}

test_trigger_reaches_the_hardware() {
	echo '#include <stm_trace.h>
		int main(void) { stm_trace_trigger(); }' >trigger.c
	compile cc -o trigger trigger.c
	record -- trigger
	expect_events '"\(.type) \(.comm)"' <<<"trigger trigger"
	expect_eq "$(stmview packets --format tsv trace.1001.stm | grep -c ^TRIG)" 1 "TRIG packets"
}

test_two_stms() {
	program calls
	board --stms 2 -- sh -ec 'stmctl record -o first.stm -- sh -c "echo one >/dev/stm; echo x >/dev/stm_trace1"
		stmctl record -d /dev/stm_trace1 -o second.stm -- sh -c "echo x >/dev/stm; echo two >/dev/stm_trace1
			calls hello"
		test -e /sys/kernel/debug/stm_trace/stm_trace1/overflow'
	stmview report --format jsonl first.stm >events.jsonl
	stmview report --format jsonl second.stm >>events.jsonl
	printf '%s\n' one two hello | expect_events '.text | scan("^[a-z]+")'
}

# Under icount, the time that a load takes on the board is the port's.
test_ux500_clock_sets_the_throughput() {
	cat >flood.c <<-EOF
		#include <stdio.h>
		#include <time.h>
		#include <stm_trace.h>
		int main(void)
		{
			struct timespec a, b;
			stm_trace_u32(0);
			clock_gettime(CLOCK_MONOTONIC, &a);
			for (int i = 0; i < 50000; i++)
				stm_trace_u32(i);
			clock_gettime(CLOCK_MONOTONIC, &b);
			printf("%.0f\n", (b.tv_sec - a.tv_sec) * 1e9 + b.tv_nsec - a.tv_nsec);
		}
	EOF
	BOARD=ux500
	compile cc -o flood flood.c
	# shellcheck disable=SC2016 # for the board's shell
	run_script --icount 'for hz in 100M 60M 12500k; do
		stmctl set clock=$hz >>granted; rec flood >>spent; done'
	expect_eq "$(grep -oE '[0-9]{8,}' granted | xargs)" "100000000 50000000 12500000"
	xargs <spent | awk '{ a = $2 / $1; b = $3 / $1; print a, b
		exit !(a > 1.95 && a < 2.05 && b > 7.8 && b < 8.2) }'
	expect_eq "$(wc -l <events.jsonl)" 150003 events
}

test_ux500_masters_and_reserved_channels() {
	BOARD=ux500
	program abi
	run_script --other-master 'rec sh -c "sleep 0.1; echo alone >/dev/stm"
		stmctl set masters=0-5 >/dev/null
		rec sh -c "sleep 0.1; abi exhaustion"'
	sed '/alone/q' events.jsonl | wc -l | contains -x 1
	events 'select(.channel == 100 and .master != null)' | grep -c . | awk '{ exit $1 < 20 }'
	stmview packets --format tsv trace.pads.stm |
		awk -F '\t' '$1 ~ /^D/ && $2 < 2 && ($3 == 100 || $3 == 101 || $3 == 150 || $3 == 151) { exit 1 }'
}

test_ux500_overflow_register_is_used_only_if_named() {
	BOARD=ux500
	echo '&stm { /delete-property/ stericsson,overflow-offset; };' >plain.dtsi
	run_script --dts plain.dtsi 'rec true; cd /sys/kernel/debug/stm_trace; cat overflow registers' >out
	grep -qx 'fifo: unknown' out
	! grep OVERFLOW out
}

test_clock_records_come_at_their_period() {
	record --icount -- sleep 10
	local pairs
	pairs=$(stmview packets --format tsv trace.1001.stm | grep -ciE '^D32MTS.*(0x1300000c|318767116)')
	((pairs >= 95 && pairs <= 112)) || fail "$pairs clock records in 10 s"
}

test_metadata_keeps_to_an_eighth_of_a_small_sink() {
	board --icount --stm-set etf-bytes=16384 -- stmctl record --sink tmc_etf0 -- sleep 100
	local size
	size=$(stmview packets --format tsv trace.stm | awk -F '\t' '$1 ~ /^D/ { sub(/^D/, "", $1)
		bytes += $1 / 8 + 3 } END { print int(bytes) }')
	((size > 200 && size <= 2048)) || fail "$size bytes of metadata"
}

run_tests
