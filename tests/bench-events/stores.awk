# SPDX-License-Identifier: MIT
# From "stmview packets --format tsv": for each row, its number, and the stores and wire bits
# of its best batch. A timestamp counts as the nibbles that changed, as on the simulated STM.
function number(text,    value, i) {
	if (text !~ /^0x/)
		return text + 0
	for (i = 3; i <= length(text); i++)
		value = value * 16 + index("0123456789abcdef", tolower(substr(text, i, 1))) - 1
	return value
}

function timestamp_nibbles(now,    count, unit) {
	if (stpv1)
		return 2
	count = 1
	for (unit = 16; int(now / unit) != int(last / unit); unit *= 16)
		count++
	return 1 + count
}

BEGIN { FS = "\t"; MARK = number("0xbe0c0000"); END_MARK = MARK + 65535 }

$1 ~ /^(D|FLAG)/ {
	value = $1 ~ /^D32/ ? number($4) : 0
	if (value == END_MARK && counting) {
		if (!(row in best_stores) || stores < best_stores[row])
			best_stores[row] = stores
		if (!(row in best_bits) || bits < best_bits[row])
			best_bits[row] = bits
		counting = 0
	} else if (value >= MARK && value < END_MARK) {
		row = value - MARK; counting = 1; stores = bits = 0
	} else if (stores || $1 !~ /^FLAG/) {
		# Not the flag or the trailer that ends the mark itself.
		width = $1; gsub(/[^0-9]/, "", width)
		stores++
		bits += width + ($1 ~ /^D[0-9]+(MTS)?$/ ? 4 : 8)
		if ($1 ~ /TS$/)
			bits += 4 * timestamp_nibbles($5)
	}
}

$5 != "" { last = $5 }

END { for (row in best_stores) print "stores", row, best_stores[row], best_bits[row] }
