# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Completes stmctl and stmview from their own --help.

_stmtrace() {
	local word=${COMP_WORDS[COMP_CWORD]} choices

	if [ "$COMP_CWORD" = 1 ]; then
		choices=$("$1" --help | sed -nE 's/^  ([a-z]+)  .*/\1/p')
	elif [[ $word = -* ]]; then
		choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -e '--[a-z][a-z-]+')
	elif [ "${COMP_WORDS[1]}" = set ]; then
		choices=$("$1" set --help | grep -oE '^  [a-z-]+=')
		compopt -o nospace 2>/dev/null
	fi
	mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

complete -o default -F _stmtrace stmctl stmview
