// SPDX-License-Identifier: MIT
/* Works out what a whole message of another writer's holds. */
#include "message.h"

void message_set_content(struct message *message, const uint8_t *bytes, size_t size)
{
	if (looks_like_text(bytes, size)) {
		message->event.type = STMDECODE_TEXT;
		event_set_text(&message->event, bytes, size - !bytes[size - 1]);
	} else {
		message->event.type = STMDECODE_BUFFER;
		event_set_data(&message->event, bytes, size);
	}
}

enum stmdecode_protocol message_interpret(struct stmdecode *d, struct message *message,
					  enum stmdecode_protocol habitual)
{
	if ((ost_is_header(message->first) || ost_is_odd_header(message->first)) &&
	    allows_protocol(d, STMDECODE_PROTOCOL_OST)) {
		ost_read(message);
		return STMDECODE_PROTOCOL_OST;
	}
	message->certain = d->options.protocol || habitual == STMDECODE_PROTOCOL_SYST;
	if (allows_protocol(d, STMDECODE_PROTOCOL_SYST) && syst_read(d, message))
		return STMDECODE_PROTOCOL_SYST;
	message_set_content(message, message->bytes, message->size);
	return STMDECODE_PROTOCOL_BASIC;
}
