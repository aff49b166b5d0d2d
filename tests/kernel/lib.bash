# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck source=tests/lib/board.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/board.sh"

# trace <SCRIPT: run_script, in which "with OPTION... -- COMMAND..." makes a recording
# with these sources, and $T is tracefs.
trace() {
	local with
	# shellcheck disable=SC2016 # for the board's shell
	if records_on_chip; then
		with='with() { n=$((${n:-1000} + 1)); stmctl record -o trace.$n.stm "$@"; }'
	else
		with='with() { o=; while [ "$1" != -- ]; do o="$o $1"; shift; done; shift
			set -f; stmctl start $o || return; set +f; "$@"; stmctl stop; }'
	fi
	run_script "$with
		export T=/sys/kernel/tracing CALLEE=/sys/module/stm_test_callee/parameters
		$(cat)"
}
