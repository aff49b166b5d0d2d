# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by each shell suite, which defines test_* functions and ends with
# run_tests. A test runs under "set -e" in an empty folder of its own. The
# suite prints TAP; ONLY=PATTERN and EXCEPT=PATTERN pick tests by name, and
# TEST_TIMES=FILE collects their user, system and elapsed seconds.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# shellcheck disable=SC2034 # for the suites
SHARED=$ROOT/../shared
PATH=${HOST_BUILD:-$ROOT/build/host}:$ROOT/tools/sim:$PATH
SKIP_STATUS=77

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

skip() {
	echo "$*"
	exit $SKIP_STATUS
}

# expect_eq ACTUAL EXPECTED [WHAT]
expect_eq() {
	[ "$1" = "$2" ] || fail "${3:-value}: expected '$2', got '$1'"
}

need_perfetto() {
	[ -x "$SHARED/tools/perfetto-sql" ] || skip "no Perfetto trace processor"
	command -v node >/dev/null || skip "the Perfetto trace processor needs Node.js"
}

# contains [GREP-OPTION] PATTERN: like grep -q, but it reads on, so that no writer gets SIGPIPE.
contains() {
	grep "$@" >/dev/null
}

# expect_error PATTERN COMMAND...: it must fail, and say why.
expect_error() {
	local pattern=$1 output
	shift
	if output=$("$@" 2>&1); then
		fail "'$*' succeeded"
	fi
	# These must not hide behind a failure that is expected.
	[[ $output != *Sanitizer:* && $output != *'runtime error:'* ]] || fail "$output"
	[[ -z ${TEST_KERNEL:-} || $output != *'stmsim: the kernel'* ]] || fail "$output"
	grep -qE -- "$pattern" <<<"$output" || fail "'$*' said '$output', not '$pattern'"
}

# run_test NAME FOLDER
run_test() {
	(
		set -eEuo pipefail
		trap 'echo "FAIL: line $LINENO: $BASH_COMMAND" >&2' ERR
		cd "$2/work"
		TEST_NAME=$1 "$1"
	) >"$2/log" 2>&1 </dev/null
}

run_tests() {
	local name scratch status count=0 failed=0
	for name in $(compgen -A function test_ | grep -E "${ONLY:-.}" | grep -vE "${EXCEPT:-^$}"); do
		scratch=$(mktemp -d)
		mkdir "$scratch/work"
		local TIMEFORMAT="%U %S %R ${0#tests/} $name"
		{ time run_test "$name" "$scratch"; } 2>>"${TEST_TIMES:-/dev/null}"
		status=$?
		count=$((count + 1))
		if [ $status = 0 ]; then
			echo "ok $count - ${name#test_}"
		elif [ $status = $SKIP_STATUS ]; then
			echo "ok $count - ${name#test_} # SKIP $(tail -n 1 "$scratch/log")"
		else
			echo "not ok $count - ${name#test_}"
			tail -n 40 "$scratch/log" | sed 's/^/# /'
			echo "# files kept in $scratch/work"
			failed=1
			continue
		fi
		rm -rf "$scratch"
	done
	echo "1..$count"
	return $failed
}
