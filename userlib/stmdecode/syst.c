// SPDX-License-Identifier: MIT
/* MIPI SyS-T messages. Names of types and severities are those of MIPI's reference printer. */
#include "collateral.h"
#include "crc32c.h"
#include "digits.h"
#include "message.h"

#define HAS_LOCATION 0x100
#define HAS_LENGTH 0x200
#define HAS_CRC 0x400
#define HAS_TIMESTAMP 0x800
#define HAS_GUID 0x800000
#define RESERVED 0xc0000080
#define TYPE(header) ((header)&0xf)
#define SEVERITY(header) ((header) >> 4 & 0x7)
#define ORIGIN(header) ((header) >> 12 & 0x7ff)
#define SUBTYPE(header) ((header) >> 24 & 0x3f)

#define MAX_BUILDS 4096
#define MAX_KEPT_FORMAT 160 /* longer ones share a slot, which bounds the memory */

enum {
	BUILD,
	SHORT32,
	STRING,
	CATALOG,
	RAW = 6,
	SHORT64,
	CLOCK,
	SBD
};
enum {
	BUILD_COMPACT32,
	BUILD_COMPACT64,
	BUILD_LONG
};
enum {
	PRINTF32 = 11,
	PRINTF64
};
enum {
	CATALOG_ID64 = 2,
	CATALOG_PACKED64 = 4
};
enum {
	LOCATION_WIDE = 1,
	LOCATION_ADDRESS = 2
};
enum {
	GUID_TEXT,
	LOCATION_TEXT,
	KIND_TEXT
};

struct syst {
	struct stmdecode *d;
	struct message *message;
	uint32_t header;
	const uint8_t *at, *end; /* what is unread, short of the CRC */
	uint8_t guid[GUID_SIZE];
	const uint8_t *location;
	uint64_t timestamp;
	bool crc_matches;
	const struct collateral_client *client;
	const struct collateral_entry *entry;
	const char *origin;
	const char *status;
};

static const char *const kinds[SBD + 1][PRINTF64 + 1] = {
	[BUILD] = { "BUILD:COMPACT32", "BUILD:COMPACT64", "BUILD:LONG" },
	[STRING] = { [1] = "STRING:GENERIC",
		     [2] = "STRING:ENTER",
		     [3] = "STRING:EXIT",
		     [5] = "STRING:INVPARAM",
		     [7] = "STRING:ASSERT",
		     [PRINTF32] = "STRING:PRINTF32",
		     [PRINTF64] = "STRING:PRINTF64" },
	[CATALOG] = { [1] = "CATALOG:ID32P32",
		      [2] = "CATALOG:ID64P32",
		      [5] = "CATALOG:ID32P64",
		      [6] = "CATALOG:ID64P64" },
	[CLOCK] = { [1] = "CLOCK:SYNC" },
};

static const char *kind_of(uint32_t header)
{
	if (TYPE(header) == RAW || TYPE(header) == SBD)
		return TYPE(header) == RAW ? "RAW" : "SBD";
	if (TYPE(header) >= ARRAY_SIZE(kinds) || SUBTYPE(header) >= ARRAY_SIZE(*kinds))
		return NULL;
	return kinds[TYPE(header)][SUBTYPE(header)];
}

/* Returns the next @size bytes, or NULL. */
static const uint8_t *take(struct syst *s, size_t size)
{
	if ((size_t)(s->end - s->at) < size)
		return NULL;
	s->at += size;
	return s->at - size;
}

static bool take_number(struct syst *s, size_t size, uint64_t *number)
{
	const uint8_t *bytes = take(s, size);

	*number = bytes ? load_le(bytes, size) : 0;
	return bytes;
}

/* Reads all but the payload. */
static bool open_envelope(struct syst *s)
{
	const uint8_t *start = s->message->bytes;
	uint64_t length = 0;

	if (s->header & HAS_GUID) {
		if (!take(s, GUID_SIZE))
			return false;
		memcpy(s->guid, s->at - GUID_SIZE, GUID_SIZE);
	} else {
		s->guid[7] = ORIGIN(s->header) >> 4; /* how collateral spells a module */
	}
	if (s->header & HAS_LOCATION) {
		s->location = take(s, 1);
		if (!s->location || *s->location > 3 ||
		    !take(s, *s->location & LOCATION_WIDE ? 8 : 4))
			return false;
	}
	if ((s->header & HAS_LENGTH && !take_number(s, 2, &length)) ||
	    (s->header & HAS_TIMESTAMP && !take_number(s, 8, &s->timestamp)))
		return false;
	if (s->header & HAS_CRC) {
		if (s->end - s->at < 4)
			return false;
		s->end -= 4;
		s->crc_matches = crc32c(start, s->end - start) == load_le(s->end, 4);
	}
	return !(s->header & HAS_LENGTH) || length == (size_t)(s->end - s->at);
}

/* Any four bytes may look like a header, so something else must speak for it. */
static bool is_convincing(const struct syst *s)
{
	size_t size = s->end - s->at;

	if (s->message->certain || s->crc_matches)
		return true;
	if (looks_like_text(s->message->bytes, s->message->size))
		return false;
	if (TYPE(s->header) == STRING)
		return looks_like_text(s->at, strnlen((const char *)s->at, size));
	if (TYPE(s->header) == CLOCK)
		return size == 16;
	/* SBD is what Linux wraps ftrace's records in. */
	return s->header & HAS_LENGTH || s->client ||
	       (s->header & HAS_GUID && TYPE(s->header) != RAW);
}

static uint64_t build_key(const struct syst *s)
{
	return load_le(s->guid, 8) * 0x9e3779b97f4a7c15 + load_le(s->guid + 8, 8);
}

static void find_client(struct syst *s)
{
	s->client = collateral_client(s->d->options.collateral, s->guid,
				      map_get(&s->d->foreigners.builds, build_key(s)), &s->origin);
}

static void show_bytes(struct syst *s, const char *status)
{
	s->status = status;
	s->message->event.type = STMDECODE_BUFFER;
	event_set_data(&s->message->event, s->at, s->end - s->at);
}

/* A program sends the same few formats again and again. Returns NULL if it cannot be printed. */
static const struct format *recall_format(struct stmdecode *d, const char *text)
{
	size_t length = strlen(text), size;
	size_t slot = length > MAX_KEPT_FORMAT ?
			      KEPT_FORMATS :
			      crc32c((const uint8_t *)text, length) % KEPT_FORMATS;
	struct buffer *room = &d->foreigners.formats[slot];
	struct format *format = (struct format *)room->bytes;

	if (room->size && !strcmp(format->text, text))
		return format;
	room->size = 0;
	size = format_size(text);
	if (!decoder_has_memory(d, buffer_reserve(room, size + length + 1)))
		return NULL;
	format = (struct format *)room->bytes;
	if (!format_compile(format, strcpy((char *)room->bytes + size, text), false))
		return NULL;
	room->size = size + length + 1;
	return format;
}

static void show_log(struct syst *s, const char *text, bool packed64)
{
	const struct format *format = recall_format(s->d, text);
	struct packing packing = { packed64 ? 8 : 4, 8, true };
	struct arguments arguments;

	if (!format || format_unpack(format, &packing, s->at, s->end - s->at, &arguments) < 0) {
		s->message->event.name = text;
		show_bytes(s, "the payload does not fit");
		return;
	}
	s->message->event.type = STMDECODE_LOG;
	event_set_text(&s->message->event, s->d->text,
		       format_print(s->d->text, format, &arguments));
}

static void read_string(struct syst *s)
{
	const char *text = (const char *)s->at;
	size_t length = strnlen(text, s->end - s->at);

	if (SUBTYPE(s->header) >= PRINTF32 && take(s, length + 1)) {
		show_log(s, text, SUBTYPE(s->header) == PRINTF64);
		return;
	}
	/* Linux sends whatever was written, with no NUL. */
	if (s->at + length + 1 < s->end) {
		show_bytes(s, NULL);
		return;
	}
	s->message->event.type = STMDECODE_TEXT;
	event_set_text(&s->message->event, text, length);
}

static void read_catalog(struct syst *s)
{
	bool id64 = SUBTYPE(s->header) & CATALOG_ID64;
	uint64_t id;

	if (!take_number(s, id64 ? 8 : 4, &id)) {
		show_bytes(s, "too short");
		return;
	}
	message_add_number(s->message, "catalog_id", STMDECODE_FIELD_HEX, id);
	s->entry =
		collateral_find(s->client, id64 ? COLLATERAL_CATALOG64 : COLLATERAL_CATALOG32, id);
	if (s->entry)
		show_log(s, s->entry->text, SUBTYPE(s->header) & CATALOG_PACKED64);
	else
		show_bytes(s, "not in the collateral");
}

static void show_build(struct syst *s, uint64_t id)
{
	struct map *builds = &s->d->foreigners.builds;
	uint64_t *known = map_get(builds, build_key(s));
	char *end = put_hex(stpcpy(s->d->text, "0x"), id, 16);

	if (!known && builds->count < MAX_BUILDS) {
		known = map_add(builds, build_key(s), sizeof(*known));
		decoder_has_memory(s->d, known);
	}
	if (known)
		*known = id;
	find_client(s);
	if (s->at < s->end && *s->at)
		end = mempcpy(stpcpy(end, " "), s->at,
			      strnlen((const char *)s->at, MIN(s->end - s->at, PRINTF_MAX_TEXT)));
	s->message->event.type = STMDECODE_TEXT;
	event_set_text(&s->message->event, s->d->text, end - s->d->text);
}

static void read_payload(struct syst *s)
{
	uint64_t number;

	if (s->header & HAS_CRC && !s->crc_matches) {
		show_bytes(s, "bad CRC");
	} else if (TYPE(s->header) == STRING) {
		read_string(s);
	} else if (TYPE(s->header) == CATALOG) {
		read_catalog(s);
	} else if (TYPE(s->header) == BUILD && take_number(s, 8, &number)) {
		show_build(s, number);
	} else if (TYPE(s->header) == CLOCK && s->end - s->at == 16) {
		s->message->event.type = STMDECODE_INSTANT;
		s->message->event.name = "clock sync";
		message_add_number(s->message, "clock", STMDECODE_FIELD_UNSIGNED,
				   load_le(s->at, 8));
		message_add_number(s->message, "hz", STMDECODE_FIELD_UNSIGNED,
				   load_le(s->at + 8, 8));
	} else {
		show_bytes(s, NULL);
	}
}

static char *put_name(char *at, const struct collateral_entry *entry, uint32_t number)
{
	return entry ? mempcpy(at, entry->text, strnlen(entry->text, MESSAGE_NAME)) :
		       put_decimal(at, number);
}

static void add_location(struct syst *s)
{
	char *text = s->message->strings[LOCATION_TEXT], *at;
	size_t half = s->location && *s->location & LOCATION_WIDE ? 4 : 2;
	uint32_t file, line;

	if (s->location && *s->location & LOCATION_ADDRESS) {
		message_add_number(s->message, "address", STMDECODE_FIELD_HEX,
				   load_le(s->location + 1, 2 * half));
		return;
	}
	if (!s->location && !(s->entry && s->entry->located))
		return;
	file = s->location ? load_le(s->location + 1, half) : s->entry->file;
	line = s->location ? load_le(s->location + 1 + half, half) : s->entry->line;
	at = put_name(text, collateral_find(s->client, COLLATERAL_FILES, file), file);
	*at++ = ':';
	*put_decimal(at, line) = 0;
	message_add_string(s->message, "location", text);
}

static char hex_digit(uint8_t nibble)
{
	return nibble + (nibble < 10 ? '0' : 'a' - 10);
}

static const char *spell_guid(char *text, const uint8_t *guid)
{
	char digits[2 * GUID_SIZE], *at;

	for (int i = 0; i < GUID_SIZE; i++) {
		digits[2 * i] = hex_digit(guid[i] >> 4);
		digits[2 * i + 1] = hex_digit(guid[i] & 0xf);
	}
	at = stpcpy(mempcpy(text, digits, 8), "-");
	at = stpcpy(mempcpy(at, digits + 8, 4), "-");
	at = stpcpy(mempcpy(at, digits + 12, 4), "-");
	at = stpcpy(mempcpy(at, digits + 16, 4), "-");
	strcpy(mempcpy(at, digits + 20, 12), "");
	return text;
}

static void add_origin(struct syst *s)
{
	const struct collateral_entry *module;

	if (s->header & HAS_GUID) {
		message_add_string(s->message, "origin",
				   s->origin ?:
					       spell_guid(s->message->strings[GUID_TEXT], s->guid));
		message_add_number(s->message, "unit", STMDECODE_FIELD_UNSIGNED, ORIGIN(s->header));
		return;
	}
	module = collateral_find(s->client, COLLATERAL_MODULES, ORIGIN(s->header) >> 4);
	if (module || s->origin)
		message_add_string(s->message, "origin", module ? module->text : s->origin);
	message_add_number(s->message, "module", STMDECODE_FIELD_UNSIGNED, ORIGIN(s->header) >> 4);
	message_add_number(s->message, "unit", STMDECODE_FIELD_UNSIGNED, ORIGIN(s->header) & 0xf);
}

static void add_kind(struct syst *s)
{
	static const char *const severities[] = { "MAX",  "FATAL", "ERROR", "WARNING",
						  "INFO", "USER1", "USER2", "DEBUG" };
	char *text = s->message->strings[KIND_TEXT];
	unsigned int subtype = SUBTYPE(s->header);

	if (TYPE(s->header) == RAW)
		*put_name(stpcpy(text, "RAW:"),
			  collateral_find(s->client, COLLATERAL_WRITES, subtype), subtype) = 0;
	message_add_string(s->message, "kind", TYPE(s->header) == RAW ? text : kind_of(s->header));
	message_add_string(s->message, "severity", severities[SEVERITY(s->header)]);
}

bool syst_is_short(const struct stmdecode_packet *packet)
{
	uint32_t header = packet->value;

	if (packet->size < 4)
		return false;
	if (TYPE(header) == BUILD)
		return SUBTYPE(header) == (packet->size == 4 ? BUILD_COMPACT32 : BUILD_COMPACT64);
	return TYPE(header) == (packet->size == 4 ? SHORT32 : SHORT64);
}

/* A short message has no origin, so its catalog is that of the channel's last message. */
static void read_short(struct syst *s, const struct stmdecode_packet *packet)
{
	enum collateral_table table = packet->size == 4 ? COLLATERAL_SHORT32 : COLLATERAL_SHORT64;
	uint64_t value = packet->value >> 4;
	uint8_t argument[8];

	memcpy(s->guid, s->message->guid, GUID_SIZE);
	s->at = s->end;
	if (TYPE(s->header) == BUILD) {
		message_add_string(s->message, "kind", kind_of(s->header));
		show_build(s, (value & 0xfffff) | packet->value >> 30 << 20);
		return;
	}
	message_add_string(s->message, "kind", packet->size == 4 ? "SHORT32" : "SHORT64");
	find_client(s);
	s->entry = collateral_find(s->client, table, value);
	if (!s->entry) {
		s->message->event.type = STMDECODE_VALUE;
		event_set_value(&s->message->event, value, packet->size);
		return;
	}
	/* The format is given the bits that did not select it. */
	store_le(argument, value & ~s->entry->mask, sizeof(argument));
	s->at = argument;
	s->end = argument + sizeof(argument);
	show_log(s, s->entry->text, packet->size == 8);
	if (s->status)
		event_set_data(&s->message->event, s->message->bytes, s->message->size);
}

static bool read_normal(struct syst *s)
{
	struct message *message = s->message;

	if (s->header & RESERVED || !kind_of(s->header) || !open_envelope(s))
		return false;
	find_client(s);
	if (!is_convincing(s))
		return false;
	memcpy(message->guid, s->guid, GUID_SIZE);
	add_kind(s);
	read_payload(s);
	add_origin(s);
	add_location(s);
	if (s->header & HAS_TIMESTAMP)
		message_add_number(message, "timestamp", STMDECODE_FIELD_UNSIGNED, s->timestamp);
	if (s->header & HAS_CRC)
		message_add_number(message, "crc", STMDECODE_FIELD_HEX, load_le(s->end, 4));
	return true;
}

static noinline bool read_either(struct stmdecode *d, struct message *message)
{
	const struct stmdecode_packet *first = message->first;
	struct syst s = {
		.d = d,
		.message = message,
		.header = first->value,
		.at = message->bytes + MIN(message->size, 4),
		.end = message->bytes + message->size,
	};

	if (first->flags & STMDECODE_PACKET_MARKED && syst_is_short(first) &&
	    message->size == first->size)
		read_short(&s, first);
	else if (first->size != 4 || !read_normal(&s))
		return false;
	message_add_string(message, "protocol", "sys-t");
	message_add_number(message, "length", STMDECODE_FIELD_UNSIGNED, message->size);
	if (s.status)
		message_add_string(message, "status", s.status);
	return true;
}

bool syst_read(struct stmdecode *d, struct message *message)
{
	const struct stmdecode_packet *first = message->first;
	bool may_be_normal = !((first->size ^ 4) | (first->value & RESERVED));

	/* One branch turns away nearly all other messages. */
	return (may_be_normal | (first->flags & STMDECODE_PACKET_MARKED)) &&
	       read_either(d, message);
}
