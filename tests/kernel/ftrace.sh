#!/bin/bash
# SPDX-License-Identifier: MIT
# Our records beside those that ftrace's ring buffer made at the same time.
# shellcheck source=tests/kernel/lib.bash
. "$(dirname "$0")/lib.bash"

# Both as "CPU CLASS<tab>THREAD NAME: TEXT". An interrupt can come between the two tracers' records
# of one event, so order is compared within a class: what cannot interrupt itself.
ring_records() {
	sed -nE 's/^ *.*-([0-9]+) +\[0*([0-9]+)\] [^ ]+ +[0-9.]+: (.*)/\2\t\1 \3/p' ring.txt | classify
}

our_records() {
	events 'select(.type == "function" or .type == "event") | "\(.cpu)\t\(.tid // 0) " +
		if .type == "function" then "\(.name) <-\(.caller)"
		elif .name == "ftrace:print" then .text
		else "\(.name | sub(".*:"; "")): \(.text)" end' | classify
}

classify() {
	awk -F '\t' '{ split($2, word, " ")
		class = word[2] ~ /^(sched_switch|sched_wak|irq_handler|softirq_raise)/ ? "atomic" : \
			word[2] ~ /^softirq/ ? word[2] : word[2] ~ /^rcu_/ ? word[2] word[4] : "task"
		print $1, class "\t" $2 }'
}

compare() {
	cat >workload <<-'EOF'
		echo 1 >$T/tracing_on
		for i in 1 2 3; do ls -l /proc/1/ /sys/class | sort | wc -l >/dev/null & done
		echo 2 >$CALLEE/calls
		echo "a mark" >$T/trace_marker
		wait
		echo 0 >$T/tracing_on
	EOF
	trace <<-'EOF'
		modprobe stm_test_callee
		echo 0 >$T/tracing_on
		echo 'vfs_* callee_*' >$T/set_ftrace_filter
		echo function >$T/current_tracer
		echo sched_switch sched_waking sched_wakeup_new irq_handler_entry irq_handler_exit \
			softirq_entry softirq_exit softirq_raise sys_exit sched_process_exec \
			sched_process_fork signal_generate rcu_utilization >$T/set_event
		# With the events on in two instances, an export would hear each twice.
		mkdir $T/instances/second
		cat $T/set_event >$T/instances/second/set_event
		settings() { cat $T/set_event $T/set_ftrace_filter $T/current_tracer $T/tracing_on; ls $T/instances; }
		settings >before
		with --sched --irq --function 'vfs_*' --function 'callee_*' \
			--event 'raw_syscalls:*exit,sched:sched_process_exec,sched_process_fork' \
			--event signal:signal_generate,rcu:rcu_utilization,trace_marker -- sh workload
		settings >after
		cat $T/trace >ring.txt
	EOF
	diff before after
	expect_no_loss
	ring_records >theirs
	our_records >ours
	expect_eq "$(wc -l <theirs)" "$(grep -vc '^#' ring.txt)" "records read from ftrace"
	local kind
	for kind in 'vfs_read <-' 'callee_inner <-callee_outer' sched_switch: sched_waking: \
		sched_wakeup_new: irq_handler_entry: softirq_exit: sys_exit: sched_process_exec: \
		signal_generate: 'rcu_utilization: Start' 'tracing_mark_write: a mark'; do
		grep -q "$kind" theirs || fail "ftrace recorded no '$kind'"
	done
	awk -f "$ROOT/tests/kernel/contained.awk" ours theirs
	echo "# $(wc -l <theirs) records match on $BOARD" >&3
}

test_arm64_recorded_on_chip() {
	compare
}

test_armv7_through_the_pads() {
	BOARD=armv7 compare
}

exec 3>&1
run_tests
