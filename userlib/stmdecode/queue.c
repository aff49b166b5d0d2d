// SPDX-License-Identifier: MIT
/*
 * Holds packets back, so that the scout is ahead of them. Decisions are made at whole batches
 * and at pauses, and so do not depend on how the input was cut.
 */
#include "events.h"

#include <stdlib.h>

#define BATCH 512
#define USUAL_HOLD (32 * BATCH)
#define CAPACITY (2048 * BATCH)
/* Released packets that the scout may look back on, and held ones that foreign.c looks ahead to. */
#define HISTORY (2 * BATCH)
#define MARGIN FAR_REACH

#define TOLERATED_DRIFT_NS 500
/* Hellos come every second; a pad's metadata, less often. */
#define HELLO_PATIENCE_MS 1500
#define METADATA_PATIENCE_MS 10000

bool queue_init(struct queue *queue)
{
	/* Most captures never touch more than the first pages of this. */
	*queue = (struct queue){ .packets = queue->packets ?:
						    malloc(CAPACITY * sizeof(*queue->packets)) };
	return queue->packets;
}

struct stmdecode_packet *queue_room(struct stmdecode *d, size_t *room)
{
	*room = BATCH - (d->queue.origin + d->queue.count) % BATCH;
	return d->queue.packets + d->queue.count;
}

static bool has_ticks(const struct stmdecode *d)
{
	return d->summary.encoding != STMDECODE_STPV1;
}

static void choose_span(struct stmdecode *d, uint64_t position)
{
	uint64_t frequency = d->options.frequency ?: d->stream_frequency;

	d->span = (struct clock_span){ .until = UINT64_MAX, .latest_ns = UINT64_MAX };
	if (d->layout.known) {
		d->span = clock_span_at(&d->clock, position, has_ticks(d));
		if (d->span.rate)
			d->summary.frequency = MIN(NS_PER_SECOND / d->span.rate + 0.5, 0x1p62);
	} else if (frequency && has_ticks(d)) {
		d->span.direction = CLOCK_FORWARD;
		d->span.rate = (double)NS_PER_SECOND / frequency;
		d->summary.frequency = frequency;
	}
	clock_span_bound(&d->span);
	if (d->span.direction)
		d->time_flags =
			STMDECODE_HAS_TIME | (d->span.approximate ? STMDECODE_APPROXIMATE : 0);
	else
		d->time_flags = has_ticks(d) ? STMDECODE_HAS_TICKS : 0;
}

static void release(struct stmdecode *d, size_t end, bool may_await_hello)
{
	struct queue *q = &d->queue;

	q->may_await_hello = may_await_hello;
	q->awaits_hello = false;
	while (q->released < end && !d->previewing) {
		size_t until;

		choose_span(d, q->origin + q->released);
		until = MIN(end, d->span.until - q->origin);
		q->released =
			channels_read(d, q->packets + q->released, q->packets + until) - q->packets;
		if (q->awaits_hello)
			end = q->released;
	}
	q->released = MAX(q->released, end);
	if (!d->previewing)
		clock_forget(&d->clock, q->origin + q->released);
	if (d->dictionary.full && !d->losses.dictionary_full && !d->previewing && end) {
		d->losses.dictionary_full = true;
		loss_note_limit(d, q->packets + end - 1, "no room for more names");
	}
}

void queue_release(struct stmdecode *d, size_t end)
{
	release(d, end, false);
}

static void compact(struct queue *q)
{
	size_t spent = q->released - MIN(q->released, HISTORY);

	/* Moving more than is gained would take quadratic time. */
	if (spent < q->count - spent && q->count + BATCH <= CAPACITY)
		return;
	memmove(q->packets, q->packets + spent, (q->count - spent) * sizeof(*q->packets));
	q->origin += spent;
	q->released -= spent;
	q->scouted -= spent;
	q->vouched -= MIN(q->vouched, spent);
	q->count -= spent;
}

static bool has_layout_and_clock(const struct stmdecode *d)
{
	return d->layout.known && !d->scout.candidate.known &&
	       clock_pair_count(&d->clock) >= (has_ticks(d) ? 2U : 1U);
}

/* Whether the packets after the last clock pair can be timed well without the next. */
static bool clock_reaches_end(struct stmdecode *d)
{
	const struct queue *q = &d->queue;
	struct clock_span span = clock_span_at(&d->clock, q->origin + q->count, has_ticks(d));
	int64_t ticks = ticks_between(span.ticks, q->packets[q->count - 1].timestamp);

	return span.direction && ticks * span.rate * span.drift <= TOLERATED_DRIFT_NS;
}

static void release_batches(struct stmdecode *d)
{
	struct queue *q = &d->queue;
	bool full = q->count + BATCH > CAPACITY;
	uint64_t last_pair = clock_last_position(&d->clock);

	if (d->previewing) {
		d->previewed |= d->scout.settled && has_layout_and_clock(d);
		if (full)
			queue_release(d, q->count - MARGIN);
		return;
	}
	if (q->count - q->released < USUAL_HOLD && !full)
		return;
	if (!q->impatient && !(has_layout_and_clock(d) && d->scout.settled)) {
		if (!full)
			return;
		q->impatient = true;
	}
	if (full || !has_layout_and_clock(d) || clock_reaches_end(d))
		release(d, q->count - MARGIN, !full);
	else if (last_pair > q->origin)
		release(d, MIN(last_pair - q->origin, q->count - MARGIN), true);
}

void queue_commit(struct stmdecode *d, size_t count)
{
	struct queue *q = &d->queue;
	const struct stmdecode_packet *packets = q->packets + q->count;

	if (!count || decoder_stopped(d))
		return;
	if (d->options.packets && !d->previewing)
		d->options.packets(d->options.context, packets, count);
	if (!d->options.event)
		return;

	q->count += count;
	if ((q->origin + q->count) % BATCH)
		return;
	scout_read(d);
	release_batches(d);
	compact(q);
}

bool queue_flush(struct stmdecode *d, unsigned int waited_ms)
{
	struct queue *q = &d->queue;

	scout_read(d);
	q->impatient |= waited_ms >= (d->layout.known ? METADATA_PATIENCE_MS : HELLO_PATIENCE_MS);
	q->vouched = q->impatient ? q->count : MAX(q->vouched, q->released);
	while (has_layout_and_clock(d) && q->vouched < q->count &&
	       scout_vouches_for(d, q->packets + q->vouched))
		q->vouched++;
	release(d, q->vouched, waited_ms < HELLO_PATIENCE_MS);
	loss_deliver(d, d->now);
	return q->released < q->count;
}

void queue_finish(struct stmdecode *d)
{
	scout_read(d);
	scout_finish(d);
	if (d->previewing)
		return;
	queue_release(d, d->queue.count);
	if (d->layout.known && d->queue.count)
		channels_cut(d, d->queue.packets + d->queue.count - 1);
	foreign_finish(d);
	loss_deliver(d, UINT64_MAX);
}
