#!/bin/bash
# SPDX-License-Identifier: MIT
# Tests for tests/field-faults.md that belong nowhere else, and the check of the names in it
# and in docs/limits.md.
# shellcheck disable=SC2119 # abuse needs no option
# shellcheck source=tests/hardening/suite.rc
. "$(dirname "$0")/suite.rc"
# shellcheck source=tests/lib/opencsd.sh
. "$ROOT/tests/lib/opencsd.sh"

test_every_test_that_is_named_exists() {
	local file name count=0 pages=("$ROOT/tests/field-faults.md" "$ROOT/docs/limits.md")
	# shellcheck disable=SC2016 # Markdown's backquotes
	while IFS=': ' read -r file name; do
		grep -qE "^(test_|TEST\(|static void )${name}[()]" "$ROOT/tests/$file" ||
			fail "tests/$file has no test $name"
		count=$((count + 1))
	done < <(grep -ohE '`[a-z/_.-]+: [a-z0-9_]+`' "${pages[@]}" | tr -d '`')
	((count > 70)) || fail "only $count names"
	! grep '^| ' "${pages[0]}" | grep -vE '(` |Tests )\|$' || fail "these rows name no test"
	! sed '/^## Reading/,$d' "${pages[1]}" | grep '^| ' | grep -vE '(` |Test )\|$' ||
		fail "these limits name no test"
}

test_a_write_returns_when_tracing_is_off_or_stops() {
	abuse <<-'EOF'
		dd if=/dev/zero of=/dev/stm bs=1M count=64 2>/dev/null
		stmctl start --sink tmc_etr0
		dd if=/dev/zero of=/dev/stm bs=64M count=40 2>/dev/null &
		# The buffer is full, so the first of those writes is under way.
		wait_until sh -c '[ $(($(cat /sys/bus/coresight/devices/tmc_etr0/mgmt/sts) & 1)) = 1 ]'
		stmctl stop
		wait $!

		modprobe stm_p_basic
		mkdir -p /sys/kernel/config/stp-policy/stm0:p_basic.test/default
		echo 1 >$SINKS/tmc_etf0/enable_sink
		echo 1 >$SINKS/stm0/enable_source
		exec 5>/dev/stm0
		echo on >&5
		echo 0 >$SINKS/stm0/enable_source
		ends 1 'Permission denied' sh -c 'echo off >&5'
		exec 5>&-
		rmdir /sys/kernel/config/stp-policy/stm0:p_basic.test/default
		rmdir /sys/kernel/config/stp-policy/stm0:p_basic.test
	EOF
}

test_opencsd_reads_each_packet_that_a_channel_can_make() {
	local delivery width
	program hardships
	abuse <<<'stmctl record -q -b 1M -- hardships every-packet'
	stmview export --format snapshot -o snapshot trace.stm
	for delivery in e1 e2; do
		for width in 8 16 32 64; do
			printf "D$width%s $delivery\n" '' TS M MTS
		done
	done | diff -u - <(opencsd_packets snapshot | cut -d ' ' -f 1,2 | grep '^D.* e[12]$')
}

test_a_record_survives_a_change_of_master() {
	program hardships
	abuse <<<'stmctl record -q -b 1M -- hardships migration'
	decode trace.stm
	expect_events '"\(.stream) \(.data)"' <<<"moving 010101010202020203030303"
	expect_eq "$(stmview packets --format tsv trace.stm |
		awk '$4 > 0 && $4 <= 3 * 16843009 && $4 % 16843009 == 0 { print $2 }' | sort -u | wc -l)" 3 "masters"
}

run_tests
