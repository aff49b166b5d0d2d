// SPDX-License-Identifier: MIT
/* Packets, as text or as tab-separated values. */
#include "views.h"

#define NAME_COLUMNS 11
#define MAX_BREAK_TEXT 200

static struct output *const out = &standard_output;

static struct {
	char text[16]; /* padded with spaces */
	size_t size;
} names[STMDECODE_PACKET_TYPES];

static void begin(const struct job *job __maybe_unused)
{
	for (size_t type = 0; type < ARRAY_SIZE(names); type++) {
		names[type].size = strlen(stmdecode_packet_name(type));
		memset(names[type].text, ' ', sizeof(names[type].text));
		memcpy(names[type].text, stmdecode_packet_name(type), names[type].size);
	}
}

/*
 * The mix of packets is unpredictable, so each column is written and then kept or not.
 * Returns @end if @kept, otherwise @start.
 */
static inline char *keep_if(bool kept, char *start, const char *end)
{
	return start + ((end - start) & -(ptrdiff_t)kept);
}

static inline char *put_address(char *at, const struct stmdecode_packet *packet)
{
	char *start = at;

	at = put_hex(put_literal(at, " master 0x"), packet->master, packet->master > 0xff ? 4 : 2);
	start = at = keep_if(packet->flags & STMDECODE_PACKET_HAS_MASTER, start, at);
	at = put_hex(put_literal(at, " channel 0x"), packet->channel, 4);
	return keep_if(packet->flags & STMDECODE_PACKET_HAS_CHANNEL, start, at);
}

static void take_as_text(void *job __maybe_unused, const struct stmdecode_packet *packet,
			 size_t count)
{
	char *at = output_reserve(out);

	for (; count--; packet++) {
		bool selects = packet->type >= STMDECODE_M8 && packet->type <= STMDECODE_C16;
		char *line = at;

		memcpy(at, names[packet->type].text, sizeof(names->text));
		at = put_address(at + NAME_COLUMNS, packet);
		at = keep_if(
			packet->nibbles && !selects, at,
			put_hex(put_literal(at, " value 0x"), packet->value, packet->nibbles ?: 1));
		if (packet->flags & STMDECODE_PACKET_TIMED)
			at = put_decimal(put_literal(at, " time "), packet->timestamp);
		if (unlikely(packet->type == STMDECODE_BREAK))
			at += 1 + stmdecode_describe_break(put_literal(at, " "), MAX_BREAK_TEXT,
							   packet);
		if (unlikely(at == line + NAME_COLUMNS))
			at = line + names[packet->type].size;
		*at++ = '\n';
	}
	output_commit(out, at);
}

static inline char *put_column(char *at, bool present, uint64_t number)
{
	*at++ = '\t';
	return keep_if(present, at, put_decimal(at, number));
}

/* Not before there is a capture to list. */
static void put_header(const struct job *job __maybe_unused)
{
	static bool done;

	if (!done)
		output_printf(out, "type\tmaster\tchannel\tvalue\ttimestamp\n");
	done = true;
}

static void take_as_tsv(void *job, const struct stmdecode_packet *packet, size_t count)
{
	char *at;

	put_header(job);
	for (at = output_reserve(out); count--; packet++) {
		if (unlikely(packet->type == STMDECODE_BREAK)) {
			stmdecode_describe_break(at, MAX_BREAK_TEXT, packet);
			note("%s", at);
			continue;
		}
		memcpy(at, names[packet->type].text, sizeof(names->text));
		at += names[packet->type].size;
		at = put_column(at, packet->flags & STMDECODE_PACKET_HAS_MASTER, packet->master);
		at = put_column(at, packet->flags & STMDECODE_PACKET_HAS_CHANNEL, packet->channel);
		at = put_column(at, packet->nibbles, packet->value);
		at = put_column(at, packet->flags & STMDECODE_PACKET_TIMED, packet->timestamp);
		*at++ = '\n';
	}
	output_commit(out, at);
}

const struct view packets_text_view = {
	.command = "packets",
	.format = "text",
	.help = "the STP packets",
	.begin = begin,
	.packets = take_as_text,
};

const struct view packets_tsv_view = {
	.command = "packets",
	.format = "tsv",
	.help = "the same, as type, master, channel, value and timestamp",
	.begin = begin,
	.end = put_header,
	.packets = take_as_tsv,
};
