// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <string.h>
#include "packet.h"

#define ESCAPE '}'
#define ESCAPE_BIT 0x20

static enum packet_event take_checksum(struct packet_reader *reader, char byte)
{
	const char *at = reader->checksum;
	uint8_t sum;

	if (!reader->checksum[0]) {
		reader->checksum[0] = byte ?: '?';
		return PACKET_NONE;
	}
	reader->checksum[1] = byte;
	reader->state = BETWEEN_PACKETS;
	if (!take_bytes(&at, &sum, 1) || sum != reader->sum)
		return PACKET_DAMAGED;
	if (reader->size > PACKET_SIZE)
		return PACKET_TOO_LONG;
	reader->payload[reader->size] = '\0';
	return PACKET_READY;
}

enum packet_event packet_take(struct packet_reader *reader, char byte)
{
	if (byte == '$') {
		reader->state = IN_PAYLOAD;
		reader->size = 0;
		reader->sum = 0;
		reader->checksum[0] = '\0';
	} else if (reader->state == BETWEEN_PACKETS) {
		return byte == '-' ? PACKET_RESEND : PACKET_NONE;
	} else if (reader->state == IN_CHECKSUM) {
		return take_checksum(reader, byte);
	} else if (byte == '#') {
		reader->state = IN_CHECKSUM;
	} else {
		reader->sum += byte;
		if (reader->size <= PACKET_SIZE)
			reader->payload[reader->size++] = byte;
	}
	return PACKET_NONE;
}

void packet_send(FILE *to, const char *payload, size_t size)
{
	uint8_t sum = 0;

	putc('$', to);
	for (size_t i = 0; i < size; i++) {
		char byte = payload[i];

		if (byte && strchr("$#}*", byte)) {
			putc(ESCAPE, to);
			sum += ESCAPE;
			byte ^= ESCAPE_BIT;
		}
		putc(byte, to);
		sum += byte;
	}
	fprintf(to, "#%02x", sum);
	fflush(to);
}

static int hex_digit(char letter)
{
	if (!isxdigit((unsigned char)letter))
		return -1;
	return letter <= '9' ? letter - '0' : tolower(letter) - 'a' + 10;
}

bool take_text(const char **at, const char *text)
{
	if (strncmp(*at, text, strlen(text)))
		return false;
	*at += strlen(text);
	return true;
}

bool take_hex(const char **at, uint64_t *number)
{
	const char *next = *at;

	for (*number = 0; hex_digit(*next) >= 0; next++) {
		if (*number >> 60)
			return false;
		*number = *number << 4 | hex_digit(*next);
	}
	if (next == *at)
		return false;
	*at = next;
	return true;
}

bool take_field(const char **at, uint64_t *number, char separator)
{
	const char *next = *at;

	if (!take_hex(&next, number) || *next != separator)
		return false;
	*at = next + !!separator;
	return true;
}

bool is_hex(const char *text, size_t length)
{
	while (length && hex_digit(*text++) >= 0)
		length--;
	return !length;
}

bool take_bytes(const char **at, void *bytes, size_t count)
{
	if (!is_hex(*at, 2 * count))
		return false;
	for (uint8_t *to = bytes; count--; *at += 2)
		*to++ = hex_digit((*at)[0]) << 4 | hex_digit((*at)[1]);
	return true;
}

void put_hex(FILE *to, const void *bytes, size_t size)
{
	for (const uint8_t *at = bytes; size--; at++) {
		putc_unlocked("0123456789abcdef"[*at >> 4], to);
		putc_unlocked("0123456789abcdef"[*at & 15], to);
	}
}
