#!/bin/bash
# SPDX-License-Identifier: MIT
# Seeded random calls on every device node. SEED and CALLS make other and longer runs.
# shellcheck disable=SC2119 # abuse needs no option
# shellcheck source=tests/hardening/suite.rc
. "$(dirname "$0")/suite.rc"

SEED=${SEED:-1} CALLS=${CALLS:-2000}

# with_random_calls <<EOF: there, "both [UID]" makes them as a 64-bit and a 32-bit program.
with_random_calls() {
	CC_OPTIONS=--arm32 program random_calls
	mv random_calls random_calls32
	program random_calls
	# Debian's 32-bit programs are linked for 4 KiB pages.
	[ "$(variant)" != 64k ] || cp random_calls random_calls32
	{
		echo "both() { random_calls $SEED $CALLS \$1; random_calls32 $((SEED + 1)) $CALLS \$1; }"
		echo "$LOAD_SOURCES"
		cat
	} | abuse
}

test_privileged() {
	with_random_calls <<-'EOF'
		echo 1 >$SINKS/tmc_etr0/enable_sink
		both
		stmctl stop
		stmctl set mode=guaranteed hw-events=none hw-triggers=none port-triggers=none \
			sync-period=1024 >/dev/null
	EOF
}

test_unprivileged_disturb_no_writer_and_learn_no_address() {
	with_random_calls <<-'EOF'
		chmod 666 /dev/stm /dev/stm_trace_*
		in_background -b 32M -o /tmp/trace.stm
		writers 2 0 &
		both 1000
		writers round
		kill $!; wait $!
		kill $recorder; recorder_ends 0 ''
		cp /tmp/trace.stm .
	EOF
	decode trace.stm
	grep -a '"comm": *"w[01]"' events.jsonl >writers.jsonl
	mv writers.jsonl events.jsonl
	self_check whole 200 thread=2
}

run_tests
