/* SPDX-License-Identifier: GPL-2.0 */
/* What measure.h needs in a module. Results go to the kernel's log. */
#ifndef BENCH_KERNEL_H
#define BENCH_KERNEL_H

#include <linux/module.h>
#include <linux/timekeeping.h>

static unsigned int first_row;
module_param(first_row, uint, 0);

static unsigned long now_ns(void)
{
	return ktime_get_ns();
}

static void report(const char *label, unsigned int row, unsigned int turns, unsigned long looped,
		   unsigned long lone)
{
	pr_info("bench: %s %u %u %lu %ld\n", label, row, turns, looped, (long)lone);
}

MODULE_DESCRIPTION("Counts the instructions of trace events");
MODULE_LICENSE("GPL");

#endif
