#!/bin/bash
# SPDX-License-Identifier: MIT
# Past each of the board's limits in docs/limits.md, on a board with little memory.
# shellcheck source=tests/hardening/suite.rc
. "$(dirname "$0")/suite.rc"

# The debug kernel's own tables would take all that the ETR's share leaves.
[ "$(variant)" = debug ] || BOARD_OPTIONS='--memory 512'

# scan <<EOF: the script prints a recording, which is quicker than saving a large one.
scan() {
	abuse >trace.stm
	decode trace.stm
}

test_long_logs_and_buffers() {
	program hardships
	scan <<-'EOF'
		stmctl record -q -b 32M --no-stream -o - -- sh -ec \
			'hardships long-events; modprobe stm_test_limits run=long-logs'
	EOF
	# A run of filler is shown as its length.
	expect_events '"\(.type) " + (.size // .text | tostring |
		gsub("(?<run>[0-9a-dx]{99,})"; "<\(.run | length)>"))' <<-EOF
			log <2012>[...] 7
			buffer 16777200
			buffer 5
			log <476>[...] 7
			log 8 <380>
			raw 4
		EOF
}

test_sites_of_one_program() {
	local name i
	name=$(head -c 1000000 /dev/zero | tr '\0' n)
	{
		echo '#include <stm_trace.h>'
		echo 'int main(void) {'
		for i in {1..9}; do
			echo "stm_trace_instant(\"$name\");"
		done
		echo '}'
	} >large.c
	compile cc -o large large.c
	scan <<<'stmctl record -q -b 1M --no-stream -o - -- large'
	expect_eq "$(events .type | sort | uniq -c | xargs)" "8 instant 1 raw"
}

test_sites_of_all_programs() {
	program hardships
	board_program calls
	scan <<<'hardships full-dictionary'
	expect_events '"\(.type) \(.comm) \(.text)"' <<<"raw calls unknown call site"
}

test_sites_of_the_kernel() {
	scan <<-'EOF'
		stmctl record -q -b 8M --no-stream -o - -- modprobe stm_test_limits run=many-sites
		[ "$(overflow dictionary)" = 1 ] || fail "debugfs does not count it"
	EOF
	expect_eq "$(grep -o '"type": *"[a-z]*"' events.jsonl | uniq -c | xargs)" \
		"131071 type:instant 1 type:raw"
}

test_names_of_one_recording() {
	board_program calls
	scan <<-'EOF'
		stmctl record -q -b 1M --no-stream -o - -- sh -ec \
			'modprobe stm_test_limits run=full-journal; calls hello'
	EOF
	expect_events 'select(.type != "raw") | "\(.comm) \(.text[:5])"' <<<"calls hello"
	# The padding that did not fit shows that the journal was full.
	events .type | contains raw
}

test_selection() {
	program hardships
	scan <<-'EOF'
		long() { head -c $1 /dev/zero | tr '\0' x; }
		stmctl record -q -b 1M $(seq 64 | sed s/.*/--pid=1/) --process "$(long 253)*" --site $(long 1014) -- true
		ends 2 'at most 64 PIDs' stmctl record $(seq 65 | sed s/.*/--pid=1/) -- true
		ends 2 'process.* 254 ' stmctl record --process "$(long 254)*" -- true
		ends 2 'site.* 1014 ' stmctl record --site $(long 1015) -- true
		stmctl record -q -b 1M --no-stream -o - --site on -- hardships deep-slices
	EOF
	printf '%s on\n' begin end | expect_events '"\(.type) \(.name)"'
}

test_sources() {
	scan <<-'EOF'
		ends 2 'at most 64' stmctl record $(printf -- "--mmio=%#x+4 " $(seq 151060480 4 151060736)) -- true
		modprobe stm_test_limits run=many-mappings
		ends 1 'more than 1023 mappings' stmctl record -b 1M --mmio 0x9010000+4 -- true
		modprobe stm_test_callee
		stmctl record -q -b 1M --no-stream -o - --function callee_recurse --stack -- \
			sh -c 'echo 40 >/sys/module/stm_test_callee/parameters/depth'
	EOF
	expect_eq "$(events '.stack | length' | sort -n | tail -n 1)" 32 "the deepest stack"
}

# Memory that Linux leaves alone stands in for the other eight: with registers of zeros, an STM has 32 ports.
test_a_ninth_stm() {
	local i base
	for i in {1..8}; do
		base=$(printf %x $((0x5e000000 + i * 0x20000)))
		echo "/ { stm@$base {
			compatible = \"arm,coresight-stm\", \"arm,primecell\";
			arm,primecell-periphid = <0xbb962>;
			reg = <0 0x$base 0 0x1000>, <0 (0x$base + 0x10000) 0 0x2000>;
			reg-names = \"stm-base\", \"stm-stimulus-base\";
			clocks = <&apb_clock>;
			clock-names = \"apb_pclk\";
		}; };"
	done >nine.dts
	abuse --dts nine.dts --append mem=480M <<-'EOF'
		[ -e /dev/stm_trace7 ] && [ ! -e /dev/stm_trace8 ] || fail "not 8 STMs: $(dmesg | tail)"
		ends 0 'at most 8 STMs' dmesg
	EOF
}

run_tests
