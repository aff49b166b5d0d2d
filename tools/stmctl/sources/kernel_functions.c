// SPDX-License-Identifier: MIT
/* --function, whose globs the kernel matches, and --graph, which needs addresses. */
#include <argz.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include "files.h"
#include "kernel.h"
#include "symbols.h"

#define FUNCTION_LIST "available_filter_functions"

struct graph {
	const char *names[STM_TRACE_GRAPH_MAX_FUNCTIONS];
	uint64_t addresses[STM_TRACE_GRAPH_MAX_FUNCTIONS];
	size_t count;
};

int functions_start(struct device *device, const struct globs *globs, uint32_t flags)
{
	char enabled[8];

	if (read_text(enabled, sizeof(enabled), "/proc/sys/kernel/ftrace_enabled") == 1 &&
	    *enabled == '0')
		return fail("--function needs the sysctl kernel.ftrace_enabled, which is 0");
	return start_hooks(device, STM_TRACE_FUNCTION_SOURCE,
			   (struct stm_trace_hook_options){ .flags = flags }, globs->text,
			   globs->size);
}

static bool graph_has(const struct graph *graph, uint64_t address)
{
	for (size_t i = 0; i < graph->count; i++)
		if (graph->addresses[i] == address)
			return true;
	return false;
}

/* Static functions may share a name. */
static int graph_add(struct graph *graph, const char *name)
{
	size_t count;

	for (const struct symbol *symbol = symbols_all(&count); count--; symbol++) {
		if (!symbol->is_code || strcmp(symbol->name, name) ||
		    graph_has(graph, symbol->address))
			continue;
		if (graph->count == STM_TRACE_GRAPH_MAX_FUNCTIONS)
			return fail(
				"--graph takes at most %d functions; narrow it, or use --function",
				STM_TRACE_GRAPH_MAX_FUNCTIONS);
		graph->names[graph->count] = symbol->name;
		graph->addresses[graph->count++] = symbol->address;
	}
	return 0;
}

/* Only ftrace's list tells functions from labels, on which a kretprobe would do harm. */
static int graph_add_matches(struct graph *graph, const char *glob, const char *list)
{
	bool matched = false;
	char name[KIB];

	for (const char *line = list, *end; (end = strchr(line, '\n')); line = end + 1) {
		size_t length = strcspn(line, "\n ");

		if (length >= sizeof(name))
			continue;
		*(char *)mempcpy(name, line, length) = '\0';
		if (fnmatch(glob, name, 0))
			continue;
		matched = true;
		if (graph_add(graph, name))
			return -1;
	}
	return matched ? 0 : fail("graph: no traceable function matches '%s'", glob);
}

/* A glob may lose some of its functions, but not all. */
static int graph_check_probed(const struct graph *graph, const struct globs *globs)
{
	for (size_t i = 0; i < graph->count; i++)
		if (!graph->addresses[i])
			say("graph: the kernel will not probe %s", graph->names[i]);
	for_each_glob(glob, globs) {
		size_t i = 0;

		while (i < graph->count &&
		       (!graph->addresses[i] || fnmatch(glob, graph->names[i], 0)))
			i++;
		if (i == graph->count)
			return fail("graph: nothing that matches '%s' can be probed", glob);
	}
	return 0;
}

static char *read_function_list(void)
{
	const char *tracefs = tracefs_folder("--graph");
	char *path, *list;

	if (!tracefs)
		return NULL;
	path = format_text("%s/" FUNCTION_LIST, tracefs);
	list = read_whole(path);
	free(path);
	return list;
}

int graph_start(struct device *device, const struct globs *globs)
{
	char *list = read_function_list();
	struct graph graph = {};
	int result = list ? 0 : -1;

	for_each_glob(glob, globs)
		result = result ?: graph_add_matches(&graph, glob, list);
	free(list);
	if (result || start_hooks(device, STM_TRACE_GRAPH_SOURCE, (struct stm_trace_hook_options){},
				  graph.addresses, graph.count * sizeof(*graph.addresses)))
		return -1;
	return graph_check_probed(&graph, globs);
}
