#!/bin/bash
# SPDX-License-Identifier: MIT
# A short pass of tests/stress/run, and proof that its judge can fail.
# shellcheck source=tests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

test_a_short_run() {
	"$ROOT/tests/stress/run" --seed 1 --events "$(scaled 500000)" \
		--sink-rate 20M --port-rate 20M | tee summary
	! grep '^writers:.*=0' summary || fail "some context wrote nothing"
}

# judge LIE LINE: with that line in the ledger.
judge() {
	{
		printf '%s\n' 'writer 1 0 0 60 60 0' "$2" "judge $(stat -c %s "$1.stm")"
		cat "$1.stm"
	} | "${HOST_BUILD:-$ROOT/build/host}/tests/stress-judge"
}

test_the_judge_sees_each_lie() {
	local lie
	local -A verdicts=(
		[head]='event 0 of writer 1 is missing'
		[middle]='event 31 of writer 1 is missing'
		[tail]='event 59 of writer 1 is missing'
		[value]='wrong value' [text]='wrong text' [name]="not under its thread's name"
		[slice]='10 slices, but 9 begins' [twice]=repeated [surplus]='not written during'
	)
	compile cc -o liar "$ROOT/tests/stress/liar.c"
	board -- sh -ec "for lie in none ${!verdicts[*]}; do
		stmctl record -q -b 64k -o \$lie.stm -- liar \$lie; done"

	judge none 'note unfinished' | contains '^60 events verified'
	for lie in "${!verdicts[@]}"; do
		expect_error "${verdicts[$lie]}" judge "$lie" 'note unfinished'
	done
	expect_error 'nothing gave cause' judge none 'gap overflow'
	# A gap explains only what is missing around it.
	judge tail 'gap unfinished' | contains '; 1 more fell in reported gaps'
	expect_error "${verdicts[middle]}" judge middle 'gap unfinished'
}

run_tests
