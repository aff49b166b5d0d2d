#!/bin/bash
# SPDX-License-Identifier: MIT
# What is traced, what is refused, and what happens when things go away.
# shellcheck source=tests/mmio/lib.bash
. "$(dirname "$0")/lib.bash"

# The CPU is the judge: registers and memory must end as they do without tracing.
test_emulation_gives_the_results_of_the_cpu() {
	local guard_page=0x2000
	[ "$(variant)" != 64k ] || guard_page=0x10000
	on_board <<-EOF
		echo 'act "map 0x50000000 0x2000" forms helpers "nofault 0x44" "nofault $guard_page" unmap \
			"map-wc 0x50000000 0x2000" "unaligned 0xff3" unmap' >work
		sh work >first
		sh work >plain
		stmctl record --mmio 0x50000000+8k -- sh work >traced
	EOF
	diff -u plain traced
	expect_eq "$(tail -n 3 traced | xargs)" "0 -14 askew, and across two pages"
	decode trace.stm
	expect_no_loss
	(($(accesses | wc -l) > 70)) || fail "too few accesses"
}

test_four_cpus_lose_no_access() {
	local rounds
	rounds=$(scaled 20000)
	on_board <<<"stmctl record -b 16M --mmio 0x50000000+4k -- act 'map 0x50000000 4096' 'hammer $rounds'"
	decode trace.stm
	expect_no_loss
	events 'select(.value) | "\(.cpu) \(.access) \(.address) \(.value)"' | awk -v rounds="$rounds" '
		{ n = seen[$1]++; overlaps += $1 != last; last = $1 }
		$2 != (n % 2 ? "read" : "write") || $3 != 1342177280 + 4 * $1 || $4 != int(n / 2) { exit 1 }
		END { for (cpu = 0; cpu < 4; cpu++) if (seen[cpu] != 2 * rounds) exit 1; exit overlaps < 8 }'
}

test_blocks_and_only_the_wanted_bytes() {
	# KASAN's shadow of the huge mapping takes 128 MiB.
	on_board --memory 2048 <<-'EOF'
		act "map 0x50000000 0x600000"
		stmctl record --mmio 0x50200010+8 --mmio 0x1000000000+4 -- act "poke 0x10 1" "poke 0x20000c 2" \
			"poke 0x200010 3" "peek 0x200014" "poke 0x200018 4" unmap \
			"map 0x50200004 0x20" "peek 0xc" "peek 0x14" unmap
		act "map 0x8000000000 0x40000000"
		stmctl record -o huge.stm --mmio 0x8012345678+4 -- act "peek 0x12345678" unmap
	EOF
	decode trace.stm
	expect_accesses <<-EOF
		map 6291456 0x50000000 0x0
		write 4 0x50200010 0x3
		read 4 0x50200014 0x0
		unmap 6291456 0x50000000 0x0
		map 32 0x50200004 0x0
		read 4 0x50200010 0x3
		unmap 32 0x50200004 0x0
	EOF
	decode huge.stm
	expect_accesses <<-EOF
		map 1073741824 0x8000000000 0x0
		read 4 0x8012345678 0xffffffff
		unmap 1073741824 0x8000000000 0x0
	EOF
}

test_an_unknown_instruction_runs_once_and_is_reported() {
	on_board --icount <<-'EOF' >got
		stmctl record --mmio 0x50000000+4k -- sh -c \
			'act "map 0x50000000 4096" "poke 8 6" "exclusive 8"; sleep 0.1; act "peek 8"'
	EOF
	expect_eq "$(<got)" 7
	decode trace.stm
	printf '%s\n' map write unknown loss resume read | expect_events '.access // .type'
	expect_eq "$(events 'select(.access == "unknown") | .address')" $((0x50000008))
	stmview export --format mmiotrace -o log trace.stm
	grep -qE '^UNKNOWN [0-9.]+ 1 0x50000008 88,5f,[0-9a-f]{2} 0xffff[0-9a-f]+ [0-9]+$' log
	grep -qx 'MARK 0.000000 Lost 1 events.' log
}

test_kprobes_and_other_tracers_do_no_harm() {
	on_board <<-'EOF'
		cat >work <<-'END'
			act "map 0x50000000 4096" in-kprobe
			echo 0 >/sys/kernel/debug/kprobes/enabled
			act "poke 0 1"
			if echo 0 >/proc/sys/kernel/ftrace_enabled; then exit 1; fi
			cd /sys/kernel/tracing
			echo fixup_exception __ioremap_prot vunmap >set_ftrace_filter
			echo function_graph >current_tracer
			act "poke 0 2" unmap "map 0x50000000 4096" "poke 0 3"
			grep -q fixup_exception trace
		END
		stmctl record --mmio 0x50000000+4 -- sh -e work
	EOF
	decode trace.stm
	printf '%s\n' 48879 48879 1 2 3 | expect_events '.value // empty'
}

test_stopping_and_unloading_under_load() {
	on_board <<-'EOF'
		act "map 0x50000000 4096"
		(while [ ! -e /tmp/done ]; do act "hammer 300" "exclusive 64" unmap "map 0x50000000 4096"; done >/dev/null) &
		load=$!
		record() { stmctl record -o /tmp/trace --ring --mmio 0x50000000+4k "$@"; }
		for i in 1 2 3; do record -- true; done
		# Until it has its name, the rescuer shares the file that holds the recording.
		record -- sh -c 'until pidof stmctl-rescuer; do usleep 10000; done; kill -9 $PPID' || true
		record -o unloaded.stm -- rmmod stm_trace_mmio
		record -- sh -c 'echo 20100000.stm >/sys/bus/amba/devices/20100000.stm/driver/unbind' || true
		touch /tmp/done
		wait $load
		! grep fixup_exception /sys/kernel/tracing/enabled_functions
	EOF
	decode unloaded.stm
	events 'select(.type == "loss") | .text' | contains 'source mmio missed'
}

test_a_probe_gets_names_and_markers() {
	on_board --probe pads.bin <<-'EOF'
		stmctl stop
		stmctl start --mmio /dev/rtc0
		echo before >/dev/stm
		cat /sys/class/rtc/rtc0/since_epoch >seconds
		echo after >/dev/stm
	EOF
	decode pads.bin
	expect_events '.text // "\(.access) \(.name) \(.value) \(.function // "-")\n" | rtrimstr("\n")' <<-EOF
		map 9010000.rtc null -
		before
		read 9010000.rtc $(<seconds) pl031_read_time
		after
	EOF
	events 'select(.access == "read") | [.comm == "cat", .time_ns > 0, .cpu >= 0] | all' | contains -x true
}

test_refusals_name_their_cause() {
	cat >cases <<-'EOF'
		20100000.stm trace hardware
		0x28000100+4 trace hardware
		tmc_etr0 trace hardware
		0x20010ffc+8 trace hardware
		0x8000000+4 interrupt controller
		0x80a0000+64k interrupt controller
		0x0+0x9000000 interrupt controller
		ttyAMA0 console
		0x40000000+4k RAM
		0x9010000+0 not a range
		0xffffffffffffffff+2 not a range
		9010000+4 with 0x
		0x9010000+x whole number
		nothing no such device
		/dev/null no platform, AMBA or PCI device
		timer no memory-mapped registers
	EOF
	on_board <<-'EOF'
		refused() {
			if stmctl record --mmio rtc0 --mmio "$1" -- true 2>/tmp/said || ! grep -q "$2" /tmp/said; then
				echo "$1 gave: $(cat /tmp/said)" && exit 1
			fi
		}
		while read -r what why; do refused "$what" "$why"; done <cases
		echo 0 >/proc/sys/kernel/ftrace_enabled
		refused rtc0 ftrace_enabled
		echo 1 >/proc/sys/kernel/ftrace_enabled
		[ ! -e trace.stm ]
		stmctl record --mmio 9030000.gpio -- true
	EOF
	BOARD=armv7 expect_error 'needs an arm64 kernel' board -- stmctl record --mmio rtc0 -- true
}

run_tests
