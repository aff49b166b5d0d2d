#!/bin/bash
# SPDX-License-Identifier: MIT
# Traces against QEMU's own log of what reached each device.
# shellcheck source=tests/mmio/lib.bash
. "$(dirname "$0")/lib.bash"

# A register of an empty virtio slot. Writes to it mark the same stretch in both logs.
MARKER=0xa001070

between_markers() {
	sed -n "/ $MARKER 0x1 /,/ $MARKER 0x2 /p"
}

# QEMU makes two calls of an 8-byte access to a device that has 4-byte registers.
split_wide() {
	local access size address value cpu
	while read -r access size address value cpu; do
		if [ "$size" = 8 ]; then
			printf '%s 4 0x%x 0x%x %d\n' "$access" "$address" $((value & 0xffffffff)) "$cpu" \
				"$access" $((address + 4)) $((value >> 32 & 0xffffffff)) "$cpu"
		else
			echo "$access $size $address $value $cpu"
		fi
	done
}

# QEMU logs what a device's model returns, of which the CPU gets the access's width.
cut_to_width() {
	awk '{ extra = length($4) - 2 - 2 * $2 }
		extra > 0 { $4 = substr($4, 3 + extra); sub(/^0+/, "", $4); $4 = "0x" ($4 == "" ? 0 : $4) } 1'
}

# compare WHAT ADDRESS-PATTERN LEAST [OPTION...] <SCRIPT: each CPU's accesses must be the same,
# in the same order, and at least LEAST in all.
compare() {
	{
		echo "act 'map $MARKER 4' 'poke 0 1'"
		cat
		echo "sleep 0.1; act 'map $MARKER 4' 'poke 0 2'"
	} >work
	on_board "${@:4}" --qemu-arg -trace --qemu-arg 'memory_region_ops_*' \
		--qemu-arg -D --qemu-arg qemu.log <<-EOF
			cp act work /tmp
			PATH=/tmp:\$PATH stmctl record -o /tmp/trace.stm --mmio $1 --mmio $MARKER+4 -- sh -e /tmp/work
			cp /tmp/trace.stm .
		EOF
	decode trace.stm
	expect_no_loss
	accesses | grep -E '^(read|write)' | split_wide | between_markers | sort -s -k 5,5 >ours
	grep -E " addr ($2|$MARKER) " qemu.log |
		awk '{ sub(/.*_/, "", $1); print $1, $11, $7, $9, $3 }' | cut_to_width |
		between_markers | sort -s -k 5,5 >theirs
	diff -u theirs ours >&2 || fail "the trace differs from QEMU's log"
	(($(wc -l <ours) >= $3)) || fail "only $(wc -l <ours) accesses"
	echo "$(wc -l <ours) accesses agree" >&2
}

test_pl031_keeps_time_rings_and_probes_again() {
	compare rtc0 '0x9010...' 25 <<-'EOF'
		date -s '2031-05-06 07:08:09' >/dev/null
		hwclock -w
		echo +1 >/sys/class/rtc/rtc0/wakealarm
		until grep -q ' [1-9].*pl031' /proc/interrupts && [ -z "$(cat /sys/class/rtc/rtc0/wakealarm)" ]; do sleep 0.2; done
		echo 9010000.rtc >/sys/bus/amba/drivers/rtc-pl031/unbind
		echo 9010000.rtc >/sys/bus/amba/drivers/rtc-pl031/bind
		cat /sys/class/rtc/rtc*/date >today
	EOF
	expect_eq "$(<today)" 2031-05-06 "the clock"
	expect_eq "$(accesses | awk '/map .* 0x9010000/ { print $1 }' | xargs)" "map unmap map"
	events 'select(.access == "read" and .address == 151060504) | .function' |
		grep -qx pl031_interrupt || fail "no read in the interrupt handler"
}

# Its page also holds the device behind the shell's own input and output.
test_virtio_carries_files() {
	head -c 3000000 /dev/urandom >original
	compare a003e00.virtio '0xa003[ef]..' 100 <<-'EOF'
		for i in 1 2 3 4; do cp original copy$i & done
		wait
	EOF
	for i in 1 2 3 4; do cmp original "copy$i"; done
}

test_virtio_probes() {
	echo '/ { virtio@a003a00 { compatible = "virtio,mmio"; reg = <0 0x0a003a00 0 0x200>;
		interrupts = <0 45 1>; dma-coherent; }; };' >third.dtsi
	compare 0xa003a00+0x200 '0xa003[ab]..' 60 --dts third.dtsi \
		--qemu-arg -device --qemu-arg virtio-serial-device,max_ports=2 <<-'EOF'
			echo a003a00.virtio >/sys/bus/platform/drivers/virtio-mmio/unbind
			echo a003a00.virtio >/sys/bus/platform/drivers/virtio-mmio/bind
		EOF
	grep -q '^read 4 0xa003a00 0x74726976' ours || fail "the magic number was not read"
}

test_every_form_reaches_the_device_once_at_its_width() {
	compare 0xa000000+0x200 '0xa000[01]..' 90 <<<'act "map 0xa000000 0x200" forms helpers >/dev/null'
}

test_four_cpus_on_one_device() {
	compare 0xa000000+0x200 '0xa000[01]..' 8000 <<<'act "map 0xa000000 0x200" "hammer 1000"'
	expect_eq "$(grep -v "$MARKER" ours | cut -d ' ' -f 5 | uniq -c | xargs)" "2000 0 2000 1 2000 2 2000 3"
}

run_tests
