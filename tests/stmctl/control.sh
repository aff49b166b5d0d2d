#!/bin/bash
# SPDX-License-Identifier: MIT
# start, stop, status, set and pipe.
# shellcheck disable=SC2317 # run_tests calls the functions
# shellcheck source=tests/stmctl/suite.rc
. "$(dirname "$0")/suite.rc"

test_start_uses_the_pads_and_stop_puts_them_back() {
	on_board --probe pads.bin <<-'EOF'
		stmctl stop
		[ "$(cat $SINKS/*/enable_sink | sort -u)" = 0 ]
		remember_sinks
		stmctl start
		ends 0 'sink=tpiu0 \(pads, enabled\)' stmctl status
		said state=recording
		ends 1 'already started' stmctl start
		ends 1 'already started' stmctl record -- true
		echo outward >/dev/stm
		stmctl stop
		stmctl stop
		sinks_are_as_before

		echo 1 >$SINKS/tmc_etr0/enable_sink
		remember_sinks
		stmctl start
		echo inward >/dev/stm
		stmctl stop
		sinks_are_as_before
		cat /dev/tmc_etr0 >etr.bin
	EOF
	expect_texts pads.bin outward
	expect_texts etr.bin inward
}

test_start_does_not_mistake_a_killed_recorders_sink_for_the_users() {
	on_board <<-'EOF'
		in_background -b 1M
		kill -KILL $recorder
		recorder_ends 137 ''
		stmctl start
		ends 0 'tpiu0 \(pads, enabled\)' stmctl status
	EOF
}

test_coresight_settings() {
	on_board <<-'EOF'
		stmctl set mode=lossy hw-events=vsync,4-6,63 hw-triggers=0x2 hw-event-mux=1 \
			port-triggers=31 sync-period=8k timestamp-frequency=76800k >granted
		ends 1 'clock is not supported by the CoreSight STM-500' stmctl set mode=guaranteed clock=1M
		ends 1 'cannot take that value of hw-event-mux' stmctl set mode=guaranteed hw-event-mux=999
		ends 1 "no hardware event 'vsink'" stmctl set hw-events=vsink
		ends 1 'port-triggers takes at most 31' stmctl set port-triggers=32
		ends 1 'runs backwards' stmctl set hw-events=5-2
		ends 1 "guaranteed or lossy, not 'fast'" stmctl set mode=fast
		ends 1 "no setting 'mod'" stmctl set mod=lossy
		ends 1 'not KEY=VALUE' stmctl set mode
		stmctl status | sed '1,/^$/d' >shown
		ends 0 '^hw-events=0-63$' stmctl set hw-events=all hw-triggers=none
	EOF
	diff -u - granted <<-EOF
		mode=lossy
		hw-events=1,4-6,63
		hw-triggers=1
		hw-event-mux=1
		port-triggers=31
		sync-period=8192
		timestamp-frequency=76800000
	EOF
	diff -u granted shown
}

test_ux500() {
	BOARD=ux500 on_board --probe pads.bin <<-'EOF'
		stmctl stop
		ends 1 'probe between stmctl start and stmctl stop' stmctl record -- true
		[ ! -e trace.stm ]
		ends 0 '^clock=25000000$' stmctl set clock=26M masters=0-2 lossy-masters=2
		said '^masters=0-2$'
		said '^lossy-masters=2\b'
		ends 1 'cannot take that value of clock' stmctl set clock=1
		ends 1 'hw-events is not supported' stmctl set hw-events=1
		ends 1 'leaves by its pads' stmctl start --sink tpiu0
		stmctl start
		echo snowball >/dev/stm
	EOF
	expect_texts pads.bin snowball
}

test_refusals_name_their_cause() {
	on_board <<-'EOF'
		ends 1 'cannot open /dev/stm: Permission denied' as_nobody stmctl status
		chmod 666 /dev/stm
		ends 0 state=stopped as_nobody stmctl status
		for command in 'record -o /tmp/x -- true' start stop 'set mode=lossy'; do
			ends 1 CAP_SYS_ADMIN as_nobody stmctl $command
		done
		ends 1 'tpiu0 is not an on-chip sink' stmctl record --sink tpiu0 -- true
		ends 1 'contradict' stmctl record --stream --no-stream -- true
		rm /dev/stm
		ends 1 'the driver is bound, but there is no node /dev/stm' stmctl record -- true
	EOF
}

test_pipe_makes_an_event_of_each_line() {
	on_board <<-'EOF'
		echo dropped | ends 0 'nothing is recording' stmctl pipe early
		stmctl record -b 1M -- sh -c 'seq 20000 | stmctl pipe numbers
			printf "100%% é\nno newline" | stmctl pipe words'
	EOF
	decode trace.stm
	{
		seq -f 'numbers %g' 20000
		printf 'words %s\n' '100% é' 'no newline'
	} | expect_events '"\(.stream) \(.text | rtrimstr("\n"))"'
}

run_tests
