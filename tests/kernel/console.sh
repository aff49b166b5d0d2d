#!/bin/bash
# SPDX-License-Identifier: MIT
# The kernel's log: with --console, at a panic, and from boot.
# shellcheck source=tests/kernel/lib.bash
. "$(dirname "$0")/lib.bash"

test_messages_match_dmesg_whatever_the_console_level() {
	cat >messages <<-'EOF'
		for level in 2 3 4 5 6 7; do echo "<$level>level $level" >/dev/kmsg; done
		printf '<4>two\n[lines] "\033[2J\n' | dd of=/dev/kmsg 2>/dev/null
		echo after >/dev/stm
		dmesg -r >dmesg.txt
	EOF
	trace <<-'EOF'
		echo 1 >/proc/sys/kernel/printk
		with --console -- sh messages
	EOF
	expect_no_loss
	# shellcheck disable=SC2016 # for jq
	events 'select(.type == "console") | (8 * (.facility // 0) + .level) as $priority |
		.text | split("\n") | if . == [] then [""] else . end | "<\($priority)>\(.[])"' >ours
	sed -E 's/^(<[0-9]+>)\[ *[0-9.]+\] /\1/' dmesg.txt | diff - <(head -n "$(wc -l <dmesg.txt)" ours)
	expect_events 'select(.text | test("^Booting Linux|^level 7|^after")) | "\(.name) \(.earlier)"' <<-EOF
		info 1
		debug null
		null null
	EOF
	! stmview report trace.1001.stm | contains $'\033' || fail "an escape reached the terminal"
}

# panic START-OPTION...
panic() {
	echo '#include <stm_trace.h>
		int main(void) { for (int i = 1; i <= 100; i++) stm_trace_log("event %d", i); }' >last.c
	compile cc -o last last.c
	board --allow-panic --probe dump -- \
		sh -c "stmctl stop; stmctl start $*; ./last; echo c >/proc/sysrq-trigger" >/dev/null 2>&1
	stmview report --format jsonl dump >events.jsonl
	expect_no_loss
	expect_events '.text // "" | scan("^event 100$|^Kernel panic.*|^Hardware name")' <<-EOF
		event 100
		Kernel panic - not syncing: sysrq triggered crash
		Hardware name
	EOF
}

test_panic_with_no_source_on_arm64() {
	panic
}

test_panic_with_no_source_on_ux500() {
	BOARD=ux500 panic
}

test_panic_tells_each_message_once_on_armv7() {
	BOARD=armv7 panic --console --sched
}

test_boot_module_waits_for_the_stm() {
	board --no-driver --probe dump -- sh -ec '
		if modprobe stm_trace_boot start=consol 2>/dev/null; then exit 1; fi
		modprobe stm_trace_boot start=on sink=nowhere
		rmmod stm_trace_boot
		echo 20100000.stm >/sys/bus/amba/drivers/stm_trace/unbind
		modprobe stm_trace_boot start=console,sched
		echo 20100000.stm >/sys/bus/amba/drivers/stm_trace/bind
		sleep 0.1
		stmctl stop'
	stmview report --format jsonl dump >events.jsonl
	events '.text // "" | scan("stm_trace_boot: .*")' | uniq >said
	diff - said <<-EOF
		stm_trace_boot: 'consol' is none of on, console, sched, irq and function:GLOB
		stm_trace_boot: waiting for an STM with a path to nowhere
		stm_trace_boot: waiting for an STM with a path to the pads
	EOF
	grep -q 'prev_comm=sleep' events.jsonl
}

run_tests
