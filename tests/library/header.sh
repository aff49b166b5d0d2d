#!/bin/bash
# SPDX-License-Identifier: MIT
# <stm_trace.h> as programs meet it, on this machine, which has no STM.
# shellcheck source=tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"

LIBRARY=${HOST_BUILD:-$ROOT/build/host}/libstmtrace.a
export STMTRACE_DEVICE=/nonexistent

# build COMPILER BODY [ARGUMENT...]
build() {
	printf '#include <errno.h>\n#include <stm_trace.h>\nint main(void) { %s }\n' "$2" >main.c
	# shellcheck disable=SC2086 # a list of words
	$1 -O2 -Wall -Wextra -Wshadow -Werror ${SANITIZE:-} -I"$ROOT/uapi" -I"$ROOT/userlib/include" \
		-o main main.c -x none "${@:3}"
}

EVERY_KIND='int n = 0; struct stm_trace_channel *own = stm_trace_channel_alloc("own", 0);
	errno = EDOM; stm_trace_u8(1); stm_trace_u64_nots(2); stm_trace_buffer("a", 1);
	stm_trace_begin("a"); stm_trace_log("%d %s", ++n, "b"); stm_trace_counter("c", 3);
	stm_trace_channel_instant(own, "d"); stm_trace_end(); stm_trace_trigger();
	stm_trace_channel_free(own);
	return errno != EDOM || n > 1 || !own || stm_trace_enable() != -ENODEV;'

test_without_a_device_calls_do_nothing() {
	local compiler
	for compiler in "gcc -std=gnu11" "gcc -std=c11 -Wconversion" "g++ -std=c++11" "g++ -std=c++20"; do
		build "$compiler" "$EVERY_KIND" "$LIBRARY"
		./main
	done
}

test_the_compiler_checks_logs() {
	expect_error 'format.*expects' build gcc 'stm_trace_log("%s", 1);' "$LIBRARY"
	expect_error 'error' build gcc 'const char *name = "n"; stm_trace_begin(name);' "$LIBRARY"
	expect_error 'at_most_16_arguments' build gcc "stm_trace_log(\"$(printf '%%d%.0s' {1..17})\",
		$(seq -s , 17));" "$LIBRARY"
}

# Without the library, and without a trace of the names.
test_one_define_compiles_tracing_out() {
	local compiler
	for compiler in "gcc -O0" "gcc -O2" "g++ -O0"; do
		build "${compiler% *}" "struct stm_trace_config config; struct stm_trace_info info;
			stm_trace_log(\"a secret\"); stm_trace_disable(); stm_trace_get_info(&info);
			stm_trace_get_config(&config); stm_trace_set_config(&config); $EVERY_KIND" \
			-DSTM_TRACE_DISABLE "${compiler#* }"
		./main
		! grep -q 'a secret' main || fail "$compiler kept a format"
	done
	build gcc 'int n = 0; stm_trace_log("%d", ++n); return n;' -DSTM_TRACE_DISABLE
	./main
}

run_tests
