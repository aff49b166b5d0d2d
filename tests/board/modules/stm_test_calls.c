// SPDX-License-Identifier: GPL-2.0
/* Runs one scenario of the kernel's calls as it loads. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/stm_trace.h>

#include "../calls.h"
#include "../configure.h"

static char *run = "";
module_param(run, charp, 0);

static int each_call(void)
{
	struct stm_trace_channel *own = stm_trace_channel_alloc("own", 0);

	if (IS_ERR(own))
		return PTR_ERR(own);
	write_each_call(own);
	write_each_call(own);
	stm_trace_channel_free(own);
	return 0;
}

static int each_buffer(void)
{
	u8 *pattern = kvmalloc(100000, GFP_KERNEL);

	if (!pattern)
		return -ENOMEM;
	write_each_buffer(pattern, 100000);
	kvfree(pattern);
	return 0;
}

/* The log, then what printk would make of it. */
#define BOTH(...)                                          \
	do {                                               \
		stm_trace_log(__VA_ARGS__);                \
		snprintf(text, sizeof(text), __VA_ARGS__); \
		stm_trace_log("%s", text);                 \
	} while (0)

static int formats(void)
{
	static const u8 bytes[] = { 192, 168, 0, 1, 0xab, 0xcd };
	static const char *nothing;
	char text[200];
	int pass;

	for (pass = 0; pass < 2; pass++) {
		BOTH("%d %u %#x %c %hhd 100%%", INT_MIN, UINT_MAX, 255, 'k', (s8)-1);
		BOTH("%ld %llu %zu [%-6d] [%06d] [%*d]", LONG_MIN, U64_MAX, sizeof(text), 1, -2, 4,
		     3);
		BOTH("%s|%8s|%.2s|%.*s|%s", "one", "two", "three", 3, "four", READ_ONCE(nothing));
		BOTH("%p [%20p] %px", bytes, text, bytes);
		BOTH("%pI4 %pM %*ph %pe %ps!", bytes, bytes, 3, bytes, ERR_PTR(-EIO), formats);
	}
	return 0;
}

static int migrating_slice(void)
{
	unsigned int cpu;

	stm_trace_begin("outer");
	for_each_online_cpu(cpu) {
		stm_trace_begin("hop");
		set_cpus_allowed_ptr(current, cpumask_of(cpu));
		msleep(20);
		stm_trace_end();
	}
	stm_trace_end();
	return 0;
}

/* NULL is the CPU's channel. */
static void write_mixed_sites(struct stm_trace_channel *channel)
{
	stm_trace_channel_begin(channel, "on.outer");
	stm_trace_channel_begin(channel, "off.middle");
	stm_trace_channel_begin(channel, "on.inner");
	stm_trace_channel_log(channel, "off.log %d %s", 1, "a");
	stm_trace_channel_log(channel, "on.log %d %s", 2, "b");
	stm_trace_channel_counter(channel, "off.counter", 3);
	stm_trace_channel_instant(channel, "off.instant");
	stm_trace_channel_end(channel);
	stm_trace_channel_end(channel);
	stm_trace_channel_counter(channel, "on.counter", 4);
	stm_trace_channel_end(channel);
}

static int mixed_sites(void)
{
	struct stm_trace_channel *own = stm_trace_channel_alloc("own", 0);

	if (IS_ERR(own))
		return PTR_ERR(own);
	write_mixed_sites(NULL);
	write_mixed_sites(NULL);
	write_mixed_sites(own);
	stm_trace_channel_free(own);
	return 0;
}

static int exhaustion(void)
{
	struct stm_trace_channel **channels;
	struct stm_trace_info before, after;
	unsigned int count;
	int error;

	if (stm_trace_get_info(&before) || PTR_ERR(stm_trace_channel_alloc("", 0)) != -EINVAL ||
	    PTR_ERR(stm_trace_channel_alloc("a name that is longer than the limit", 0)) !=
		    -ENAMETOOLONG)
		return -EPROTO;
	channels = kvcalloc(before.free_channels + 1, sizeof(*channels), GFP_KERNEL);
	if (!channels)
		return -ENOMEM;
	for (count = 0; count <= before.free_channels; count++)
		channels[count] = stm_trace_channel_alloc("many", 0);
	error = PTR_ERR(channels[count - 1]) == -ENOSPC && !IS_ERR(channels[count - 2]) ? 0 :
											  -EPROTO;
	if (!error)
		stm_trace_channel_log(channels[count - 2], "the last channel");
	while (count--)
		stm_trace_channel_free(channels[count]);
	kvfree(channels);
	stm_trace_get_info(&after);
	return after.free_channels == before.free_channels ? error : -EPROTO;
}

static int configuration(void)
{
	int line = configure_and_trace();

	return WARN(line, "configure.h:%d\n", line) ? -EPROTO : 0;
}

static int __init calls_init(void)
{
	static const struct {
		const char *name;
		int (*run)(void);
	} scenarios[] = {
		{ "each-call", each_call },	{ "each-buffer", each_buffer },
		{ "formats", formats },		{ "migrating-slice", migrating_slice },
		{ "exhaustion", exhaustion },	{ "configure", configuration },
		{ "mixed-sites", mixed_sites },
	};
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(scenarios); i++)
		if (!strcmp(scenarios[i].name, run))
			return scenarios[i].run();
	return -EINVAL;
}
module_init(calls_init);

static void __exit calls_exit(void)
{
}
module_exit(calls_exit);

MODULE_DESCRIPTION("Scenarios of the stm_trace calls");
MODULE_LICENSE("GPL");
