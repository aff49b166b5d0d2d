#!/bin/bash
# SPDX-License-Identifier: MIT
# What an unprivileged user with access to /dev/stm cannot do, on CoreSight.
# shellcheck disable=SC2119 # abuse needs no option
# shellcheck source=tests/hardening/suite.rc
. "$(dirname "$0")/suite.rc"

VALUES='select(.type == "value") | "\(.stream) \(.value)"'

# record_each PROGRAM SCENARIO...: leaves SCENARIO.stm.
record_each() {
	program "$1"
	abuse <<-EOF
		modprobe stm_trace_tmc; modprobe stm_trace_gdb
		chmod 666 /dev/stm /dev/stm_trace_tmc /dev/stm_trace_gdb
		chmod 755 /sys/kernel/debug .
		for scenario in ${*:2}; do
			stmctl record -q -b 1M -o \$scenario.stm -- $1 \$scenario
		done
	EOF
}

test_a_user_cannot_write_or_free_anothers_channel() {
	record_each boundaries kept-mapping former-owner
	decode kept-mapping.stm
	printf '%s\n' "first 1" "second 2" "second 3" | expect_events "$VALUES"
	decode former-owner.stm
	expect_eq "$(events "$VALUES" | uniq -c | xargs)" "1 second 1 31 null 666"
}

test_a_user_cannot_configure_or_read() {
	record_each boundaries privileges reading
}

test_a_user_leaves_channels_and_dictionary_to_others() {
	record_each boundaries shares share-of-sites
	decode shares.stm
	expect_eq "$(events 'select(.type == "loss") | .comm')" first "the one that is refused"
	sed -i '/"type": *"loss"/d' events.jsonl
	self_check whole 120 thread=2
}

test_running_out_shows_and_recovers_in_the_library() {
	local story='select(.comm != "greedy") | "\(.cause // .text) \(.pid == .tid)"'
	record_each hardships no-channel no-slot fork-without-files
	decode no-channel.stm
	printf '%s\n' "no_channel true" "recovered true" | expect_events "$story"
	decode no-slot.stm
	printf '%s\n' "no_channel true" "no_channel false" "recovered true" | expect_events "$story"
	decode fork-without-files.stm
	expect_events "$story" <<<"no_channel true"
}

test_a_child_forked_while_unbound_gets_an_stm_and_no_other_device() {
	program hardships
	abuse <<<'hardships fork-while-unbound'
	expect_texts unbound.stm heard
}

run_tests
