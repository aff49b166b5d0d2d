// SPDX-License-Identifier: GPL-2.0
/* Tracepoints by name, and call stacks. */
#include <linux/stacktrace.h>
#include <linux/tracepoint.h>

#include "hooks.h"

/* More than the frames of any tracer that lie above the traced code. */
#define STM_TRACE_OWN_FRAMES 8

/* One bit for each interrupt level. */
static DEFINE_PER_CPU(unsigned long, stm_trace_unwinding);

int stm_trace_check_start(u32 command, const void *data, u32 size, u32 flags, char *message)
{
	const struct stm_trace_hook_options *options = data;

	if (command != STM_TRACE_HOOK_START || size < sizeof(*options) || options->flags & ~flags)
		return -EINVAL;
	return stm_trace_check_lockdown(message);
}
EXPORT_SYMBOL_GPL(stm_trace_check_start);

static void stm_trace_hook_match(struct tracepoint *tracepoint, void *data)
{
	struct stm_trace_hook *hook = data;

	if (!strcmp(tracepoint->name, hook->name))
		hook->attached = tracepoint;
}

int stm_trace_hooks_attach(struct stm_trace_hook *hooks, size_t count, u32 mask, char *message)
{
	struct stm_trace_hook *hook;
	int error;

	if (mask >> count)
		return -EINVAL;
	for (hook = hooks; mask; hook++, mask >>= 1) {
		if (!(mask & 1) || hook->attached)
			continue;
		for_each_kernel_tracepoint(stm_trace_hook_match, hook);
		error = -ENOENT;
		if (hook->attached)
			error = tracepoint_probe_register(hook->attached, hook->probe, NULL);
		if (error) {
			hook->attached = NULL;
			return stm_trace_refuse(message, error,
						"cannot attach to the tracepoint %s", hook->name);
		}
	}
	return 0;
}
EXPORT_SYMBOL_GPL(stm_trace_hooks_attach);

void stm_trace_hooks_detach(struct stm_trace_hook *hooks, size_t count)
{
	struct stm_trace_hook *hook;

	for (hook = hooks; hook < hooks + count; hook++) {
		if (hook->attached)
			tracepoint_probe_unregister(hook->attached, hook->probe, NULL);
		hook->attached = NULL;
	}
	tracepoint_synchronize_unregister();
}
EXPORT_SYMBOL_GPL(stm_trace_hooks_detach);

bool stm_trace_is_unwinding(void)
{
	return raw_cpu_read(stm_trace_unwinding) & BIT(interrupt_context_level());
}
EXPORT_SYMBOL_GPL(stm_trace_is_unwinding);

u32 stm_trace_put_stack(const struct stm_trace_port *port, unsigned long first)
{
	unsigned long frames[STM_TRACE_OWN_FRAMES + STM_TRACE_MAX_FRAMES];
	unsigned long level = BIT(interrupt_context_level());
	struct stm_trace_packer packer = {};
	unsigned int count = 0, start = 0, i;

	/* The unwinder's own code may be traced, with stacks. */
	if (!stm_trace_is_unwinding()) {
		raw_cpu_or(stm_trace_unwinding, level);
		count = stack_trace_save(frames, ARRAY_SIZE(frames), 0);
		raw_cpu_and(stm_trace_unwinding, ~level);
	}

	while (start < count && frames[start] != first)
		start++;
	if (start == count)
		start = 0;
	count = min_t(unsigned int, count - start, STM_TRACE_MAX_FRAMES);
	for (i = 0; i < count; i++)
		stm_trace_pack_word(port->data, &packer, frames[start + i]);
	stm_trace_pack_end(port->data, &packer);
	return count * sizeof(u32);
}
EXPORT_SYMBOL_GPL(stm_trace_put_stack);

MODULE_DESCRIPTION("Helpers for stm_trace's kernel sources");
MODULE_LICENSE("GPL");
