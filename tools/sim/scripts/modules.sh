# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Builds the checkout's kernel modules. Kbuild writes beside its sources, so it
# runs on a mirror of links, one for each kernel.

# list_modules FOLDER: those that its last build made.
list_modules() {
	local object
	[ -e "$1/modules.order" ] || return 0
	while read -r object; do
		[[ $object = /* ]] || object=$1/$object
		echo "${object%.*}.ko"
	done <"$1/modules.order"
}

# find_sources FIND-ACTION...: what kbuild may read, relative to the checkout.
find_sources() {
	local folder folders=()
	for folder in drivers uapi tests examples; do
		[ ! -d "$folder" ] || folders+=("$folder")
	done
	find "${folders[@]}" -type f ! -name '*.mod.c' \
		\( -name '*.[chS]' -o -name '*.lds' -o -name Kbuild -o -name Makefile \) "$@"
}

build_modules() {
	# Only a kernel with gcov heeds these. Counts that raced could make a line look covered.
	local arch=$1 folders gcov='--coverage -fno-tree-loop-im -fprofile-update=atomic'
	[ "$arch" != arm64 ] || gcov+=' -mno-outline-atomics'
	find "$MODULES" -xtype l -delete
	find_sources -printf '%h\0' | (cd "$MODULES" && xargs -0 -r mkdir -p)
	find_sources -exec ln -sfT "$CHECKOUT/{}" "$MODULES/{}" \;
	folders=$(find_sources \( -name Kbuild -o -path drivers/misc/stm_trace/Makefile \) \
		! -path 'drivers/misc/stm_trace/*/*' -printf 'obj-m += %h/\n' | sort -u)
	if grep -qx CONFIG_STM_TRACE=y "$KERNEL/.config"; then
		folders=$(grep -v drivers/ <<<"$folders")
	fi
	# The benchmarks' peers are those of our own kernels.
	[ -z "${DEBIAN_ROOT:-}" ] || folders=$(grep -v tests/bench- <<<"$folders")
	rm -f "$MODULES/modules.order"
	[ -n "$folders" ] || return 0
	echo "$folders" >"$MODULES/Kbuild"
	progress BUILD "modules for $arch"
	kbuild "$arch" -s -j"$(nproc)" M="$MODULES" CONFIG_STM_TRACE=m \
		GCOV_PROFILE=y CFLAGS_GCOV="$gcov" \
		KCFLAGS="-Werror -fmacro-prefix-map=$MODULES/=" modules ||
		die "the modules did not build"
}

# need_modules ARCH [VARIANT]: sets MODULES to their folder. Wants KERNEL.
need_modules() {
	MODULES=$CHECKOUT/build/modules-$1${2:+-$2}
	mkdir -p "$MODULES"
	(
		flock 9
		cd "$CHECKOUT" || exit
		when_changed "$MODULES/inputs" "$KERNEL $CHECKOUT $(find_sources -printf '%p %s %T@\n')" \
			build_modules "$1"
	) 9>"$MODULES.lock" >&2 </dev/null
}
