#!/bin/bash
# SPDX-License-Identifier: MIT
# Names from SVD files, folded loops and the mmiotrace export, all from one boot's recordings.
# shellcheck source=tests/mmio/lib.bash
. "$(dirname "$0")/lib.bash"

SVD=$HERE/device.svd
RECORDED=$(mktemp -d)
trap 'rm -rf "$RECORDED"' EXIT
cp "$ROOT/examples/mmio/alarm" "$RECORDED"
(cd "$RECORDED" && on_board --cpus 4 >/dev/null 2>log) <<'EOF' || fail "$(<"$RECORDED/log")"
act "map 0x50000000 4096"
stmctl record -o names.stm --mmio 0x50000000+4k -- act "poke 0 65" "peek 0" "poke 4 0x1a000d" \
	"poke 4 2" "poke 8 0x401" "peek 8" "poke 0xc 0" "peek 0x404" "peek 0x420" "peek 0x424" \
	"poke 0x980 1" "peek 0x9cc" "peek 0x914" "peek 0xffc"
stmctl record -o loops.stm --mmio 0x50000000+4k -- sh -c 'act "poke 0 0" "time 999 0" "poke 0 1" \
	"time 4 0" "time 2 1" "poll 50" "time 1 0"; echo mark >/dev/stm; act "time 1 0"'
act unmap
stmctl record -o log.stm --mmio 0x50000000+4k -- sh -c 'act "map 0x50000010 32" "poke 4 0xabc"
	printf "two\nW 4 0.0 1 0x0 0x0 0x0 0\033\n" >/dev/stm; act "peek 4" unmap'
stmctl record -o wrapped.stm -b 8k --mmio 0x50000000+4k -- act "map 0x50000000 4096" "hammer 500" || true
stmctl record -o rtc.stm --mmio rtc0 -- alarm
EOF

# names SVD...
names() {
	stmview report --format jsonl "${@/#/--svd=}" "$RECORDED/names.stm" |
		jq -r 'select(.value) | [.register // "-", .bits // empty] | join(" ")'
}

# What a text report says of each event, without times and code offsets.
lines() {
	stmview report "$@" | sed -E 's/.* (mmio|text) +//; s/(in \w+)\+0x\w+/\1/; s/ in [0-9.]+ .?s//'
}

test_registers_and_fields_are_named() {
	diff -u - <(names "$SVD") <<-EOF
		UART0.TX
		UART0.RX
		UART0.CONTROL DIVISOR=0x1a PARITY=6(Fixed) ENABLE=1
		UART0.CONTROL DIVISOR=0 PARITY=1(Reserved) ENABLE=0
		UART0.FLAGS SEEN=4(Fixed) TX_DONE=0 RX_DONE=1(Clear)
		UART0.FLAGS SEEN=4(Fixed) TX_DONE=0 RX_DONE=1(Pending)
		UART0.HALF_A,UART0.HALF_B
		UART1.CONTROL DIVISOR=0 PARITY=0(None) ENABLE=0
		-
		UART1.STATUS
		DMA.CHANNEL[2].D_SETUP DIVISOR=0 PARITY=0(None) ENABLE=1
		DMA.CHANNEL[3].D_SOURCE+4
		DMA.CHANNEL[0].D_COUNT4
		-
	EOF
}

test_svd_files_as_vendors_save_them() {
	names "$SVD" >expected
	{ printf '\357\273\277' && sed 's/$/\r/' "$SVD"; } >windows.svd
	sed 's/UTF-8/UTF-16/' "$SVD" | iconv -t UTF-16 >wide.svd
	sed -E 's/>([^<]+)</>\n  \1\n</g; s/0x/0X/' "$SVD" >spread.svd
	for file in windows wide spread; do
		names "$file.svd" "$ROOT/examples/mmio/pl031.svd" | diff -u expected -
	done
}

test_faults_in_svd_files_are_named() {
	local edit error
	while IFS='|' read -r edit error; do
		sed -E "$edit" "$SVD" >bad.svd
		expect_error "bad.svd:[0-9]+: .*$error" stmview report --svd bad.svd "$RECORDED/names.stm"
	done <<-'EOF'
		$d|not valid XML
		s/device/html/|not a CMSIS-SVD file
		s/0x4</4h</|<addressOffset> is not a number.*4h
		s/<baseAddress>0x50000800.*//|has no <baseAddress>
		s/"UART0"/"UART9"/|derivedFrom names no other <peripheral>: UART9
		s/<peripheral>/<peripheral derivedFrom="UART1">/|goes in a circle
		s/<dim>4</<dim>4000000000</|more than 4000000
		s/RX,TX/RX/|fewer than <dim>
		s/\[3:1\]/3..1/|not \[MSB:LSB\]
		s/peripherals>/others>/|describes no register
	EOF
	expect_error 'absent.svd: No such file' stmview report --svd absent.svd "$RECORDED/names.stm"
}

test_names_cannot_drive_the_terminal() {
	sed 's/>TX</>T\&#x9b;2J\&#10;"</' "$SVD" >odd.svd
	lines --svd odd.svd "$RECORDED/names.stm" | grep -F 'UART0.T\u009b2J\n"'
}

test_polling_loops_are_folded() {
	diff -u - <(lines "$RECORDED/loops.stm") <<-EOF
		map     0x50000000+0x1000 as mapping 1
		write   0x50000000 0x00000000  in stm_test_poke
		read    0x50000000 0x00000000  in stm_test_peek  [1000 times]
		write   0x50000000 0x00000001  in stm_test_poke
		read    0x50000000 0x00000001  in stm_test_peek  [5 times]
		write   0x50000000 0x00000000  in stm_test_poke
		write   0x50000000 0x00000000  in stm_test_poke
		write   0x50000000 0x00000001  in stm_test_poke
		write   0x50000010 0x00000003  in stm_test_poke  [50 times, step 1 of 2]
		read    0x50000014 0x00000000  in stm_test_peek  [50 times, step 2 of 2]
		write   0x50000010 0x00000003  in stm_test_poke
		read    0x50000000 0x00000001  in stm_test_peek  [2 times]
		mark
		read    0x50000000 0x00000001  in stm_test_peek  [2 times]
	EOF
	expect_eq "$(lines --no-fold "$RECORDED/loops.stm" | wc -l)" 1117 "lines"
	expect_eq "$(stmview report --format jsonl "$RECORDED/loops.stm" | wc -l)" 1117 "events"
}

test_the_manuals_example() {
	lines --svd "$ROOT/examples/mmio/pl031.svd" "$RECORDED/rtc.stm" >actual
	sed -nE 's/.* mmio  (.* RTC.* ALARM=.* in \w+)\+0x\w+$/\1/p' "$ROOT/docs/mmio.md" >shown
	expect_eq "$(wc -l <shown)" 5 "lines in the manual"
	expect_eq "$(grep -vxFf actual shown)" "" "lines that are only in the manual"
}

test_mmiotrace_log() {
	stmview export --format mmiotrace -o log "$RECORDED/log.stm"
	sed -E 's/ [1-9][0-9]*\.[0-9]{6} | 0\.[0-9]{6} / TIME /; s/0xffff[0-9a-f]{12}/KERNEL/g
		s/KERNEL [1-9][0-9]*$/KERNEL PID/' log >actual
	diff -u - actual <<-'EOF'
		VERSION 20070824
		MAP TIME 1 0x50000010 KERNEL 0x20 KERNEL PID
		W 4 TIME 1 0x50000014 0xabc KERNEL PID
		MARK TIME two
		MARK TIME W 4 0.0 1 0x0 0x0 0x0 0\x1b
		R 4 TIME 1 0x50000014 0xabc KERNEL PID
		UNMAP TIME 1 KERNEL PID
	EOF
}

test_a_wrapped_buffer_is_told_and_still_decodes() {
	stmview export --format mmiotrace -o log "$RECORDED/wrapped.stm"
	grep -qE '^MARK 0.000000 Lost [0-9]+ events\.$' log
	grep -qE '^R 4 \S+ 1 0x5000000. 0x1f3 ' log
}

run_tests
