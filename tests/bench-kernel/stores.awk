# SPDX-License-Identifier: MIT
# From "stmview packets --format tsv": the stores of a call, for each tracer that writes to the STM.
# Every call sends the same packets, so the stores are the period of a long run that repeats.
BEGIN { FS = "\t"; split("function graph stm_ftrace", tracers, " "); LONGEST = 12; REPEATS = 900 }

$1 ~ /^(D|FLAG)/ {
	packet = $1 " " $3 " " $4
	for (period = 1; period <= LONGEST; period++) {
		run[period] = packet == past[(count - period) % LONGEST] ? run[period] + 1 : 0
		if (run[period] == REPEATS * period && !(packet in known) && packet !~ /0x0*$/) {
			for (i in past)
				known[past[i]]
			print "stores", tracers[++found], period
		}
	}
	past[count++ % LONGEST] = packet
}
