/* SPDX-License-Identifier: MIT */
/* The parts of kernel.c, which has the options of the sources that trace the kernel itself. */
#ifndef STMCTL_KERNEL_H
#define STMCTL_KERNEL_H

#include <stm_trace/kernel.h>
#include "../source.h"

/* As argz_add(3) keeps them. */
struct globs {
	char *text;
	size_t size;
};

#define for_each_glob(glob, globs) \
	for (const char *glob = NULL; (glob = argz_next((globs)->text, (globs)->size, glob));)

/* Sends STM_TRACE_HOOK_START: @options, then @data, which the source may change. */
int start_hooks(struct device *device, const char *source, struct stm_trace_hook_options options,
		void *data, size_t size);

/* kernel_events.c */

/* Whether one of @globs chooses the event "SYSTEM:NAME". */
bool events_match(const struct globs *globs, const char *event);
/* Traces @plain, and @stacked with stacks. */
int events_start(struct device *device, const struct globs *plain, const struct globs *stacked);

/* kernel_functions.c */
int functions_start(struct device *device, const struct globs *globs, uint32_t flags);
int graph_start(struct device *device, const struct globs *globs);

#endif
