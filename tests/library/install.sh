#!/bin/bash
# SPDX-License-Identifier: MIT
# make install, as a distribution or a board's build system uses it.
# shellcheck source=tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

test_a_program_builds_against_the_installed_files() {
	make -s -C "$ROOT" install PREFIX="$PWD/usr" >/dev/null
	export PKG_CONFIG_PATH=$PWD/usr/lib/pkgconfig LD_LIBRARY_PATH=$PWD/usr/lib
	printf '%s\n' '#include <stm_trace.h>' '#include <stmdecode.h>' '#include <stdio.h>' \
		'int main(void) { stm_trace_log("%d", 1); puts(stmdecode_event_name(STMDECODE_LOG)); }' >main.c
	# shellcheck disable=SC2046 # a list of words
	gcc -Wall -Werror -o main main.c $(pkg-config --cflags --libs stmtrace stmdecode)
	expect_eq "$(./main)" log
	usr/bin/stmview report --format jsonl "$ROOT/tests/library/version-1.stm" | contains '"begin"'
}

test_a_cross_build_installs_under_destdir() {
	make -s -C "$ROOT" install-board O="$PWD/objects" CROSS_COMPILE=aarch64-linux-gnu- \
		PREFIX=/usr DESTDIR="$PWD/root" CFLAGS=-O0 >/dev/null
	readelf -h root/usr/bin/stmctl root/usr/lib/libstmtrace.so | grep -c AArch64 | contains -x 2
	grep -qx 'libdir=/usr/lib' root/usr/lib/pkgconfig/stmtrace.pc
}

test_completion_follows_the_help() {
	# shellcheck source=packaging/completion.bash
	. "$ROOT/packaging/completion.bash"
	COMP_WORDS=(stmctl rec) COMP_CWORD=1
	_stmtrace stmctl
	expect_eq "${COMPREPLY[*]}" record
	COMP_WORDS=(stmview report --thr) COMP_CWORD=2
	_stmtrace stmview
	expect_eq "${COMPREPLY[*]}" --thread
}

# A recording of each released format version stays readable.
test_format_version_1() {
	stmview report --format jsonl "$ROOT/tests/library/version-1.stm" |
		jq -r '[.time_ns, .type, .comm, .pid, .cpu, .stream, .name, .text, .value, .data] | @json' |
		diff -u "$ROOT/tests/library/version-1.txt" -
}

run_tests
