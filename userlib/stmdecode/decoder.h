/* SPDX-License-Identifier: MIT */
/*
 * The decoder's state. Packets (input.h) wait in a queue and are read twice:
 *
 *	as they arrive, by scout.c, for hellos, clocks and names;
 *	as queue.c releases them, by channels.c, which hands stmtrace's records to records.c
 *	and all else to foreign.c.
 */
#ifndef STMDECODE_DECODER_H
#define STMDECODE_DECODER_H

#include "clock.h"
#include "dictionary.h"
#include "input.h"

#define MAX_MASTERS 256
#define MAX_NAMED_VICTIMS 256
#define ADDRESS_SLOTS 8192
#define KEPT_FORMATS 256
#define STACK_SLACK 16
#define FAR_REACH 2048 /* the most packets to look ahead for the end of a foreign message */
#define LINKED_PACKETS (8 * FAR_REACH)

/* Where in the STM's masters and ports a recording's writers are. */
struct layout {
	bool known;
	uint32_t recording;
	uint16_t port_offset;
	uint16_t driver_channel;
	uint16_t hw_event_master;
	uint32_t first_channel;
	uint32_t channels;
	uint8_t device_flags;
	struct {
		bool ours;
		bool foreign; /* it was waited for, and said no hello */
		int cpu; /* or STMDECODE_NONE, if several share the master */
	} masters[MAX_MASTERS];
};

/* A position counts the packets queued since the start of the input. */
struct queue {
	struct stmdecode_packet *packets;
	uint64_t origin; /* the position of packets[0] */
	size_t released, scouted, count;
	size_t vouched; /* up to here, all names are known */
	bool impatient; /* has given up waiting for what is missing */
	bool may_await_hello; /* in the release that is under way */
	bool awaits_hello; /* which stops that release */
};

struct scout {
	struct layout candidate; /* from hellos that no DEVICE record has yet confirmed */
	uint64_t candidate_position;
	struct {
		bool known;
		uint32_t recording;
		uint8_t device[sizeof(struct stm_trace_device_state)];
	} announced; /* in a recording's metadata */
	uint64_t previewed_until;
	bool saw_clock; /* or at least a trailer like that of one */
	uint64_t break_position;
	/* Since the start or the last break. */
	unsigned int hello_rounds, metadata_rounds;
	bool settled; /* no earlier event will gain by what is yet to come */
	size_t credit; /* how many packets it may still look back over */
	struct buffer payload;
};

/* It fits one cache line. */
struct channel {
	struct buffer stack;
	uint64_t epoch; /* of the last gap that has been applied to it */
	struct writer *writer; /* NULL until it is needed */
	struct owner *owner; /* NULL if there is none, or none is known */
	struct owner *last_owner;
	uint8_t flags;
	bool has_stream;
	bool has_source; /* that reads its raw port */
	bool trusted; /* the kernel writes it */
	bool released; /* by the last owner */
	bool owner_in_doubt;
	bool fresh; /* no whole record since its reset */
} __attribute__((__aligned__(CACHE_LINE)));

enum loss_cause {
	LOSS_NONE,
	LOSS_OVERFLOW,
	LOSS_BREAK,
	LOSS_BROKEN_RECORD,
	LOSS_CUT_BY_START,
	LOSS_CUT_BY_STOP,
	LOSS_UNFINISHED,
	LOSS_SUSPEND,
	LOSS_LIMIT,
};

struct losses {
	/* Held back until the next event, so that a run of reports makes one loss. */
	struct pending_loss {
		enum loss_cause cause;
		struct stmdecode_packet packet;
		struct writer *writer;
		uint64_t time;
		uint64_t reports, stores, records, bytes;
		bool stores_unknown;
		bool ours, hardware, foreign, any_master;
		uint16_t foreign_master;
		const char *detail;
	} pending;
	struct buffer told; /* see told.h */
	uint64_t earliest; /* a loss that is told late must not turn time back */
	uint64_t due; /* an event from this time on must be preceded by a loss */
	const struct stmdecode_writer *victims[MAX_NAMED_VICTIMS];
	size_t victim_count; /* may exceed the array */
	bool victims_known;
	bool dictionary_full;
};

struct foreigners {
	struct map channels;
	struct foreign_channel *recent[ADDRESS_SLOTS]; /* a cache of that map, by address */
	uint64_t gaps; /* that may have hit any master */
	uint64_t master_gaps[MAX_MASTERS + 1]; /* by foreign_group() */
	struct map builds; /* SyS-T's build IDs, by origin */
	struct buffer formats[KEPT_FORMATS + 1]; /* SyS-T's: each compiled, then its text */
	struct stmdecode_event lone; /* kept, as most of it is the same for every packet */
};

/* Chains a run of the queue's packets by address_slot(). */
struct lookahead {
	uint64_t origin, until; /* the run's positions */
	uint16_t links[LINKED_PACKETS]; /* how many packets lie between each and the next */
	uint16_t firsts[ADDRESS_SLOTS]; /* the low bits of a position */
};

struct stmdecode {
	struct stmdecode_options options;
	struct stmdecode_summary summary;
	struct buffer info;
	char error[160];
	bool previewing, previewed;

	struct input input;
	struct queue queue;
	struct scout scout;
	struct layout layout;
	struct dictionary dictionary;
	struct clock clock;

	/* As of the packet that is being released. */
	struct clock_span span;
	uint32_t time_flags; /* of a timed event */
	uint64_t now;
	uint64_t stream_frequency;
	uint64_t timed_epoch; /* of the last event with a timestamp */
	uint64_t epoch; /* counts gaps */
	uint64_t break_epoch; /* of the last that spared no channel */
	struct channel *channels;
	size_t stacked_bytes; /* the capacity of all stacks */
	struct losses losses;
	struct foreigners foreigners;
	struct lookahead lookahead;
	struct writer nobody; /* stands in when there is no room for a writer */
	struct stmdecode_writer hardware;
	struct map source_states;
	char text[PRINTF_ROOM];
};

/* decoder.c */
__printf(2, 3) void decoder_fail(struct stmdecode *d, const char *format, ...);
bool decoder_has_memory(struct stmdecode *d, bool allocated);

static inline bool decoder_stopped(const struct stmdecode *d)
{
	return d->error[0] || (d->previewing && d->previewed);
}

/* queue.c */
bool queue_init(struct queue *queue);
struct stmdecode_packet *queue_room(struct stmdecode *d, size_t *room);
void queue_commit(struct stmdecode *d, size_t count);
void queue_release(struct stmdecode *d, size_t end);
bool queue_flush(struct stmdecode *d, unsigned int waited_ms);
void queue_finish(struct stmdecode *d);

/* scout.c */
void scout_read(struct stmdecode *d);
void scout_take_announcement(struct stmdecode *d, const uint8_t *payload);
/* Whether the names that a packet needs are known, or will never be. */
bool scout_vouches_for(const struct stmdecode *d, const struct stmdecode_packet *packet);
/* No more packets are coming. */
void scout_finish(struct stmdecode *d);

/* channels.c */
void channels_open(struct stmdecode *d);
void channels_close(struct stmdecode *d);
/*
 * Returns where it stopped: at @end, after a packet that changes the clock, or at one that awaits
 * its master's hello.
 */
const struct stmdecode_packet *channels_read(struct stmdecode *d,
					     const struct stmdecode_packet *packet,
					     const struct stmdecode_packet *end);
/* Writing has stopped: reports the records that are still open. */
void channels_cut(struct stmdecode *d, const struct stmdecode_packet *packet);
void channels_note_gap(struct stmdecode *d, bool spares_guaranteed);
bool channel_survived(const struct stmdecode *d, const struct channel *channel, uint64_t epoch);
bool stack_grow(struct stmdecode *d, struct buffer *stack);
void stack_free(struct stmdecode *d, struct buffer *stack);

/* Returns false if there is no room. A word can be read from any byte of the stack. */
static inline bool stack_push(struct stmdecode *d, struct buffer *stack, uint64_t value,
			      size_t size)
{
	if (unlikely(stack->size + STACK_SLACK > stack->capacity) && !stack_grow(d, stack))
		return false;
	store_le(stack->bytes + stack->size, value, 8);
	stack->size += size;
	return true;
}

static inline uint64_t position_of(const struct stmdecode *d, const struct stmdecode_packet *packet)
{
	return d->queue.origin + (packet - d->queue.packets);
}

static inline bool is_hw_event(const struct layout *layout, const struct stmdecode_packet *packet)
{
	return layout->hw_event_master && packet->master == layout->hw_event_master;
}

static inline bool is_our_master(const struct layout *layout, unsigned int master)
{
	return master < MAX_MASTERS && layout->masters[master].ours;
}

/* A packet's port in the driver's window; beyond any channel if it is outside. */
static inline uint32_t port_of(const struct layout *layout, const struct stmdecode_packet *packet)
{
	return (uint32_t)packet->channel - layout->port_offset;
}

static inline bool is_our_channel(const struct layout *layout, uint32_t channel)
{
	return channel - layout->first_channel < layout->channels - layout->first_channel;
}

/* All of our CPUs count as one master for other writers too. */
static inline unsigned int foreign_group(const struct stmdecode *d, unsigned int master)
{
	return is_our_master(&d->layout, master) ? MAX_MASTERS : master % MAX_MASTERS;
}

static inline bool channel_is_lossy(const struct stmdecode *d, const struct channel *channel)
{
	if (d->layout.device_flags & STM_TRACE_DEVICE_FORCED_LOSSY)
		return true;
	if (channel - d->channels == d->layout.driver_channel ||
	    channel->flags & STM_TRACE_CHANNEL_GUARANTEED)
		return false;
	return channel->flags & STM_TRACE_CHANNEL_LOSSY ||
	       d->layout.device_flags & STM_TRACE_DEVICE_LOSSY;
}

/* Of a marked packet of 4 or 8 bytes. */
static inline uint32_t trailer_of(const struct stmdecode_packet *packet)
{
	return packet->value >> (packet->size & 8) * 4;
}

static inline uint32_t payload_size(uint32_t trailer)
{
	return trailer & STM_TRACE_SITE_BIT ? STM_TRACE_SITE_BYTES(trailer) :
					      STM_TRACE_BYTES(trailer);
}

/* records.c */
struct record {
	const struct stmdecode_packet *packet; /* its last; NULL in a recording's metadata */
	struct channel *channel; /* likewise */
	uint32_t trailer;
	uint32_t size;
	const uint8_t *payload; /* padded to whole words */
};

void records_take(struct stmdecode *d, const struct record *record);
void records_take_metadata(struct stmdecode *d, uint32_t trailer, const uint8_t *payload);
/* Adds to the dictionary what a record that is yet to be released would. */
void records_take_early(struct stmdecode *d, uint32_t trailer, const uint8_t *payload);
void records_show_raw(struct stmdecode *d, const struct record *record, const char *why);

/* owners.c */
void owners_take_reset(struct stmdecode *d, const struct record *record);
/* Works out who writes a channel whose reset may have been lost. */
void owners_infer(struct stmdecode *d, struct channel *channel,
		  const struct stmdecode_packet *packet);

/* loss.c */
void loss_note_overflow(struct stmdecode *d, const struct stmdecode_packet *packet);
void loss_note_break(struct stmdecode *d, const struct stmdecode_packet *packet);
/* @channel may be NULL. */
void loss_note(struct stmdecode *d, enum loss_cause cause, const struct stmdecode_packet *packet,
	       struct channel *channel, size_t bytes);
void loss_note_limit(struct stmdecode *d, const struct stmdecode_packet *packet,
		     const char *detail);
void loss_add_told(struct stmdecode *d, const uint8_t *payload);
/* Delivers the pending loss, and those that the driver told of up to @time. */
void loss_deliver(struct stmdecode *d, uint64_t time);

/* foreign.c */
void foreign_take(struct stmdecode *d, const struct stmdecode_packet *packet);
/* Outside a recording: takes data, flags and triggers, and returns the first other packet or @end. */
const struct stmdecode_packet *foreign_read(struct stmdecode *d,
					    const struct stmdecode_packet *packet,
					    const struct stmdecode_packet *end);
/* Delivers the messages that are still open, and forgets their channels. */
void foreign_finish(struct stmdecode *d);
void foreign_clear(struct stmdecode *d);

/* hw_events.c */
void hw_events_take(struct stmdecode *d, const struct stmdecode_packet *packet);

#endif
