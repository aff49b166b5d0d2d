# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Completes stmctl and stmview from their own --help.

_stmtrace() {
	local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
	local command=${COMP_WORDS[1]} choices

	if [[ " ${COMP_WORDS[*]:1:COMP_CWORD-1} " = *" -- "* ]]; then
		[ "$before" != -- ] || choices=$(compgen -c -- "$word")
	elif [ "$COMP_CWORD" = 1 ]; then
		choices=$("$1" --help | sed -nE 's/^  ([a-z]+)  .*/\1/p' | uniq)
	elif [[ $word = -* ]]; then
		choices=$("$1" "$command" --help 2>/dev/null | grep '^ ' |
			grep -oE -e '--[a-z][a-z-]+' | sort -u)
	elif [[ $before = --format || $before = -f ]]; then
		choices=$("$1" --help | awk -v command="$command" '$1 == command { print $2 }')
	elif [[ $command = set && $before != = && $word != = ]]; then
		choices=$("$1" set --help | grep -oE '^  [a-z-]+=')
		compopt -o nospace 2>/dev/null
	fi
	mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

complete -o default -F _stmtrace stmctl stmview
