#!/bin/bash
# SPDX-License-Identifier: MIT
# The demo and the manual's examples, and what other programs make of our stream.
# shellcheck source=tests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

test_demo() {
	"$ROOT/examples/demo" out >printed.txt
	grep -q 'worker-[ab].*sample 400 settles at' printed.txt
	stmview report --format jsonl out/demo.stm >events.jsonl
	seq -f 'sensor interrupt: sample %g' 100 100 400 |
		expect_events 'select(.type == "log" and .comm == null) | .text'
	expect_eq "$(events 'select(.type == "end" and .name == "sensor_read") | .comm' | uniq -c | xargs)" \
		"4 pipeline"
	expect_eq "$(events 'select(.type == "begin" and .name == "filter") | .name' | wc -l)" 4
	expect_no_loss
}

# The first C block of a page, as a program.
run_page() {
	awk '/^```c$/ { inside = 1; next } inside && /^```/ { exit } inside' "$ROOT/$1" >page.c
	compile cc -o page page.c
	record -- page
	printf '%s\n' "begin frame" "log 12 objects at 59.9 fps" "counter queue" "end frame" |
		expect_events '"\(.type) \(.name // .text)"'
}

test_the_readme_program() {
	run_page README.md
}

test_the_application_page() {
	run_page docs/applications.md
}

# Under --icount a nanosecond is an instruction, so the figures are known.
test_stmctl_bench() {
	board --icount -- stmctl bench >on-chip.txt
	BOARD=ux500 board --icount --probe pads.bin -- stmctl bench >pads.txt
	awk '/^u32/ { value = $NF } /^buffer/ { buffer = $NF } /not recording/ { off = $NF }
		END { exit !(off > 2 && off < value && value < 15 && buffer > 80) }' on-chip.txt
	# 11 nibbles at 25 MHz take 440 ns, which a burst does not wait for.
	awk '/^u32/ { exit !($2 < 50 && $3 > 350 && $3 < 450) }' pads.txt
}

test_the_driver_built_in() {
	program calls
	run_script --kernel builtin '! grep "^stm_trace " /proc/modules
		rec sh -c "calls hello && modprobe stm_test_calls run=each-call"'
	expect_eq "$(events .type | wc -l)" 53 events
	expect_eq "$(events 'select(.type == "log") | .text | sub("[0-9]+$"; "N")' | head -n 2 | xargs)" \
		"hello N it has -N"
}

run_tests
