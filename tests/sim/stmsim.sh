#!/bin/bash
# SPDX-License-Identifier: MIT
# stmsim itself, and the machines apart from their trace hardware.
# shellcheck disable=SC2016 # the board's shell expands these
# shellcheck disable=SC2317 # run_tests calls the functions

# shellcheck source=tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

# expect_status STATUS COMMAND...: leaves the streams in "out" and "err".
expect_status() {
	local status=0
	"${@:2}" >out 2>err || status=$?
	[ "$status" = "$1" ] || fail "status $status, not $1: $(cat err)"
}

test_status_and_separate_streams() {
	expect_status 42 stmsim -- sh -c 'printf one; printf two >/dev/stderr; exit 42'
	expect_eq "$(cat out)/$(cat err)" one/two
	expect_status 127 stmsim -- no-such-command
	grep -q no-such-command err
	expect_status 137 stmsim -- sh -c 'kill -KILL $$'
}

test_binary_data_passes_both_ways() {
	head -c 3000000 /dev/urandom >data
	stmsim -- cat <data >copy
	cmp data copy
}

test_streams_are_a_conversation() {
	local answer
	coproc stmsim -- sh -c 'read -r line; echo "got $line"; read -r line'
	echo question >&"${COPROC[1]}"
	read -r -t 60 answer <&"${COPROC[0]}"
	expect_eq "$answer" "got question"
	echo >&"${COPROC[1]}"
	wait
}

test_arguments_arrive_unchanged() {
	local arguments=('' 'a b' '"' "'" '$HOME' '*' -- $'two\nlines' $'\xff' "$(seq 20000)")
	stmsim -- printf '[%s]' "${arguments[@]}" >out
	printf '[%s]' "${arguments[@]}" | cmp - out
}

test_folder_is_shared_and_first_on_the_path() {
	mkdir 'a, "b" $c'
	cd 'a, "b" $c'
	printf '#!/bin/sh\numask 077; pwd >made\n' >true
	chmod +x true
	stmsim --probe 'p,q' --console 'c,d' -- true
	expect_eq "$(cat made)" "$PWD"
	expect_eq "$(stat -c %a made)" 600
	grep -q 'Linux version' c,d
	[ -e p,q ]
}

test_process_left_behind_does_not_hold_the_run() {
	expect_status 0 stmsim --timeout 30 -- sh -c 'sleep 1000 &'
}

test_interrupt_reaches_the_command() {
	local line
	set -m # or a background job would ignore SIGINT
	mkfifo lines
	stmsim -- sh -c 'trap "echo caught; exit 7" INT; echo ready; while sleep 1; do :; done' >lines &
	exec 5<lines
	read -r line <&5
	kill -INT -$!
	read -r line <&5
	expect_eq "$line" caught
	expect_status 7 wait $!
}

test_kernel_warning_fails_the_run() {
	echo 'obj-m := warn.o' >Kbuild
	cat >warn.c <<-EOF
		#include <linux/module.h>
		static int __init warn_init(void) { WARN(1, "on purpose"); return 0; }
		module_init(warn_init);
		MODULE_LICENSE("GPL");
	EOF
	stmsim make -s M="$PWD" modules
	expect_status 125 stmsim -- insmod warn.ko
	grep -q 'on purpose' err
	expect_status 125 stmsim -- sh -c 'dmesg -n 1; insmod warn.ko'
	grep -q 'the kernel warned' err
}

test_panic_fails_the_run_unless_allowed() {
	expect_status 125 stmsim -- sh -c 'echo c >/proc/sysrq-trigger'
	grep -q 'Kernel panic' err
	expect_status 0 stmsim --allow-panic -- sh -c 'echo c >/proc/sysrq-trigger'
	expect_status 125 stmsim --allow-panic -- poweroff -f
}

test_silence_fails_the_run() {
	expect_status 124 stmsim --timeout 2 -- sleep 1000
	grep -q silent err
}

test_wrong_options_are_named() {
	expect_error "no board 'x86'" stmsim --board x86 -- true
	expect_error 'from 1 to 8' stmsim --cpus 9 -- true
	expect_error 'unknown option --frob' stmsim --frob -- true
	expect_error 'CoreSight boards' stmsim --board ux500 --stm32 -- true
	expect_error "no kernel variant 'none'" stmsim --kernel none kdir
	expect_error 'frob.* not found' stmsim --stm-set frob=1 -- true
	expect_error 'no/file' stmsim --probe no/file -- true
	expect_error 'put -- before' stmsim ls
}

test_machine_options() {
	echo '/ { model = "changed"; };' >model.dtsi
	for board in arm64 armv7; do
		stmsim --board "$board" --cpus 6 --append marker --dts model.dtsi -- sh -c \
			'nproc; grep -ow marker /proc/cmdline; xargs -0 </sys/firmware/devicetree/base/model' >out
		expect_eq "$(xargs <out)" "6 marker changed"
	done
}

test_stock_qemu_has_no_trace_hardware() {
	expect_eq "$(stmsim --stock-qemu -- sh -c 'ls /sys/bus/coresight/devices; echo up')" up
}

test_pmu_interrupt_can_be_an_nmi() {
	stmsim --nmi -- dmesg | grep 'hw perfevents.*using NMIs'
}

test_dynamic_programs_run() {
	cat >size.cc <<-EOF
		#include <iostream>
		int main() { std::cout << sizeof(long); }
	EOF
	stmsim c++ -o size64 size.cc
	stmsim --arm32 c++ -o size32 size.cc
	expect_eq "$(stmsim -- sh -c 'size64; size32')" 84
	expect_eq "$(stmsim --board ux500 -- size32)" 4
}

test_icount_counts_instructions_and_skips_idle_time() {
	cat >count.c <<-'EOF'
		#include <stdio.h>
		#include <time.h>
		int main(void)
		{
			long least = 1000000000;

			for (int i = 0; i < 10; i++) {
				struct timespec a, b;
				long n = 50000;

				clock_gettime(CLOCK_MONOTONIC, &a);
				asm volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(n) : : "cc");
				clock_gettime(CLOCK_MONOTONIC, &b);
				n = (b.tv_sec - a.tv_sec) * 1000000000 + b.tv_nsec - a.tv_nsec;
				least = n < least ? n : least;
			}
			printf("%ld", least / 200 * 200);
		}
	EOF
	stmsim cc -O2 -o count count.c
	expect_eq "$(stmsim --icount --timeout 60 -- sh -c 'sleep 100; count')" 100000
}

test_icount_shares_time_among_busy_cpus() {
	for board in arm64 armv7; do
		stmsim --board "$board" --icount --timeout 60 -- sh -c '
			for cpu in 0 2; do taskset -c $cpu sh -c "while :; do :; done" & done
			for cpu in 1 3; do taskset -c $cpu seq 1000 >/dev/null; done'
	done
}

test_patched_code_takes_effect_while_other_cpus_run_it() {
	stmsim cc -O2 -pthread -o patch-code "$ROOT/tests/sim/patch-code.c"
	expect_eq "$(stmsim -- ./patch-code)" "0 stale"
}

test_board_survives_suspend_and_hotplug() {
	for board in arm64 armv7; do
		stmsim --board "$board" -- sh -ec '
			echo 0 >/sys/devices/system/cpu/cpu2/online
			echo 1 >/sys/devices/system/cpu/cpu2/online
			echo +2 >/sys/class/rtc/rtc0/wakealarm
			echo freeze >/sys/power/state
			cat /sys/power/suspend_stats/success >count; nproc' >out
		expect_eq "$(cat count out | xargs)" "1 4"
	done
}

run_tests
