/* SPDX-License-Identifier: MIT */
/* The CoreSight sinks that an STM can reach, as sysfs shows them. */
#ifndef STMCTL_SINKS_H
#define STMCTL_SINKS_H

#include <stm_trace/record.h>
#include "undo.h"
#include "util.h"

#define CORESIGHT_DEVICES "/sys/bus/coresight/devices"

#define MAX_SINKS 32

/* From worst to best for a recording. */
enum sink_kind {
	SINK_PADS,
	SINK_ETB,
	SINK_ETF,
	SINK_ETR
};

struct sink {
	char name[STM_TRACE_NAME_SIZE];
	enum sink_kind kind;
};

/* In the order in which Linux looks for an enabled one. */
struct sinks {
	struct sink sink[MAX_SINKS + 1]; /* ends with a nameless one */
	unsigned int count;
	char dead_end[STM_TRACE_NAME_SIZE]; /* the last device met that leads nowhere */
};

void sinks_find(struct sinks *sinks, const char *source);

/* Each name after a space, or " none". */
struct sink_names {
	char text[MAX_SINKS * STM_TRACE_NAME_SIZE + 1];
};

struct sink_names sinks_names(const struct sinks *sinks);

/* These return NULL if there is none; only sinks_named() says so. */
const struct sink *sinks_named(const struct sinks *sinks, const char *name);
const struct sink *sinks_best_on_chip(const struct sinks *sinks);
const struct sink *sinks_pads(const struct sinks *sinks);
const struct sink *sinks_enabled(const struct sinks *sinks);

/* Makes @chosen the only enabled one. */
int sinks_select(const struct sinks *sinks, const struct sink *chosen, struct undo *undo);

bool sink_is_enabled(const struct sink *sink);
bool sink_is_capturing(const struct sink *sink);
/* In bytes; 0 for pads. */
uint64_t sink_size(const struct sink *sink);

/* The most that Linux can be asked to allocate for this ETR now. */
uint64_t etr_largest_size(const struct sink *sink);
int etr_resize(const struct sink *sink, uint64_t size, struct undo *undo);

#endif
