# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Lists packets by OpenCSD and by stmview, in one form.

# Both print a packet's type, then whichever it has of payload and timestamp, in hexadecimal.
opencsd_packets() {
	trc_pkt_lister -ss_dir "$1" -logstdout | perl -ne '
		my ($type, $rest) = /^Idx.*?\t(\w+):(.*)/ or next;
		next if $type =~ /NOTSYNC|INCOMPLETE/;
		my @numbers = map { sprintf "%x", /^0x/ ? hex : $_ } $rest =~ /=(0x[0-9A-F]+|\d+)/gi;
		print "$type @numbers\n"'
}

our_packets() {
	stmview packets --format tsv "$@" | perl -F'\t' -lane '
		next if $. == 1;
		$F[3] = $F[2] if $F[0] eq "C8";
		print $F[0] =~ s/_//r, " ", join " ", map { sprintf "%x", $_ } grep { length } @F[3, 4]'
}
