#!/bin/bash
# SPDX-License-Identifier: MIT
# Refusals, sources together, and what the exports make of them.
# shellcheck source=tests/kernel/lib.bash
. "$(dirname "$0")/lib.bash"

test_refusals_name_their_cause_and_leave_nothing() {
	trace <<-'EOF'
		refused() { ! stmctl record -o refused.stm "$@" -- true 2>>errors; }
		refused --sched --event sched:sched_swich
		refused --event ftrace:function
		refused --function vfs_read,no_such_function
		refused --function '!vfs_read'
		refused --graph no_such_function
		refused --graph '*'
		refused --stack
		echo 2 >/proc/sys/kernel/kptr_restrict
		refused --function vfs_read
		echo 0 >/proc/sys/kernel/kptr_restrict
		umount $T /sys/kernel/debug/tracing 2>/dev/null || true
		umount -l /sys/kernel/debug
		refused --event sched:sched_switch
		mount -t tracefs tracefs $T
		cat $T/enabled_functions >>errors
		rm /lib/modules/*/stm_trace_irq.ko
		refused --irq
		with --function vfs_read -- wc /proc/version >/dev/null
		rmmod stm_trace_function stm_trace_hooks stm_trace_symbols stm_trace
	EOF
	grep -v '^modprobe' errors | diff - <(
		cat <<-EOF
			stmctl: no trace event matches 'sched:sched_swich'; /sys/kernel/tracing/available_events lists them
			stmctl: no trace event matches 'ftrace:function'; /sys/kernel/tracing/available_events lists them
			stmctl: function: no traceable function matches 'no_such_function'
			stmctl: function: '!vfs_read' cannot name a function
			stmctl: graph: no traceable function matches 'no_such_function'
			stmctl: --graph takes at most 512 functions; narrow it, or use --function
			stmctl: --stack needs --event, --function or --sched
			stmctl: /proc/kallsyms hides its addresses: that takes CAP_SYSLOG, and kernel.kptr_restrict below 2
			stmctl: --event needs tracefs: mount -t tracefs nodev /sys/kernel/tracing
			stmctl: the irq source needs the stm_trace_irq module, which would not load
		EOF
	)
	[ ! -e refused.stm ]
	events 'select(.comm == "wc") | .name' | contains -x vfs_read
}

test_events_go_on_after_a_cpu_comes_back() {
	cat >replug <<-'EOF'
		echo 0 >/sys/devices/system/cpu/cpu1/online
		echo 1 >/sys/devices/system/cpu/cpu1/online
		sleep 0.5
		taskset 2 /bin/uname >/dev/null
	EOF
	trace <<<'with --event sched_process_exec -- sh replug'
	expect_events 'select(.type == "loss" or .fields.filename == "/bin/uname") | "\(.type) \(.name) \(.cpu)"' <<-EOF
		loss event null
		event sched:sched_process_exec 1
	EOF
}

test_a_dump_that_begins_late_has_its_names() {
	PADS=1 trace <<-'EOF'
		with --function vfs_read --event sched_process_exec -- sh -c '/bin/sleep 1; /bin/wc /proc/version >/dev/null'
	EOF
	events 'select(.comm == "wc") | "\(.name) \(.caller // .text)"' >whole
	grep -q 'vfs_read ksys_read' whole
	# The symbols are most of the dump: once at the start, and once at the stop.
	tail -c $(($(stat -c %s trace.pads.stm) * 6 / 10)) trace.pads.stm >late
	stmview report --format jsonl late >events.jsonl
	expect_events 'select(.comm == "wc") | "\(.name) \(.caller // .text)"' <whole
}

test_exports() {
	need_perfetto
	# The switches are chosen twice.
	trace <<<'with --sched --irq --console --event sched:sched_switch,task:task_rename -- sh -c "sleep 0.05; ls"' >/dev/null
	stmview export --format perfetto -o trace.perfetto trace.1001.stm
	"$SHARED/tools/perfetto-sql" trace.perfetto \
		"select name from stats where value > 0 and severity != 'info'" \
		"select ts, cpu, tid from sched join thread using (utid) order by cpu, ts" \
		"select count(*) from slice where name like 'IRQ (%'" \
		"select count(*) from android_logs" >actual
	{
		jq -rs 'map(select(.name == "sched:sched_switch")) | sort_by(.cpu)[] |
			[.time_ns, .cpu, .fields.next_pid] | @tsv' events.jsonl
		grep -c irq_handler_entry events.jsonl
		grep -c '"type":"console"' events.jsonl
	} | diff - actual
	expect_eq "$(events 'select(.name == "sched:sched_switch" and .fields.prev_comm == "sleep" and
		.fields.prev_state == 1) | .cpu' | wc -l)" 1 "times that sleep slept"

	stmview export --format ctf -o ctf trace.1001.stm
	babeltrace2 ctf >ctf.txt
	expect_eq "$(wc -l <ctf.txt)" "$(wc -l <events.jsonl)" "events in CTF"
	grep -q 'name = "irq:irq_handler_entry".*field_name = "arch_timer"' ctf.txt
}

run_tests
