# SPDX-License-Identifier: MIT
# Turns a --help text into roff.

function escaped(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	return text ~ /^[.']/ ? "\\&" text : text
}

function item(term, meaning) {
	print ".TP\n\\fB" escaped(term) "\\fR"
	if (meaning != "")
		print escaped(meaning)
}

/^Usage: / {
	print ".SS \"" escaped(substr($0, 8)) "\""
	next
}

/^$/ {
	new_paragraph = seen_text
	next
}

{ seen_text = 1 }

# An item's meaning, on a line of its own.
/^          / {
	sub(/^ +/, "")
	print escaped($0)
	next
}

# A command, a format and its meaning.
/^  [a-z]+ +[a-z-]+ / && !/=/ {
	term = $1 " --format " $2
	sub(/^ +[^ ]+ +[^ ]+ +/, "")
	item(term, $0)
	next
}

/^  / {
	sub(/^ +/, "")
	if (match($0, /  +/))
		item(substr($0, 1, RSTART - 1), substr($0, RSTART + RLENGTH))
	else
		item($0, "")
	next
}

{
	if (new_paragraph)
		print ".PP"
	new_paragraph = 0
	print escaped($0)
}
