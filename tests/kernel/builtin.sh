#!/bin/bash
# SPDX-License-Identifier: MIT
# Tracing the boot of a kernel that has the driver built in.
# shellcheck source=tests/kernel/lib.bash
. "$(dirname "$0")/lib.bash"

test_boot_is_traced_before_user_space() {
	board --kernel builtin --no-driver --probe dump \
		--append stm_trace_boot.start=console,sched,irq,function:run_init_process,function:do_one_initcall \
		-- stmctl stop
	stmview report --format jsonl dump >events.jsonl
	expect_no_loss
	expect_events 'select(.name == "run_init_process") | "\(.tid) \(.caller)"' <<<"1 kernel_init"
	expect_events 'select(.text // "" | test("^Booting Linux|^Run /init")) | .earlier' <<-EOF
		1
		null
	EOF
	sed '/"name":"run_init_process"/q' events.jsonl >boot.jsonl
	grep -q do_one_initcall boot.jsonl
	grep -q sched_switch boot.jsonl
	grep -q irq_handler_entry boot.jsonl
}

run_tests
