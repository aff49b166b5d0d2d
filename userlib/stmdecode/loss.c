// SPDX-License-Identifier: MIT
/* Words each gap, and says whom it may affect. */
#include "events.h"
#include "told.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define VICTIMS_IN_TEXT 8
#define MAX_TOLD_LOSSES 65536
#define V1_UNCOUNTED 0xff

struct sentence {
	char text[1024];
	size_t size;
};

struct wording {
	const char *cause;
	const char *text;
};

static const struct wording break_wordings[STMDECODE_BREAKS] = {
	[STMDECODE_BREAK_UNSYNCED] = { "unsynced", "no sync yet" },
	[STMDECODE_BREAK_BAD_PACKET] = { "damaged", "an invalid or unknown packet" },
	[STMDECODE_BREAK_CUT_PACKET] = { "truncated", "the capture ends within a packet" },
	[STMDECODE_BREAK_BAD_FRAME] = { "damaged", "a broken frame" },
	[STMDECODE_BREAK_WRAPPED] = { "wrapped", "the buffer wrapped, losing its oldest data" },
	[STMDECODE_BREAK_SLOW_READER] = { "slow_reader", "the recorder did not keep up" },
	[STMDECODE_BREAK_RING] = { "ring", "a flight recording keeps only its newest data" },
	[STMDECODE_BREAK_RECORDER] = { "recorder", "the recorder left a gap" },
	[STMDECODE_BREAK_CUT_FILE] = { "truncated", "the file was cut short" },
	[STMDECODE_BREAK_BAD_FILE] = { "damaged", "the file is damaged" },
};

static const struct wording wordings[] = {
	[LOSS_OVERFLOW] = { "overflow", "the STM overflowed" },
	[LOSS_BROKEN_RECORD] = { "broken_record", "part of a record is missing" },
	[LOSS_CUT_BY_START] = { "cut_by_start", "a record began before the capture" },
	[LOSS_CUT_BY_STOP] = { "cut_by_stop", "a record was still open when tracing stopped" },
	[LOSS_UNFINISHED] = { "unfinished", "the writer left a record unfinished" },
	[LOSS_SUSPEND] = { "suspend", "the system was suspended" },
	[LOSS_LIMIT] = { "limit", "the decoder reached a limit" },
};

static __printf(2, 3) void say(struct sentence *sentence, const char *format, ...)
{
	size_t room = sizeof(sentence->text) - sentence->size;
	va_list arguments;
	size_t length;

	va_start(arguments, format);
	length = vsnprintf(sentence->text + sentence->size, room, format, arguments);
	va_end(arguments);
	sentence->size += MIN(length, room - 1);
}

static void say_count(struct sentence *sentence, const char *before, uint64_t count,
		      const char *noun, const char *after)
{
	if (count)
		say(sentence, "%s%" PRIu64 " %s%s%s", before, count, noun, count == 1 ? "" : "s",
		    after);
}

static void say_break(struct sentence *sentence, const struct stmdecode_packet *packet)
{
	say(sentence, "%s, at byte %" PRIu64 " of the STM's stream",
	    break_wordings[packet->channel].text, packet->timestamp);
	say_count(sentence, ": ", packet->value, "byte", " lost");
}

int stmdecode_describe_break(char *text, size_t size, const struct stmdecode_packet *packet)
{
	struct sentence sentence = { 0 };

	if (packet->type == STMDECODE_BREAK && packet->channel < STMDECODE_BREAKS)
		say_break(&sentence, packet);
	return snprintf(text, size, "%s", sentence.text);
}

static void find_victims(struct stmdecode *d)
{
	struct losses *losses = &d->losses;

	losses->victim_count = 0;
	losses->victims_known = true;
	for (uint32_t number = d->layout.first_channel; number < d->layout.channels; number++) {
		const struct channel *channel = &d->channels[number];

		if (!channel->owner || channel->owner->kind == STM_TRACE_OWNER_DRIVER ||
		    !channel_is_lossy(d, channel))
			continue;
		if (losses->victim_count < MAX_NAMED_VICTIMS)
			losses->victims[losses->victim_count] = &channel->owner->writer.shown;
		losses->victim_count++;
	}
}

static void say_victims(struct sentence *sentence, const struct losses *losses)
{
	size_t named = 0;

	/* The kernel's channels are always there, so programs come first. */
	for (int kernel = 0; kernel <= 1; kernel++) {
		for (size_t i = 0; i < MIN(losses->victim_count, MAX_NAMED_VICTIMS); i++) {
			const struct stmdecode_writer *victim = losses->victims[i];

			if ((victim->kind != STMDECODE_WRITER_USER) == kernel &&
			    named < VICTIMS_IN_TEXT)
				say(sentence, "%s%s%s%s", named++ ? ", " : "; may affect ",
				    victim->label, victim->stream[0] ? " " : "", victim->stream);
		}
	}
	if (named < losses->victim_count)
		say(sentence, " and %zu more", losses->victim_count - named);
	if (!named)
		say(sentence, "; no known writer of stmtrace's is lossy");
}

static void say_overflow(struct stmdecode *d, struct sentence *sentence,
			 struct stmdecode_loss *loss)
{
	const struct pending_loss *pending = &d->losses.pending;

	if (pending->reports > 1)
		say(sentence, " %" PRIu64 " times", pending->reports);
	say_count(sentence, pending->stores_unknown ? ", dropping at least " : ", dropping ",
		  pending->stores, "store", "");
	if (pending->ours) {
		say_victims(sentence, &d->losses);
		loss->writers = d->losses.victims;
		loss->writer_count = MIN(d->losses.victim_count, MAX_NAMED_VICTIMS);
	}
	if (pending->hardware)
		say(sentence, "; hardware events are missing");
	if (pending->any_master)
		say(sentence, "; may affect any master");
	else if (pending->foreign)
		say(sentence, "; may affect master %u", pending->foreign_master);
}

static void deliver(struct stmdecode *d, struct stmdecode_event *event,
		    const struct stmdecode_loss *loss, const struct sentence *sentence)
{
	event->type = STMDECODE_LOSS;
	event->loss = loss;
	event->channel = event->writer && event->writer->channel != STMDECODE_NONE ?
				 event->writer->channel :
				 d->layout.driver_channel;
	event_set_text(event, sentence->text, sentence->size);
	d->options.event(d->options.context, event);
}

static void deliver_pending(struct stmdecode *d)
{
	struct pending_loss *pending = &d->losses.pending;
	const struct wording *wording = pending->cause == LOSS_BREAK ?
						&break_wordings[pending->packet.channel] :
						&wordings[pending->cause];
	struct stmdecode_loss loss = { wording->cause, pending->records, pending->bytes, NULL, 0 };
	struct stmdecode_event event = blank_event;
	struct sentence sentence;

	sentence.size = 0;
	if (pending->cause == LOSS_BREAK) {
		pending->packet.value = pending->bytes;
		say_break(&sentence, &pending->packet);
	} else {
		say(&sentence, "%s", wording->text);
	}
	if (pending->cause == LOSS_OVERFLOW) {
		say_overflow(d, &sentence, &loss);
		loss.count = pending->stores_unknown ? 0 : pending->stores;
	}
	if (pending->detail)
		say(&sentence, ": %s", pending->detail);
	if (pending->writer) {
		event.writer = &pending->writer->shown;
		say(&sentence, ", by %s", event.writer->label);
		say_count(&sentence, "; ", pending->bytes, "byte", " dropped");
	}
	if (!pending->writer || pending->records > 1)
		say_count(&sentence, "; ", pending->records, "record", " broken");

	/* A gap at the very start has no time of its own. */
	event.time = pending->time ?: d->now;
	event.flags = event.time ? d->time_flags : 0;
	*pending = (struct pending_loss){ 0 };
	deliver(d, &event, &loss, &sentence);
}

static void deliver_told(struct stmdecode *d, const struct told_loss *told)
{
	struct stmdecode_loss loss = { .cause = "source", .count = told->count };
	struct stmdecode_writer writer;
	struct stmdecode_event event = blank_event;
	struct sentence sentence = { 0 };

	if (told->cause == STM_TRACE_LOSS_NO_CHANNEL) {
		loss.cause = "no_channel";
		writer = writer_blank(&d->dictionary, STMDECODE_WRITER_USER);
		writer.pid = told->pid & INT32_MAX;
		writer.tid = told->tid & INT32_MAX;
		memcpy(writer.comm, told->name, sizeof(told->name));
		writer_label_thread(&writer);
		event.writer = &writer;
		say(&sentence, "%s got no channel, so its events are missing", writer.label);
	} else {
		event.name = told->name;
		say(&sentence, "the source %s missed ", told->name);
		say_count(&sentence, "", told->count, "event", "");
		say(&sentence, "%s", told->count ? "" : "events");
	}
	event.time = MAX(told->time, d->losses.earliest);
	event.flags = STMDECODE_HAS_TIME;
	deliver(d, &event, &loss, &sentence);
}

void loss_deliver(struct stmdecode *d, uint64_t time)
{
	struct losses *losses = &d->losses;
	const struct told_loss *told;

	if (losses->pending.cause) {
		losses->earliest = MAX(losses->earliest, losses->pending.time ?: d->now);
		deliver_pending(d);
	}
	/* Their times are on the boot clock, which only a recording's events share. */
	if (time != UINT64_MAX && (!d->layout.known || !(d->time_flags & STMDECODE_HAS_TIME))) {
		losses->due = losses->told.size ? 0 : UINT64_MAX;
		return;
	}
	while ((told = told_earliest(&losses->told)) && told->time <= time) {
		deliver_told(d, told);
		told_remove_earliest(&losses->told);
	}
	losses->due = told ? told->time : UINT64_MAX;
}

void loss_add_told(struct stmdecode *d, const uint8_t *payload)
{
	uint32_t serial = LOAD_MEMBER(payload, stm_trace_loss, serial);
	struct losses *losses = &d->losses;
	struct told_loss told = {
		.time = LOAD_MEMBER(payload, stm_trace_loss, boot_ns) & INT64_MAX,
		.count = LOAD_MEMBER(payload, stm_trace_loss, count),
		.serial = serial,
		.cause = LOAD_MEMBER(payload, stm_trace_loss, cause),
		.pid = LOAD_MEMBER(payload, stm_trace_loss, pid),
		.tid = LOAD_MEMBER(payload, stm_trace_loss, tid),
	};

	if (map_get(&d->dictionary.losses, serial))
		return;
	memcpy(told.name, payload + offsetof(struct stm_trace_loss, name), STM_TRACE_NAME_SIZE);
	if (losses->told.size >= MAX_TOLD_LOSSES * sizeof(told) ||
	    !dictionary_add_entry(&d->dictionary, &d->dictionary.losses, serial, 1) ||
	    !told_add(&losses->told, &told))
		d->dictionary.full = true;
	losses->earliest = MAX(losses->earliest, d->now);
	losses->due = 0;
}

static struct pending_loss *begin_loss(struct stmdecode *d, enum loss_cause cause,
				       const struct stmdecode_packet *packet)
{
	struct pending_loss *pending = &d->losses.pending;

	if (packet->type != STMDECODE_BREAK && packet->flags & STMDECODE_PACKET_TIMED)
		d->now = time_of(d, packet->timestamp);
	loss_deliver(d, d->now);
	*pending = (struct pending_loss){ .cause = cause, .packet = *packet, .time = d->now };
	d->losses.due = 0;
	return pending;
}

void loss_note_overflow(struct stmdecode *d, const struct stmdecode_packet *packet)
{
	struct pending_loss *pending = &d->losses.pending;
	/* Of the overflow packets, only STPv1's is taken to hold a count. */
	bool counted = d->summary.encoding == STMDECODE_STPV1;

	if (pending->cause != LOSS_OVERFLOW)
		begin_loss(d, LOSS_OVERFLOW, packet);
	pending->reports++;
	pending->stores += counted ? packet->value : 0;
	pending->stores_unknown |= !counted || !packet->value || packet->value == V1_UNCOUNTED;

	if (packet->type == STMDECODE_GERR) {
		pending->any_master = true;
		pending->ours |= d->layout.known;
	} else if (is_our_master(&d->layout, packet->master)) {
		pending->ours = true;
	} else if (is_hw_event(&d->layout, packet)) {
		pending->hardware = true;
	} else {
		pending->any_master |=
			pending->foreign && pending->foreign_master != packet->master;
		pending->foreign = true;
		pending->foreign_master = packet->master;
	}
	if (pending->ours && !d->losses.victims_known)
		find_victims(d);
}

void loss_note_break(struct stmdecode *d, const struct stmdecode_packet *packet)
{
	struct pending_loss *pending = &d->losses.pending;

	/* The wait for a sync belongs to the break before it, and a barrier to a recorded wrap. */
	if (pending->cause != LOSS_BREAK || (packet->channel != STMDECODE_BREAK_UNSYNCED &&
					     packet->channel != pending->packet.channel &&
					     packet->channel != STMDECODE_BREAK_WRAPPED))
		begin_loss(d, LOSS_BREAK, packet);
	pending->bytes += packet->value;
}

void loss_note(struct stmdecode *d, enum loss_cause cause, const struct stmdecode_packet *packet,
	       struct channel *channel, size_t bytes)
{
	struct pending_loss *pending = &d->losses.pending;
	struct writer *writer = channel ? writer_of(d, channel) : NULL;

	/* A record that a gap broke is part of that gap, if no event has come between. */
	if ((cause == LOSS_BROKEN_RECORD || cause == LOSS_CUT_BY_START) &&
	    (pending->cause == LOSS_OVERFLOW || pending->cause == LOSS_BREAK)) {
		pending->records++;
		return;
	}
	if (pending->cause != cause || pending->writer != writer)
		begin_loss(d, cause, packet);
	pending->writer = writer;
	pending->records += !!channel;
	pending->bytes += bytes;
}

void loss_note_limit(struct stmdecode *d, const struct stmdecode_packet *packet, const char *detail)
{
	if (d->losses.pending.detail != detail)
		begin_loss(d, LOSS_LIMIT, packet)->detail = detail;
}
