#!/bin/bash
# SPDX-License-Identifier: MIT
# Each allocation fails in turn. Needs TEST_KERNEL=debug.
# shellcheck source=tests/hardening/suite.rc
. "$(dirname "$0")/suite.rc"

# with_failures [RUNNER...] <<EOF: leaves a line in "tried" for each operation.
with_failures() {
	[ "$(variant)" = debug ] || skip "only the debug kernel injects failures"
	program failures
	{
		cat <<-'EOF'
			for file in /sys/kernel/debug/fail*/verbose /sys/kernel/debug/fail*/ignore-gfp-* \
				/sys/kernel/debug/fail_page_alloc/min-order; do
				echo 0 >$file
			done
		EOF
		cat
	} | "${@:-abuse}" --cpus 2 | tee tried
	# A stop allocates nothing, and a long write() has a second way to get its memory.
	! grep ', 0 refusals' tried | grep -vE '^(stop|write):' || fail "these never failed"
}

test_open_mmap_and_ioctls_while_recording() {
	with_failures <<<'stmctl record -q -b 4M -- failures recording'
	decode trace.stm
	# However the attempt before it failed, each first event arrives, and under its name.
	seq -f 'survivor %g' "$(awk '/^first event/ { print $3 + 1 }' tried)" |
		expect_events 'select(.type == "value") | "\(.stream) \(.value)"'
}

test_starting_stopping_and_sources() {
	with_failures <<-EOF
		$LOAD_SOURCES
		echo 1 >\$SINKS/tmc_etr0/enable_sink
		failures stopped
	EOF
}

# Where Linux's CoreSight core cannot list the whole path, it keeps the part that it has, with
# references to the modules on it. So this test can neither unload nor look for leaks.
test_opening_the_path() {
	with_failures on_board --append kmemleak=off <<-'EOF'
		modprobe stm_trace_tmc
		echo 1 >$SINKS/tmc_etr0/enable_sink
		failures opening
		stmctl record -q -b 1M -- sh -c 'echo afterwards >/dev/stm'
	EOF
	expect_texts trace.stm afterwards
}

test_probe() {
	with_failures <<-'EOF'
		echo 0 >/sys/bus/amba/drivers_autoprobe
		failures probe
	EOF
}

test_a_planted_leak_or_overrun_fails_the_run() {
	[ "$(variant)" = debug ] || skip "only the debug kernel finds these"
	! board -- modprobe stm_test_faulty 2>said || fail "the leak passed"
	contains 'kmemleak found a leak' said
	! board --append kmemleak=off -- modprobe stm_test_faulty overrun=1 2>said ||
		fail "the overrun passed"
	contains 'BUG: KASAN: slab-out-of-bounds' said
}

run_tests
