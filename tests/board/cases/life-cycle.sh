# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Power, hotplug and binding, under 16 writing threads.

# disturb SCRIPT: runs it in mid-recording. Every writer must survive it and be in the
# next recording, whole. Leaves the events of the disturbed one in disturbed.jsonl.
disturb() {
	program writers
	run_script "device=\$(readlink -f /sys/class/misc/stm/device) driver=\$(readlink -f \$device/driver)
		export device driver
		modprobe stm_test_writers
		writers 16 0 & first=\$!
		rec sh -ec 'sleep 0.2; $1; sleep 0.2' || ${2:-false}
		rec sh -c 'echo next >/dev/stm; sleep 0.3; writers 4 600 100'
		kill \$first; wait \$first
		rmmod stm_test_writers"
	sed '/"text": *"next/,$d' events.jsonl >disturbed.jsonl
	sed -i '1,/"text": *"next/d' events.jsonl
	self_check cut 3000 thread=20 hardirq=4
	jq -c 'select(.comm | test("^w10[0-3]$"))?' events.jsonl >late.jsonl
	mv late.jsonl events.jsonl
	self_check whole 2400 thread=4
	mv disturbed.jsonl events.jsonl
	self_check cut 500 thread=16
}

test_unbind_and_rebind() {
	# shellcheck disable=SC2016 # for the board's shell
	disturb 'echo ${device##*/} >$driver/unbind; sleep 0.2; test ! -e /dev/stm
		echo ${device##*/} >$driver/bind; touch rebound' 'test -e rebound'
}

test_suspend() {
	disturb 'echo +2 >/sys/class/rtc/rtc0/wakealarm; echo freeze >/sys/power/state'
	events 'select(.type == "loss")' | grep -qi suspend || fail "the suspend is not shown as a gap"
}

test_cpu_hotplug() {
	program writers
	# shellcheck disable=SC2016
	run_script 'cpu() { echo $2 >/sys/devices/system/cpu/cpu$1/online; }
		cpu 3 0
		(sleep 0.3; cpu 3 1; cpu 1 0; sleep 0.2; cpu 2 0; cpu 1 1; sleep 0.2; cpu 2 1; touch done) &
		rec sh -ec "writers 16 0 & until [ -e done ]; do sleep 0.1; done; kill \$!; wait \$!"'
	self_check whole 3000 thread=16
}

test_powered_only_while_recording() {
	program calls
	# shellcheck disable=SC2016
	run_script 'status=/sys/class/misc/stm/device/power/runtime_status
		calls ticks &
		until [ -e /tmp/started ]; do sleep 0.05; done
		cat $status >states
		rec sh -c "sleep 0.1; cat $status >>states"
		sleep 0.2; cat $status >>states
		touch /tmp/finish; wait $!'
	expect_eq "$(xargs <states)" "suspended active suspended"
}

test_unloading_and_loading_again() {
	run_script 'rec sh -c "echo one >/dev/stm"
		rmmod stm_trace; modprobe stm_trace
		rec sh -c "echo two >/dev/stm"'
	printf '%s\n' one two | expect_events '.text | rtrimstr("\n")'
}
