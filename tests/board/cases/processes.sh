# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Events keep their writer through whatever a process does.

# Each log ends with the PID of its writer.
WRITER='.text |= split(" ") | "\(.text[:-1] | join(" ")), \(.comm), \(.pid == (.text[-1] | tonumber))"'

test_fork_and_exec() {
	program calls
	cp calls renamed
	record -- calls forks
	expect_events "del(.comm) | $WRITER" <<-EOF
		parent, null, true
		child, null, true
		child's own, null, true
		grandchild, null, true
		parent's own, null, true
		before exec, null, true
		hello, null, true
	EOF
	expect_eq "$(events 'select(.stream == null) | .comm' | xargs)" "calls calls calls calls renamed"
}

test_a_daemon_that_closes_every_file() {
	program calls
	record -- calls closes-every-file
	printf 'hello, calls, true\n%.0s' 1 2 3 | expect_events "$WRITER"
}

test_no_output_a_bad_name_or_a_wrong_device_does_no_harm() {
	program calls
	echo kept >file
	record -- sh -ec 'calls prints >&-; calls bad-channels; STMTRACE_DEVICE=file calls hello'
	printf 'hello, calls, true\n%.0s' 1 2 | expect_events "$WRITER"
	expect_eq "$(<file)" kept
}

test_constructors_and_destructors() {
	program calls
	record -- env TRACE_CONSTRUCTOR=1 calls hello
	expect_eq "$(events '.text | split(" ")[0]' | xargs)" "constructor hello destructor"
}

test_plugins_come_and_go() {
	local library
	program calls
	for library in -Wl,-Bdynamic -Wl,-Bstatic; do
		compile cc -shared -fPIC -s -o plugin.so "$PROGRAMS/plugin.c" \
			-Wl,--as-needed,--exclude-libs,ALL $library -lstmtrace -Wl,-Bdynamic
		record -- calls loads-plugin
		seq -f 'plugin %g' 0 19 | expect_events .text
	done
}

test_ended_threads_return_their_channels_and_keep_their_names() {
	# With pads, a later name comes after the event in the stream.
	local name="late name"
	records_on_chip || name=calls
	program calls
	record -- calls thread-churn
	expect_eq "$(events '"\(.name), \(.comm)"' | uniq -c | xargs)" "3500 brief, $name"
	expect_eq "$(events .tid | sort -u | wc -l)" 3500 "threads"
}

test_a_program_started_earlier_appears() {
	program calls
	run_script 'calls ticks &
		until [ -e /tmp/started ]; do sleep 0.05; done
		rec true
		rec sh -c "rm /tmp/started; until [ -e /tmp/started ]; do sleep 0.05; done
			touch /tmp/finish; while pidof calls >/dev/null; do sleep 0.05; done" &
		wait'
	events 'select(.type != "loss") | "\(.comm) \(.text | sub("[0-9]+"; "N"))"' | uniq >actual.txt
	printf 'calls %s\n' "tick N" "last words" | diff -u - actual.txt
}

test_a_writer_that_dies_in_a_record_harms_nobody() {
	program calls
	run_script 'rec sh -c "! calls dies-in-a-record && calls hello"'
	expect_eq "$(events .type | xargs)" "instant loss log"
}
