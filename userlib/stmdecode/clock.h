/* SPDX-License-Identifier: MIT */
/*
 * Turns timestamps into nanoseconds, from pairs of both. Pairs are ordered by position, which
 * counts packets, because the counter may wrap, stand still or jump.
 */
#ifndef STMDECODE_CLOCK_H
#define STMDECODE_CLOCK_H

#include "map.h"

struct clock_pair {
	uint64_t position;
	uint64_t ticks;
	uint64_t ns;
	uint32_t error_ns;
	bool boundary; /* no pair, but a place across which ticks say nothing */
};

struct clock {
	struct buffer pairs;
	double last_rate;
};

/* How to convert the timestamps of a run of packets. */
struct clock_span {
	uint64_t until; /* the position where it ends */
	enum {
		CLOCK_UNKNOWN,
		CLOCK_FORWARD,
		CLOCK_BACKWARD
	} direction; /* from the anchor */
	bool approximate;
	uint64_t ticks, ns; /* the anchor */
	uint64_t latest_ns; /* the next pair's, or UINT64_MAX */
	double rate; /* ns a tick */
	uint64_t usual_ticks; /* fewer than these after the anchor cannot overflow */
	double drift; /* the rate's relative error, where it extrapolates */
};

/* Ignores a position that it already has. Returns false when out of memory. */
bool clock_add(struct clock *clock, const struct clock_pair *pair);
size_t clock_pair_count(const struct clock *clock);
uint64_t clock_last_position(const struct clock *clock);

/* With @ticks_count false, a packet's time is that of the pair before it. */
struct clock_span clock_span_at(struct clock *clock, uint64_t position, bool ticks_count);

/* No span before @position will be asked for. */
void clock_forget(struct clock *clock, uint64_t position);
void clock_clear(struct clock *clock);

/* The counter's width is not announced; one that wraps shows it by its highest bit. */
static inline int64_t ticks_between(uint64_t earlier, uint64_t later)
{
	uint64_t wrapped;

	if (likely(later >= earlier))
		return later - earlier;
	wrapped = (later - earlier) & ~0ULL >> __builtin_clzll(earlier);
	return wrapped < earlier - later ? wrapped : later - earlier;
}

/* Cut to a whole number, this is the nearest ns. */
static inline double clock_scale(const struct clock_span *span, int64_t ticks)
{
	return ticks * span->rate + 0.5;
}

static inline uint64_t clock_after_anchor(const struct clock_span *span, int64_t ns)
{
	return MIN(span->ns + ns, span->latest_ns);
}

/* Sets @usual_ticks, once the direction and the rate are there. */
void clock_span_bound(struct clock_span *span);
uint64_t clock_convert_unusual(const struct clock_span *span, uint64_t ticks);

static inline bool clock_is_usual(const struct clock_span *span, uint64_t ticks)
{
	return ticks - span->ticks < span->usual_ticks;
}

static inline uint64_t clock_convert_usual(const struct clock_span *span, uint64_t ticks)
{
	return clock_after_anchor(span, clock_scale(span, ticks - span->ticks));
}

#endif
