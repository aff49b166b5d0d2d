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
		rec sh -ec 'writers round; $1; writers round' || ${2:-false}
		rec sh -c 'echo next >/dev/stm; writers round; writers 4 600 100'
		kill \$first; wait \$first
		rmmod stm_test_writers"
	sed '/"text": *"next/,$d' events.jsonl >disturbed.jsonl
	sed -i '1,/"text": *"next/d' events.jsonl
	self_check cut 3000 thread=20 hardirq=4
	grep '"comm": *"w10[0-3]"' events.jsonl >late.jsonl
	mv late.jsonl events.jsonl
	self_check whole 2400 thread=4
	mv disturbed.jsonl events.jsonl
	self_check cut 500 thread=16
}

test_unbind_and_rebind() {
	# shellcheck disable=SC2016 # for the board's shell
	disturb 'echo ${device##*/} >$driver/unbind; writers round; test ! -e /dev/stm
		echo ${device##*/} >$driver/bind; touch rebound' 'test -e rebound'
}

test_suspend() {
	# On a slow host the alarm can come before the sleep, which then fails and is tried again.
	# shellcheck disable=SC2016
	echo 'for seconds in 2 6 20 60; do
			cat /sys/power/wakeup_count >/tmp/count; cat /tmp/count >/sys/power/wakeup_count
			echo +$seconds >/sys/class/rtc/rtc0/wakealarm
			echo freeze >/sys/power/state && exit
		done; exit 1' >suspend
	disturb 'sh suspend'
	events 'select(.type == "loss")' | contains -i suspend || fail "the suspend is not shown as a gap"
}

test_cpu_hotplug() {
	program writers
	# shellcheck disable=SC2016
	echo 'cpu() { echo $2 >/sys/devices/system/cpu/cpu$1/online; writers round; }
		writers 16 0 &
		cpu 3 1; cpu 1 0; cpu 2 0; cpu 1 1; cpu 2 1
		kill $!; wait $!' >hotplug
	run_script 'echo 0 >/sys/devices/system/cpu/cpu3/online; rec sh -e hotplug'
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
		while grep -q -e active -e suspending $status && [ $((n += 1)) -lt 1100 ]; do sleep 0.05; done
		cat $status >>states
		touch /tmp/finish; wait $!'
	expect_eq "$(xargs <states)" "suspended active suspended"
}

test_unloading_and_loading_again() {
	run_script 'rec sh -c "echo one >/dev/stm"
		rmmod stm_trace; modprobe stm_trace
		rec sh -c "echo two >/dev/stm"'
	printf '%s\n' one two | expect_events '.text | rtrimstr("\n")'
}
