#!/bin/bash
# SPDX-License-Identifier: MIT
# stmview against programs that others wrote: OpenCSD, MIPI's printer, Perfetto and babeltrace2.
# shellcheck source=tests/lib/suite.sh
. "$(dirname "$0")/../lib/suite.sh"
# shellcheck source=tests/lib/opencsd.sh
. "$ROOT/tests/lib/opencsd.sh"
PATH=${HOST_BUILD:-$ROOT/build/host}/tests:$PATH
CAPTURES=$SHARED/captures

test_public_captures_give_opencsd_packets() {
	local folder count=0
	[ -d "$CAPTURES" ] || skip "no $CAPTURES"
	for folder in "$CAPTURES"/opencsd/*/; do
		opencsd_packets "$folder" >expected
		our_packets "$folder" | diff expected -
		our_packets "$folder"/*.bin | diff expected -
		count=$((count + $(wc -l <expected)))
	done
	expect_eq "$count" 6582 packets
}

test_random_packets_and_their_snapshot_give_opencsd_packets() {
	local framing
	for framing in bare frames; do
		make-capture mix "$framing" 1000 0.2 7 >capture
		stmview export --format snapshot -o "$framing" capture
		opencsd_packets "$framing" >expected
		[ "$(wc -l <expected)" -gt 40000 ]
		our_packets capture | diff expected -
		our_packets "$framing" | diff expected -
	done
}

test_a_snapshot_of_a_recording_is_read_by_opencsd() {
	make-capture story >story.stm
	stmview export --format snapshot -o snapshot story.stm
	expect_eq "$(opencsd_packets snapshot | grep -c '^D[0-9]')" \
		"$(stmview info story.stm | awk '/^data packets:/ { print $3 }')" "data packets"
}

test_a_snapshot_keeps_other_sources() {
	[ -d "$CAPTURES" ] || skip "no $CAPTURES"
	head -c 496 "$CAPTURES"/opencsd/stm_only-juno/*.bin | cat - "$CAPTURES"/opencsd/stm-issue-27/*.bin >both
	stmview export --format snapshot -o snapshot both
	sed -i 's/0x0020/0x0010/' snapshot/stm.ini
	opencsd_packets snapshot | diff <(opencsd_packets "$CAPTURES/opencsd/stm-issue-27") -
}

test_qualcomms_capture_gives_ost_messages() {
	[ -d "$CAPTURES" ] || skip "no $CAPTURES"
	stmview report --format jsonl "$CAPTURES/opencsd/stm-issue-27" |
		jq -r 'select(.protocol == "ost") | "\(.entity) \(.time_ns) \(.data)"' >events
	expect_eq "$(wc -l <events)" 23 messages
	expect_eq "$(head -n 1 events)" "2 $((0x3AEB284C9 * 10000 / 192)) 1500000000ffffffc06ce51890010000"
}

# Upstream's collateral is not among the samples. Most messages print their own conversion beside
# its result, which gives their format; the arguments still come from the capture alone.
syst_collateral() {
	stmview report --format jsonl "$1" | grep -oP '"catalog_id":\K\d+|^(?!.*catalog_id).' |
		paste - "$2" | perl -F'\t' -lane '
		BEGIN { print q(<s:Collateral xmlns:s="x"><s:Client><s:Guids>),
			q(<s:Guid ID="{494E5443-8A9C-4014-A65A-2F36A36D96E4}">example</s:Guid></s:Guids>),
			q(<s:SourceFiles><s:File ID="1">./systclient.c</s:File>),
			q(<s:File ID="2">./othersource.c</s:File></s:SourceFiles>),
			q(<s:Write><s:Protocol ID="1">Protocol1</s:Protocol></s:Write><s:Short32>),
			q(<s:Format ID="0x01000000" Mask="0x0F000000">Short 32-Bit value (0x01%06x)</s:Format>),
			q(<s:Format ID="0x0E000000" Mask="0x0F000000">error with code %d</s:Format>),
			q(<s:Format ID="0x0F000000" Mask="0x0F000000">warning with code %d</s:Format>),
			q(</s:Short32><s:Short64>),
			q(<s:Format ID="0" Mask="0">Short 64-Bit value (0x%016llx)]</s:Format></s:Short64>) }
		my ($id, $text, $kind, $place) = @F[0, 1, 2, 6];
		my ($bits) = $kind =~ /CATALOG:ID(\d+)/ or next;
		$text =~ s/^(\| \x27(%[^\x27 ]*).*?\| \x27).*(\x27 *\|)$/my @p = ($1, $2, $3);
			$p[0] =~ s,%,%%,g; join "", @p/e or
			$text =~ s/1\.0\.0/%d.%d.%d/ or $text =~ s/state=10/%s=%d/;
		# Two formats are not quite what their messages say.
		$text =~ s/(o%\*s)(\x27 \|)$/$1 $2/;
		$text =~ s/\x27%#-30lu/\x27%#-30hu/;
		printf q(<s:Catalog%d><s:Format ID="%s" File="%d" Line="%d"><![CDATA[%s]]></s:Format></s:Catalog%d>),
			$bits, $id, $place =~ /other/ ? 2 : 1, $place =~ /(\d+)$/, $text, $bits;
		END { print "</s:Client></s:Collateral>" }'
}

test_syst_examples_give_the_reference_printers_fields() {
	[ -d "$CAPTURES" ] || skip "no $CAPTURES"
	sed -nE 's/^ +[0-9]+ <(.*)>/\1/p' "$CAPTURES/mipi-sys-t/input_client64.txt" | make-capture listing >capture
	perl -lne 'my ($text, $rest) = /^OK,"(.*)",(.*)/ or next;
		print join "\t", $text =~ s/""/"/gr, (split /,/, $rest)[0 .. 3, 6, 7]' \
		"$CAPTURES/mipi-sys-t/output_client64.txt" >expected
	expect_eq "$(wc -l <expected)" 283 messages
	syst_collateral capture expected >collateral.xml
	stmview report --format jsonl --collateral collateral.xml capture | jq -r '[.text // .data, .kind,
		.severity // "MAX", .origin, .unit // 0, .location, .length] | join("\t")' | diff expected -
}

test_perfetto_finds_slices_counters_logs_and_gaps() {
	need_perfetto
	make-capture story >story.stm
	stmview export --format perfetto -o trace story.stm
	"$SHARED/tools/perfetto-sql" trace \
		"select s.name, count(*), sum(dur), max(depth), t.name, tid, p.name, pid from slice s
			join thread_track k on k.id = track_id join thread t using (utid)
			join process p using (upid) where dur != 0 group by 1 order by min(ts)" \
		"select name, cast(value as int), ts from counter join counter_track k on k.id = track_id" \
		"select msg from android_logs order by msg" \
		"select k.name, extract_arg(s.arg_set_id, 'debug.cause') from slice s
			join track k on k.id = track_id where s.name = 'loss'" \
		"select 'errors', count(*) from stats where value and severity != 'info'" | tr '\t' '|' >actual
	diff - actual <<-'EOF'
		frame|100|6050000|0|ui|108|app|100
		draw|100|1000000|1|ui|108|app|100
		never ends|1|2000|0|ru"de\x1b[2J|109|app|100
		a;b\nc|1|3000|0|ru"de\x1b[2J|109|app|100
		depth|-3|1007050000
		depth|7|1007051000
		irq 9
		says \x1b]0;x\x07\r\ \u009b \xff \u202e.
		says héllo
		up!
		gaps|overflow
		errors|0
	EOF
}

test_babeltrace_reads_the_ctf() {
	make-capture story >story.stm
	stmview export --format ctf -o ctf story.stm
	babeltrace2 --clock-seconds --no-delta ctf >actual
	expect_eq "$(wc -l <actual)" "$(stmview report story.stm | wc -l)" events
	local ui='{ channel = 8, cpu = 0, pid = 100, tid = 108, comm = "ui" }'
	grep -Fx "[1.007050000] counter: $ui, { name = \"depth\", value = -3 }" actual
	grep -Fx "[1.007050000] end: $ui, { name = \"frame\", duration_ns = 110000 }" actual
	grep -Fx "[1.007051000] log: $ui, { text = \"says héllo\" }" actual
	grep -F "value = 18446744073709551615 }" actual
	grep -F "{ size = 5, data = [ [0] = 0x1, [1] = 0x2, [2] = 0x3, [3] = 0x4, [4] = 0x5 ] }" actual
}

test_babeltrace_reads_messages_that_end_out_of_order() {
	make-capture mix bare 5 0.3 1 >capture
	stmview export --format ctf -o ctf capture
	[ -e ctf/stream1 ]
	expect_eq "$(babeltrace2 ctf | wc -l)" "$(stmview report capture | wc -l)" events
}

run_tests
