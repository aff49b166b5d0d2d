#!/bin/bash
# SPDX-License-Identifier: MIT
# Past each of the reader's limits comes a loss or a refusal, in bounded time and memory.
# shellcheck source=tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"
PATH=${HOST_BUILD:-$ROOT/build/host}/tests:$PATH
MEMORY_MIB=256

# capped ARGUMENT...: stmview. ASan is slower, and reserves more addresses than any cap allows.
capped() (
	if [ -n "${TEST_KERNEL:-}" ]; then
		ulimit -t 60
	else
		ulimit -t 10 -v $((MEMORY_MIB << 10))
	fi
	exec stmview "$@"
)

# decode KIND [OPTION...]: whatever came before, the last value must be there.
decode() {
	make-excess "$1" >excess.stm
	capped report --format jsonl "${@:2}" excess.stm >events.jsonl
	tail -n 9 events.jsonl | contains '"value":42,'
}

# counts FILTER: of each run of equal results.
counts() {
	jq -r "$1" events.jsonl | uniq -c | xargs
}

# repeat COUNT LINE, in which & is the line's number.
repeat() {
	seq "$1" | sed "s|.*|$2|"
}

test_too_many_names_are_a_loss() {
	decode threads --type loss --type value
	expect_eq "$(counts '.cause // .comm')" "1 limit 1 app"
}

test_too_many_unfinished_records_are_a_loss() {
	decode unfinished
	contains '"text":"[^"]*no room for more unfinished records.*"cause":"limit"' events.jsonl
}

test_a_long_message_is_split() {
	decode message --type buffer --type value
	expect_eq "$(counts '"\(.size) \(.status)"')" "8 131072 incomplete 1 16 incomplete 1 1 null"
}

test_ports_beyond_the_table_keep_their_values() {
	decode ports
	expect_eq "$(grep -c '"value":1,' events.jsonl)" $((4 << 16)) values
}

test_slices_that_are_too_deep_are_forgotten() {
	decode slices --type end --type value
	expect_eq "$(counts '"\(.type) \(.name)"')" "1 end deeper 1 end null 1 value null"
	capped export --format folded -o folded excess.stm
	capped export --format perfetto -o perfetto excess.stm
}

test_tables_that_grow_too_large_are_refused() {
	local MEMORY_MIB=512
	[ -z "${TEST_KERNEL:-}" ] || skip "too slow under ASan"
	make-excess stacks >excess.stm
	expect_error 'more than 256 MiB; narrow it' capped export --format folded -o folded excess.stm
}

test_percentiles_of_too_many_slices_are_close() {
	[ -z "${TEST_KERNEL:-}" ] || skip "too slow under ASan"
	make-excess durations | capped stats --format jsonl - >stats.jsonl
	jq -e '.count == 2200000 and (.median_ns / 500000 - 1 | fabs) < 0.004 and
		(.p99_ns / 990000 - 1 | fabs) < 0.004' stats.jsonl
}

test_wide_logs_are_cut() {
	decode widths
	expect_eq "$(counts 'select(.text) | .text | "\(length) \(.[-5:])"')" "1 4096 1 1 65541 [...]"
}

test_a_format_of_endless_conversions_is_not_printed() {
	make-excess conversions >excess.stm
	capped report --type log excess.stm >logs
	[ ! -s logs ]
	capped info excess.stm | contains '^  raw  *10000$'
}

test_endless_aliases_cost_no_time() {
	decode aliases
	expect_eq "$(counts '.name // .type')" "50000 a 1 value"
}

test_colliding_ids_cost_no_time() {
	make-excess collisions >excess.stm
	capped info excess.stm >first
	contains '^writers: *100001$' <first
	# Ties keep their order, whatever the hash's seed.
	capped info excess.stm | diff first -
}

test_waiting_losses_cost_no_time_and_come_in_order() {
	make-excess losses >excess.stm
	capped report --format jsonl --type loss excess.stm | jq 'select(.cause == "source") | .count' |
		diff <(seq 65536) -
}

test_compressed_bombs() {
	make-capture story >story.stm
	head -c 16M /dev/zero | zstd -1 >zeros
	# shellcheck disable=SC2046 # 16 GiB
	cat $(repeat 1024 zeros) >bomb
	expect_error 'not an STM capture.*first 16 MiB' capped report bomb
	expect_error 'cannot decompress it: .*too much memory' capped report <(zstd --long=28 <story.stm)
	# Chunks of trace that are all padding, 512 MiB in all.
	{ printf '\3\0\0\0\0\0\0\1' | zstd && cat zeros; } >chunk
	# shellcheck disable=SC2046
	{ head -c -8 story.stm | zstd && cat $(repeat 32 chunk); } >padded
	capped info padded | contains '^events: *413$'
}

test_a_chunk_that_claims_too_much_is_damage() {
	local size
	make-capture story >story.stm
	for size in '\xff\xff\xff\xff' '\x04\0\0\x02'; do
		{ head -c 16 story.stm && printf '\2\0\0\0%b' "$size" && tail -c +17 story.stm; } >claims.stm
		capped report claims.stm >events
		contains 'loss .*damage' events
		contains 'instant  done' events
	done
}

# entities ELEMENT: a prologue in which &e; is 20 KB.
entities() {
	echo "<!DOCTYPE $1 [<!ENTITY e '$(repeat 2000 123456789)'>]><$1>"
}

# refuses OPTION PATTERN <XML
refuses() {
	cat >file.xml
	expect_error "$2" capped report "$1" file.xml /dev/null
}

test_collateral() {
	local table='<c><Client><Catalog32>'
	repeat 100 '<a>' | refuses --collateral 'nested more than 64 deep'
	{ echo '<c>' && repeat 20000 '<Client/>'; } | refuses --collateral 'more than 16384 clients'
	{ echo "$table" && repeat 20000 '<f Mask="&"/>'; } | refuses --collateral 'more than 16384'
	{ echo "$table" && repeat 1000000 '<f ID="&"/>'; } | refuses --collateral 'more than 128 MiB'
	{ echo '<c>' && head -c 65M /dev/zero | tr '\0' ' '; } | refuses --collateral 'larger than 64 MiB'
	{ entities c && repeat 50000 "\&e;$(printf '%400s' '')"; } | refuses --collateral amplification
}

test_svd_files() {
	local MEMORY_MIB=1024
	local register='<device><peripherals><peripheral><name>P</name><baseAddress>0</baseAddress>
		<registers><register><name>R</name><addressOffset>0</addressOffset>'
	local end='</register></registers></peripheral></peripherals></device>'
	local array='<dim>3000000</dim><dimIncrement>0</dimIncrement>'
	repeat 100 '<a>' | refuses --svd 'nested more than 64 deep'
	{ echo '<device>' && repeat 4001 "$(printf '<a/>%.0s' {1..1000})"; } |
		refuses --svd 'more than 4000000 elements'
	{ entities device && repeat 50000 "\&e;$(printf '%400s' '')"; } | refuses --svd amplification
	echo "$register<fields><field><name>F</name>$array<bitOffset>0</bitOffset></field></fields>$end" |
		refuses --svd 'steps to unfold'
}

run_tests
