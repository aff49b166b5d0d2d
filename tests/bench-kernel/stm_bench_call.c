// SPDX-License-Identifier: GPL-2.0
/* Reading the parameter gives the time of a call to an empty function, the loop included. */
#include <linux/module.h>
#include <linux/timekeeping.h>

#define BATCHES 4
#define CALLS 1000

static __attribute__((noipa)) void bench_traced(void)
{
}

static u64 time_calls(unsigned int count)
{
	u64 start = ktime_get_ns();

	do
		bench_traced();
	while (--count);
	return ktime_get_ns() - start;
}

/* The best batch, so that interrupts do not count. */
static int get_call_ns(char *text, const struct kernel_param *parameter)
{
	u64 many = U64_MAX, one = U64_MAX;
	unsigned int batch;

	for (batch = 0; batch < BATCHES; batch++) {
		many = min(many, time_calls(CALLS + 1));
		one = min(one, time_calls(1));
	}
	return sysfs_emit(text, "%u\n", DIV_ROUND_CLOSEST((u32)(many - one), CALLS));
}
module_param_call(call_ns, NULL, get_call_ns, NULL, 0400);

MODULE_DESCRIPTION("Counts the instructions of a traced call");
MODULE_LICENSE("GPL");
