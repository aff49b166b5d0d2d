# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# For suites that run on a board. BOARD names it; BOARD_OPTIONS and CC_OPTIONS vary it.
# shellcheck source=tests/lib/suite.sh
. "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

BOARD=${BOARD:-arm64}
BOARD_OPTIONS=${BOARD_OPTIONS:-}
CC_OPTIONS=${CC_OPTIONS:-}
PROGRAMS=$ROOT/tests/board/programs

# The kernel variant that tests/debug/run has chosen. Only the arm64 board has them all.
variant() {
	[ "$BOARD" != arm64 ] || echo "${TEST_KERNEL:-}"
}

board_options() {
	echo "--board $BOARD --timeout 600 $BOARD_OPTIONS ${STMSIM_OPTIONS:-}"
	[ -z "$(variant)" ] || echo "--kernel $TEST_KERNEL"
	[[ $(variant) != debug || $0:${TEST_NAME:-} =~ ${LEAKS:-.} ]] || echo --append kmemleak=off
}

# board [OPTION...] -- COMMAND...
board() {
	# shellcheck disable=SC2046 # a list of words
	stmsim $(board_options) "$@"
}

# scaled COUNT: a tenth of it on the debug kernel, which is that much slower.
scaled() {
	[ "$(variant)" = debug ] && echo $(($1 / 10)) || echo "$1"
}

# compile cc|c++ ARGUMENT...
compile() {
	# shellcheck disable=SC2086 # a list of words
	board $CC_OPTIONS "$1" -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -pthread "${@:2}"
}

# program NAME [ARGUMENT...]: builds one of the test programs in the current folder.
program() {
	compile cc -o "$1" "$PROGRAMS/$1.c" "${@:2}"
}

# Whether recordings go to the board's memory. Otherwise a probe takes them from the pads.
records_on_chip() {
	[ "$BOARD" = arm64 ] && [ -z "${PADS:-}" ]
}

has_timestamps() {
	[ "$BOARD" != ux500 ]
}

# run_script [OPTION...] SCRIPT: runs SCRIPT on the board, where "rec COMMAND..." makes a
# recording. Leaves the events of all of them in events.jsonl.
run_script() {
	local file options=("${@:1:$#-1}")
	rm -f trace.*.stm
	if records_on_chip; then
		# shellcheck disable=SC2016 # for the board's shell
		echo 'rec() { n=$((${n:-1000} + 1)); stmctl record -o trace.$n.stm -- "$@"; }'
	else
		# shellcheck disable=SC2016
		echo 'rec() { stmctl start; s=0; "$@" || s=$?; stmctl stop; return $s; }'
		echo 'if [ -e /dev/stm ]; then stmctl stop; fi'
		options+=(--probe trace.pads.stm)
	fi >script
	echo "${*: -1}" >>script
	board "${options[@]}" -- sh -e script
	for file in trace.*.stm; do
		[ ! -e "$file" ] || stmview report --format jsonl "$file"
	done >events.jsonl
}

# record [OPTION...] -- COMMAND...: one recording of COMMAND.
record() {
	local options=()
	while [ "$1" != -- ]; do
		options+=("$1")
		shift
	done
	run_script "${options[@]}" "rec $(printf '%q ' "${@:2}")"
}

# events FILTER: jq over each event, raw.
events() {
	jq -rc "$1" events.jsonl
}

# expect_events FILTER <<EOF: what the filter gives, line for line.
expect_events() {
	events "$1" >actual.txt
	diff -u - actual.txt >&2 || fail "the events differ"
}

expect_no_loss() {
	! grep -m 5 '"type": *"loss"' events.jsonl >&2 || fail "the report has gaps"
}

# self_check ARGUMENT...: judges the events of selfcheck.h.
self_check() {
	"${HOST_BUILD:-$ROOT/build/host}/tests/self-check" "$@" <events.jsonl
}
