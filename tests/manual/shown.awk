# SPDX-License-Identifier: MIT
# Usage: awk [-v any_order=1] -f shown.awk PRINTED SHOWN
# Fails unless each line that a page shows was printed. "..." stands for any text, and a shown line
# may leave out the first columns.

# Without what differs from run to run: times, CPUs, IDs, offsets in code and the date.
function steady(line) {
	gsub(/[0-9]+\.[0-9][0-9][0-9][0-9][0-9][0-9]+/, "TIME", line)
	gsub(/[0-9.]+ [num]s/, "SPAN", line)
	gsub(/\[[0-9]\]/, "[CPU]", line)
	gsub(/[0-9]+\/[0-9]+/, "ID", line)
	gsub(/hardirq\/[0-9]/, "hardirq", line)
	gsub(/pid=[0-9]+/, "pid=ID", line)
	gsub(/worker-[ab]/, "worker", line)
	gsub(/0xffff[0-9a-f]+/, "KERNEL", line)
	gsub(/0x[6-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]/, "DATE", line)
	if (line ~ / in [a-z0-9_]+\+0x/)
		sub(/\+0x[0-9a-f]+($|  )/, "", line)
	if (line ~ /^(MAP|R|W) /)
		sub(/[0-9]+$/, "ID", line)
	gsub(/ +/, " ", line)
	sub(/^ /, "", line)
	return line
}

function matches(line, shown,  count, parts, i, at) {
	count = split(shown, parts, / ?\.\.\. ?/)
	for (i = 1; i < count; i++) {
		if (!(at = index(line, parts[i])))
			return 0
		line = substr(line, at + length(parts[i]))
	}
	return substr(line, length(line) - length(parts[count]) + 1) == parts[count]
}

FILENAME == ARGV[1] {
	printed[++lines] = steady($0)
	next
}

NF {
	shown++
	for (i = any_order ? 1 : last + 1; i <= lines && !matches(printed[i], steady($0)); i++)
		;
	if (i > lines) {
		print "shown, but not printed: " $0
		missed = 1
	} else {
		last = i
	}
}

END { exit missed || !shown }
