// SPDX-License-Identifier: MIT
/*
 * Between two good pairs, time is interpolated, which follows any slew. Before the first and
 * after the last, it is extrapolated at the rate that the pairs nearby give most exactly.
 */
#include "clock.h"

#include <math.h>
#include <stdlib.h>

/* Pairs that are considered on each side of a packet. */
#define REACH 16
/* A pair is good if its error is within this, or within a few times the best one's. */
#define GOOD_ERROR_NS 400
#define GOOD_ERROR_FACTOR 4
/* Beyond any slew: the counter stood still or jumped. */
#define RATE_TOLERANCE 0.01
/* How fast the rate is taken to wander, a nanosecond. It makes near pairs count for more. */
#define WANDER 1e-14
#define MAX_NS 0x1p62 /* from an anchor */

/* The pairs around a position, with no boundary among them. */
struct window {
	const struct clock_pair *first, *next, *end;
	double usual_rate; /* 0: unknown */
};

static struct clock_pair *pairs_of(const struct clock *clock)
{
	return (struct clock_pair *)clock->pairs.bytes;
}

size_t clock_pair_count(const struct clock *clock)
{
	return clock->pairs.size / sizeof(struct clock_pair);
}

uint64_t clock_last_position(const struct clock *clock)
{
	return clock->pairs.size ? pairs_of(clock)[clock_pair_count(clock) - 1].position : 0;
}

static size_t count_up_to(const struct clock *clock, uint64_t position)
{
	size_t low = 0, high = clock_pair_count(clock);

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (pairs_of(clock)[middle].position <= position)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

bool clock_add(struct clock *clock, const struct clock_pair *pair)
{
	size_t at = count_up_to(clock, pair->position);

	if (at && pairs_of(clock)[at - 1].position == pair->position)
		return true;
	if (!buffer_reserve(&clock->pairs, sizeof(*pair)))
		return false;
	memmove(pairs_of(clock) + at + 1, pairs_of(clock) + at,
		clock->pairs.size - at * sizeof(*pair));
	pairs_of(clock)[at] = *pair;
	clock->pairs.size += sizeof(*pair);
	return true;
}

void clock_forget(struct clock *clock, uint64_t position)
{
	size_t spent = count_up_to(clock, position);

	if (spent < 2 * REACH)
		return;
	spent -= REACH;
	clock->pairs.size -= spent * sizeof(struct clock_pair);
	memmove(pairs_of(clock), pairs_of(clock) + spent, clock->pairs.size);
}

void clock_clear(struct clock *clock)
{
	buffer_clear(&clock->pairs);
	clock->last_rate = 0;
}

/* 0 unless both clocks advanced. */
static double rate_between(const struct clock_pair *a, const struct clock_pair *b)
{
	const struct clock_pair *earlier = MIN(a, b), *later = MAX(a, b);
	int64_t ticks = ticks_between(earlier->ticks, later->ticks);

	return ticks > 0 && later->ns > earlier->ns ? (double)(later->ns - earlier->ns) / ticks : 0;
}

static double distance_ns(const struct clock_pair *a, const struct clock_pair *b)
{
	return MAX(a->ns, b->ns) - MIN(a->ns, b->ns);
}

static double rate_error(const struct clock_pair *a, const struct clock_pair *b)
{
	return (rate_between(a, b) + a->error_ns + b->error_ns) / distance_ns(a, b);
}

static bool runs_steadily(const struct window *w, const struct clock_pair *a,
			  const struct clock_pair *b)
{
	double rate = rate_between(a, b);

	return rate && fabs(rate - w->usual_rate) <= rate * (RATE_TOLERANCE + rate_error(a, b));
}

static int compare_rates(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median_rate(const struct window *w)
{
	double rates[2 * REACH];
	size_t count = 0;

	for (const struct clock_pair *pair = w->first; pair + 1 < w->end; pair++) {
		rates[count] = rate_between(pair, pair + 1);
		/* Two poor pairs close together say little, unless they are all there is. */
		count += rates[count] && (rate_error(pair, pair + 1) < RATE_TOLERANCE / 2 ||
					  (!count && pair + 2 == w->end));
	}
	qsort(rates, count, sizeof(*rates), compare_rates);
	/* A counter that stood still for a while gives too high a rate, so lean low. */
	return count ? rates[(count - 1) / 2] : 0;
}

static struct window window_at(const struct clock *clock, size_t next)
{
	const struct clock_pair *pairs = pairs_of(clock), *end = pairs + clock_pair_count(clock);
	struct window w = { pairs + next, pairs + next, pairs + next, 0 };

	while (w.first > pairs && w.next - w.first < REACH && !w.first[-1].boundary)
		w.first--;
	while (w.end < end && w.end - w.next < REACH && !w.end->boundary)
		w.end++;
	w.usual_rate = median_rate(&w);
	return w;
}

static void find_good_neighbours(const struct window *w, const struct clock_pair **before,
				 const struct clock_pair **after)
{
	const struct clock_pair *pair;
	uint64_t limit = UINT64_MAX;

	for (pair = w->first; pair < w->end; pair++)
		limit = MIN(limit, (uint64_t)pair->error_ns * GOOD_ERROR_FACTOR);
	limit = MAX(limit, GOOD_ERROR_NS);
	*before = NULL;
	*after = NULL;
	for (pair = w->first; pair < w->end && !*after; pair++)
		if (pair->error_ns <= limit)
			*(pair < w->next ? before : after) = pair;
}

static void extrapolate(struct clock_span *span, const struct window *w,
			const struct clock_pair *anchor, double last_rate)
{
	const struct clock_pair *neighbour = anchor > w->first ? anchor - 1 : anchor + 1;
	double best = INFINITY;

	if (neighbour < w->end && neighbour->ticks == anchor->ticks)
		return; /* the counter is stopped */
	for (const struct clock_pair *pair = w->first; pair < w->end; pair++) {
		double cost;

		if (!runs_steadily(w, anchor, pair))
			continue;
		cost = rate_error(anchor, pair) + WANDER * distance_ns(anchor, pair);
		if (cost < best) {
			best = cost;
			span->rate = rate_between(anchor, pair);
			span->drift = rate_error(anchor, pair);
		}
	}
	if (!span->rate)
		span->rate = w->usual_rate ?: last_rate;
}

struct clock_span clock_span_at(struct clock *clock, uint64_t position, bool ticks_count)
{
	struct clock_span span = { .until = UINT64_MAX, .latest_ns = UINT64_MAX };
	size_t next = count_up_to(clock, position);
	const struct clock_pair *before, *after, *anchor;
	struct window w;

	if (!clock->pairs.size)
		return span;
	w = window_at(clock, next);
	if (next < clock_pair_count(clock))
		span.until = w.next->position;
	find_good_neighbours(&w, &before, &after);
	if (!ticks_count || !w.usual_rate) {
		before = w.next > w.first ? w.next - 1 : NULL;
		after = w.next < w.end ? w.next : NULL;
	}
	anchor = before ?: after;
	if (!anchor)
		return span;

	span.direction = before ? CLOCK_FORWARD : CLOCK_BACKWARD;
	span.ticks = anchor->ticks;
	span.ns = anchor->ns;
	if (before && after) {
		span.latest_ns = MAX(after->ns, before->ns);
		span.rate = ticks_count ? rate_between(before, after) : 0;
		span.approximate = w.usual_rate && !runs_steadily(&w, before, after);
	} else if (ticks_count) {
		extrapolate(&span, &w, anchor, clock->last_rate);
	}
	span.approximate |= !span.rate;
	if (!span.approximate)
		clock->last_rate = span.rate;
	return span;
}

void clock_span_bound(struct clock_span *span)
{
	span->usual_ticks = span->direction == CLOCK_FORWARD ? MAX_NS / MAX(span->rate, 1) : 0;
}

uint64_t clock_convert_unusual(const struct clock_span *span, uint64_t ticks)
{
	bool forward = span->direction == CLOCK_FORWARD;
	int64_t elapsed =
		forward ? ticks_between(span->ticks, ticks) : ticks_between(ticks, span->ticks);
	uint64_t ns = MIN(clock_scale(span, MAX(elapsed, 0)), MAX_NS);

	return forward ? clock_after_anchor(span, ns) : span->ns - MIN(ns, span->ns);
}
