# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# shellcheck source=tests/lib/board.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../lib/board.sh"
# shellcheck source=tests/board/cases/writing.sh
. "$ROOT/tests/board/cases/writing.sh"
# shellcheck source=tests/board/cases/processes.sh
. "$ROOT/tests/board/cases/processes.sh"
# shellcheck source=tests/board/cases/device.sh
. "$ROOT/tests/board/cases/device.sh"
# shellcheck source=tests/board/cases/load.sh
. "$ROOT/tests/board/cases/load.sh"
# shellcheck source=tests/board/cases/life-cycle.sh
. "$ROOT/tests/board/cases/life-cycle.sh"
