# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2154 # stmsim sets the options
# Boots a board, runs a command on it, and judges how that went.

KERNEL_CRASH='Kernel panic|Internal error:|Unable to handle kernel|kernel BUG at'
KERNEL_COMPLAINT='WARNING:|BUG:|UBSAN:|rcu: INFO:|INFO: task .* blocked|Initramfs unpacking failed'

# QEMU's option lists want commas doubled.
quoted() {
	echo "${1//,/,,}"
}

compile_device_tree() {
	local seed=1 overlay
	# Runs under --icount repeat, so their kernel stays in one place.
	[ -n "$icount" ] || seed=$SRANDOM
	{
		echo "#include \"$board.dts\""
		for overlay in "${overlays[@]}"; do
			cat "$overlay"
		done
	} | gcc -E -x assembler-with-cpp -nostdinc -undef -I "$CHECKOUT/dts" \
		-DCPUS="$cpus" -DKASLR_SEED="$seed" "${tree_defines[@]}" - |
		dtc -q -O dtb -o "$1" || die "the device tree did not compile"
}

# Where the current folder appears: in its own place, unless that hides the system.
board_folder() {
	case $PWD/ in
	// | /usr/ | /dev/ | /dev/pts/* | /usr/bin/* | /bin/* | /sbin/* | /lib/* | /etc/ | /proc/* | /sys/* | *:*)
		FOLDER=/mnt
		;;
	*) FOLDER=$PWD ;;
	esac
}

# Sets qemu_command. Files go in $run.
compose_qemu_command() {
	local cma=$((memory * 5 / 8 > 2560 ? 2560 : memory * 5 / 8))
	local arguments="console=ttyAMA0 loglevel=$boot_log_level panic=-1 oops=panic"
	arguments+=" sysctl.kernel.panic_on_rcu_stall=1 printk.devkmsg=on"
	if [ -n "${DEBIAN_ROOT:-}" ]; then
		arguments+=" rdinit=/etc/load-modules maxcpus=1"
		# These are slow to emulate, and a busy host would look like a lock-up.
		arguments+=" mitigations=off kpti=0 cryptomgr.notests lsm=lockdown audit=0 nowatchdog"
	fi

	qemu_command=("$QEMU" -nodefaults -display none -no-reboot -smp "$cpus" -m "$memory")
	if [ "$arch" = arm64 ]; then
		qemu_command+=(-M "virt,gic-version=3,its=off,acpi=off" -cpu cortex-a57)
		arguments+=" cma=${cma}M"
	else
		qemu_command+=(-M "virt,gic-version=2,highmem=off,acpi=off" -cpu cortex-a15)
	fi
	if [ -n "$icount" ]; then
		qemu_command+=(-accel "tcg,thread=single" -icount "shift=0,sleep=off" -rtc clock=vm)
	else
		qemu_command+=(-accel "tcg,thread=multi")
	fi
	[ -n "$stock_qemu" ] || qemu_command+=(-device "$device")
	qemu_command+=(
		-kernel "$KERNEL_IMAGE"
		-dtb "$run/dtb" -initrd "$run/root"
		-append "$arguments$append"
		-chardev "file,id=console,path=$(quoted "$console")" -serial chardev:console
		-global virtio-mmio.force-legacy=off
		-fsdev "local,id=shared,path=.,security_model=none,multidevs=remap"
		-device "virtio-9p-device,fsdev=shared,mount_tag=shared"
		-device "virtio-serial-device,max_ports=2"
		-chardev "socket,id=relay,fd=3" -device "virtserialport,chardev=relay"
		"${qemu_arguments[@]}"
	)
}

console_has() {
	grep -qsaE "^\[ *[0-9.]+\] ($1)" "$console"
}

# fail_run STATUS REASON
fail_run() {
	{
		[ ! -s "$console" ] || { echo "--- console" && tail -n 200 "$console" | tr -d '\r'; }
		grep -v 'terminating on signal' "$run/qemu.log" || true
		echo "stmsim: $2"
	} >&2
	exit "$1"
}

# judge OUTCOME NUMBER, from the relay.
judge() {
	if [ -n "$allow_panic" ] && [ "$1" = died ] && console_has 'Kernel panic'; then
		exit 0
	fi
	[ "$1" != signal ] || exit $((128 + $2))
	! console_has "$KERNEL_CRASH" || fail_run 125 "the kernel crashed"
	! console_has "$KERNEL_COMPLAINT" || fail_run 125 "the kernel warned"
	[ "$1" != silent ] || fail_run 124 "the board was silent for $timeout s (see --timeout)"
	[ "$1" = exit ] || fail_run 125 "the board stopped before the command ended"
	# What the devices had to say, such as why an access was a bus error.
	grep -vE 'terminating on signal|icount sleep disabled' "$run/qemu.log" >&2 || true
	exit "$2"
}

# boot COMMAND...
boot() {
	local outcome number
	run=$(mktemp -d)
	trap 'rm -rf "$run"' EXIT
	console=${console:-$run/console}
	: >"$console" || die "cannot write $console"

	compile_device_tree "$run/dtb"
	cat "$BASE_ROOT" >"$run/root"
	own_root "$arch" >>"$run/root"
	[ -e "$MODULES/drivers/misc/stm_trace/stm_trace.ko" ] || driver=
	board_folder
	compose_qemu_command

	trap : INT # the relay passes it on
	"$RELAY" "$timeout" "$run/qemu.log" \
		HOME=/root PATH="$FOLDER:/bin" STMSIM_BOARD="$board" STMSIM_FOLDER="$FOLDER" \
		STMSIM_DRIVER="$driver" STMSIM_DRIVER_ARGS="$driver_arguments" STMSIM_PROBE="${probe:+1}" \
		-- $# "$@" "${qemu_command[@]}" 3</dev/null 4>"$run/outcome"
	read -r outcome number <"$run/outcome"
	judge "$outcome" "$number"
}
