# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck disable=SC2034 # the other scripts read what need_kernel sets
# Builds the boards' kernels from Debian's linux-source package.

LINUX_TARBALL=/usr/src/linux-source-6.12.tar.xz
KERNEL_PACKAGES=(linux-source-6.12 make gcc libc6-dev flex bison bc perl xz-utils)

# The cache does not notice a change here: remove its linux-* folders after one.
unpack_linux() {
	progress UNPACK "${LINUX_TARBALL##*/}"
	rm -rf "$1"
	mkdir -p "$1"
	# One graphics driver's headers are a third of the tree.
	tar -C "$1" --strip-components=1 --exclude='*/drivers/gpu/drm/amd/include' \
		-xf "$LINUX_TARBALL"
	# 6.12.y does not link with sockets but no TCP/IP, which takes a minute to build.
	# shellcheck disable=SC2016 # make expands this
	sed -i 's/ request_sock\.o/ $(if $(CONFIG_INET),&)/' "$1/net/core/Makefile"
	# Resuming resets virtio devices, which the shared folder does not survive.
	sed -i '/= &virtio_mmio_pm_ops,/d' "$1/drivers/virtio/virtio_mmio.c"
}

# requested_options FRAGMENT...: a later fragment overrides an earlier one.
requested_options() {
	awk -F= '/^CONFIG_/ { line[$1] = $0 } END { for (name in line) print line[name] }' "$@" |
		LC_ALL=C sort
}

# Kconfig drops an option silently when a dependency is missing.
check_options() {
	local option missed=
	while read -r option; do
		case $option in
		*=n) ! grep -q "^${option%n}" "$1/.config" ;;
		*) grep -qxF "$option" "$1/.config" ;;
		esac || missed+=" $option"
	done <"$1/requested.config"
	[ -z "$missed" ] || die "these kernel options did not stick:$missed"
}

# kernel_image ARCH: QEMU loads a 32-bit kernel where only a zImage can start.
kernel_image() {
	[ "$1" = arm ] && echo zImage || echo Image
}

# build_kernel ARCH SOURCE OUTPUT FRAGMENT...
build_kernel() {
	local arch=$1 source=$2 output=$3
	shift 3
	local kbuild=(make -C "$source" O="$output" ARCH="$arch" CROSS_COMPILE="$(triple "$arch")-"
		KBUILD_BUILD_USER=stmsim KBUILD_BUILD_HOST=stmsim)

	need_packages "${KERNEL_PACKAGES[@]}"
	need_compiler "$arch"
	once "$source" unpack_linux "$source"
	progress BUILD "Linux for $arch (minutes, once)"
	mkdir -p "$output"
	requested_options "$@" >"$output/requested.config"
	logged "Linux $arch" "$output.log" \
		"${kbuild[@]}" KCONFIG_ALLCONFIG="$output/requested.config" allnoconfig
	check_options "$output"
	logged "Linux $arch" "$output.log" "${kbuild[@]}" -j"$(nproc)" \
		"$(kernel_image "$arch")" modules
}

# branch_kernel SOURCE BUILT TREE OUTPUT: a copy of a built kernel that builds on from another
# tree. That is of hard links, which add-to-kernel replaces and never edits.
branch_kernel() {
	rm -rf "$3" "$4"
	cp -al "$1" "$3"
	cp -a "$2" "$4"
	find "$4" -name '.*.cmd' -exec sed -i "s|$1|$3|g" {} +
}

# need_builtin_kernel ARCH SOURCE FRAGMENT...: one with this checkout's driver in its tree.
need_builtin_kernel() {
	local arch=$1 source=$2 output=$KERNEL tree=$KERNEL-tree
	shift 2
	need_own_kernel "$arch"
	once "$tree" branch_kernel "$source" "$KERNEL" "$tree" "$output"
	KERNEL=$output
	(
		flock 9
		"$CHECKOUT/tools/add-to-kernel" "$tree"
		when_changed "$KERNEL.inputs" \
			"$(cd "$CHECKOUT" && find drivers uapi -type f -printf '%p %s %T@\n')" \
			build_kernel "$arch" "$tree" "$KERNEL" "$@"
	) 9>"$KERNEL.lock" >&2 </dev/null
}

# need_own_kernel ARCH [VARIANT]
need_own_kernel() {
	local arch=$1 variant=${2:-} source
	local fragments=("$SIM"/kernel/{base,"$arch"}.config)

	if [ -n "$variant" ]; then
		fragments+=("$SIM/kernel/$variant.config")
		[ -f "${fragments[2]}" ] || die "no kernel variant '$variant' in $SIM/kernel"
	fi
	[ -f $LINUX_TARBALL ] || need_packages "${KERNEL_PACKAGES[@]}"
	source=$CACHE/linux-source-$(stat -c %s $LINUX_TARBALL)
	KERNEL=$CACHE/linux-$arch-$(key <(echo "${source##*/}" && requested_options "${fragments[@]}"))
	if grep -qx CONFIG_STM_TRACE=y "${fragments[@]}"; then
		need_builtin_kernel "$arch" "$source" "${fragments[@]}"
	else
		once "$KERNEL" build_kernel "$arch" "$source" "$KERNEL" "${fragments[@]}"
	fi
	KERNEL_IMAGE=$KERNEL/arch/$arch/boot/$(kernel_image "$arch")
	KERNEL_MODULES=$KERNEL
}

# need_kernel ARCH [VARIANT]: sets KERNEL to the folder that modules build against,
# KERNEL_IMAGE, and KERNEL_MODULES to the folder that lists its own modules.
need_kernel() {
	if [[ ${2:-} = debian-* ]]; then
		need_debian_kernel "$@"
	else
		need_own_kernel "$@"
	fi
}

# kbuild ARCH ARGUMENT...: make, in KERNEL.
kbuild() {
	local arguments=(ARCH="$1" CROSS_COMPILE="$(triple "$1")-" "${@:2}")
	if [ -n "${DEBIAN_ROOT:-}" ]; then
		# Debian asks for DWARF and BTF, which are slow to make and to boot.
		in_debian_release make -C "${KERNEL#"$DEBIAN_ROOT"}" CONFIG_DEBUG_INFO{,_BTF_MODULES}= \
			"${arguments[@]}"
	else
		make -C "$KERNEL" "${arguments[@]}"
	fi
}
