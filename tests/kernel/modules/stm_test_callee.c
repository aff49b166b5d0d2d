// SPDX-License-Identifier: GPL-2.0
/* Functions to trace. Writing a number to a parameter does what its description says. */
#include <linux/delay.h>
#include <linux/module.h>

#ifndef NAME
#define NAME(part) callee_##part
#endif

#define TRACED static __attribute__((noipa))

TRACED void NAME(inner)(void)
{
	udelay(100);
	barrier();
}

TRACED void NAME(outer)(void)
{
	NAME(inner)();
	usleep_range(20000, 21000);
	NAME(inner)();
	barrier();
}

TRACED void NAME(recurse)(unsigned int depth)
{
	if (depth > 1)
		NAME(recurse)(depth - 1);
	barrier();
}

static int set_calls(const char *text, const struct kernel_param *parameter)
{
	unsigned int count;
	int error = kstrtouint(text, 0, &count);

	while (!error && count--)
		NAME(outer)();
	return error;
}
module_param_call(calls, set_calls, NULL, NULL, 0200);
MODULE_PARM_DESC(calls, "Call the outer function so many times");

static int set_depth(const char *text, const struct kernel_param *parameter)
{
	u8 depth;
	int error = kstrtou8(text, 0, &depth);

	if (!error)
		NAME(recurse)(depth);
	return error;
}
module_param_call(depth, set_depth, NULL, NULL, 0200);
MODULE_PARM_DESC(depth, "Recurse so deep");

MODULE_DESCRIPTION("Functions for the tests to trace");
MODULE_LICENSE("GPL");
