// SPDX-License-Identifier: GPL-2.0
/* The rows through a source of Linux's stm class, measured when it is linked. */
#include <linux/stm.h>

#include "kernel.h"

static struct stm_source_data source;

#define send_bytes(data, length) stm_source_write(&source, 0, (const char *)(data), length)
#include "text_peer.h"

static int measure_on_link(struct stm_source_data *data)
{
	bench_row = first_row;
	measure_rows(-1);
	return 0;
}

static struct stm_source_data source = { .name = "bench", .nr_chans = 1, .link = measure_on_link };

static int __init bench_init(void)
{
	return stm_source_register_device(NULL, &source);
}
module_init(bench_init);

static void __exit bench_exit(void)
{
	stm_source_unregister_device(&source);
}
module_exit(bench_exit);
