// SPDX-License-Identifier: GPL-2.0
/* Goes past one of the kernel's limits as it loads. Unload it after the recording. */
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/stm_trace_source.h>
#include <linux/vmalloc.h>

#define TWICE(text) text "" text
#define TEN(text) TWICE(TWICE(TWICE(text))) TWICE(text)
#define SITES 131071
#define UNASSIGNED_TYPE 0x7f
#define RTC_ADDRESS 0x9010000 /* its driver has one more mapping */

static char *run = "";
module_param(run, charp, 0);

static void *memory;
static void __iomem *mappings[1023];

static int long_logs(void)
{
	stm_trace_log("%s %d", TEN(TEN("0123456789")), 7);
	stm_trace_log("%d " TEN(TEN("abcd")), 8);
	stm_trace_log(TEN(TEN("abcd")) " %d", 9);
	return 0;
}

static int many_sites(void)
{
	struct stm_trace_site *sites = vcalloc(SITES + 1, sizeof(*sites));
	unsigned int i;

	if (!sites)
		return -ENOMEM;
	memory = sites;
	for (i = 0; i <= SITES; i++) {
		sites[i] = (struct stm_trace_site){ "n", "", .kind = STM_TRACE_SITE_INSTANT };
		stm_trace_write_slice(NULL, &sites[i]);
		cond_resched();
	}
	return 0;
}

/* Leaves too little room for a program's sites. What does not fit is sent, so little may not. */
static int full_journal(void)
{
	unsigned int i;

	memory = vzalloc(SZ_1M);
	if (!memory)
		return -ENOMEM;
	for (i = 0; i < 31; i++)
		stm_trace_add_metadata(UNASSIGNED_TYPE, memory, SZ_1M - sizeof(u32));
	stm_trace_add_metadata(UNASSIGNED_TYPE, memory, SZ_1M - SZ_16K);
	for (i = 0; i < SZ_16K / 16; i++)
		stm_trace_add_metadata(UNASSIGNED_TYPE, memory, 16 - sizeof(u32));
	return 0;
}

static int many_mappings(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(mappings); i++)
		mappings[i] = ioremap(RTC_ADDRESS, SZ_4K);
	return 0;
}

static int __init limits_init(void)
{
	if (!strcmp(run, "long-logs"))
		return long_logs();
	if (!strcmp(run, "many-sites"))
		return many_sites();
	if (!strcmp(run, "many-mappings"))
		return many_mappings();
	return strcmp(run, "full-journal") ? -EINVAL : full_journal();
}
module_init(limits_init);

static void __exit limits_exit(void)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(mappings) && mappings[i]; i++)
		iounmap(mappings[i]);
	vfree(memory);
}
module_exit(limits_exit);

MODULE_DESCRIPTION("Goes past stm_trace's limits");
MODULE_LICENSE("GPL");
