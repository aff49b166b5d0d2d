// SPDX-License-Identifier: MIT
/* --console, --sched, --irq, --event, --function, --graph and --stack. */
#include <argz.h>
#include <stdlib.h>
#include <string.h>
#include <stm_trace/console.h>
#include "files.h"
#include "kernel.h"
#include "symbols.h"

struct kernel_options {
	bool console, sched, irq, all_stacks;
	struct globs events, stacked_events, functions, graph;
};

static struct kernel_options chosen;

static int add_globs(void *target, const char *list)
{
	struct globs *globs = target;

	for (const char *end, *glob = list;; glob = end + 1) {
		glob += strspn(glob, " ");
		end = strchrnul(glob, ',');
		if (end == glob)
			return fail("'%s' lacks a name", list);
		if (argz_append(&globs->text, &globs->size, glob, end - glob) ||
		    argz_append(&globs->text, &globs->size, "", 1))
			out_of_memory();
		if (!*end)
			return 0;
	}
}

static int add_stack(void *target, const char *list)
{
	chosen.all_stacks |= !list;
	return list ? add_globs(target, list) : 0;
}

#define FIELD(name) offsetof(struct kernel_options, name)

static const struct option_spec option_specs[] = {
	{ "console", NULL, "kernel messages, the earlier ones too", option_flag, FIELD(console),
	  0 },
	{ "sched", NULL, "context switches and wake-ups", option_flag, FIELD(sched), 0 },
	{ "irq", NULL, "interrupt handlers and softirqs", option_flag, FIELD(irq), 0 },
	{ "event", "SYSTEM:NAME", "trace events, or trace_marker; globs are allowed", add_globs,
	  FIELD(events), 0 },
	{ "function", "GLOB", "calls of kernel functions, with their callers", add_globs,
	  FIELD(functions), 0 },
	{ "graph", "GLOB", "calls and returns of kernel functions, as slices", add_globs,
	  FIELD(graph), 0 },
	{ "stack", "[SYSTEM:NAME]", "these events with stacks, or each event, function and switch",
	  add_stack, FIELD(stacked_events), 0 },
	{}
};

int start_hooks(struct device *device, const char *source, struct stm_trace_hook_options options,
		void *data, size_t size)
{
	char *request = allocate(sizeof(options) + size);
	int result;

	memcpy(request, &options, sizeof(options));
	if (size)
		memcpy(request + sizeof(options), data, size);
	result = source_command(device, source, STM_TRACE_HOOK_START, request,
				sizeof(options) + size);
	if (size)
		memcpy(data, request + sizeof(options), size);
	free(request);
	return result;
}

/* An event that --event also chooses is left to that, so that it appears once. */
static int start_tracepoints(struct device *device, const char *source, const char *const *events,
			     size_t count, uint32_t flags)
{
	struct stm_trace_hook_options options = { .flags = flags };

	for (size_t i = 0; i < count; i++)
		if (!events_match(&chosen.events, events[i]) &&
		    !events_match(&chosen.stacked_events, events[i]))
			options.select |= 1U << i;
	return start_hooks(device, source, options, NULL, 0);
}

static const char *const sched_events[STM_TRACE_SCHED_HOOKS] = STM_TRACE_SCHED_EVENTS;
static const char *const irq_events[STM_TRACE_IRQ_HOOKS] = STM_TRACE_IRQ_EVENTS;

static bool wants_events(void)
{
	return chosen.events.size || chosen.stacked_events.size;
}

static bool wants_symbols(void)
{
	return wants_events() || chosen.functions.size || chosen.graph.size || chosen.all_stacks;
}

static bool kernel_wanted(void)
{
	return wants_symbols() || chosen.console || chosen.sched || chosen.irq;
}

static int start_events(struct device *device)
{
	for_each_glob(glob, &chosen.events)
		if (chosen.all_stacks && add_globs(&chosen.stacked_events, glob))
			return -1;
	return events_start(device, &chosen.events, &chosen.stacked_events);
}

static bool kernel_has(const char *function)
{
	size_t count;

	for (const struct symbol *symbol = symbols_all(&count); count--; symbol++)
		if (!strcmp(symbol->name, function))
			return true;
	return false;
}

/* Each option shows in the kernel's symbols, which unlike its configuration are at hand. */
static int check_kernel(void)
{
	const struct {
		bool wanted;
		const char *option, *config, *function;
	} needs[] = {
		{ wants_events(), "event", "EVENT_TRACING", "trace_event_reg" },
		{ wants_events(), "event", "PERF_EVENTS", "perf_event_create_kernel_counter" },
		{ chosen.functions.size, "function", "DYNAMIC_FTRACE", "ftrace_set_filter" },
		{ chosen.graph.size, "graph", "DYNAMIC_FTRACE", "ftrace_set_filter" },
		{ chosen.graph.size, "graph", "KRETPROBES", "pre_handler_kretprobe" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(needs); i++)
		if (needs[i].wanted && !kernel_has(needs[i].function))
			return fail("--%s needs CONFIG_%s, which the kernel lacks", needs[i].option,
				    needs[i].config);
	return 0;
}

/* The busiest start last, so that they trace little of this. The caller's stop ends them all. */
static int kernel_start(struct device *device)
{
	uint32_t flags = chosen.all_stacks ? STM_TRACE_HOOK_STACK : 0;

	if (chosen.all_stacks && !wants_events() && !chosen.functions.size && !chosen.sched)
		return fail("--stack needs --event, --function or --sched");
	if (!path_exists("/sys/kernel/tracing"))
		return fail("tracing the kernel needs CONFIG_TRACING, which it lacks");
	if (wants_symbols() && (symbols_send(device) || check_kernel()))
		return -1;
	if (chosen.console &&
	    source_command(device, STM_TRACE_CONSOLE_SOURCE, STM_TRACE_CONSOLE_START, NULL, 0))
		return -1;
	if (wants_events() && start_events(device))
		return -1;
	if (chosen.graph.size && graph_start(device, &chosen.graph))
		return -1;
	if (chosen.sched && start_tracepoints(device, STM_TRACE_SCHED_SOURCE, sched_events,
					      ARRAY_SIZE(sched_events), flags))
		return -1;
	if (chosen.irq &&
	    start_tracepoints(device, STM_TRACE_IRQ_SOURCE, irq_events, ARRAY_SIZE(irq_events), 0))
		return -1;
	return chosen.functions.size ? functions_start(device, &chosen.functions, flags) : 0;
}

static const struct source kernel_source = {
	.options = option_specs,
	.state = &chosen,
	.wanted = kernel_wanted,
	.start = kernel_start,
};
ADD_SOURCE(kernel_source);
