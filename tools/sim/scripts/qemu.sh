# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Builds Debian's QEMU with the devices of tools/sim/qemu added.

QEMU_PACKAGES=(gcc libc6-dev make dpkg-dev patch xz-utils python3 python3-venv meson
	ninja-build pkg-config libglib2.0-dev libpixman-1-dev libfdt-dev zlib1g-dev libattr1-dev
	libcap-ng-dev)

# qemu_settings FILE: its lines, from the common file and from this version's.
qemu_settings() {
	grep -hv '^#' "$SIM/qemu/$1" "$QEMU_VERSION_FILES/$1"
}

configure_qemu() {
	local tree=$1 arguments
	rm -rf "$tree"
	mkdir -p "$tree/build"
	cd "$tree" || return
	"$SIM/scripts/fetch-debian" source qemu
	logged "unpacking QEMU" "$tree.log" dpkg-source --no-check -x qemu_*.dsc source
	rm qemu_*

	qemu_settings devices.mak >source/configs/devices/aarch64-softmmu/stmsim.mak
	echo "subdir('stmsim')" >>source/hw/meson.build
	copy_devices "$tree"
	mapfile -t arguments < <(qemu_settings configure.args)
	progress CONFIG QEMU
	cd build || return
	logged "configuring QEMU" "$tree.log" ../source/configure "${arguments[@]}"
}

# Unchanged files keep their times, so that ninja rebuilds only what differs.
copy_devices() {
	local devices=$1/source/hw/stmsim file
	mkdir -p "$devices"
	for file in "$SIM"/qemu/{*.[ch],meson.build}; do
		cmp -s "$file" "$devices/${file##*/}" || cp "$file" "$devices"
	done
}

qemu_patches() {
	cat "$QEMU_VERSION_FILES"/*.patch
}

# Replaces whichever version of the patches the tree has.
apply_patches() {
	local applied=$1/applied.patch
	! cmp -s <(qemu_patches) "$applied" || return 0
	[ ! -e "$applied" ] || patch -s -p1 -d "$1/source" -R <"$applied"
	rm -f "$applied"
	qemu_patches | patch -s -p1 -d "$1/source"
	qemu_patches >"$applied"
}

# All versions of the devices share one tree; each gets its own binary.
build_qemu() {
	local tree=$1 binary=$2
	need_packages "${QEMU_PACKAGES[@]}"
	once "$tree" configure_qemu "$tree"
	(
		flock 8
		copy_devices "$tree"
		apply_patches "$tree"
		progress BUILD "QEMU (minutes the first time)"
		logged QEMU "$tree.log" ninja -C "$tree/build" -j"$(nproc)" qemu-system-aarch64
		strip --strip-debug -o "$binary" "$tree/build/qemu-system-aarch64"
	) 8>"$tree.lock"
}

# Sets QEMU to the binary.
need_qemu() {
	local tree
	case $HOST_RELEASE in
	debian-12) QEMU_VERSION_FILES=$SIM/qemu/7.2 ;;
	debian-13) QEMU_VERSION_FILES=$SIM/qemu/10.0 ;;
	esac
	tree=$CACHE/qemu-$(key <(qemu_settings configure.args && qemu_settings devices.mak))
	QEMU=$tree-$(key "$SIM"/qemu/{*.[ch],meson.build} "$QEMU_VERSION_FILES"/*.patch)
	once "$QEMU" build_qemu "$tree" "$QEMU"
}
