// SPDX-License-Identifier: MIT
/* Qualcomm's OST: a marked header, perhaps a prefix about the writer, the bytes, and a flag. */
#include "message.h"

#define OST_PREFIX_MAGIC 0x5953

struct ost_prefix {
	uint16_t version;
	uint16_t magic;
	uint32_t cpu;
	uint64_t sched_clock;
	uint64_t tgid;
};

void ost_read(struct message *message)
{
	const uint8_t *body = message->bytes + 4;
	size_t size = message->size - 4;
	bool usual = ost_is_header(message->first);

	message_add_string(message, "protocol", "ost");
	message_add_number(message, "entity", STMDECODE_FIELD_UNSIGNED,
			   usual ? message->bytes[2] : message->bytes[0] & ~OST_START);
	if (size >= sizeof(struct ost_prefix) &&
	    LOAD_MEMBER(body, ost_prefix, magic) == OST_PREFIX_MAGIC) {
		message->event.cpu = LOAD_MEMBER(body, ost_prefix, cpu) & UINT16_MAX;
		message_add_number(message, "sched_clock", STMDECODE_FIELD_UNSIGNED,
				   LOAD_MEMBER(body, ost_prefix, sched_clock));
		message_add_number(message, "tgid", STMDECODE_FIELD_UNSIGNED,
				   LOAD_MEMBER(body, ost_prefix, tgid));
		body += sizeof(struct ost_prefix);
		size -= sizeof(struct ost_prefix);
	}
	message_set_content(message, body, size);
}
