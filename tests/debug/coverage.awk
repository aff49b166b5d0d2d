# SPDX-License-Identifier: MIT
# Reads "FILE LINE COUNT". A line is covered if it ran in any object that it was compiled into.

function part_of(file) {
	if (file ~ /^drivers/)
		return "driver"
	if (file ~ /^uapi/)
		return "uapi"
	return file ~ /stmdecode/ ? "libstmdecode" : "libstmtrace"
}

function row(name, covered, all) {
	return sprintf("%-56s %5d of %5d %5.1f%%", name, covered, all, 100 * covered / all)
}

match($1, /(drivers\/misc\/stm_trace|uapi\/stm_trace|userlib)\/[a-z0-9_\/]*\.[ch]$/) {
	ran[substr($1, RSTART), $2] += $3 > 0
}

END {
	printf "" >missed
	close(missed)
	for (key in ran) {
		split(key, place, SUBSEP)
		file = place[1]
		files[file]
		all[file]++
		all[part_of(file)]++
		covered[file] += ran[key] > 0
		covered[part_of(file)] += ran[key] > 0
		if (!ran[key])
			print file ":" place[2] | "sort -t : -k 1,1 -k 2n >'" missed "'"
	}
	for (file in files)
		print row(file, covered[file], all[file]) | "sort"
	close("sort")
	print ""
	split("driver libstmtrace libstmdecode uapi", parts, " ")
	for (i = 1; i in parts; i++) {
		part = parts[i]
		short = !all[part] || 100 * covered[part] < least * all[part]
		print (all[part] ? row(part, covered[part], all[part]) : part) (short ? "  TOO LOW" : "")
		failed += short
	}
	exit failed > 0
}
