// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/stm_trace.h>

static int __init stm_test_trigger_init(void)
{
	stm_trace_log("driver gives up");
	stm_trace_trigger();
	return 0;
}
module_init(stm_test_trigger_init);

MODULE_DESCRIPTION("Triggers a flight recording from the kernel");
MODULE_LICENSE("GPL");
