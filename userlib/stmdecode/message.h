/* SPDX-License-Identifier: MIT */
/* The messages of other writers, and the protocols that read them. */
#ifndef STMDECODE_MESSAGE_H
#define STMDECODE_MESSAGE_H

#include "events.h"

#define MESSAGE_FIELDS 16

struct message {
	const uint8_t *bytes;
	size_t size;
	struct stmdecode_packet first; /* its first packet */
	uint8_t *guid; /* kept for the channel's next message */
	bool certain; /* the user or the channel's earlier messages say that it is this protocol's */

	/* What a protocol makes of it. */
	struct stmdecode_event event;
	struct stmdecode_field fields[MESSAGE_FIELDS];
	char strings[3][256];
};

static inline void message_add_number(struct message *message, const char *name,
				      enum stmdecode_field_kind kind, uint64_t value)
{
	message->fields[message->event.field_count++] =
		(struct stmdecode_field){ name, kind, value, NULL };
}

static inline void message_add_string(struct message *message, const char *name, const char *string)
{
	message->fields[message->event.field_count++] =
		(struct stmdecode_field){ name, STMDECODE_FIELD_STRING, 0, string };
}

/* Whether bytes are text, apart from a NUL at their end. */
bool looks_like_text(const uint8_t *bytes, size_t size);
/* Makes the event text or a buffer, whichever these bytes look like. */
void message_set_content(struct message *message, const uint8_t *bytes, size_t size);

/* These return false, and leave the event alone, for a message that is not theirs. */
bool syst_read(struct stmdecode *d, struct message *message);
bool ost_read(struct stmdecode *d, struct message *message);

/* Whether a marked packet may be a whole SyS-T message, or opens one of OST. */
bool syst_is_short(const struct stmdecode_packet *packet);
bool ost_is_header(const struct stmdecode_packet *packet);
/* One driver's variant, which many a plain value resembles. */
bool ost_is_odd_header(const struct stmdecode_packet *packet);

#endif
