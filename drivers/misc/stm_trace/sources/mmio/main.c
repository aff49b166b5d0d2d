// SPDX-License-Identifier: GPL-2.0
/* The kernel source "mmio": starts and stops the tracing of register accesses. */
#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/security.h>

#include "mmio.h"

static bool stm_mmio_started;

/* In this order, so that no page is ever armed without its handler. */
static void stm_mmio_stop(struct stm_trace_source *source)
{
	if (!stm_mmio_started)
		return;
	stm_mmio_mappings_disarm();
	stm_mmio_hooks_remove();
	stm_mmio_mappings_free();
	stm_mmio_started = false;
}

static int stm_mmio_command(struct stm_trace_source *source, u32 command, void *data, u32 size,
			    char *message)
{
	const unsigned int each = sizeof(struct stm_trace_mmio_range);
	unsigned int i;
	int error;

	if (command != STM_TRACE_MMIO_START || !size || size % each)
		return -EINVAL;
	if (security_locked_down(LOCKDOWN_MMIOTRACE))
		return stm_trace_refuse(message, -EPERM, "the kernel is locked down");
	if (stm_mmio_started)
		return stm_trace_refuse(message, -EBUSY, "this recording already traces registers");
	error = stm_mmio_ranges_set(data, size / each, message);
	if (error)
		return error;

	for (i = 0; i < stm_mmio_range_count; i++)
		stm_trace_add_metadata(STM_TRACE_MMIO_RANGE, &stm_mmio_ranges[i], each);
	stm_mmio_started = true;
	error = stm_mmio_hooks_install(message) ?: stm_mmio_mappings_arm(message);
	if (error)
		stm_mmio_stop(source);
	return error;
}

static struct stm_trace_source stm_mmio_source = {
	.name = STM_TRACE_MMIO_SOURCE,
	.command = stm_mmio_command,
	.stop = stm_mmio_stop,
};

static int __init stm_mmio_init(void)
{
	return stm_trace_source_register(&stm_mmio_source);
}
module_init(stm_mmio_init);

static void __exit stm_mmio_exit(void)
{
	stm_trace_source_unregister(&stm_mmio_source);
	/* A diverted call has a few instructions left after it has counted itself out. */
	synchronize_rcu_tasks();
}
module_exit(stm_mmio_exit);

MODULE_DESCRIPTION("Traces the register accesses of unmodified drivers to an STM");
MODULE_LICENSE("GPL");
