#!/bin/bash
# SPDX-License-Identifier: MIT
# What the shared libraries export.
# shellcheck source=tests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"

# exports LIBRARY: as NAME@VERSION.
exports() {
	nm -D --defined-only "${HOST_BUILD:-$ROOT/build/host}/$1.so" |
		awk '{ sub("@@", "@"); print $2 == "A" ? $3 "@" $3 : $3 }' | sort
}

test_the_symbols_are_those_that_the_packages_promise() {
	local library
	for library in libstmtrace libstmdecode; do
		awk '/^ / { print $1 }' "$ROOT/debian/${library}0.symbols" | sort | diff -u - <(exports $library)
	done
}

test_each_call_is_exported() {
	local call
	exports libstmtrace >exported
	for call in u{8,16,32,64}{,_nots} buffer log begin end instant counter; do
		contains "^stm_trace_$call@" exported
		contains "^stm_trace_channel_$call@" exported
	done
}

test_another_language_can_write_events() {
	compile cc -o caller "$ROOT/tests/library/foreign-caller.c"
	record -- caller
	events '[.stream // empty, .type, (.text // .name // empty | .[:48]),
		.value // empty] | join(" ")' | sed -E 's/^instant (.)\1{47}$/instant long/' | uniq >actual
	diff -u - actual <<-EOF
		begin step 0
		counter step 0 0
		end step 0
		begin step 1
		counter step 1 -5000000000
		end step 1
		begin step 0
		counter step 0 -10000000000
		end step 0
		begin step 1
		counter step 1 -15000000000
		end step 1
		log 1 ab 2.5 1099511627776 No such file or directory
		instant now
		value 7
		own begin slice
		own log 100%
		own instant now
		own counter level 3
		own end slice
		instant long
		instant (too many names)
		log (too many names)
		instant now
	EOF
}

run_tests
