// SPDX-License-Identifier: GPL-2.0
/* The rows through ftrace's ring buffer. */
#include <linux/kernel.h>

#include "kernel.h"

#define VALUE(bits, value) trace_printk("%llu", (u64)(value))
#define LOG(shape, ...) trace_printk(__VA_ARGS__)
#define SLICE(kind, name) trace_puts(name)
#define COUNTER(name, value) trace_printk(name " %u", value)
#define BUFFER(data, length) __trace_puts(_THIS_IP_, data, length)
#define ALIGNMENTS 1
#define mark(value) ((void)0)

#include "rows.h"

static int __init bench_init(void)
{
	measure_rows(4000);
	return 0;
}
module_init(bench_init);
