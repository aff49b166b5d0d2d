# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Sourced by benchmarks that run on a board, which BOARD names. They work in an empty folder.
set -euo pipefail
HERE=$(cd "$(dirname "$0")" && pwd)
ROOT=${HERE%/tests/*}
PATH=$ROOT/build/host:$ROOT/tools/sim:$PATH
BOARD=arm64
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
cd "$SCRATCH"

# build cc|c++ OUTPUT ARGUMENT...
build() {
	stmsim --board "$BOARD" "$1" -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -o "${@:2}"
}

# counted [OPTION...] -- COMMAND...: on the board, whose clock then counts instructions.
counted() {
	stmsim --board "$BOARD" --icount --timeout 600 "$@"
}
