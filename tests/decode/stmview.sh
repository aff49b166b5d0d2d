#!/bin/bash
# SPDX-License-Identifier: MIT
# stmview's own outputs, filters and refusals, on the recording that "make-capture story" writes.
# shellcheck source=tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"
BUILD=${HOST_BUILD:-$ROOT/build/host}
PATH=$BUILD/tests:$PATH

story() {
	make-capture story "$@" >story.stm
}

# chosen OPTION...: how many events of each type pass.
chosen() {
	stmview report --format jsonl "$@" story.stm | jq -r .type | sort | uniq -c | xargs
}

test_text_report() {
	story
	stmview report story.stm | tail -n 18 >actual
	diff - actual <<-'EOF'
		     1.006940000 [0]  ui 100/108                 begin    frame
		     1.007040000 [0]  ui 100/108                 begin      draw
		     1.007050000 [0]  ui 100/108                 end        draw (10.00 us)
		     1.007050000 [0]  ui 100/108                 end      frame (110.0 us)
		     1.007050000 [0]  ui 100/108                 counter  depth = -3
		     1.007051000 [0]  ui 100/108                 counter  depth = 7
		     1.007051000 [0]  ui 100/108                 log      says héllo
		     1.007051000 [0]  kernel/0                   log      irq 9
		     1.007051000 [0]  ui 100/108                 value    0xffffffffffffffff (18446744073709551615)
		                 [0]  ui 100/108                 value    0x05 (5)
		     1.007051000 [0]  ui 100/108                 buffer   5 bytes 0102030405
		     1.007051000 [0]  ui 100/108                 text     [boot] up!
		     1.007051000 [1]  ru"de\x1b[2J 100/109       begin    never ends
		     1.007053000 [1]  ru"de\x1b[2J 100/109       log      says \x1b]0;x\x07\r\ \u009b \xff \u202e.
		     1.007053000                                 loss     the STM overflowed; may affect ru"de\x1b[2J 100/109
		     1.007058000 [1]  ru"de\x1b[2J 100/109       begin    a;b\nc
		     1.007061000 [1]  ru"de\x1b[2J 100/109       end      a;b\nc (3.000 us)
		     1.007061000 [1]  ru"de\x1b[2J 100/109       instant  done
	EOF
}

test_json_report() {
	story
	stmview report --format jsonl story.stm >events
	sed -n '1p;400,409p;411,412p' events >actual
	diff - actual <<-'EOF'
		{"type":"begin","channel":8,"time_ns":1001000000,"cpu":0,"pid":100,"tid":108,"comm":"ui","name":"frame","file":"app.c","line":30}
		{"type":"end","channel":8,"time_ns":1007050000,"cpu":0,"pid":100,"tid":108,"comm":"ui","name":"frame","duration_ns":110000}
		{"type":"counter","channel":8,"time_ns":1007050000,"cpu":0,"pid":100,"tid":108,"comm":"ui","name":"depth","file":"app.c","line":10,"value":-3}
		{"type":"counter","channel":8,"time_ns":1007051000,"cpu":0,"pid":100,"tid":108,"comm":"ui","name":"depth","file":"app.c","line":10,"value":7}
		{"type":"log","channel":8,"time_ns":1007051000,"cpu":0,"pid":100,"tid":108,"comm":"ui","file":"app.c","line":20,"text":"says héllo\n"}
		{"type":"log","channel":5,"time_ns":1007051000,"cpu":0,"kernel":true,"file":"app.c","line":50,"text":"irq 9"}
		{"type":"value","channel":8,"time_ns":1007051000,"cpu":0,"pid":100,"tid":108,"comm":"ui","value":18446744073709551615,"size":8}
		{"type":"value","channel":8,"cpu":0,"pid":100,"tid":108,"comm":"ui","value":5,"size":1}
		{"type":"buffer","channel":8,"time_ns":1007051000,"cpu":0,"pid":100,"tid":108,"comm":"ui","size":5,"data":"0102030405"}
		{"type":"text","channel":5,"time_ns":1007051000,"cpu":0,"pid":100,"tid":108,"comm":"ui","kernel":true,"stream":"boot","text":"up!\n"}
		{"type":"begin","channel":9,"time_ns":1007051000,"cpu":1,"pid":100,"tid":109,"comm":"ru\"de\u001b[2J","name":"never ends","file":"app.c","line":70}
		{"type":"loss","channel":4,"time_ns":1007053000,"text":"the STM overflowed; may affect ru\"de\u001b[2J 100/109","cause":"overflow","writers":[{"channel":9,"pid":100,"tid":109,"comm":"ru\"de\u001b[2J"}]}
		{"type":"begin","channel":9,"time_ns":1007058000,"cpu":1,"pid":100,"tid":109,"comm":"ru\"de\u001b[2J","name":"a;b\nc","file":"app.c","line":80}
	EOF
}

test_traced_text_cannot_reach_a_terminal() {
	local command
	story
	for command in report 'report --format jsonl' info stats 'stats --format jsonl' \
		'export --format folded -o -'; do
		# shellcheck disable=SC2086 # a list of words
		stmview $command story.stm | iconv -f UTF-8 -t UTF-8 >output
		expect_eq "$(LC_ALL=C.UTF-8 grep -cP '[\x00-\x1f\x7f-\x9f\x{202e}]' output)" 0 "controls in $command"
	done
}

test_colour_only_on_a_terminal() {
	story
	NO_COLOR='' TERM=xterm script -qec 'stmview report story.stm' /dev/null >coloured
	grep -qF $'\e[1;31mloss' coloured
	sed $'s/\e\\[[0-9;]*m//g; s/\r$//' coloured | diff <(stmview report story.stm) -
}

test_every_kind_of_input_gives_the_same_events() {
	story
	stmview report story.stm >expected
	stmview report - <story.stm | diff expected -
	zstd -c story.stm | stmview report - | diff expected -
	story dump
	stmview report story.stm | diff expected -
	story v1
	stmview report --type log story.stm | grep -c '^ *~1\.001000000 .* log ' >count
	expect_eq "$(cat count)" 3 "approximate logs"
}

test_filters() {
	story
	expect_eq "$(chosen --name 'dr*')" "100 begin 100 end 1 loss"
	expect_eq "$(chosen --thread 'ru*')" "2 begin 1 end 1 instant 1 log 1 loss"
	expect_eq "$(chosen --tid 109 --tid 5 --type begin)" "2 begin"
	expect_eq "$(chosen --process app --type log)" "2 log"
	expect_eq "$(chosen --pid 7)" "1 loss"
	expect_eq "$(chosen --cpu 1-3 --type log --type instant)" "1 instant 1 log"
	expect_eq "$(chosen --channel 5,6)" "1 log 1 loss 1 text"
	expect_eq "$(chosen --console boot)" "1 loss 1 text"
	expect_eq "$(chosen --from 1.007050000 --to 1.00705)" "1 counter 2 end"
	expect_eq "$(chosen --to +0.000001)" "2 begin"
}

test_info() {
	story
	stmview info story.stm >actual
	diff - actual <<-'EOF'
		input:        recording of STPv2 in formatter frames
		trace ID:     0x10
		machine:      test
		command:      app
		STP bytes:    2828
		packets:      484
		data packets: 460
		events:       413
		  value       2
		  buffer      1
		  log         3
		  text        1
		  begin       202
		  end         201
		  instant     1
		  counter     2
		timestamps:   50 MHz
		duration:     0.006061000 s, from 1.001000000 to 1.007061000
		rate:         68141 events/s, 3.733 Mbit/s
		loss:         yes
		  overflow      1 gap
		writers:      4
		        events     a second channel  writer
		           406        66986       8  ui 100/108
		             5          825       9  ru"de\x1b[2J 100/109
		             1          165       5  kernel/0
		             1          165       -  ui 100/108, in the kernel
	EOF
}

test_stats() {
	story
	stmview stats --format jsonl story.stm >stats.jsonl
	expect_eq "$(jq -r 'select(.name == "frame") | [.count, .total_ns, .median_ns, .p99_ns, .max_ns,
		.histogram[].count] | join(" ")' stats.jsonl)" "100 6050000 60000 109000 110000 6 16 33 45"
	stmview stats story.stm | tr -s ' ' >actual
	grep -Fx 'frame 100 6.050 ms 60.00 us 109.0 us 110.0 us' actual
	grep -Fx " 65.53 us to 131.0 us 45 $(printf '#%.0s' {1..40})" actual
}

test_folded_stacks_hold_self_time() {
	story
	stmview export --format folded -o folded story.stm
	diff - folded <<-'EOF'
		ui;frame 5050000
		ui;frame;draw 1000000
		ru"de\x1b[2J;a:b\nc 3000
	EOF
}

test_a_cut_recording_gives_what_it_holds() {
	story
	head -c -1500 story.stm >cut.stm
	stmview report cut.stm >actual
	tail -n 1 actual | grep 'loss *the file was cut short, at byte [0-9]* of'
	[ "$(wc -l <actual)" -gt 200 ]
	diff <(head -n -1 actual) <(stmview report story.stm | head -n "$(($(wc -l <actual) - 1))")
}

test_a_live_event_shows_while_the_pipe_stays_open() {
	local line
	story
	mkfifo pipe
	exec 4< <(stmview report --type instant - <pipe)
	exec 3>pipe
	# Without the stop, which would end the recording.
	head -c -120 story.stm >&3
	read -r -t 5 line <&4
	expect_eq "${line##* }" 'done'
}

test_an_export_spares_its_input_and_leaves_no_half_file() {
	story
	cp story.stm copy
	ln story.stm link
	expect_error 'its own input' stmview export --format perfetto -o link story.stm
	expect_error 'not empty' stmview export --format ctf -o . story.stm
	echo earlier >out
	expect_error 'not an STM capture' stmview export --format perfetto -o out "$ROOT/Makefile"
	# The limit would also cut the line counts of a build that keeps them.
	GCOV_PREFIX=../counts expect_error 'File too large' \
		bash -c "trap '' XFSZ; ulimit -f 1; stmview export --format perfetto -o out story.stm"
	expect_error 'STPv1' stmview export --format snapshot -o folder <(make-capture story v1)
	cmp story.stm copy
	expect_eq "$(cat out) $(echo *)" "earlier copy link out story.stm"
}

test_refusals_name_their_cause() {
	story
	expect_error 'No such file' stmview report missing
	expect_error 'it is empty' stmview report /dev/null
	expect_error 'not an STM capture.*first 16 MiB' stmview report /dev/zero
	expect_error 'not an STM capture' stmview info "$BUILD/stmview"
	expect_error 'it is text' stmview report <(head -c 4000 story.stm | od -An -v -tx1 | tr -d ' ')
	expect_error 'line ends were converted' stmview report <(sed 's/$/\r/' story.stm)
	expect_error '8 bytes of text come before' stmview report <(echo Welcome; cat story.stm)
	expect_error 'try: stmview report story.stm' stmview story.stm
	script -qec 'stmview report --process nobody --type log story.stm' /dev/null | contains 'no event passes'
	expect_error 'snapshot.ini: No such file' stmview packets .
	expect_error 'within its header' stmview report <(head -c 12 story.stm)
	expect_error 'version 9' stmview report <(head -c 8 story.stm; printf '\t'; tail -c +10 story.stm)
	expect_error 'ID 0x11 sends no STM sync' stmview packets --id 17 <(make-capture mix frames 2 0.01 1)
	expect_error 'one of perfetto, ctf' stmview export -o out story.stm
	expect_error 'needs -o' stmview export --format ctf story.stm
	expect_error 'takes seconds' stmview report --from 1,5 story.stm
	expect_error 'takes numbers' stmview report --cpu 3-1 story.stm
	expect_error 'line 1: ' stmview report --collateral story.stm story.stm
	expect_error 'No space' bash -c 'stmview report story.stm >/dev/full'
}

test_a_snapshot_may_come_from_windows() {
	story
	stmview export --format snapshot -o snapshot story.stm
	stmview packets snapshot >expected
	sed -i '1s/^/\xef\xbb\xbf; comment\r\n/; s/=\(.*\)/ = "\1"/; s/^file/\tFILE/; s/$/\r/' snapshot/*.ini
	stmview packets snapshot | diff expected -
}

test_the_manuals_example_runs_against_both_libraries() {
	local library BUILD=$ROOT/build/host # as they are installed, with no sanitizer
	story
	# shellcheck disable=SC2016 # backquotes of Markdown
	sed -n '/^```c/,/^```/{/^```/!p}' "$ROOT/docs/libstmdecode.md" >example.c
	for library in "$BUILD"/libstmdecode.{a,so}; do
		gcc -Wall -Wextra -Werror -I"$ROOT/userlib/include" example.c "$library" -lzstd -lexpat -ltraceevent -lm
		expect_eq "$(LD_LIBRARY_PATH=$BUILD ./a.out <story.stm | head -n 1)" "ui 100/108: draw took 10000 ns"
		expect_eq "$(nm -g --defined-only "$library" | awk 'NF == 3 && tolower($3) !~ /^stmdecode_/')" "" symbols
	done
}

run_tests
