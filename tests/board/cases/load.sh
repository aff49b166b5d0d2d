# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Many writers at once, with events that check themselves.

# with_kernel_writers COMMAND: as one argument for sh -c.
with_kernel_writers() {
	echo "modprobe stm_test_writers ${2:-} && $1 && rmmod stm_test_writers"
}

test_a_million_events_from_every_context() {
	local options=() kinds=() nmi=
	if grep -qx CONFIG_ARM64_PSEUDO_NMI=y "$(board kdir)/.config"; then
		options=(--nmi) kinds=(nmi=4) nmi=nmi=1
	fi
	program writers
	record "${options[@]}" -- sh -c "$(with_kernel_writers "writers 64 $(scaled 16000)" $nmi)"
	self_check whole "$(scaled 1000000)" thread=64 signal=64 kthread=2 owned=2 softirq=4 hardirq=4 "${kinds[@]}"
	[ "$BOARD" != arm64 ] || [ -n "$nmi" ] || skip "this kernel has no NMIs; the other contexts pass"
}

test_stopping_and_starting_under_writers() {
	program writers
	# shellcheck disable=SC2016 # for the board's shell
	run_script 'modprobe stm_test_writers
		writers 16 0 &
		for i in $(seq 8); do rec writers round; done
		kill $!; wait $!
		rmmod stm_test_writers'
	self_check cut 10000 thread=16 hardirq=4
}

test_changing_mode_under_writers() {
	program writers
	# shellcheck disable=SC2016
	record -- sh -ec "$(with_kernel_writers '{ writers 8 0 & for i in 1 2 3 4; do
		stmctl set mode=lossy; writers round; stmctl set mode=guaranteed; writers round; done >/dev/null
		kill $!; wait $!; }')"
	self_check cut 5000 thread=8
}

# The STM's way out is slowed until it is the bottleneck.
slow_load() {
	local slow=(--sink-rate 4M) clock=
	records_on_chip || slow=(--port-rate 4M)
	[ "$BOARD" != ux500 ] || slow=(--icount) clock=clock=12500k
	program writers
	run_script "${slow[@]}" "stmctl set mode=$1 $clock
		rec sh -c '$(with_kernel_writers "writers 8 2000" period_us=20000)'
		cat /sys/kernel/debug/stm_trace/overflow >overflow
		echo 0 >/sys/kernel/debug/stm_trace/overflow
		cat /sys/kernel/debug/stm_trace/overflow >reset" >/dev/null
	expect_eq "$(cut -d ' ' -f 2- reset | xargs)" "0 0 0 0 0" "counts after a reset"
}

test_lossy_mode_shows_gaps_and_no_wrong_event() {
	slow_load lossy
	self_check lossy 100
	if records_on_chip || [ "$BOARD" = ux500 ]; then
		grep -qE '^fifo: [1-9][0-9]*( \(masters 0x[123]\))?$' overflow
	else
		grep -qx 'fifo: unknown' overflow
	fi
}

test_guaranteed_mode_loses_nothing_of_the_same_load() {
	slow_load guaranteed
	self_check whole 16000 thread=8
	grep -qxE 'fifo: (0|unknown)' overflow
}
