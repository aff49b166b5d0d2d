// SPDX-License-Identifier: GPL-2.0
/* Commits a fault as it loads, to show that the debug kernel's checks fail a test. */
#include <linux/module.h>
#include <linux/slab.h>

#define BLOCKS 16 /* a stale register may still point at one */

static bool overrun;
module_param(overrun, bool, 0);

static int __init faulty_init(void)
{
	unsigned int i;
	char *block;

	for (i = 0; i < BLOCKS; i++) {
		block = kzalloc(40, GFP_KERNEL);
		OPTIMIZER_HIDE_VAR(block);
		if (block && overrun)
			READ_ONCE(block[40]);
	}
	return 0;
}
module_init(faulty_init);

MODULE_DESCRIPTION("Leaks memory, and may read past it");
MODULE_LICENSE("GPL");
