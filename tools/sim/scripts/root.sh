# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2153 # modules.sh sets MODULES
# Builds the boards' root file system, as two archives for the kernel to unpack:
# what all checkouts share, and what this one builds.

ROOT_PACKAGES=(cpio kmod make gcc libc6-dev device-tree-compiler)
RELAY_CFLAGS=(-std=gnu11 -O2 -Wall -Wextra -D_GNU_SOURCE -s)

# runtime_arches ARCH: whose programs its kernel runs.
runtime_arches() {
	[ "$1" = arm ] || echo "$1"
	echo arm
}

# archive FOLDER FILE: replaces the folder by the file.
archive() {
	(cd "$1" && find . | cpio --quiet -o -H newc -R 0:0) >"$2.new"
	mv "$2.new" "$2"
	rm -rf "$1"
}

fetch_busybox() {
	local folder
	folder=$(mktemp -d)
	(cd "$folder" && "$SIM/scripts/fetch-debian" "$(debian_arch "$1")" busybox-static)
	dpkg-deb -x "$folder"/*.deb "$folder"
	find "$folder" -path '*/bin/busybox' -exec cp {} "$2" \;
	rm -rf "$folder"
}

# add_runtime ARCH ROOT
add_runtime() {
	local triple debian
	triple=$(triple "$1") debian=$(debian_arch "$1")
	need_packages {libc6,libstdc++6,libgcc-s1,libatomic1}-"$debian"-cross
	mkdir -p "$2/lib/$triple"
	cp -L /usr/"$triple"/lib/ld-linux-* "$2/lib"
	cp -L /usr/"$triple"/lib/lib{c,m,dl,rt,pthread,gcc_s,atomic,stdc++}.so.? "$2/lib/$triple"
}

build_base_root() {
	local arch=$1 output=$2 root=$2.tree busybox=$CACHE/busybox-$1 runtime

	need_compiler "$arch"
	need_packages "${ROOT_PACKAGES[@]}"
	once "$busybox" fetch_busybox "$arch" "$busybox"
	progress BUILD "the root file system for $arch"
	rm -rf "$root"
	mkdir -p "$root"/{bin,dev,etc,mnt,proc,root,sys,tmp,usr}
	ln -s bin "$root/sbin"
	ln -s ../bin "$root/usr/bin"
	cp "$busybox" "$root/bin/busybox"
	ln -s busybox "$root/bin/sh"
	cp "$SIM"/root/* "$root/etc"
	for runtime in $(runtime_arches "$arch"); do
		add_runtime "$runtime" "$root"
	done
	"$(triple "$arch")-gcc" "${RELAY_CFLAGS[@]}" -static -o "$root/init" "$SIM/relay/init.c"
	archive "$root" "$output"
}

# need_base_root ARCH: sets BASE_ROOT to the archive.
need_base_root() {
	BASE_ROOT=$CACHE/root-$1-$(key <(echo "$HOST_RELEASE") "$SIM"/{root/*,relay/*,scripts/root.sh}).cpio
	once "$BASE_ROOT" build_base_root "$1" "$BASE_ROOT"
}

build_relay() {
	need_packages "${ROOT_PACKAGES[@]}"
	gcc "${RELAY_CFLAGS[@]}" -o "$1" "$SIM/relay/relay.c"
}

# Sets RELAY to the program.
need_relay() {
	RELAY=$CACHE/relay-$(key "$SIM"/relay/*)
	once "$RELAY" build_relay "$RELAY"
}

# need_board_files ARCH: the library and stmctl, in build/TRIPLE.
need_board_files() {
	local triple
	triple=$(triple "$1")
	need_compiler "$1"
	mkdir -p "$CHECKOUT/build/$triple"
	flock "$CHECKOUT/build/$triple" make -s -j"$(nproc)" -C "$CHECKOUT" O="build/$triple" \
		CROSS_COMPILE="$triple-" board-files >&2 </dev/null || die "the build for $1 failed"
}

# add_modules ROOT MODULE...
add_modules() {
	local root=$1 release folder
	shift
	release=$(cut -d '"' -f 2 "$KERNEL/include/generated/utsrelease.h")
	folder=$root/lib/modules/$release
	mkdir -p "$folder"
	cp "$@" "$KERNEL_MODULES"/modules.{order,builtin,builtin.modinfo} "$folder"
	PATH=$PATH:/sbin depmod -b "$root" "$release"
}

# build_own_root OUTPUT FILE...
build_own_root() {
	local output=$1 root=$1.tree file folder modules=()
	shift
	rm -rf "$root"
	mkdir -p "$root/bin"
	for file; do
		folder=${file%/*}
		case $file in
		*.ko) modules+=("$file") ;;
		*.so*) mkdir -p "$root/lib/${folder##*/}" && cp -P "$file" "$root/lib/${folder##*/}" ;;
		*) cp "$file" "$root/bin" ;;
		esac
	done
	add_modules "$root" "${modules[@]}"
	archive "$root" "$output"
}

# own_root ARCH: writes the archive to standard output. Wants need_kernel and need_modules.
own_root() {
	local arch=$1 output=$MODULES/root.cpio files=() file runtime

	for runtime in $(runtime_arches "$arch"); do
		# A second architecture's library is there once someone has compiled for it.
		[ "$runtime" = "$arch" ] || [ -d "$CHECKOUT/build/$(triple "$runtime")" ] || continue
		need_board_files "$runtime"
		files+=("$CHECKOUT/build/$(triple "$runtime")"/libstmtrace.so*)
	done
	files+=("$CHECKOUT/build/$(triple "$arch")/stmctl")
	(
		flock 9
		mapfile -t files < <(
			for file in "${files[@]}"; do [ ! -e "$file" ] || echo "$file"; done
			list_modules "$KERNEL_MODULES"
			list_modules "$MODULES"
		)
		when_changed "$output.inputs" "$(stat -c '%n %s %y' "${files[@]}" "${BASH_SOURCE[0]}")" \
			build_own_root "$output" "${files[@]}" >&2
		cat "$output"
	) 9>"$MODULES.lock"
}
