/* SPDX-License-Identifier: MIT */
/* The messages of other writers, and the protocols that read them. */
#ifndef STMDECODE_MESSAGE_H
#define STMDECODE_MESSAGE_H

#include "digits.h"
#include "events.h"
#include "is_text.h"

#define MESSAGE_FIELDS 16
#define MESSAGE_NAME 240 /* a field shows this much of a name in the collateral */

struct message {
	const uint8_t *bytes;
	size_t size;
	const struct stmdecode_packet *first;
	uint8_t *guid; /* kept for the channel's next message */
	bool certain; /* the user or the channel's earlier messages say that it is this protocol's */

	/* What a protocol makes of it. */
	struct stmdecode_event event;
	struct stmdecode_field fields[MESSAGE_FIELDS];
	char strings[3][MESSAGE_NAME + 1 + DIGITS_ROOM];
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

#define ADDRESS_CHANNEL 0xffff
#define MASTER_STRIDE (ADDRESS_SLOTS * 3 / 8 + 57)

/* Its channel and master, in one load. */
static inline uint32_t address_of(const struct stmdecode_packet *packet)
{
	return load_le((const char *)packet + offsetof(struct stmdecode_packet, channel), 4);
}

/* A master's ports lie side by side, and far from those of the next master. */
static inline size_t address_slot(uint32_t address)
{
	const uint32_t slot = UINT32_MAX / ADDRESS_SLOTS + 1;

	/* The channel plus the master times the stride, nearly, in one multiplication. */
	return address * (slot + MASTER_STRIDE * (slot >> 16)) / slot;
}

/* A writer on one of our CPUs changes master when it migrates. */
static inline uint64_t writer_key(const struct stmdecode *d, const struct stmdecode_packet *packet)
{
	return is_our_master(&d->layout, packet->master) ? 1ULL << 32 | packet->channel :
							   address_of(packet);
}

/* A 32-bit STM stamps both halves of an 8-byte store. */
static inline bool is_second_half(const struct stmdecode_packet *first,
				  const struct stmdecode_packet *second)
{
	return !((first->type ^ STMDECODE_D32TS) | (second->type ^ STMDECODE_D32TS));
}

/*
 * Whether the end of a message follows @first within @reach packets of the queue. If not, the
 * writer sends only values up to the position in @values_until.
 */
bool begins_message(struct stmdecode *d, const struct stmdecode_packet *first, size_t reach,
		    uint64_t *values_until);

static inline bool allows_protocol(const struct stmdecode *d, enum stmdecode_protocol protocol)
{
	return !d->options.protocol || d->options.protocol == protocol;
}

/* Makes the event text or a buffer, whichever these bytes look like. */
void message_set_content(struct message *message, const uint8_t *bytes, size_t size);
/* Completes the event. Returns the message's protocol; @habitual is that of the one before. */
enum stmdecode_protocol message_interpret(struct stmdecode *d, struct message *message,
					  enum stmdecode_protocol habitual);

/* Returns false, and leaves the event alone, for a message that is not SyS-T's. */
bool syst_read(struct stmdecode *d, struct message *message);
/* Whether a marked packet may be a whole SyS-T message. */
bool syst_is_short(const struct stmdecode_packet *packet);

#define OST_START 0x10
#define OST_VERSION 0x10

/* These two test the value first: it rarely matches, whereas the type follows no pattern. */
static inline bool ost_is_header(const struct stmdecode_packet *packet)
{
	return unlikely((uint16_t)packet->value == (OST_VERSION << 8 | OST_START)) &&
	       packet->type == STMDECODE_D32M;
}

/*
 * One driver's variant, which many a plain value resembles. It has the version in the last
 * byte, and the entity added to the first.
 */
static inline bool ost_is_odd_header(const struct stmdecode_packet *packet)
{
	return unlikely(packet->value >> 24 == OST_VERSION) && packet->value & OST_START &&
	       packet->type == STMDECODE_D32M;
}

/* For a message that begins with either header. */
void ost_read(struct message *message);

#endif
