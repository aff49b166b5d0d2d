#!/bin/bash
# SPDX-License-Identifier: MIT
# Recording into one buffer, and the file that it makes.
# shellcheck disable=SC2317 # run_tests calls the functions
# shellcheck source=tests/stmctl/suite.rc
. "$(dirname "$0")/suite.rc"

test_a_fresh_boot_records_and_returns_the_status() {
	program story
	on_board <<-'EOF'
		remember_sinks
		ends 7 'wrote .* to trace.stm' stmctl record -- sh -c 'story say hello; exit 7'
		sinks_are_as_before
		[ "$(overflow fifo) $(overflow sink)" = '0 0' ]
	EOF
	expect_eq "$(stat -c %a trace.stm)" 600
	expect_texts trace.stm hello
	expect_events .comm <<<story
	stmview info trace.stm >info.txt
	grep -q tmc_etr0 info.txt
}

test_a_hundred_recordings_in_a_row_are_whole() {
	local i
	scaled 100 >count
	on_board <<-'EOF'
		for i in $(seq "$(cat count)"); do
			echo $i
			stmctl record -q -b 64k $([ $((i % 2)) = 0 ] || echo --stream) -o $i.stm -- \
				sh -c "echo a$i >/dev/stm; : </dev/stm; stmctl status >/dev/null; echo b$i >/dev/stm"
		done
	EOF
	for i in $(seq "$(<count)"); do
		expect_texts "$i.stm" "a$i" "b$i"
	done
}

test_each_signal_saves_and_puts_the_sinks_back() {
	local signal
	on_board <<-'EOF'
		echo 1 >$SINKS/tmc_etf0/enable_sink
		echo 8192 >$SINKS/tmc_etr0/buffer_size
		remember_sinks
		for signal in INT TERM HUP USR1; do
			in_background -b 1M -o $signal.stm
			echo $signal >/dev/stm
			kill -$signal $recorder
			recorder_ends 0 wrote
			sinks_are_as_before
		done
		ends 143 wrote stmctl record -b 1M -o passed.stm -- sh -c 'echo on >/dev/stm; kill $PPID; exec sleep 99'
	EOF
	for signal in INT TERM HUP USR1; do
		expect_texts "$signal.stm" "$signal"
	done
	expect_texts passed.stm on
}

test_earlier_recordings_are_kept() {
	on_board <<-'EOF'
		note() { stmctl record -q -b 64k -o "$1" -- sh -c "echo $2 >/dev/stm"; }
		remember_sinks
		note trace.stm first
		note trace.stm second
		ends 127 'cannot run absent' stmctl record -b 64k -- absent
		ends 127 'cannot run absent' stmctl record -b 64k -o never.stm -- absent
		ends 1 "no sink 'tmc9'; it reaches tmc_etf0 tpiu0 tmc_etr0" stmctl record --sink tmc9 -- true
		ends 1 'cannot create nowhere/x' note nowhere/x lost
		sinks_are_as_before

		cp trace.stm target.stm
		ln -s target.stm link.stm
		note link.stm third
		[ -L link.stm ]

		note /dev/null unwanted
		[ -c /dev/null ] && [ ! -e /dev/null.old ] || fail "/dev/null was moved"
		mkfifo /tmp/fifo
		cat /tmp/fifo >piped.stm &
		note /tmp/fifo piped
		wait
		[ -p /tmp/fifo ]

		cp trace.stm /tmp/blocked
		mkfifo /tmp/blocked.old
		ends 1 'blocked.old is not a regular file' note /tmp/blocked lost
		cmp trace.stm /tmp/blocked
	EOF
	expect_texts trace.stm.old first
	expect_texts trace.stm second
	expect_texts target.stm.old second
	expect_texts target.stm third
	expect_texts piped.stm piped
	expect_eq "$(echo *.stm*)" 'link.stm piped.stm target.stm target.stm.old trace.stm trace.stm.old'
}

test_a_wrapped_buffer_fails_and_decodes() {
	program load
	on_board <<-'EOF'
		ends 1 'the 64 KiB buffer of tmc_etr0 wrapped' stmctl record -b 64k -- load 1 0 20000
		[ "$(overflow sink)" = 1 ]
		ends 1 'buffer of tmc_etf0 wrapped' stmctl record --sink tmc_etf0 -o etf.stm -- load 1 0 20000
	EOF
	for file in trace.stm etf.stm; do
		decode "$file"
		self_check lossy 1000 thread=1
	done
}

test_the_buffer_fits_the_machine() {
	on_board --memory 128 --append cma=0 <<-'EOF'
		ends 0 'can have a buffer of [124] MiB, not 1024 MiB' stmctl record -b 1G -- sh -c 'echo fits >/dev/stm'
		stmctl record -o default.stm -- true
	EOF
	expect_texts trace.stm fits
}

test_a_second_recorder_is_told_who_holds_the_device() {
	on_board <<-'EOF'
		in_background -b 1M
		echo before >/dev/stm
		for command in 'record -- true' 'record --stream -- true' start stop; do
			ends 1 "held by stmctl \(pid $recorder\)" stmctl $command
		done
		ends 0 "recorder=stmctl \(pid $recorder\)" stmctl status
		echo after >/dev/stm
		kill $recorder
		recorder_ends 0 wrote
	EOF
	expect_texts trace.stm before after
	[ ! -e trace.stm.old ]
}

test_the_recorder_after_a_killed_one_starts_cleanly() {
	on_board <<-'EOF'
		remember_sinks
		for how in --no-stream --stream; do
			in_background -b 1M $how -o killed.stm
			echo stale >/dev/stm
			kill -KILL $recorder
			recorder_ends 137 ''
			ends 0 state=stopped stmctl status
			stmctl record -b 1M $how -o next$how.stm -- sh -c 'echo fresh >/dev/stm'
			sinks_are_as_before
		done
	EOF
	expect_texts next--no-stream.stm fresh
	expect_texts next--stream.stm fresh
}

test_a_killed_recorders_buffer_is_saved() {
	on_board <<-'EOF'
		remember_sinks
		for how in --no-stream --ring; do
			in_background -b 1M $how -o killed$how.stm
			echo kept >/dev/stm
			kill -KILL $recorder
			recorder_ends 137 ''
			stmctl stop
			said 'was killed: saving'
			sinks_are_as_before
		done
	EOF
	expect_texts killed--no-stream.stm kept
	expect_texts killed--ring.stm kept
}

test_an_unbind_is_reported_and_the_trace_is_kept() {
	on_board <<-'EOF'
		for how in --no-stream --stream; do
			ends 1 'stopped early' stmctl record -b 1M $how -o trace$how.stm -- sh -c \
				'echo kept >/dev/stm; echo 20100000.stm >/sys/bus/amba/drivers/stm_trace/unbind'
			echo 20100000.stm >/sys/bus/amba/drivers/stm_trace/bind
		done
	EOF
	for file in trace--*.stm; do
		decode "$file"
		expect_events 'select(.type == "text") | .text | rtrimstr("\n")' <<<kept
	done
}

test_selection_by_process() {
	program story
	cp story other
	on_board <<-'EOF'
		both='story say wanted; other say unwanted'
		stmctl record -b 1M --process 'sto*' -o name.stm -- sh -c "$both"

		mkfifo /tmp/go /tmp/done
		outsider() { read -r _ </tmp/go; story say outside; echo >/tmp/done; }
		inside='story say inside; echo >/tmp/go; read -r _ </tmp/done'
		outsider &
		stmctl record -b 1M --pid $! -o pid.stm -- sh -c "$inside"
		outsider &
		stmctl record -b 1M --only-command -o command.stm -- sh -c "$inside"
	EOF
	expect_texts name.stm wanted
	expect_texts pid.stm outside
	expect_texts command.stm inside
}

test_a_site_that_is_off_makes_no_store() {
	program story
	on_board <<-'EOF'
		stmctl record -b 1M -o all.stm -- story sites
		stmctl record -b 1M --site 'net.*' --site cache.c -o some.stm -- story sites
	EOF
	expect_texts some.stm net.rx net.queue 'cache miss'
	stores() {
		stmview packets --format tsv "$1" | awk -F '\t' '$1 ~ /^D.*M/ { count++ } END { print count }'
	}
	(($(stores all.stm) > 1000 && $(stores some.stm) < 200))
}

test_kernel_sites_are_selected_and_their_slices_pair() {
	on_board <<<"stmctl record -b 1M --site 'on.*' -- modprobe stm_test_calls run=mixed-sites"
	decode trace.stm
	for _ in 1 2 3; do
		printf '%s\n' 'begin on.outer' 'begin on.inner' 'log on.log 2 b' 'end on.inner' \
			'counter on.counter' 'end on.outer'
	done | expect_events '"\(.type) \(.text // .name)"'
}

run_tests
