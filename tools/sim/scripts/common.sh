# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by stmsim and the build scripts: where things are, and the cache.

set -euo pipefail

SIM=$(realpath "${BASH_SOURCE[0]%/*}/..")
CHECKOUT=${SIM%/tools/sim}
# shellcheck disable=SC2034 # for the other scripts
CACHE=$(realpath -m "${STMTRACE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/stmtrace}")

# A calling make's variables (O, CC, ARCH...) are not meant for our builds.
unset MAKEFLAGS MAKELEVEL MFLAGS MAKEOVERRIDES O ARCH CROSS_COMPILE CC CXX AR \
	CFLAGS CXXFLAGS CPPFLAGS LDFLAGS KDIR

die() {
	echo "stmsim: $*" >&2
	exit 125
}

progress() {
	printf '  %-7s %s\n' "$1" "$2" >&2
}

# Sets HOST_RELEASE.
need_debian() {
	local ID='' VERSION_ID='' PRETTY_NAME=$OSTYPE
	[ ! -e /etc/os-release ] || eval "$(grep -E '^(ID|VERSION_ID|PRETTY_NAME)=' /etc/os-release)"
	HOST_RELEASE=$ID-$VERSION_ID
	[[ $HOST_RELEASE = debian-1[23] ]] || die "this is $PRETTY_NAME, and the simulator needs Debian 12 or 13.
It takes QEMU 7.2's or 10.0's source, Linux 6.12's source, BusyBox and the cross compilers from apt.
A container or a chroot of either will do; it needs no KVM."
}

need_packages() {
	"$CHECKOUT/tools/need-packages" "$@"
}

# triple ARCH
triple() {
	case $1 in
	arm64) echo aarch64-linux-gnu ;;
	arm) echo arm-linux-gnueabihf ;;
	esac
}

# debian_arch ARCH
debian_arch() {
	echo "${1/%arm/armhf}"
}

# need_compiler ARCH
need_compiler() {
	local triple
	triple=$(triple "$1")
	if ! command -v "$triple-gcc" >/dev/null || [ ! -e "/usr/$triple/include/stdio.h" ]; then
		need_packages make "gcc-$triple" "libc6-dev-$(debian_arch "$1")-cross"
	fi
}

# key FILE...: a short hash of the files' contents.
key() {
	local sum
	sum=$(cat "$@" | sha256sum)
	echo "${sum:0:12}"
}

# once PATH COMMAND...: runs COMMAND, which fills PATH, unless that was done.
once() {
	local path=$1
	shift
	[ ! -e "$path.done" ] || return 0
	mkdir -p "${path%/*}"
	(
		flock -n 9 || { progress WAIT "for another build of ${path##*/}" && flock 9; }
		if [ ! -e "$path.done" ]; then
			"$@" >&2
			touch "$path.done"
		fi
	) 9>"$path.lock" </dev/null
}

# when_changed STAMP STATE COMMAND...: runs COMMAND unless it last succeeded in this STATE.
when_changed() {
	local stamp=$1 state=$2
	shift 2
	if [ ! -e "$stamp" ] || [ "$(<"$stamp")" != "$state" ]; then
		rm -f "$stamp"
		"$@"
		echo "$state" >"$stamp"
	fi
}

# logged LABEL LOG COMMAND...: shows a sign of life, and the output on failure.
logged() {
	local label=$1 log=$2 steps=0 start=$SECONDS shown=$SECONDS
	shift 2
	"$@" 2>&1 | tee "$log" | while read -r _; do
		steps=$((steps + 1))
		if ((SECONDS - shown >= 20)); then
			shown=$SECONDS
			progress ... "$label: $((SECONDS - start)) s, $steps steps"
		fi
	done && return
	tail -n 30 "$log" >&2
	die "$label failed; the log is $log"
}
