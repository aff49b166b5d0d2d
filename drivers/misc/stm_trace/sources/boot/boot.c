// SPDX-License-Identifier: GPL-2.0
/*
 * Starts tracing with no help from user space, for example with
 * stm_trace_boot.start=console,sched. An STM, its links and its sink probe in
 * any order, so this tries again whenever a device is bound.
 */
#undef pr_fmt
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/amba/bus.h>
#include <linux/coresight.h>
#include <linux/kmod.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/stm_trace_source.h>

#include <stm_trace/console.h>
#include <stm_trace/kernel.h>
#include <stm_trace/symbols.h>

static char *boot_words[16];
static unsigned int boot_word_count;
module_param_array_named(start, boot_words, charp, &boot_word_count, 0444);
MODULE_PARM_DESC(start, "What to trace: any of on, console, sched, irq and function:GLOB");

static char *boot_sink;
module_param_named(sink, boot_sink, charp, 0444);
MODULE_PARM_DESC(sink, "The CoreSight sink; by default, the pads");

static DEFINE_MUTEX(boot_lock);
static bool boot_started;

static const struct boot_source {
	const char *name;
	u32 select;
} boot_sources[] = {
	{ STM_TRACE_CONSOLE_SOURCE },
	{ STM_TRACE_SCHED_SOURCE, BIT(STM_TRACE_SCHED_HOOKS) - 1 },
	{ STM_TRACE_IRQ_SOURCE, BIT(STM_TRACE_IRQ_HOOKS) - 1 },
};

static bool boot_wants(const char *name)
{
	return match_string((const char *const *)boot_words, boot_word_count, name) >= 0;
}

static const char *boot_glob(const char *word)
{
	size_t length = str_has_prefix(word, STM_TRACE_FUNCTION_SOURCE ":");

	return length ? word + length : NULL;
}

static int boot_command(const char *name, u32 command, void *data, u32 size)
{
	char message[STM_TRACE_MESSAGE_SIZE] = "";
	int error = stm_trace_source_command(name, command, data, size, message);

	if (error == -ENOPKG)
		pr_err("the source %s is neither built in nor loaded\n", name);
	else if (error)
		pr_err("the source %s failed with %pe. %s\n", name, ERR_PTR(error), message);
	return error;
}

static void boot_start_functions(void)
{
	struct {
		struct stm_trace_hook_options options;
		char globs[256];
	} request = {};
	unsigned int i, used = 0;
	ssize_t length;

	for (i = 0; i < boot_word_count; i++) {
		if (!boot_glob(boot_words[i]))
			continue;
		length = strscpy(request.globs + used, boot_glob(boot_words[i]),
				 sizeof(request.globs) - used);
		if (length < 0) {
			pr_err("the globs are longer than %zu bytes\n", sizeof(request.globs));
			return;
		}
		used += length + 1;
	}
	if (used && !boot_command(STM_TRACE_SYMBOLS_SOURCE, STM_TRACE_SYMBOLS_WATCH, NULL, 0) &&
	    !boot_command(STM_TRACE_SYMBOLS_SOURCE, STM_TRACE_SYMBOLS_KERNEL, NULL, 0))
		boot_command(STM_TRACE_FUNCTION_SOURCE, STM_TRACE_HOOK_START, &request,
			     sizeof(request.options) + used);
}

static void boot_start_sources(void)
{
	const struct boot_source *source;

	for (source = boot_sources; source < boot_sources + ARRAY_SIZE(boot_sources); source++) {
		struct stm_trace_hook_options options = { .select = source->select };

		if (boot_wants(source->name))
			boot_command(source->name, STM_TRACE_HOOK_START, &options,
				     source->select ? sizeof(options) : 0);
	}
	boot_start_functions();
}

static bool boot_is_sink(const struct coresight_device *device)
{
	if (device->type != CORESIGHT_DEV_TYPE_SINK && device->type != CORESIGHT_DEV_TYPE_LINKSINK)
		return false;
	if (boot_sink)
		return !strcmp(dev_name(&device->dev), boot_sink);
	return device->subtype.sink_subtype == CORESIGHT_DEV_SUBTYPE_SINK_PORT;
}

static struct coresight_device *boot_find_sink(struct coresight_device *device)
{
	struct coresight_device *next, *sink = boot_is_sink(device) ? device : NULL;
	int i;

	for (i = 0; !sink && i < coresight_output_count(device); i++) {
		next = coresight_output(device, i);
		sink = next ? boot_find_sink(next) : NULL;
	}
	return sink;
}

static int boot_enable(void)
{
	struct coresight_device *sink, *source = stm_trace_coresight_source();
	bool was_activated;
	int error;

	if (!source)
		return stm_trace_enable();
	sink = boot_find_sink(source);
	if (!sink)
		return -ENODEV;
	/* What writing to the sink's enable_sink does. */
	was_activated = sink->sysfs_sink_activated;
	sink->sysfs_sink_activated = true;
	error = stm_trace_enable();
	if (error)
		sink->sysfs_sink_activated = was_activated;
	return error;
}

static void boot_try(void)
{
	int error;

	mutex_lock(&boot_lock);
	if (!boot_started) {
		error = boot_enable();
		boot_started = error != -ENODEV;
		if (!error)
			boot_start_sources();
		else if (boot_started)
			pr_err("cannot start tracing: %pe\n", ERR_PTR(error));
	}
	mutex_unlock(&boot_lock);
}

static int boot_bus_event(struct notifier_block *block, unsigned long event, void *device)
{
	if (event == BUS_NOTIFY_BOUND_DRIVER)
		boot_try();
	return NOTIFY_DONE;
}

static struct notifier_block boot_amba_notifier = { .notifier_call = boot_bus_event };
static struct notifier_block boot_platform_notifier = { .notifier_call = boot_bus_event };

static int __init boot_check_word(const char *word)
{
	unsigned int i;

	if (!strcmp(word, "on") || boot_glob(word))
		return 0;
	for (i = 0; i < ARRAY_SIZE(boot_sources); i++) {
		if (strcmp(word, boot_sources[i].name))
			continue;
		if (__is_defined(MODULE))
			request_module("stm_trace_%s", word);
		return 0;
	}
	pr_err("'%s' is none of on, console, sched, irq and function:GLOB\n", word);
	return -EINVAL;
}

static int __init boot_init(void)
{
	unsigned int i;

	for (i = 0; i < boot_word_count; i++)
		if (boot_check_word(boot_words[i]))
			return -EINVAL;
	if (!boot_word_count)
		return 0;

	bus_register_notifier(&platform_bus_type, &boot_platform_notifier);
	if (IS_ENABLED(CONFIG_ARM_AMBA))
		bus_register_notifier(&amba_bustype, &boot_amba_notifier);
	boot_try();
	if (!READ_ONCE(boot_started))
		pr_info("waiting for an STM with a path to %s\n", boot_sink ?: "the pads");
	return 0;
}
module_init(boot_init);

static void __exit boot_exit(void)
{
	if (IS_ENABLED(CONFIG_ARM_AMBA))
		bus_unregister_notifier(&amba_bustype, &boot_amba_notifier);
	bus_unregister_notifier(&platform_bus_type, &boot_platform_notifier);
}
module_exit(boot_exit);

MODULE_DESCRIPTION("Starts stm_trace at boot");
MODULE_LICENSE("GPL");
