# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Debian's own kernels. Their headers want their own release's compiler and tools, so each
# release is unpacked into a folder, whose /usr stands in for the machine's while kbuild runs.

KBUILD_PACKAGES=(make bash dash coreutils diffutils findutils grep sed mawk kmod pahole
	gcc gcc-aarch64-linux-gnu gcc-arm-linux-gnueabihf)

# What the boards use, of those that Debian makes modules.
DEBIAN_MODULES=(virtio_mmio virtio_console 9pnet_virtio 9p configfs
	coresight-{funnel,replicator,tmc,tpiu,stm} stm_{p_basic,p_sys-t,console,ftrace,heartbeat})

# unpack_debian ROOT FETCH-ARGUMENT...
unpack_debian() (
	local root=$1 package
	cd "$(mktemp -d)" || exit
	trap 'rm -rf "$PWD"' EXIT
	"$SIM/scripts/fetch-debian" "${@:2}"
	for package in *.deb; do
		dpkg-deb --fsys-tarfile "$package" |
			tar -x -C "$root" --keep-directory-symlink --no-same-owner
	done
)

# unpack_release ROOT RELEASE
unpack_release() {
	local folder
	rm -rf "$1"
	for folder in bin lib lib64 sbin; do
		mkdir -p "$1/usr/$folder"
		ln -s "usr/$folder" "$1/$folder"
	done
	unpack_debian "$1" -a -s "$2" "$(dpkg --print-architecture)" "${KBUILD_PACKAGES[@]}"
	ln -s mawk "$1/usr/bin/awk"
}

# use_armhf_modpost TOOLS: Debian's 64-bit modpost misjudges the size of a 32-bit module's
# device tables, and fails on any that has one. So armhf's own runs, emulated.
use_armhf_modpost() {
	local modpost=/usr/lib/$1/scripts/mod/modpost.real-lsb-32 tree
	[ -e "$DEBIAN_ROOT/usr/bin/qemu-arm" ] || unpack_debian "$DEBIAN_ROOT" -a \
		-s "${DEBIAN_SUITE%-*}" "$(dpkg --print-architecture)" qemu-user
	tree=$(mktemp -d)
	unpack_debian "$tree" -s "$DEBIAN_SUITE" armhf "$1"
	mv "$tree$modpost" "$DEBIAN_ROOT$modpost.armhf"
	rm -rf "$tree"
	printf '%s\n' '#!/bin/sh' "exec qemu-arm -L /usr/$(triple arm) $modpost.armhf"' "$@"' \
		>"$DEBIAN_ROOT$modpost"
}

# unpack_headers DEBIAN-ARCH PACKAGE GLOB: makes KERNEL a link to the folder that they fill.
unpack_headers() {
	local folder tools
	unpack_debian "$DEBIAN_ROOT" -s "$DEBIAN_SUITE" -m 'linux-(headers|base)-[0-9]' "$1" "$2"
	folder=$(compgen -G "$DEBIAN_ROOT/usr/src/$3" | sort -V | tail -n 1)
	tools=$(readlink "$folder/scripts" | grep -o 'linux-kbuild-[^/]*')
	[ -d "$DEBIAN_ROOT/usr/lib/$tools" ] ||
		unpack_debian "$DEBIAN_ROOT" -s "$DEBIAN_SUITE" "$(dpkg --print-architecture)" "$tools"
	[ "$1" != armhf ] || use_armhf_modpost "$tools"
	ln -sfnr "$folder" "$KERNEL"
}

# need_debian_headers ARCH VARIANT: sets KERNEL to their folder, DEBIAN_ROOT and DEBIAN_SUITE.
need_debian_headers() {
	local arch flavour series='' version=''
	arch=$(debian_arch "$1")
	flavour=${arch/armhf/armmp}
	case $2 in
	debian-6.1) DEBIAN_SUITE=bookworm-security version=6.1. ;;
	debian-6.12) DEBIAN_SUITE=bookworm-security version=6.12. series=6.12- ;;
	debian-newest) DEBIAN_SUITE=trixie-backports ;;
	*) die "no kernel '$2'; Debian's are debian-6.1, debian-6.12 and debian-newest" ;;
	esac
	DEBIAN_ROOT=$CACHE/debian-${DEBIAN_SUITE%-*}
	KERNEL=$DEBIAN_ROOT/$2-$arch
	[ -e "$KERNEL.done" ] || need_packages bubblewrap debian-archive-keyring xz-utils zstd
	once "$DEBIAN_ROOT" unpack_release "$DEBIAN_ROOT" "${DEBIAN_SUITE%-*}"
	once "$KERNEL" unpack_headers "$arch" "linux-headers-$series$flavour" \
		"linux-headers-$version*-$flavour"
	KERNEL=$(realpath "$KERNEL")
}

# in_debian_release COMMAND...
in_debian_release() {
	bwrap --dev-bind / / --bind "$DEBIAN_ROOT/usr" /usr --bind "$CHECKOUT" "$CHECKOUT" \
		--setenv PATH /usr/bin:/usr/sbin --setenv LC_ALL C "$@"
}

# add_built_modules FOLDER MAKE-ARGUMENT...: builds FOLDER, and adds its modules to the kernel's.
add_built_modules() {
	kbuild "$arch" -s -j"$(nproc)" M="$1" "${@:2}" modules
	cp "$1"/*.ko "$KERNEL_MODULES"
}

# Debian's 6.1 has CoreSight's core and links, but no sink that an STM can reach.
add_sinks() {
	local tree=$1 source=linux-source-6.1
	local folder=$source/drivers/hwtracing/coresight
	unpack_debian "$tree" -s "$DEBIAN_SUITE" "$(dpkg --print-architecture)" $source
	tar -C "$tree" -xf "$tree/usr/src/$source.tar.xz" $folder
	add_built_modules "$tree/$folder" CONFIG_CORESIGHT{,_LINKS_AND_SINKS,_SOURCE_ETM4X,_TRBE}= \
		CONFIG_CORESIGHT_{LINK_AND_SINK_TMC,SINK_TPIU}=m
}

# unpack_image ARCH: fills KERNEL_MODULES with the image, and the modules that the boards use.
unpack_image() {
	local arch=$1 release=${KERNEL##*/linux-headers-} tree=$KERNEL_MODULES/tree modules file
	rm -rf "$KERNEL_MODULES"
	mkdir -p "$tree/usr/lib"
	ln -s usr/lib "$tree/lib"
	unpack_debian "$tree" -s "$DEBIAN_SUITE" -m 'linux-(base|binary|modules)-[0-9]' \
		"$(debian_arch "$arch")" "linux-image-$release"
	modules=$tree/lib/modules/$release
	find "$tree" -type f -name 'vmlinuz*' -exec mv {} "$KERNEL_IMAGE" \;
	cp "$modules"/modules.builtin{,.modinfo} "$KERNEL_MODULES"

	in_debian_release depmod -b "$tree" "$release"
	# It fails for those that this kernel lacks.
	{ in_debian_release modprobe -d "$tree" -S "$release" -qaD "${DEBIAN_MODULES[@]}" || true; } |
		awk '$1 == "insmod" { print $2 }' | sort -u | xargs cp -t "$KERNEL_MODULES"
	find "$KERNEL_MODULES" -maxdepth 1 -name '*.xz' -exec xz -d {} +

	cp -r "$SIM/kernel/stay-awake" "$tree"
	add_built_modules "$tree/stay-awake"
	if [ -e "$KERNEL_MODULES/coresight.ko" ] && [ ! -e "$KERNEL_MODULES/coresight-tmc.ko" ]; then
		add_sinks "$tree"
	fi
	rm -rf "$tree"
	for file in "$KERNEL_MODULES"/*.ko; do
		basename "${file%.ko}.o"
	done >"$KERNEL_MODULES/modules.order"
}

# need_debian_kernel ARCH VARIANT: sets what need_kernel does.
need_debian_kernel() {
	need_debian_headers "$@"
	KERNEL_MODULES=$DEBIAN_ROOT/image-${KERNEL##*/linux-headers-}
	KERNEL_MODULES+=-$(key <(echo "${DEBIAN_MODULES[@]}") "$SIM"/kernel/stay-awake/*)
	KERNEL_IMAGE=$KERNEL_MODULES/vmlinuz
	once "$KERNEL_MODULES" unpack_image "$1"
}
