// SPDX-License-Identifier: GPL-2.0
/*
 * Follows the kernel's log. Two things say that it has grown. A console hears at
 * once, even if the CPU then hangs, but only of levels that the consoles print.
 * printk's tracepoint hears of all, but before the message can be read.
 */
#include <linux/console.h>
#include <linux/irq_work.h>
#include <trace/events/printk.h>

#include <stm_trace/console.h>

#include "hooks.h"

static void log_work(struct irq_work *work)
{
	stm_trace_log_send();
}

/* One for each CPU, as only its own runs after its message is complete. */
static DEFINE_PER_CPU(struct irq_work, log_works);

static void log_probe(void *data, const char *text, size_t length)
{
	irq_work_queue(this_cpu_ptr(&log_works));
}

static void log_write(struct console *console, const char *text, unsigned int length)
{
	stm_trace_log_send();
}

static struct stm_trace_hook log_hook = { "console", log_probe };
static struct console log_console;

static int log_command(struct stm_trace_source *source, u32 command, void *data, u32 size,
		       char *message)
{
	unsigned int cpu;
	int error;

	check_trace_callback_type_console(log_probe);
	if (command != STM_TRACE_CONSOLE_START || size)
		return -EINVAL;
	if (log_hook.attached)
		return 0;

	for_each_possible_cpu(cpu)
		per_cpu(log_works, cpu) = IRQ_WORK_INIT_HARD(log_work);
	stm_trace_log_rewind();
	error = stm_trace_hooks_attach(&log_hook, 1, 1, message);
	if (error)
		return error;
	stm_trace_log_send();
	log_console = (struct console){
		.name = "stm_trace",
		.write = log_write,
		.flags = CON_ENABLED | CON_ANYTIME,
	};
	register_console(&log_console);
	return 0;
}

static void log_stop(struct stm_trace_source *source)
{
	unsigned int cpu;

	if (!log_hook.attached)
		return;
	unregister_console(&log_console);
	stm_trace_hooks_detach(&log_hook, 1);
	for_each_possible_cpu(cpu)
		irq_work_sync(per_cpu_ptr(&log_works, cpu));
	stm_trace_log_send();
}

static struct stm_trace_source log_source = {
	.name = STM_TRACE_CONSOLE_SOURCE,
	.command = log_command,
	.stop = log_stop,
};
module_stm_trace_source(log_source);

MODULE_DESCRIPTION("Kernel messages through stm_trace");
MODULE_LICENSE("GPL");
