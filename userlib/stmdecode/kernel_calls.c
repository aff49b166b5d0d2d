// SPDX-License-Identifier: MIT
/* Function calls: alone, with their returns, and as stacks. */
#include "kernel.h"

#include <stdlib.h>

/* A call in two packets can be interrupted between them by one at each deeper level. */
#define MAX_NESTED_CALLS 8

/* What one channel of the function source has told, since the last gap that it suffered. */
struct caller {
	uint64_t epoch;
	bool thread_known;
	uint32_t thread;
	size_t waiting;
	uint32_t callers[MAX_NESTED_CALLS];
};

static bool is_tracer_frame(const char *name)
{
	static const char *const prefixes[] = {
		"__perf_event_overflow", "perf_swevent_", "perf_tp_event",  "perf_trace_",
		"do_perf_trace_",	 "__traceiter_",  "ftrace_exports",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	return false;
}

void kernel_add_stack(struct stmdecode *d, struct kernel_event *k, const uint8_t *frames,
		      size_t count)
{
	size_t depth = 0;

	for (size_t i = 0; i < count; i++) {
		k->stack[depth] = symbols_name(d, load_le(frames + 4 * i, 4));
		depth += depth || !is_tracer_frame(k->stack[depth]);
	}
	k->stack[depth] = NULL;
	k->event.stack = depth ? k->stack : NULL;
}

static inline const struct site *name_call(struct stmdecode *d, struct kernel_event *k,
					   uint32_t function, uint32_t caller)
{
	const char *module;
	const struct site *site = symbols_site(d, function & ~STM_TRACE_CALLEE_BIT, &module);

	k->event.site = &site->shown;
	k->event.name = site->shown.name;
	if (caller)
		kernel_add_string(k, "caller", symbols_name(d, caller & ~STM_TRACE_CALLEE_BIT));
	if (*module)
		kernel_add_string(k, "module", module);
	return site;
}

static inline struct caller *caller_on(struct stmdecode *d, struct map *callers,
				       const struct channel *channel)
{
	uint64_t number = channel - d->channels;
	struct caller *caller = map_get(callers, number);

	if (unlikely(!caller)) {
		caller = map_add(callers, number, sizeof(*caller));
		if (!decoder_has_memory(d, caller))
			return NULL;
	}
	if (unlikely(!channel_survived(d, channel, caller->epoch)))
		*caller = (struct caller){ 0 };
	caller->epoch = d->epoch;
	return caller;
}

static inline void begin_call(struct stmdecode *d, struct kernel_event *k,
			      const struct caller *caller, struct channel *channel,
			      const struct stmdecode_packet *packet)
{
	kernel_begin(d, k, STMDECODE_FUNCTION, packet, channel);
	if (caller->thread_known)
		kernel_by_thread(d, k, caller->thread);
}

static void take_call(struct stmdecode *d, void *callers, struct channel *channel,
		      const struct stmdecode_packet *packet)
{
	struct caller *caller = caller_on(d, callers, channel);
	uint32_t function = packet->value, from = 0;
	struct kernel_event k;

	if (!caller)
		return;
	if (packet->size == 8) {
		from = packet->value;
		function = packet->value >> 32;
	} else if (!(function & STM_TRACE_CALLEE_BIT)) {
		caller->waiting %= MAX_NESTED_CALLS;
		caller->callers[caller->waiting++] = packet->value;
		return;
	} else if (caller->waiting) {
		from = caller->callers[--caller->waiting];
	}
	begin_call(d, &k, caller, channel, packet);
	name_call(d, &k, function, from);
	event_deliver(d, &k.event);
}

static bool take_function_record(struct stmdecode *d, void *callers, const struct record *record)
{
	bool is_call = STM_TRACE_TYPE(record->trailer) == STM_TRACE_STACKED_CALL;
	struct caller *caller;
	struct kernel_event k;

	if (!record_has_words(record, 1 + is_call, is_call ? 2 + STM_TRACE_MAX_FRAMES : 1))
		return false;
	caller = caller_on(d, callers, record->channel);
	if (caller && is_call) {
		begin_call(d, &k, caller, record->channel, record->packet);
		name_call(d, &k, word_from_end(record, 1), word_from_end(record, 2));
		kernel_add_stack(d, &k, record->payload, record->size / 4 - 2);
		event_deliver(d, &k.event);
	} else if (caller) {
		caller->thread = word_from_end(record, 1);
		caller->thread_known = true;
	}
	return true;
}

static void clear_callers(void *callers)
{
	map_clear(callers, free);
}

const struct source function_source = {
	.name = STM_TRACE_FUNCTION_SOURCE,
	.first_record_type = STM_TRACE_RUNNING,
	.last_record_type = STM_TRACE_STACKED_CALL,
	.state_size = sizeof(struct map),
	.take_record = take_function_record,
	.take_raw = take_call,
	.clear = clear_callers,
};

/* Forgets the slices that a function leaves open. Returns whether it is open itself. */
static bool unwind_to(struct writer *writer, const struct site *site)
{
	const struct open_slice *slices = (const struct open_slice *)writer->slices.bytes;

	for (size_t depth = writer->slices.size / sizeof(*slices); depth; depth--) {
		if (slices[depth - 1].site == site) {
			writer->slices.size = depth * sizeof(*slices);
			return true;
		}
	}
	return false;
}

static bool take_graph_record(struct stmdecode *d, void *state __maybe_unused,
			      const struct record *record)
{
	bool enters = STM_TRACE_TYPE(record->trailer) == STM_TRACE_GRAPH_ENTER;
	const struct site *site;
	struct writer *writer;
	struct kernel_event k;

	if (!record_has_words(record, 2 + enters, 2 + enters))
		return false;
	kernel_begin(d, &k, enters ? STMDECODE_BEGIN : STMDECODE_END, record->packet,
		     record->channel);
	writer = event_in_context(d, &k.event, word_from_end(record, 1));
	site = name_call(d, &k, word_from_end(record, 2), enters ? word_from_end(record, 3) : 0);
	if (enters)
		slice_begin(d, &k.event, writer, record->channel, site);
	else if (unwind_to(writer, site))
		slice_end(d, &k.event, writer, record->channel);
	event_deliver(d, &k.event);
	return true;
}

const struct source graph_source = {
	.name = STM_TRACE_GRAPH_SOURCE,
	.first_record_type = STM_TRACE_GRAPH_ENTER,
	.last_record_type = STM_TRACE_GRAPH_RETURN,
	.take_record = take_graph_record,
};
