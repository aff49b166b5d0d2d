# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Each call gives the event that it should, from a program and from the kernel.

SUMMARY='[.type, .stream, .name, .text, .value, .size, .data] | map(select(. != null)) | join(" ")'

each_call_once() {
	cat <<-EOF
		value 254 1
		value 65244 2
		value 4275878552 4
		value 8386703306081057 8
		value 1 1
		value 2 2
		value 3 4
		value 4 8
		buffer 5 6162636465
		begin outer
		begin inner
		log it has -3
		end inner
		instant now
		counter level -5000000000
		end outer
		value own 5 1
		value own 6 2
		value own 7 4
		value own 8 8
		buffer own 3 78797a
		begin own mine
		log own 1 and 2
		instant own here
		counter own depth 9
		end own mine
	EOF
}

expect_each_call() {
	{ each_call_once && each_call_once; } | expect_events "select(.name != \"first\") | $SUMMARY"
}

test_each_call_from_a_program() {
	program calls
	record -- calls each-call
	expect_each_call
	expect_eq "$(events 'select(.stream == null) | "\(.comm) \(.pid == .tid)"' | sort -u)" "calls true"
	if has_timestamps; then
		expect_eq "$(events 'select(.size < 8 and .type == "value" and .time_ns == null) | .value' |
			xargs)" "1 2 3 7 1 2 3 7" "values without a timestamp"
	fi
}

test_each_call_from_the_kernel() {
	record -- modprobe stm_test_calls run=each-call
	expect_each_call
}

test_each_call_however_it_is_built() {
	local how
	for how in "-O0" "-static -s" "-flto -no-pie -ffunction-sections -Wl,--gc-sections"; do
		# shellcheck disable=SC2086 # a list of words
		program calls $how -Wl,--no-warn-execstack 2> >(grep -v 'dlopen\|in function' >&2)
		record -- calls each-call
		expect_each_call
	done
}

test_no_system_call_after_the_first_event() {
	program calls
	record -- calls no-system-calls
	expect_each_call
}

test_cplusplus() {
	compile c++ -std=c++11 -o templates "$PROGRAMS/templates.cpp"
	record -- templates
	for pass in 0 1; do
		printf '%s\n' "begin scope" "log size 1 value 65" "log size 1 value 1" \
			"log size 4 value 7" "log inline 1.5 text (nil)" "counter lambda $pass" "end scope"
	done | expect_events "select(.name != \"first\") | $SUMMARY"
}

test_buffers_of_every_length_and_alignment() {
	program calls
	run_script 'rec sh -c "calls each-buffer && modprobe stm_test_calls run=each-buffer"'
	awk 'function show(first, count,  i) {
		for (i = 0; i < count; i++) printf "%02x", (first + i) % 251
		print "." count
	}
	BEGIN {
		for (writer = 0; writer < 2; writer++) {
			for (offset = 0; offset < 8; offset++)
				for (size = 0; size <= 64; size++) show(offset, size)
			show(3, 99997)
		}
	}' | expect_events '"\(.data).\(.size)"'
}

test_logs_equal_printf() {
	program formats -Wno-format
	record -- formats >printed.txt
	expect_eq "$(wc -l <printed.txt)" 46 "lines printed"
	expect_events .text <printed.txt
}

test_kernel_logs_equal_printk() {
	record -- modprobe stm_test_calls run=formats
	events .text >texts.txt
	expect_eq "$(wc -l <texts.txt)" 20 "logs"
	diff -u <(sed -n '2~2p' texts.txt) <(sed -n '1~2p' texts.txt)
	grep -qx '192.168.0.1 c0:a8:00:01:ab:cd c0 a8 00 -[EIO5]* formats.*!' texts.txt
}

test_kernel_slice_pairs_across_cpus() {
	record -- modprobe stm_test_calls run=migrating-slice
	{
		echo "begin outer modprobe"
		printf 'begin hop modprobe\nend hop modprobe\n%.0s' 1 2 3 4
		echo "end outer modprobe"
	} | expect_events '"\(.type) \(.name) \(.comm)"'
	expect_eq "$(events 'select(.type == "end") | .cpu' | xargs)" "0 1 2 3 3" "CPUs"
}

# A part without timestamps can only say which clock record an event followed.
test_times_follow_the_boot_clock() {
	local slack=1000
	has_timestamps || slack=25000000
	program calls
	record --icount -- calls times
	jq -se --argjson slack $slack -f "$ROOT/tests/board/times.jq" events.jsonl
}
