# SPDX-License-Identifier: MIT
# Joins the targets, stores.awk's lines and the board's into a table for each side.
# Exits with 1 if a target is missed, unless that is known.
function cell(value, format) {
	return value == "" ? "-" : sprintf(format, value)
}

function judge(key, met, what) {
	failed += !met && !(key in known_miss)
	return (met ? " met " : " MISSED ") what
}

function against_target(key,    limit, missed) {
	split(target[key], limit, " ")
	missed = loop[key, "ours"] == "" || int(loop[key, "ours"] + 0.5) > limit[3] ||
		 int(loop[key, "shared"] + 0.5) > limit[3] ||
		 int(loop[key, "dlopen"] + 0.5) > limit[3] + 4 ||
		 (limit[4] && (stores[key, "ours"] == "" || stores[key, "ours"] > limit[4])) ||
		 (limit[5] && bits[key, "ours"] > limit[5])
	return judge(key, !missed, limit[3] (limit[4] ? "," limit[4] : "") (limit[5] ? "," limit[5] : ""))
}

# Values, logs and timeline events cost a tenth of any peer's, and nothing takes more stores.
function verdict(key, cheapest,    said) {
	if (key in target)
		said = against_target(key)
	if (cheapest && key !~ /buffer|write/)
		said = said judge(key, 10 * loop[key, "ours"] <= cheapest, "10x")
	if (stores[key, "p_basic"] && stores[key, "ours"] > stores[key, "p_basic"])
		said = said judge(key, 0, "stores")
	return said
}

function table(side, variants, peers,    variant, peer, i, j, key, ours, cheapest, cost) {
	split(variants, variant, " "); split(peers, peer, " ")
	printf "\n%-12s %6s %5s", side, "instr", "lone"
	for (j = 1; j in variant; j++) printf " %6s", variant[j]
	printf " %6s %6s | %7s %6s |", "stores", "bits", "p_basic", "bits"
	for (j = 1; j in peer; j++) printf " %14s", peer[j]
	printf "  %s\n", "target"
	for (i = 1; i <= rows[side]; i++) {
		key = side SUBSEP order[side, i]; ours = loop[key, "ours"]
		printf "%-12s %6s %5s", order[side, i], cell(ours, "%.0f"), cell(lone[key, "ours"], "%.0f")
		for (j = 1; j in variant; j++) printf " %6s", cell(loop[key, variant[j]], "%.0f")
		printf " %6s %6s | %7s %6s |", cell(stores[key, "ours"], "%g"),
		       cell(bits[key, "ours"], "%.0f"), cell(stores[key, "p_basic"], "%g"),
		       cell(bits[key, "p_basic"], "%.0f")
		cheapest = 0
		for (j = 1; j in peer; j++) {
			cost = loop[key, peer[j]]
			if (cost != "" && (!cheapest || cost < cheapest)) cheapest = cost
			printf " %14s", cost == "" || !ours ? "-" : sprintf("%.0f %5.1fx", cost, cost / ours)
		}
		print "", verdict(key, cheapest)
	}
}

FILENAME ~ /targets$/ {
	if ($1 == "known" && board ~ $2) known_miss[$3, $4]
	else if ($1 ~ /^(user|kernel)$/ && board == "arm64") target[$1, $2] = $0
	next
}

$1 == "stores" { row_stores[$2] = $3; row_bits[$2] = $4; next }

{
	key = $1 SUBSEP $3 SUBSEP $2
	if (!(($1, $3) in known)) { known[$1, $3]; order[$1, ++rows[$1]] = $3 }
	if ($6 / 10 > loop[key]) { loop[key] = $6 / 10; lone[key] = $7 / 10 }
	if ($4 in row_stores) {
		stores[key] = int(row_stores[$4] / $5 * 10 + 0.5) / 10
		bits[key] = row_bits[$4] / $5
	}
}

END {
	printf "\nBoard %s: instructions for each event, with 2 for the loop; each peer's, and how\n", board
	print "many times ours that is. Instructions are not time on silicon."
	table("user", "shared dlopen c++", "p_basic p_sys-t trace_marker user_events lttng")
	printf "A write() to /dev/null, which does nothing, takes %d.\n", loop["user", "write-32", "null"]
	table("kernel", "", "p_basic p_sys-t trace_printk")
	exit failed > 0
}
