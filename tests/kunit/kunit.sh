#!/bin/bash
# SPDX-License-Identifier: MIT
# Runs every module named *_kunit on both kernels, under Debian's own QEMU, as TAP.
set -uo pipefail
# shellcheck source=tests/lib/board.sh
. "$(dirname "$0")/../lib/board.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit

for BOARD in arm64 armv7; do
	# shellcheck disable=SC2016 # for the board's shell
	board --stock-qemu -- sh -ec '
		for module in $(find /lib/modules -name "*_kunit.ko"); do
			modprobe "$(basename "$module" .ko)"
		done
		cat /sys/kernel/debug/kunit/*/results' >results || exit
	grep -q '^    ok ' results || exit
	sed -nE "s/^    (ok|not ok) [0-9]+ /\1 - $BOARD: /p; s/^ +(# .*(FAILED|Expected).*)/\1/p" results
done | tee tap || exit
echo "1..$(grep -c '^\(not \)\?ok' tap)"
! grep -q '^not ok' tap
