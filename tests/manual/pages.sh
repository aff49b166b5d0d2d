#!/bin/bash
# SPDX-License-Identifier: MIT
# Runs the manual's code blocks as they stand, and compares what they print with what it shows.
# shellcheck disable=SC2016,SC2317 # for other shells, and for the blocks
# shellcheck source=tests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"
# shellcheck source=tests/manual/blocks.rc
. "$ROOT/tests/manual/blocks.rc"

# Makes this folder look like the checkout. The board sees nothing outside it.
as_checkout() {
	mkdir build
	ln -s "${HOST_BUILD:-$ROOT/build/host}" build/host
	ln -s "$ROOT/tools" .
	cp -r "$ROOT/examples" .
}

# Runs standard input here, where stmctl and ssh reach the board, and "make" has been done.
on_host() {
	local commands
	commands=$(cat)
	(
		stmctl() { board -- stmctl "$@"; }
		ssh() { board -- "${@:2}"; }
		make() { :; }
		eval "$commands"
	) </dev/null
}

# on_board [OPTION...]: runs standard input there, and reads what that recorded.
on_board() {
	cat >script
	board "$@" -- sh -e script
	[ ! -e trace.stm ] || stmview report --format jsonl trace.stm >events.jsonl
}

# expect_shown PRINTED [AWK-OPTION...]: it has the lines on standard input.
expect_shown() {
	awk "${@:2}" -f "$ROOT/tests/manual/shown.awk" "$1" - || fail "printed: $(tail -n 20 "$1")"
}

# session PAGE TEXT [AWK-OPTION...]: a block of commands after prompts, and of their output.
session() {
	block "$1" "$2" >session
	sed -n 's/^[$#] //p' session | on_host >printed
	grep -v '^[$#] ' session | expect_shown printed "${@:3}"
}

# c_program NAME: of the statements on standard input.
c_program() {
	printf '#include <stdio.h>\n#include <stm_trace.h>\nint main(void)\n{\n%s\n}\n' "$(cat)" >"$1.c"
	compile cc -o "$1" "$1.c"
}

# script NAME COMMAND
script() {
	printf '#!/bin/sh\n%s\n' "$2" >"$1"
	chmod +x "$1"
}

test_every_block_is_run_or_listed() {
	local page text
	grep -ohE "[a-zA-Z/-]+\.md '[^']*'" "$ROOT"/tests/manual/{pages.sh,not-run} \
		"$ROOT"/tests/{packaging/run,library/install.sh} | while IFS="'" read -r page text _; do
		page=${page% }
		[ -z "$text" ] || block "$page" "$text" >/dev/null
		blocks_with "$page" "$text" | sed "s|^|$page:|"
	done >known
	for page in $(cd "$ROOT" && echo README.md docs/*.md); do
		blocks_with "$page" '' | sed "s|^|$page:|"
	done >all
	! grep -vxFf known all || fail "run these blocks, or add them to tests/manual/not-run"
}

test_links_lead_somewhere() {
	local page link file
	for page in "$ROOT"/*.md "$ROOT"/docs/*.md; do
		for link in $(grep -oP '\]\(\K(?!http)[^)]+' "$page" || true); do
			file=${page%/*}/${link%#*}
			[[ $link != '#'* ]] || file=$page
			[ -e "$file" ] || fail "$page: no $link"
			[[ $link != *'#'* ]] || sed -nE 's/^#+ //p' "$file" | tr 'A-Z ' a-z- |
				tr -cd 'a-z0-9_\n-' | contains -xe "${link#*#}" || fail "$page: no $link"
		done
	done
	for page in "$ROOT"/docs/*.md; do
		contains -F "(docs/${page##*/})" "$ROOT/README.md" || fail "the README omits $page"
	done
}

test_the_demo_its_picture_and_its_wake_ups() {
	as_checkout
	"$ROOT/examples/demo" build/demo >printed
	contains 'worker-[ab].*sample 400 settles at' printed
	stmview report --format jsonl build/demo/demo.stm >events.jsonl
	seq -f 'sensor interrupt: sample %g' 100 100 400 |
		expect_events 'select(.type == "log" and .comm == null) | .text'
	expect_eq "$(events 'select(.type == "end") | "\(.comm[:6]) \(.name)"' | sort | uniq -c | xargs)" \
		"4 pipeli sensor_read 4 worker filter"
	expect_no_loss

	labels() { grep -oP '>\K[a-zA-Z][^<]*' | sort; }
	diff <(labels <"$ROOT/docs/timeline.svg") <("$ROOT/docs/draw-timeline" build/demo/demo.stm | labels)
	# Which thread runs first after a wake-up is the scheduler's choice.
	session docs/kernel-sources.md '$ build/host/stmview' -v any_order=1
}

test_readme() {
	as_checkout
	block README.md 'int main' >frame.c
	session README.md '$ tools/sim/stmsim'
}

test_applications_and_libstmdecode() {
	as_checkout
	block docs/applications.md 'int main' >frame.c
	block docs/applications.md 'stmsim cc' | on_host >printed
	block README.md '$ tools/sim/stmsim' | grep -v '^\$' | expect_shown printed

	block docs/libstmdecode.md 'int main' >reader.c
	# shellcheck disable=SC2086 # a list of words
	gcc -Wall -Wextra -Werror ${SANITIZE:-} -I"$ROOT/userlib/include" -o reader reader.c \
		-Lbuild/host -lstmdecode
	LD_LIBRARY_PATH=build/host ./reader <trace.stm | contains -E '^frame [0-9/]+: frame took [0-9]+ ns$'

	{ echo 'int frames = 48;' && block docs/applications.md 'channel_alloc'; } | c_program named
	block docs/applications.md 'calibration' >text.sh
	script make 'echo Nothing to be done'
	on_board <<<'stmctl record -- sh -ec "named; . ./text.sh"'
	expect_events '[.stream, .name, .value // (.text | rtrimstr("\n"))]' <<-EOF
		["audio","frames",48]
		[null,null,"calibration starts"]
		["build",null,"Nothing to be done"]
	EOF
}

# Of the boards, only ux500 can set its clock. Its STM is at another address than the real one.
test_ux500_node_and_configuration() {
	BOARD=ux500
	block docs/applications.md 'stm_trace_set_config' | c_program configure
	printf '%s\n' '/delete-node/ &stm;' 'stm_pins: &stm_default {};' 'stm_pins_sleep: &stm_sleep {};' \
		'/ { soc { compatible = "simple-bus"; #address-cells = <1>; #size-cells = <1>;' \
		'ranges = <0x80100000 0 0x20100000 0x10000>;' \
		"$(block docs/boards.md 'stericsson,db8500-stm' | sed 's/&trace_clock/\&stm_clock/')" '}; };' >node.dts
	on_board --dts node.dts --probe trace.stm <<<'configure; echo hello >/dev/stm' >printed
	expect_eq "$(<printed)" 'granted 33333333 Hz'
	expect_events '.text | rtrimstr("\n")' <<<hello
}

test_coresight_node_and_doctor() {
	printf '%s\n' '/delete-node/ &stm;' 'soc_clock: &stm_clock {};' \
		"/ { $(block docs/boards.md 'arm,coresight-stm') };" >node.dts
	BOARD_OPTIONS='--dts node.dts' session docs/doctor.md '# stmctl doctor'
}

test_drivers() {
	cat >page.c <<-EOF
		#include <linux/interrupt.h>
		#include <linux/module.h>
		#define STATUS 0
		static u32 status = 0x51, descriptor = 9;
		static u8 peer[] = { 192, 0, 2, 7 };
		static void __iomem *base = &status;
		$(block docs/drivers.md 'irqreturn_t')
		static int page_init(void)
		{
		$(block docs/drivers.md 'channel_alloc')
		return sensor_interrupt(0, NULL) - IRQ_HANDLED;
		}
		module_init(page_init);
		MODULE_LICENSE("GPL");
	EOF
	echo 'obj-m += page.o' >Kbuild
	stmsim build
	stmsim make -s M="$PWD" KCFLAGS="-Werror -I$ROOT/uapi -I$ROOT/drivers/misc/stm_trace/include" \
		KBUILD_EXTRA_SYMBOLS="$ROOT/build/modules-arm64/Module.symvers"
	BOARD_OPTIONS='' STMSIM_OPTIONS='' on_board <<<'stmctl record -- insmod page.ko'
	expect_events '[.type, .value // .text // .name]' <<-EOF
		["value",9]
		["begin","sensor irq"]
		["log","status 0x51 from 192.0.2.7"]
		["end","sensor irq"]
	EOF
}

test_recording_and_reading() {
	c_program app <<<'stm_trace_begin("draw"); stm_trace_instant("net.send"); stm_trace_end();'
	cp app program
	cp app worker1
	block docs/recording.md '# anywhere' | on_host >printed
	contains 'program .* instant  *net.send' printed

	# These two record until they are told to stop, which "stmctl" here does once it has run a program.
	mkdir bin
	script bin/stmctl 'exec /bin/stmctl "$@" -- sh -c "app; worker1"'
	board() { stmsim --timeout 600 -- env PATH="$PWD/bin:$PWD:/bin" "${@:2}"; }
	block docs/recording.md '--process' | on_host
	expect_eq "$(stmview report --format jsonl trace.stm | jq -r '.comm + " " + .name')" 'worker1 net.send'
	block docs/recording.md 'ssh board' | on_host >printed
	contains 'app .* end  *draw' printed

	on_host <<<'stmctl record'
	block docs/stmview.md 'stmview stats' | on_host >printed
	expect_eq "$(grep '^{' printed | jq -r '.comm + " " + .type' | xargs)" 'app begin app end'
	expect_eq "$(grep -c 'worker1 .* end  *draw' printed)" 2 "reports"
	contains -a net.send trace.perfetto-trace

	"${HOST_BUILD:-$ROOT/build/host}/tests/make-capture" story | stmview report - |
		sed 's/affect [^ ]* /affect net /' >printed # that thread's name is a test of escaping
	block docs/stmview.md 'the STM overflowed' | expect_shown printed
}

test_kernel_sources() {
	script app 'cat /proc/version >/dev/null; sleep 0.1'
	block docs/kernel-sources.md '--graph' | on_host >printed
	contains 'sched:sched_switch.*next_comm=' printed
	contains 'irq:irq_handler_entry' printed
	contains 'workqueue:workqueue_' printed
	contains 'app .* end  *vfs_read' printed
	contains -a vfs_read trace.perfetto-trace
}

test_mmio() {
	as_checkout
	block docs/mmio.md 'wakealarm' | diff - <(grep -v '^#' examples/mmio/alarm)
	block docs/mmio.md '--mmio rtc0' | on_host >printed
	block docs/mmio.md '9010000.rtc+0x10' | expect_shown printed
	block docs/mmio.md '--svd' | on_host >printed
	block docs/mmio.md 'RTC.IMSC' | expect_shown printed
	block docs/mmio.md '--format mmiotrace' | on_host
	block docs/mmio.md 'VERSION' | expect_shown alarm.log

	# The clock's driver is built in, so binding it stands for loading it.
	on_board <<-EOF
		driver=/sys/bus/amba/drivers/rtc-pl031
		echo 9010000.rtc >\$driver/unbind
		printf '#!/bin/sh\nfor module; do :; done\n[ \$module = the_driver ] || exec /bin/modprobe "\$@"
			echo 9010000.rtc >%s/bind\n' \$driver >modprobe
		chmod +x modprobe
		$(block docs/mmio.md 'the_driver')
	EOF
	events 'select(.type == "mmio") | .function' | contains -x pl031_probe
}

test_switching_drivers() {
	{
		echo 'bound() { basename $(readlink /sys/bus/amba/devices/20100000.stm/driver); }'
		echo 'rmmod stm_trace; modprobe coresight-stm'
		block docs/stm-class.md 'rmmod' | sed 's/$/\nbound/'
	} | on_board >printed
	expect_eq "$(xargs <printed)" 'stm_trace coresight-stm'
}

test_simulator() {
	as_checkout
	c_program hello <<<'stm_trace_log("hello");'
	block docs/simulator.md 'hello.c' | on_host
	stmview report trace.stm | contains 'hello .* log  *hello$'
	stmview report pads.bin | contains 'text  *hi$'
}

run_tests
