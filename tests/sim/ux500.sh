#!/bin/bash
# SPDX-License-Identifier: MIT
# The ux500 board's STM, driven through /dev/mem.
# shellcheck disable=SC2016 # the board's shell expands these
# shellcheck disable=SC2317 # run_tests calls the functions

# shellcheck source=tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

# With no driver, the test itself runs the clock and connects the pads.
SET_UP='CR=0x2010f000 MMC=0x2010f008 TER=0x2010f010 OVERFLOW=0x2010f018
	CHANNELS=0x20100000 PINS=0x20200000 GPIO=0x09030000
	devmem $((GPIO + 0x400)) 32 1; devmem $((GPIO + 4)) 32 1
	devmem $PINS 32 1; devmem $MMC 32 0; devmem $TER 32 0x3f
	taskset -p 1 $$ >/dev/null'

# on_board [STMSIM-OPTION...] SCRIPT: leaves the STPv1 messages in "messages".
on_board() {
	stmsim --board ux500 cc -O2 -o flood "$ROOT/tests/sim/flood.c"
	stmsim --board ux500 --no-driver --probe trace.bin "${@:1:$#-1}" -- sh -ec "$SET_UP; ${*: -1}"
	od -An -v -tx1 trace.bin | awk '
		BEGIN {
			split("MASTER OVRF C8 D8 D16 D32 D64 D8TS D16TS D32TS D64TS", names)
			split("2 2 2 2 4 8 16 4 6 10 18", lengths)
		}
		{ for (i = 1; i <= NF; i++) { take(substr($i, 2, 1)); take(substr($i, 1, 1)) } }
		function take(nibble) {
			if (left) {
				printf "%s%s", nibble, --left ? "" : "\n"
			} else if (opcode = index("123456789ab", nibble)) {
				printf "%s ", names[opcode]
				left = lengths[opcode]
			}
		}' >messages
}

test_stores_become_stpv1() {
	on_board 'devmem $((CHANNELS + 0x50)) 32 0x6c6c6548; devmem $((CHANNELS + 0x58)) 8 0x6f'
	expect_eq "$(od -An -tx1 trace.bin | xargs)" "01 30 50 66 6c 6c 45 88 f6 00"
}

test_masters_and_pins_select_what_leaves() {
	on_board 'taskset 8 devmem $CHANNELS 16 0x1111
		devmem $TER 32 1; taskset 2 devmem $CHANNELS 8 0x22; devmem $CHANNELS 8 0x33
		devmem $PINS 32 0; devmem $CHANNELS 8 0x44'
	expect_eq "$(xargs <messages)" "MASTER 01 C8 00 D16 1111 MASTER 00 C8 00 D8 33"
}

test_divider_sets_the_rate() {
	local code took expected
	for code in 0 7; do
		took=$(on_board --icount "devmem \$CR 32 $((code << 6)); flood write \$CHANNELS 50000")
		expect_eq "$(grep -c ^D32 messages) $(tail -n 1 messages)" "50000 D32 0000c34f"
		expected=$((50000 * 36 * (code + 1) / 400))
		((took > expected * 98 / 100 && took < expected * 102 / 100)) ||
			fail "code $code took $took microseconds, not $expected"
	done
}

test_lossy_master_overflows() {
	on_board --icount --port-rate 10k 'devmem $MMC 32 1; flood write $CHANNELS 300 >/dev/null; sleep 2
		devmem $CHANNELS 8 1; devmem $OVERFLOW; devmem $OVERFLOW 32 1; devmem $OVERFLOW' >out
	expect_eq "$(xargs <out)" "0x00000001 0x00000000"
	# One sample is on the pads and 256 in the FIFO, so 43 are lost.
	expect_eq "$(tail -n 5 messages | xargs)" "D32 00000100 OVRF 2b MASTER 00 C8 00 D8 01"
}

test_another_master_can_write() {
	on_board --other-master 'usleep 20000'
	expect_eq "$(head -n 3 messages | xargs | cut -d ' ' -f 1-5)" "MASTER 05 C8 64 D32TS"
}

run_tests
