// SPDX-License-Identifier: MIT
/*
 * Reads packets as they arrive, for what earlier ones will need. It keeps no stacks: on meeting
 * a trailer of metadata, it gathers the payload by walking back through the queue.
 */
#include "events.h"
#include "sources.h"

#include <stm_trace/gdb.h>

#define MAX_PAYLOAD (1 << 20)
#define MAX_PREVIEWED_PAIRS 4096
/* Looking back costs at most this much for each packet read, whatever the input. */
#define CREDIT_PER_PACKET 16
#define MAX_CREDIT (4 << 20)

/* A walk back over one channel's packets. */
struct walk {
	struct stmdecode *d;
	const struct layout *layout; /* NULL: stay on one master */
	bool lossy;
	struct stmdecode_packet *trailer;
	struct stmdecode_packet *at;
	bool nested; /* it passed over a record that interrupted this one */
};

static bool step_back(struct walk *w)
{
	while (w->at > w->d->queue.packets && w->d->scout.credit) {
		const struct stmdecode_packet *packet = --w->at;

		w->d->scout.credit--;
		if (packet->type == STMDECODE_BREAK ||
		    (w->lossy &&
		     (packet->type == STMDECODE_MERR || packet->type == STMDECODE_GERR)))
			return false;
		if (packet->size && packet->channel == w->trailer->channel &&
		    (w->layout ? is_our_master(w->layout, packet->master) :
				 packet->master == w->trailer->master))
			return true;
	}
	return false;
}

/* Returns the payload of the trailer's record and leaves the walk at its start, or NULL. */
static const uint8_t *gather(struct walk *w)
{
	size_t missing = STM_TRACE_PADDED(payload_size(trailer_of(w->trailer))), to_skip = 0;
	struct buffer *payload = &w->d->scout.payload;
	size_t size = w->trailer->size - 4;

	if (missing > MAX_PAYLOAD || !decoder_has_memory(w->d, buffer_reserve(payload, missing)))
		return NULL;
	for (w->at = w->trailer;;) {
		size_t skipped = MIN(to_skip, size);

		to_skip -= skipped;
		size -= skipped;
		if (size > missing)
			return NULL;
		missing -= size;
		store_le(payload->bytes + missing, w->at->value, size);
		if (!missing)
			return payload->bytes;
		if (!step_back(w))
			return NULL;
		size = w->at->size;
		if (w->at->flags & STMDECODE_PACKET_MARKED) {
			if (size < 4)
				return NULL;
			size -= 4;
			to_skip += STM_TRACE_PADDED(payload_size(trailer_of(w->at)));
			w->nested = true;
		}
	}
}

/* Hellos come before anything says that their ports are ours, and are not to be shown. */
static void erase(const struct walk *w)
{
	if (w->nested || w->at < w->d->queue.packets + w->d->queue.released)
		return;
	for (struct stmdecode_packet *packet = w->at; packet <= w->trailer; packet++)
		if (packet->size && packet->master == w->trailer->master &&
		    packet->channel == w->trailer->channel)
			*packet = (struct stmdecode_packet){ .type = STMDECODE_NULL,
							     .timestamp = packet->timestamp };
}

static void take_hello(struct stmdecode *d, struct stmdecode_packet *packet)
{
	struct walk walk = { .d = d, .trailer = packet };
	const uint8_t *hello = gather(&walk);
	struct layout *layout = &d->layout;
	uint32_t recording, port, cpu;

	if (!hello || LOAD_MEMBER(hello, stm_trace_hello, magic) != STM_TRACE_HELLO_MAGIC ||
	    LOAD_MEMBER(hello, stm_trace_hello, version) != STM_TRACE_RECORD_VERSION)
		return;
	recording = LOAD_MEMBER(hello, stm_trace_hello, recording);
	port = LOAD_MEMBER(hello, stm_trace_hello, port);
	cpu = LOAD_MEMBER(hello, stm_trace_hello, cpu);
	if (port % 2 || port > packet->channel || packet->master >= MAX_MASTERS ||
	    (d->scout.announced.known && recording != d->scout.announced.recording) ||
	    dictionary_had_owner(&d->dictionary,
				 layout->known ? port_of(layout, packet) / 2 : port / 2, false))
		return;

	if (!layout->known || layout->recording != recording) {
		layout = &d->scout.candidate;
		if (!layout->known || layout->recording != recording) {
			*layout = (struct layout){
				.known = true,
				.recording = recording,
				.port_offset = packet->channel - port,
				.driver_channel =
					LOAD_MEMBER(hello, stm_trace_hello, driver_channel),
			};
			d->scout.candidate_position = position_of(d, walk.at);
			d->queue.impatient = false;
		}
	} else {
		d->scout.candidate.known = false;
	}
	if (port_of(layout, packet) != port)
		return;
	if (layout->masters[packet->master].ours && layout->masters[packet->master].cpu != (int)cpu)
		cpu = STMDECODE_NONE;
	layout->masters[packet->master].cpu = cpu;
	layout->masters[packet->master].ours = true;
	erase(&walk);
}

static void add_to_clock(struct stmdecode *d, struct clock_pair pair)
{
	if (!d->previewing || clock_pair_count(&d->clock) < MAX_PREVIEWED_PAIRS)
		decoder_has_memory(d, clock_add(&d->clock, &pair));
}

static void add_clock_boundary(struct stmdecode *d, uint64_t position)
{
	add_to_clock(d, (struct clock_pair){ .position = position, .boundary = true });
}

static void take_clock(struct walk *w, const uint8_t *clock)
{
	struct clock_pair pair = {
		.ns = LOAD_MEMBER(clock, stm_trace_clock, boot_ns) & INT64_MAX,
		.error_ns = LOAD_MEMBER(clock, stm_trace_clock, error_ns),
	};

	if (!step_back(w) || w->at->type != STMDECODE_D32MTS ||
	    w->at->value != STM_TRACE_TRAILER(STM_TRACE_CLOCK_MARK, 0))
		return;
	pair.position = position_of(w->d, w->at);
	pair.ticks = w->at->timestamp;
	add_to_clock(w->d, pair);
}

static void unsettle(struct scout *scout)
{
	scout->settled = false;
	scout->hello_rounds = 0;
	scout->metadata_rounds = 0;
}

/* Releases the packets before @position, the last of the present recording. */
static void end_recording(struct stmdecode *d, uint64_t position)
{
	if (d->previewing) {
		d->previewed = true;
		return;
	}
	if (position > d->queue.origin)
		queue_release(d, position - d->queue.origin);
	if (d->queue.released)
		channels_cut(d, d->queue.packets + d->queue.released - 1);
	loss_deliver(d, UINT64_MAX);
	channels_close(d);
	d->queue.impatient = false;
}

static void read_device(struct layout *layout, const uint8_t *device)
{
	layout->hw_event_master = LOAD_MEMBER(device, stm_trace_device_state, hw_event_master);
	layout->device_flags = LOAD_MEMBER(device, stm_trace_device_state, flags);
	layout->channels = MIN(LOAD_MEMBER(device, stm_trace_device_state, channels), MAX_CHANNELS);
	layout->first_channel =
		MIN(LOAD_MEMBER(device, stm_trace_device_state, first_channel), layout->channels);
}

void scout_take_announcement(struct stmdecode *d, const uint8_t *payload)
{
	d->scout.announced.known = true;
	d->scout.announced.recording = LOAD_MEMBER(payload, stm_trace_device_state, recording);
	memcpy(d->scout.announced.device, payload, sizeof(d->scout.announced.device));
}

static void inspect(struct stmdecode *d, struct stmdecode_packet *packet);

/* With no branch, since marked and unmarked packets alternate unpredictably. */
static bool is_metadata(const struct stmdecode_packet *packet)
{
	static const uint8_t if_marked[256] = {
		[STM_TRACE_HELLO... LAST_SOURCE_METADATA] = STMDECODE_PACKET_MARKED,
		[STM_TRACE_GDB_RUN] = STMDECODE_PACKET_MARKED,
	};

	return if_marked[STM_TRACE_TYPE(trailer_of(packet))] & packet->flags;
}

/* The candidate becomes the layout; @first is the first packet of the record that confirms it. */
static void adopt(struct stmdecode *d, const uint8_t *device, struct stmdecode_packet *first)
{
	bool at_start =
		LOAD_MEMBER(device, stm_trace_device_state, phase) == STM_TRACE_PHASE_START &&
		device != d->scout.announced.device;
	struct scout *scout = &d->scout;
	struct queue *q = &d->queue;

	/* From its start, a recording needs no preview. */
	if (d->previewing && (at_start || d->layout.known)) {
		d->previewed = true;
		return;
	}
	read_device(&scout->candidate, device);
	if (d->layout.known) {
		uint64_t end = !at_start && scout->break_position > q->origin + q->released ?
				       MIN(scout->break_position, scout->candidate_position) :
				       scout->candidate_position;

		add_clock_boundary(d, end);
		end_recording(d, end);
	}
	if (at_start)
		queue_release(d, first - q->packets);
	if (!d->previewing)
		foreign_finish(d);

	d->layout = scout->candidate;
	scout->candidate.known = false;
	unsettle(scout);
	scout->settled = at_start;
	channels_open(d);
	for (struct stmdecode_packet *packet = q->packets + q->released; packet < first; packet++)
		if (is_metadata(packet) && STM_TRACE_TYPE(trailer_of(packet)) > STM_TRACE_DEVICE)
			inspect(d, packet);
}

static bool is_on_driver_channel(const struct layout *layout, const struct stmdecode_packet *packet)
{
	return layout->known && is_our_master(layout, packet->master) &&
	       port_of(layout, packet) == 2U * layout->driver_channel;
}

/* Returns the phase of a DEVICE record that is @layout's, or -1. */
static int gather_device(struct walk *w, uint8_t *device)
{
	const uint8_t *payload = is_on_driver_channel(w->layout, w->trailer) ? gather(w) : NULL;

	if (!payload ||
	    LOAD_MEMBER(payload, stm_trace_device_state, recording) != w->layout->recording)
		return -1;
	memcpy(device, payload, sizeof(struct stm_trace_device_state));
	return LOAD_MEMBER(device, stm_trace_device_state, phase);
}

static void take_device(struct stmdecode *d, struct stmdecode_packet *packet)
{
	struct walk walk = { .d = d, .layout = &d->scout.candidate, .trailer = packet };
	uint8_t device[sizeof(struct stm_trace_device_state)];
	int phase = gather_device(&walk, device);

	if (phase >= 0) {
		adopt(d, device, walk.at);
	} else {
		walk.layout = &d->layout;
		phase = gather_device(&walk, device);
	}
	if (phase < 0 || decoder_stopped(d))
		return;
	d->scout.hello_rounds++;
	if (phase == STM_TRACE_PHASE_RESUME)
		add_clock_boundary(d, position_of(d, walk.at));
	if (phase == STM_TRACE_PHASE_STOP) {
		d->scout.settled = true;
		end_recording(d, position_of(d, packet) + 1);
	}
}

static void take_dictionary_record(struct stmdecode *d, struct stmdecode_packet *packet)
{
	struct walk walk = {
		d,	&d->layout, d->layout.device_flags & STM_TRACE_DEVICE_FORCED_LOSSY,
		packet, NULL,	    false
	};
	uint32_t trailer = trailer_of(packet), port = port_of(&d->layout, packet);
	const uint8_t *payload;

	if (!is_on_driver_channel(&d->layout, packet)) {
		if (!is_our_master(&d->layout, packet->master) || port % 2 ||
		    STM_TRACE_TYPE(trailer) == STM_TRACE_CLOCK ||
		    !dictionary_had_owner(&d->dictionary, port / 2, true) ||
		    dictionary_had_owner(&d->dictionary, port / 2, false))
			return;
		walk.lossy = true;
	}
	payload = gather(&walk);
	if (!payload)
		return;
	if (trailer == STM_TRACE_TRAILER(STM_TRACE_CLOCK, STM_TRACE_CLOCK_BYTES))
		take_clock(&walk, payload);
	else
		records_take_early(d, trailer, payload);
	/* The driver describes its own channel once in each round of metadata. */
	if (trailer == STM_TRACE_TRAILER(STM_TRACE_OWNER, sizeof(struct stm_trace_owner)))
		d->scout.metadata_rounds +=
			LOAD_MEMBER(payload, stm_trace_owner, kind) == STM_TRACE_OWNER_DRIVER;
}

static void inspect(struct stmdecode *d, struct stmdecode_packet *packet)
{
	uint32_t trailer = trailer_of(packet);

	d->scout.saw_clock |= trailer == STM_TRACE_TRAILER(STM_TRACE_CLOCK, STM_TRACE_CLOCK_BYTES);
	if (trailer == STM_TRACE_TRAILER(STM_TRACE_HELLO, sizeof(struct stm_trace_hello)))
		take_hello(d, packet);
	else if (trailer ==
		 STM_TRACE_TRAILER(STM_TRACE_DEVICE, sizeof(struct stm_trace_device_state)))
		take_device(d, packet);
	else if (d->layout.known && STM_TRACE_TYPE(trailer) >= STM_TRACE_CLOCK)
		take_dictionary_record(d, packet);
}

static bool is_inband(const struct stmdecode *d)
{
	return d->layout.device_flags & STM_TRACE_DEVICE_INBAND;
}

void scout_read(struct stmdecode *d)
{
	struct stmdecode_packet *packet = d->queue.packets + d->queue.scouted;
	struct stmdecode_packet *end = d->queue.packets + d->queue.count;
	struct scout *scout = &d->scout;

	scout->credit = MIN(scout->credit + (end - packet) * CREDIT_PER_PACKET, MAX_CREDIT);
	for (; packet < end; packet++) {
		if (unlikely(is_metadata(packet)) && !decoder_stopped(d))
			inspect(d, packet);
		if (unlikely(packet->type == STMDECODE_BREAK)) {
			scout->break_position = position_of(d, packet);
			if (is_inband(d) && scout->break_position >= scout->previewed_until)
				unsettle(scout);
		}
	}
	d->queue.scouted = d->queue.count;
	/* Only the second round is sure to have been seen from its beginning. */
	scout->settled |=
		scout->hello_rounds >= 2 && (!is_inband(d) || scout->metadata_rounds >= 2);
}

bool scout_vouches_for(const struct stmdecode *d, const struct stmdecode_packet *packet)
{
	uint32_t port = port_of(&d->layout, packet), trailer = trailer_of(packet);
	struct owner *const *owners;

	if (d->scout.settled || !packet->size || !is_our_channel(&d->layout, port / 2))
		return true;
	if (!is_our_master(&d->layout, packet->master))
		return d->scout.hello_rounds >= 2 || is_hw_event(&d->layout, packet);
	if (!is_inband(d) || port / 2 == d->layout.driver_channel)
		return true;
	if (port % 2 == 0 && packet->flags & STMDECODE_PACKET_MARKED &&
	    trailer & STM_TRACE_SITE_BIT && STM_TRACE_SITE_ID(trailer) != STM_TRACE_SITE_UNKNOWN &&
	    !dictionary_site(&d->dictionary, STM_TRACE_SITE_ID(trailer)))
		return false;
	if (port % 2 == 0 && packet->flags & STMDECODE_PACKET_MARKED &&
	    STM_TRACE_TYPE(trailer) == STM_TRACE_GDB_HIT)
		return false;
	return dictionary_owners(&d->dictionary, port / 2, &owners);
}

void scout_finish(struct stmdecode *d)
{
	if (d->scout.candidate.known && d->scout.announced.known && !d->layout.known &&
	    !decoder_stopped(d))
		adopt(d, d->scout.announced.device, d->queue.packets + d->queue.count);
}
