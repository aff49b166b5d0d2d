# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# /dev/stm and debugfs.

test_console() {
	program abi
	# shellcheck disable=SC2016 # for the board's shell
	run_script 'echo unheard >/dev/stm
		rec sh -c "for i in 1 2 3; do echo hi \$i >/dev/stm; done; abi console"'
	expect_events '[.comm, .stream // "-", (.text | rtrimstr("\n") |
		if length > 20 then "\(length) \(test("^x+$"))" else . end)] | join(" ")' <<-EOF
			sh - hi 1
			sh - hi 2
			sh - hi 3
			abi - one event
			abi - 300 true
			abi - 65536 true
			abi - 34464 true
			abi motor named
		EOF
}

test_bad_input_disturbs_no_writer() {
	program abi
	record -- abi bad-input
	printf 'victim %s\n' 1 2 | expect_events '"\(.stream) \(.value)"'
}

test_privileged_mapping_of_all_channels() {
	program abi
	record -- abi whole-window
	expect_events '"\(.stream) \(.value)"' <<<"window 42"
}

test_running_out_of_channels_shows_and_recovers() {
	# No more channels than one process may have.
	# shellcheck disable=SC2034 # board.sh reads it
	[ "$BOARD" != armv7 ] || BOARD_OPTIONS="--ports 4096"
	program abi
	run_script 'rec sh -c "abi exhaustion && modprobe stm_test_calls run=exhaustion"
		cat /sys/kernel/debug/stm_trace/overflow >overflow'
	printf '%s\n' "starved 5" "many the last channel" |
		expect_events 'select(.type != "loss") | "\(.stream) \(.value // .text)"'
	events 'select(.type == "loss")' | contains starved || fail "the refused writer is not named"
	grep -qx 'no_channel: [1-9]' overflow
}

test_configuration_from_a_program_and_the_kernel() {
	program configure
	PADS=1 run_script 'rec sh -c "configure && modprobe stm_test_calls run=configure"'
	printf '%s\n' before after before after | expect_events .text
}

test_debugfs_lists_channels_and_registers() {
	program calls
	run_script 'calls ticks &
		until [ -e /tmp/started ]; do sleep 0.05; done
		cat /sys/kernel/debug/stm_trace/registers >idle
		rec sh -c "rm /tmp/started; until [ -e /tmp/started ]; do sleep 0.05; done
			cd /sys/kernel/debug/stm_trace; cat channels registers" >busy
		cat /sys/kernel/debug/stm_trace/channels >after
		touch /tmp/finish; wait'
	grep -qE '^ *[0-9]+ guaranteed thread +[0-9]+/[0-9]+ +calls$' busy
	expect_eq "$(grep -cE '^ *[0-9]+ guaranteed cpu ' busy)" 4 "CPU channels"
	if has_timestamps; then
		grep -qE '^ *- guaranteed thread .* calls$' after
		grep -qE '^TCSR +0x.*[46]$' idle
		grep -qE '^TCSR +0x.*7$' busy
	else
		grep -qx 'TER  *0x00000000' idle
		grep -qx 'TER  *0x00000003' busy
	fi
}
