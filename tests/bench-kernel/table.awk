# SPDX-License-Identifier: MIT
# Prints the results beside their targets, and fails if one is missed.
{ got[$1, $2] = $3 }

function verdict(target, met) {
	if (board != "arm64")
		return ""
	missed += !met
	return target (met ? "" : "  MISSED")
}

function call_row(label, tracer, note) {
	printf "  %-26s %12d %7s  %s\n", label, got["call", tracer], got["stores", tracer], note
}

function added(tracer) {
	return got["switch", tracer] - got["switch", "untraced"]
}

function switch_row(label, tracer, note) {
	printf "  %-26s %12d %6.0f%%  %s\n", label, added(tracer), 100 * added(tracer) / added("ring"), note
}

END {
	printf "%-28s %12s %7s\n", board ": a function call", "instructions", "stores"
	call_row("untraced", "untraced")
	call_row("--function", "function", verdict("target: 80, 1",
		got["call", "function"] <= 80 && got["stores", "function"] == 1))
	call_row("--graph, with its return", "graph")
	call_row("Linux's ring buffer", "ring")
	call_row("Linux's stm_ftrace", "stm_ftrace")
	printf "%-28s %12s %7s\n", board ": a wake-up and switch", "added", "of ring"
	switch_row("--sched", "sched", verdict("target: 20%",
		added("sched") > 0 && 5 * added("sched") <= added("ring")))
	switch_row("--event", "event")
	switch_row("Linux's ring buffer", "ring")
	exit missed != 0
}
