// SPDX-License-Identifier: GPL-2.0
/* Logs the worst cost of each call or, with repeat=NAME, makes that call until it is unloaded. */
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/stm_trace.h>
#include <linux/timekeeping.h>

#define now_ns ktime_get_ns
#define show(name, first, worst) pr_info("bench: %s %ld %ld\n", name, first, worst)
#include "worst.h"

static char *repeat;
module_param(repeat, charp, 0);

static struct task_struct *thread;

static int repeat_call(void *which)
{
	long i;

	memset(long_text, 'x', sizeof(long_text) - 1);
	for (i = 0; !kthread_should_stop(); i++)
		calls[(unsigned long)which].call(i % 32);
	return 0;
}

static int __init worst_init(void)
{
	unsigned long which;

	if (!repeat) {
		show_worst();
		return 0;
	}
	for (which = 0; which < CALLS; which++)
		if (!strcmp(calls[which].name, repeat))
			thread = kthread_create(repeat_call, (void *)which, "repeat");
	if (IS_ERR_OR_NULL(thread))
		return -EINVAL;
	set_user_nice(thread, MAX_NICE);
	wake_up_process(thread);
	return 0;
}
module_init(worst_init);

static void __exit worst_exit(void)
{
	if (thread)
		kthread_stop(thread);
}
module_exit(worst_exit);

MODULE_DESCRIPTION("The worst cost of the stm_trace calls");
MODULE_LICENSE("GPL");
