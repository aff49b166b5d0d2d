#!/bin/bash
# SPDX-License-Identifier: MIT
# make install, as a distribution or a board's build system uses it.
# shellcheck source=tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"
# shellcheck source=tests/manual/blocks.rc
. "$ROOT/tests/manual/blocks.rc"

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

# As Yocto calls it: the compiler and its flags in the environment, and no CROSS_COMPILE.
test_the_usual_variables_are_obeyed() {
	CC='aarch64-linux-gnu-gcc -mcpu=cortex-a53' CPPFLAGS=-DMINE CFLAGS=-Os LDFLAGS=-Wl,-O1 \
		PKG_CONFIG='echo from-pkg-config' make -n -B -C "$ROOT" V=1 install PREFIX=/usr \
		LIBDIR=/usr/lib64 DESTDIR=/staging | sed -z 's/\\\n//g' >commands
	! grep -E 'build/host|(^| )(gcc|objcopy) ' commands || fail "the host's tools are used"
	! grep -e ' -c -o ' commands | grep -ve '-mcpu=cortex-a53 .* -DMINE -Os ' || fail "flags are lost"
	expect_eq "$(grep -ce '-Os -Wl,-O1 -o' commands)" 4 links
	contains -e 'from-pkg-config --cflags .*compressed.c' commands
	contains -e '-o [^ ]*/stmview .*from-pkg-config --libs' commands
	contains '"/staging/usr/lib64" .*libstmdecode.so.0' commands
}

test_a_cross_build_installs_under_destdir() {
	# shellcheck disable=SC2317 # the block calls it
	make() { command make -s -C "$ROOT" O="$PWD/objects" CFLAGS=-O0 PKG_CONFIG=false "$@"; }
	eval "$(block docs/installing.md 'CROSS_COMPILE')" >/dev/null
	readelf -h staging/usr/{bin/stmctl,lib/libstmtrace.so} | grep -c AArch64 | contains -x 2
	grep -qx 'libdir=/usr/lib' staging/usr/lib/pkgconfig/stmtrace.pc
}

# expect_completion CHOICES WORD...
expect_completion() {
	COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2))
	_stmtrace "$2" || true
	expect_eq "${COMPREPLY[*]}" "$1"
}

test_completion_follows_the_help() {
	# shellcheck source=packaging/completion.bash
	. "$ROOT/packaging/completion.bash"
	expect_completion record stmctl rec
	expect_completion gdbserver stmctl g
	expect_completion '--sched --sink --site --stack --stream' stmctl record --s
	expect_completion mode= stmctl set mo
	expect_completion '' stmctl record -- ls --s
	expect_completion report stmview r
	expect_completion --thread stmview report --thr
	expect_completion 'text tsv' stmview packets --format ''
}

test_the_man_pages_follow_the_help() {
	cp "$ROOT"/packaging/man/*.1 .
	"$ROOT/packaging/man/update" stmctl.1 stmview.1
	diff -u --from-file="$ROOT/packaging/man" stmctl.1 stmview.1 ||
		fail "run: PATH=build/host:\$PATH packaging/man/update packaging/man/*.1"
}

test_one_version_is_stated_everywhere() {
	local version
	version=$(stmctl --version | cut -d ' ' -f 2)
	expect_eq "$(grep -m 1 '^## [0-9]' "$ROOT/CHANGELOG.md")" "## $version"
	expect_eq "$(head -n 1 "$ROOT/debian/changelog" | cut -d ' ' -f 2)" "($version)"
}

# A recording of each released format version stays readable.
test_format_version_1() {
	stmview report --format jsonl "$ROOT/tests/library/version-1.stm" |
		jq -r '[.time_ns, .type, .comm, .pid, .cpu, .stream, .name, .text, .value, .data] | @json' |
		diff -u "$ROOT/tests/library/version-1.txt" -
}

run_tests
