#!/bin/bash
# SPDX-License-Identifier: MIT
# What the decoder makes of the demo's recording, and of formats that have been tampered with.
# shellcheck source=tests/kernel/lib.bash
. "$(dirname "$0")/lib.bash"

test_demo_shows_slices_on_threads_that_are_running() {
	"$ROOT/examples/demo" demo >report
	grep -q 'sched_waking comm=worker-' report
	need_perfetto
	expect_eq "$("$SHARED/tools/perfetto-sql" demo/demo.perfetto-trace "select count(*) from slice
		join thread_track on slice.track_id = thread_track.id join sched using (utid)
		where slice.name = 'filter' and cpu = 0 and
			slice.ts between sched.ts and sched.ts + sched.dur")" 4 "slices"
}

# tamper OLD NEW: of one length, so that the file stays whole.
tamper() {
	OLD=$1 NEW=$2 perl -0777 -pe 's/\Q$ENV{OLD}/$ENV{NEW}/ or die' trace.1001.stm >tampered.stm
	stmview report --format jsonl tampered.stm >events.jsonl
}

test_a_format_cannot_make_the_decoder_misbehave() {
	trace <<<'with --event sys_exit -- true'
	local count arguments=', REC->id, REC->ret'
	count=$(events '.text' | grep -c '^NR -*[0-9]* = ')
	events '.fields.ret' | grep -x 0 >/dev/null

	for hostile in ',REC->id/REC->ret,0' ',REC->id[REC->ret] '; do
		tamper "$arguments" "$hostile"
		expect_eq "$(events 'select(.text == null and .fields.id) | .name' | wc -l)" "$count" \
			"events with fields alone"
	done
	# libtraceevent 1.7 faults on this as it parses; a later one may only fail to print it.
	tamper "$arguments" ', REC->id, R%C->r]t'
	expect_eq "$(events 'select(.type == "raw" or .text == null) | .type' | wc -l)" "$count" "events"
	tamper $'ret;\toffset:16;' $'ret;\toffset:99;'
	expect_eq "$(events .type | grep -c raw)" "$count" "events that are shown raw"
}

run_tests
