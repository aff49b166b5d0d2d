# SPDX-License-Identifier: MIT
# Usage: awk -f contained.awk OURS THEIRS, with lines of "SEQUENCE<tab>RECORD".
# Ours began earlier and ended later, so each of their sequences must be an unbroken run of ours.
BEGIN { FS = "\t" }
FNR == NR { ours[$1, ++our_count[$1]] = $2; next }
{ theirs[$1, ++their_count[$1]] = $2 }

END {
	for (key in their_count) {
		best = 0
		for (start = 0; start < our_count[key] && best < their_count[key]; start++) {
			for (n = 0; n < their_count[key] && ours[key, start + n + 1] == theirs[key, n + 1];)
				n++
			if (n > best) {
				best = n
				instead = ours[key, start + n + 1]
			}
		}
		if (best < their_count[key]) {
			printf "%s, record %d:\n  ftrace: %s\n  ours:   %s\n", key, best + 1,
				theirs[key, best + 1], instead
			failed = 1
		}
	}
	exit failed
}
