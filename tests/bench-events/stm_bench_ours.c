// SPDX-License-Identifier: GPL-2.0
#include <linux/stm_trace.h>

#include "kernel.h"
#include "ours.h"

static int __init bench_init(void)
{
	bench_row = first_row;
	measure_ours();
	return 0;
}
module_init(bench_init);

static void __exit bench_exit(void)
{
}
module_exit(bench_exit);
