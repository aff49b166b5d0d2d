#!/bin/bash
# SPDX-License-Identifier: MIT
# The CoreSight boards, with no stmtrace software: Linux's drivers run the
# hardware, and OpenCSD reads the trace.
# shellcheck disable=SC2016 # the board's shell expands these
# shellcheck disable=SC2317 # run_tests calls the functions

# shellcheck source=tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"
"$ROOT/tools/need-packages" libopencsd-bin

# The ETF buffers what a slow sink beyond it has yet to take.
SMALL_ETF=--stm-set=etf-bytes=512

# on_board [STMSIM-OPTION...] SCRIPT
on_board() {
	rm -f trace.bin
	cp "$ROOT/tests/sim/coresight-board.rc" .
	[[ ${*: -1} != *flood* ]] || stmsim "${@:1:$#-1}" cc -O2 -o flood "$ROOT/tests/sim/flood.c"
	stmsim --no-driver --timeout 20 "${@:1:$#-1}" -- sh -ec ". ./coresight-board.rc; ${*: -1}"
}

# list_packets [TRACE-ID [LISTER-OPTION]]: trace.bin to "packets", as TYPE VALUE TIME.
list_packets() {
	printf '%s\n' '[snapshot]' version=1.0 '[device_list]' device0=stm.ini \
		'[trace]' metadata=trace.ini >snapshot.ini
	printf '%s\n' '[device]' name=STM class=trace_source type=STM \
		'[regs]' "STMTCSR(0x3A0)=$(printf '0x%x' $((${1:-1} << 16 | 7)))" >stm.ini
	printf '%s\n' '[trace_buffers]' buffers=buffer '[buffer]' name=BUFFER file=trace.bin \
		format=coresight '[source_buffers]' STM=BUFFER >trace.ini
	trc_pkt_lister -ss_dir . -logstdout "${@:2}" >listing
	! grep -E 'OCSD_ERR|BAD_SEQ|RESERVED' listing || fail "OpenCSD found errors"
	awk -F '\t' '/^Idx/ && $2 !~ /^(NULL|NOTSYNC)/ {
		type = $2; sub(/:.*/, "", type)
		value = match($2, /(Data|Master|Chan|Ver|Freq)=[0-9a-fx]+/) ? substr($2, RSTART, RLENGTH) : "=-"
		time = match($2, /TS=0x[0-9A-F]+/) ? substr($2, RSTART + 3, RLENGTH - 3) : "-"
		sub(/.*=/, "", value)
		print type, value, time
	}' listing >packets
}

# column N TYPE-PATTERN: from "packets", on one line.
column() {
	awk -v n="$1" -v type="^($2)" '$1 ~ type { printf "%s%s", gap, $n; gap = " " }' packets
}

count() {
	grep -cE "^($1)" packets || true
}

# expect_counting N: the data packets are 0 to N - 1.
expect_counting() {
	awk '/^D/ { print $2 }' packets | cmp - <(awk -v n="$1" \
		'BEGIN { for (i = 0; i < n; i++) printf "0x%08x\n", i }')
}

# expect_between ACTUAL LOWEST HIGHEST WHAT
expect_between() {
	(($1 >= $2 && $1 <= $3)) || fail "$4: $1 is not from $2 to $3"
}

# check_stm_class BOARD SINK VALUES
check_stm_class() {
	local pads=() lister=()
	[ "$2" != tpiu0 ] || pads=(--probe trace.bin) lister=(-tpiu)
	on_board --board "$1" "${pads[@]}" "modprobe stm_p_basic
		mkdir -p /sys/kernel/config/stp-policy/stm0:p_basic.test/default
		start $2; exec 5>/dev/stm0; printf 'hello, world!' >&5; stop"
	list_packets 1 "${lister[@]}"
	expect_eq "$(column 2 'D|FLAG')" "$3" "$1 $2"
}

test_linux_drivers_reach_every_sink() {
	for sink in tmc_etf0 tmc_etr0 tpiu0; do
		check_stm_class arm64 "$sink" "0x77202c6f6c6c6568 0x646c726f 0x21 -"
	done
	for sink in tmc_etf0 tpiu0; do
		check_stm_class armv7 "$sink" "0x6c6c6568 0x77202c6f 0x646c726f 0x21 -"
	done
}

# check_every_store 'WIDTH...' STMSIM-OPTION...
check_every_store() {
	local expected=() widths=$1 width all=8899aabbccddeeff
	on_board "${@:2}" "start tmc_etf0
		for delivery in 0 0x80; do
			for width in $widths; do for kind in 0 8 0x10 0x18; do
				devmem \$((PORTS + delivery + kind)) \$width 0x$all
			done; done
			for kind in 0x60 0x68 0x70 0x78; do devmem \$((PORTS + delivery + kind)) 32 0; done
		done; stop"
	list_packets
	for _ in guaranteed invariant; do
		for width in $widths; do
			expected+=("D$width"{MTS,M,TS,}" 0x${all: -width/4}")
		done
		expected+=({FLAGTS,FLAG,TRIGTS,TRIG}" -")
	done
	diff <(printf '%s\n' "${expected[@]}") <(grep -E '^(D|FLAG|TRIG)' packets |
		sed -E 's/^(TRIG[A-Z]*) [^ ]*/\1 -/' | cut -d ' ' -f 1,2)
}

test_every_kind_of_store() {
	check_every_store '8 16 32 64' --board arm64
	check_every_store '8 16 32' --board armv7
}

test_32_bit_stm_splits_a_wide_store() {
	on_board --stm32 'start tmc_etf0; devmem $PORTS 64 0x1111111122222222; stop'
	list_packets
	expect_eq "$(column 1 D) $(column 2 D)" "D32MTS D32MTS 0x22222222 0x11111111"
}

test_masters_and_channels() {
	local script='start tmc_etf0
		for cpu in 0 2; do taskset -c $cpu devmem $((PORTS + 0x280500)) 8 1; done; stop'
	on_board --channel-offset "$script"
	list_packets
	expect_eq "$(column 2 'M8|C')" "0x44 0x2805 0x40 0x2805"
	on_board --channel-offset --single-master "$script"
	list_packets
	expect_eq "$(column 2 'M8|C')" "0x40 0x2805"
}

test_timestamps_run_at_their_own_rate() {
	local board hz version times
	for board in 'arm64 76800000 3' 'armv7 50000000 4'; do
		read -r board hz version <<<"$board"
		on_board --board "$board" --icount \
			'start tmc_etf0; devmem $PORTS 8 1; sleep 10; devmem $PORTS 8 2; stop'
		list_packets
		expect_eq "$(column 2 VERSION)" "$version"
		read -ra times <<<"$(column 3 D8)"
		expect_between $((times[1] - times[0])) $((hz * 10)) $((hz * 1001 / 100)) "$board ticks"
	done
}

test_last_packet_waits_for_a_flush() {
	local script='start tpiu0; put $STM $AUXCR $fifoaf; devmem $((PORTS + 0x18)) 8 0x5a'
	on_board --probe trace.bin "fifoaf=0; $script"
	list_packets 1 -tpiu
	expect_eq "$(count ASYNC) $(count D)" "1 0"
	on_board --probe trace.bin "fifoaf=1; $script"
	list_packets 1 -tpiu
	expect_eq "$(column 2 D)" 0x5a
}

test_sync_comes_by_period_and_on_request() {
	on_board 'start tmc_etr0; put $STM $TSFREQR 1234; flood write $((PORTS + 0x18)) 10000; stop'
	list_packets
	expect_counting 10000
	# Two, and then one for each 4,095 of 45,000 bytes.
	expect_eq "$(count ASYNC) $(count 'FREQ 1234 ')" "12 11"
}

test_wrapped_buffer_keeps_the_newest() {
	on_board --board armv7 'start tmc_etf0; flood write $((PORTS + 0x18)) 65536; stop'
	list_packets
	expect_eq "$(stat -c %s trace.bin) $(grep ^D packets | tail -n 1)" "8192 D32 0x0000ffff -"
}

test_etr_takes_a_large_buffer() {
	on_board 'echo $((512 << 20)) >$DEVICES/tmc_etr0/buffer_size
		start tmc_etr0; flood write $((PORTS + 0x18)) 300000; stop'
	list_packets
	expect_counting 300000
}

test_guaranteed_stores_stall_at_the_sinks_rate() {
	local took
	for timing in --icount --cpus=4; do
		took=$(on_board "$timing" --sink-rate 2M "$SMALL_ETF" 'start tmc_etr0; flood write $PORTS 10000; stop')
		list_packets
		expect_counting 10000
		expect_eq "$(count '.ERR')" 0
		# A byte takes 4 microseconds. Without --icount, a busy host adds to that.
		expect_between "$took" $(($(stat -c %s trace.bin) * 4 * 97 / 100)) 9000000 "microseconds"
		[ "$timing" != --icount ] || expect_between "$took" 0 $(($(stat -c %s trace.bin) * 4)) "microseconds"
		expect_between "$(count 'D32M ')" 1 1000 "omitted timestamps"
	done
}

test_invariant_stores_drop_and_say_so() {
	for script in 'flood write $((PORTS + 0x98)) 50000' \
		'put $STM $SPOVERRIDER 2; flood write $((PORTS + 0x18)) 50000'; do
		on_board --icount --sink-rate 400M "$SMALL_ETF" "start tmc_etr0; $script; stop"
		list_packets
		expect_between "$(count D)" 33 25000 "surviving stores"
		# Each gap has an error packet, and each error packet a gap.
		local next=0 reported=0 type value
		while read -r type value _; do
			case $type in
			MERR) reported=1 ;;
			D32)
				expect_eq $((value != next)) "$reported" "gap before $value"
				next=$((value + 1)) reported=0
				;;
			esac
		done <packets
	done
}

test_losses_of_two_masters_are_a_global_error() {
	on_board --icount --sink-rate 1k "$SMALL_ETF" 'start tmc_etr0
		for cpu in 0 1; do taskset -c $cpu flood write $((PORTS + 0x98)) 300; done; sleep 20; stop'
	list_packets
	expect_eq "$(column 1 .ERR)" GERR
}

test_software_fifo_stalls_one_cpu_until_it_is_read() {
	for options in '--board=armv7 --cpus=2' '--icount --cpus=2'; do
		# shellcheck disable=SC2086 # a list of words
		on_board $options --stm-set etf-bytes=1024 'start tmc_etf0
			put $ETF 0x20 0; put $ETF 0x28 1; put $ETF 0x20 1; put $STM $TSFREQR 0
			taskset -p 1 $$
			ticks() { awk "/arch_timer/ { n += \$3 } END { print n }" /proc/interrupts; }
			taskset 2 flood write $((PORTS + 0x18)) 100000 &
			until [ $(($(get $ETF 0xc) & 1)) = 1 ]; do :; done
			usleep 200000; ticks >before; usleep 200000; ticks >after
			flood read $((ETF + 0x10)) 100000 >/dev/shm/trace.bin
			put $ETF 0x20 0; wait; cp /dev/shm/trace.bin .'
		expect_eq "$(cat after)" "$(cat before)" "interrupts taken by the stalled CPU"
		list_packets
		expect_between "$(count D)" 75000 100000 "stores read"
		expect_counting "$(count D)"
	done
}

test_etr_works_as_a_software_fifo() {
	on_board 'start tmc_etr0; put $ETR 0x20 0; put $ETR 0x28 1; put $ETR 0x20 1; put $STM $TSFREQR 0
		flood write $((PORTS + 0x18)) 1000
		put $ETR 0x304 0x1041
		[ $(($(get $ETR 0xc) & 4)) = 0 ]
		flood read $((ETR + 0x10)) $(get $ETR 0x30) >trace.bin
		[ $(($(get $ETR 0xc) & 4)) = 4 ]'
	list_packets
	expect_counting 1000
}

test_hardware_events() {
	on_board 'start tmc_etf0; put $STM $HEER 0x7; put $STM $HEBSR 1; put $STM $HEER 0x2
		put $STM $HEMCR 1
		for event in 2 3 33; do devmem $EVENTS 32 $event; done
		devmem $((EVENTS + 8)) 32 0xd; stop'
	list_packets
	expect_eq "$(column 2 'M8|D')" "0x80 0x02 0x21 0x00000005"
}

test_two_stms_and_another_master_share_the_funnel() {
	on_board --stms 2 --other-master 'start tmc_etr0; echo 1 >$DEVICES/stm1/enable_source
		flood write $((PORTS + 0x1000018)) 100000; usleep 20000
		echo 0 >$DEVICES/stm1/enable_source; stop'
	list_packets 3
	expect_counting 100000
	list_packets 1
	expect_eq "$(column 2 'M8|C8' | cut -d ' ' -f 1,2)" "0x60 0x0064"
}

test_lock_and_clock_guard_the_registers() {
	on_board 'start tmc_etf0; devmem $((STM + TSFREQR)) 32 5; get $STM $TSFREQR; stop
		usleep 100000
		get $STM $TCSR || echo $?; devmem $PORTS 8 0 || echo $?' >out 2>err
	expect_eq "$(xargs <out)" "0x00000000 135 135"
	grep -q 'clock off' err
}

test_faults() {
	on_board --stm-set debug-denied=on 'start tmc_etf0; get $STM 0xfb8; devmem $PORTS 8 1; stop' >out
	expect_eq "$(cat out) $(stat -c %s trace.bin)" "0x000000AA 0"
	on_board --stm-set busy-stuck=on 'start tmc_etf0; put $STM $TCSR 0; get $STM $TCSR' >out
	expect_eq "$(cat out)" 0x00800004
	on_board --stm-set timestamp-hz=0 --stm-set timestamp-origin=0x1234 --stm-set timestamp-bits=8 \
		'start tmc_etf0; devmem $PORTS 8 1; devmem $PORTS 8 2; stop'
	list_packets
	expect_eq "$(column 3 D)" "0x0000000000000034 0x0000000000000034"
}

run_tests
