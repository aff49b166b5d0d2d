#!/bin/bash
# SPDX-License-Identifier: MIT
# --function, --graph and --stack.
# shellcheck source=tests/kernel/lib.bash
. "$(dirname "$0")/lib.bash"

# Each CPU runs a loop of system calls. The board fails the run at any kernel warning.
trace_everything() {
	cat >busy <<-'EOF'
		for cpu in 1 2 4 8; do taskset $cpu dd if=/dev/zero of=/dev/null bs=1 count=300 2>/dev/null & done
		wait
	EOF
	PADS=1 trace <<<"with --function '*' -- sh busy"
	expect_no_loss
	grep -F '"name":"read_zero"' events.jsonl | jq -r '"\(.cpu) \(.comm) \(.caller)"' |
		sort | uniq -c | xargs -L 1 >reads
	printf '300 %s dd vfs_read\n' 0 1 2 3 | diff - reads
	! grep -m 3 '"name":"0x\|"module":"stm_trace' events.jsonl || fail "nameless, or our own"
}

test_every_function_on_four_busy_cpus_of_arm64() {
	trace_everything
}

test_every_function_on_four_busy_cpus_of_armv7() {
	BOARD=armv7 trace_everything
}

test_modules_that_come_and_go_keep_their_names() {
	cat >swap <<-'EOF'
		echo 1 >$CALLEE/calls
		rmmod stm_test_callee
		for name in callee twin; do
			sleep 0.2
			modprobe stm_test_$name calls=1
			grep ${name}_outer /proc/kallsyms >>addresses
			rmmod stm_test_$name
		done
	EOF
	BOARD=ux500 trace <<-'EOF'
		modprobe stm_test_callee
		with --function '*_outer,callee_inner' -- sh swap
	EOF
	expect_eq "$(cut -d ' ' -f 1 addresses | uniq | wc -l)" 1 "addresses of the two modules"
	expect_events 'select(.module) | "\(.module) \(.name) \(.caller)"' <<-EOF
		stm_test_callee callee_outer set_calls
		stm_test_callee callee_inner callee_outer
		stm_test_callee callee_inner callee_outer
		stm_test_callee callee_outer set_calls
		stm_test_callee callee_inner callee_outer
		stm_test_callee callee_inner callee_outer
		stm_test_twin twin_outer set_calls
	EOF
}

graph_and_stacks() {
	trace <<-'EOF'
		modprobe stm_test_callee
		with --graph 'callee_*' -- sh -c 'echo 1 >$CALLEE/calls; echo 150 >$CALLEE/depth'
		with --function callee_inner --sched --event sched:sched_process_exec --stack -- \
			sh -c 'echo 1 >$CALLEE/calls'
	EOF
	expect_events 'select(.name // "" | test("callee_(inner|outer)")) | "\(.type) \(.name) \(.caller) \(.comm)"' <<-EOF
		begin callee_outer set_calls sh
		begin callee_inner callee_outer sh
		end callee_inner null sh
		begin callee_inner callee_outer sh
		end callee_inner null sh
		end callee_outer null sh
		function callee_inner callee_outer sh
		function callee_inner callee_outer sh
	EOF
	expect_events 'select(.type == "end" and .name == "callee_outer") | .duration_ns > 19e6' <<<true
	expect_eq "$(events 'select(.name == "callee_recurse") | .type' | uniq -c | xargs)" "128 begin 128 end"
	expect_events 'select(.type == "loss") | "\(.name) \(.count)"' <<<"graph 22"

	printf 'callee_outer set_calls param_attr_store\n%.0s' 1 2 |
		expect_events 'select(.type == "function") | .stack[:3] | join(" ")'
	events 'select(.name == "sched:sched_switch") | .stack | join(" ")' >switches
	grep -qE '^__schedule schedule .*usleep_range[a-z_]* callee_outer ' switches
	events 'select(.name == "sched:sched_process_exec") | .stack[0]' >execs
	expect_eq "$(sort -u execs)" bprm_execve "the stack of an exec"
}

test_graph_and_stacks_on_arm64() {
	graph_and_stacks
	stmview export --format folded -o folded trace.1001.stm
	grep -q '^sh;callee_outer;callee_inner [0-9]' folded
}

test_graph_and_stacks_on_armv7() {
	BOARD=armv7 graph_and_stacks
}

run_tests
