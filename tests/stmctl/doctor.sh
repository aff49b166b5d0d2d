#!/bin/bash
# SPDX-License-Identifier: MIT
# Each fault that the doctor knows, made on a board.
# shellcheck disable=SC2317 # run_tests calls the functions
# shellcheck source=tests/stmctl/suite.rc
. "$(dirname "$0")/suite.rc"

test_healthy_boards() {
	for BOARD in arm64 armv7; do
		on_board <<-'EOF'
			remember_sinks
			ends 0 '^ok +round trip +an event came back through tmc_et' stmctl doctor
			said 'Streaming is available'
			sinks_are_as_before
		EOF
	done
	BOARD=ux500 on_board <<<"ends 0 'needs a probe' stmctl doctor"
}

test_no_node_in_the_device_tree() {
	on_board --stock-qemu <<-'EOF'
		ends 1 '^BROKEN hardware +no device-tree node' stmctl doctor
		said 'add a node compatible with "arm,coresight-stm"'
		umount -l /sys
		ends 1 'mount -t sysfs' stmctl doctor
	EOF
}

test_a_disabled_node() {
	on_board "$(overlay off <<<'&stm { status = "disabled"; };')" <<-'EOF'
		ends 1 '^BROKEN hardware .*/stm@20100000 is disabled' stmctl doctor
		said 'status = "okay"'
	EOF
}

test_a_node_that_makes_no_device() {
	on_board "$(overlay bad <<<'&stm { /delete-property/ reg; };')" <<-'EOF'
		ends 1 '^BROKEN hardware +Linux made no device' stmctl doctor
		said 'Check its reg'
	EOF
}

# Each piece of advice is also followed, and must cure the fault.
test_driver_and_node() {
	on_board --no-driver <<-'EOF'
		obey() {
			sh -c "$(sed -n "s/.*$1//p" /tmp/said)" || true
			ends 0 'All is well' stmctl doctor
		}
		ends 1 '^BROKEN driver +the stm_trace module is not loaded' stmctl doctor
		obey 'Run: '

		rmmod stm_trace_tmc stm_trace
		modprobe coresight-stm
		modprobe stm_trace
		ends 1 '^BROKEN driver +coresight-stm holds 20100000.stm' stmctl doctor
		obey 'Run: '

		echo 20100000.stm >/sys/bus/amba/drivers/stm_trace/unbind
		ends 1 '^BROKEN driver .*not bound to 20100000.stm' stmctl doctor
		obey 'try again: '

		rm /dev/stm
		ends 1 '^BROKEN node +the driver is bound, but there is no node /dev/stm' stmctl doctor
		obey 'run: '

		rm /dev/stm
		echo hello >/dev/stm
		ends 1 "^BROKEN node +/dev/stm is not the driver's node" stmctl doctor
		obey 'Run: '

		ends 1 '^BROKEN node .*not one of' stmctl doctor -d /dev/stm_trace1
	EOF
}

test_permissions_and_a_busy_device() {
	on_board <<-'EOF'
		ends 1 '^BROKEN permissions user 65534 may not open /dev/stm \(mode 0600' as_nobody stmctl doctor
		said 'KERNEL=="stm", GROUP='
		chmod 666 /dev/stm
		ends 1 '^BROKEN permissions .*lacks CAP_SYS_ADMIN' as_nobody stmctl doctor
		said 'as root'

		ends 1 '^BROKEN round trip .*held by stmctl' stmctl record -b 64k -- stmctl doctor
		stmctl start
		ends 1 'Run stmctl stop' stmctl doctor
		stmctl stop

		mount -o remount,nodev /dev
		ends 1 '^BROKEN permissions' stmctl doctor
		said nodev
	EOF
}

test_debug_denied() {
	on_board --stm-set debug-denied=on <<-'EOF'
		ends 1 '^BROKEN debug +debug authentication denies' stmctl doctor
		said NIDEN
		ends 1 'debug authentication denies' stmctl record -- true
	EOF
}

test_no_route_to_a_sink() {
	on_board "$(overlay cut <<<'&etf { status = "disabled"; };')" <<-'EOF'
		ends 1 '^BROKEN route +no route from stm0 to a sink: the path ends at stm0' stmctl doctor
		said 'modprobe .*coresight-tmc'
		ends 1 'no route to a sink' stmctl record -- true
	EOF
}

test_a_miswired_funnel() {
	local wiring='&{/funnel@20040000/in-ports/port@0} { reg = <3>; };'
	on_board "$(overlay miswired <<<"$wiring")" <<-'EOF'
		ends 1 '^BROKEN round trip .*did not reach tmc_etr0' stmctl doctor
		said 'port numbers of the funnels'
	EOF
}

test_timestamps_not_running() {
	on_board --stm-set timestamp-hz=0 <<-'EOF'
		ends 1 '^BROKEN timestamps .*not running' stmctl doctor
		said CNTCR
	EOF
}

run_tests
