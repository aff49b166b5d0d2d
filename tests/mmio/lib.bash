# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck source=tests/lib/board.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/board.sh"

HERE=$ROOT/tests/mmio

# on_board [OPTION...] <SCRIPT: with "act", and with memory at 0x50000000 to stand for a device.
on_board() {
	cp "$HERE/act" .
	cat >script
	board --dts "$HERE/memory.dtsi" "$@" -- sh -e script
}

# decode [OPTION...] FILE
decode() {
	stmview report --format jsonl "$@" >events.jsonl
}

# Each event as a line such as "write 4 0x9010000 0x1 2", with its CPU last. printf converts the
# numbers, because jq would round those of 64 bits.
accesses() {
	awk -F '[{}:,"]+' '$3 == "mmio" {
		field["value"] = field["size"] = 0
		for (i = 2; i < NF; i++)
			field[$i] = $(i + 1)
		print field["access"], field["size"], field["address"], field["value"], field["cpu"]
	}' events.jsonl | xargs -r -L 1000 printf '%s %d 0x%x 0x%x %d\n'
}

# expect_accesses <LINES: without their CPUs.
expect_accesses() {
	accesses | cut -d ' ' -f 1-4 >actual.txt
	diff -u - actual.txt >&2 || fail "the accesses differ"
}
