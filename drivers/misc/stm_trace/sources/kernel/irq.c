// SPDX-License-Identifier: GPL-2.0
/* Interrupt handlers and softirqs, straight from their tracepoints. */
#include <linux/interrupt.h>
#include <trace/events/irq.h>

#include "hooks.h"

#define IRQ_NAME_LIMIT 64

static __always_inline void irq_put(unsigned int hook, u32 value, const char *name)
{
	u32 length = name ? strnlen(name, IRQ_NAME_LIMIT) : 0;
	struct stm_trace_cpu *cpu = stm_trace_probe_enter();
	const struct stm_trace_port *port = READ_ONCE(cpu->channel.port);

	stm_trace_put_bytes(port->data, name, length);
	stm_trace_put(port->data, stm_trace_task_id(cpu, current), sizeof(u32));
	stm_trace_put_end(port, STM_TRACE_INTERRUPT_WORD(hook, value), STM_TRACE_INTERRUPT,
			  STM_TRACE_PADDED(length) + 2 * sizeof(u32));
	stm_trace_probe_leave();
}

static void irq_entry_probe(void *data, int irq, struct irqaction *action)
{
	irq_put(STM_TRACE_IRQ_ENTRY, irq, action->name);
}

static void irq_exit_probe(void *data, int irq, struct irqaction *action, int result)
{
	irq_put(STM_TRACE_IRQ_EXIT, irq * 4 + (result & 3), NULL);
}

static void softirq_entry_probe(void *data, unsigned int vector)
{
	irq_put(STM_TRACE_SOFTIRQ_ENTRY, vector, NULL);
}

static void softirq_exit_probe(void *data, unsigned int vector)
{
	irq_put(STM_TRACE_SOFTIRQ_EXIT, vector, NULL);
}

static void softirq_raise_probe(void *data, unsigned int vector)
{
	irq_put(STM_TRACE_SOFTIRQ_RAISE, vector, NULL);
}

static struct stm_trace_hook irq_hooks[STM_TRACE_IRQ_HOOKS] = {
	[STM_TRACE_IRQ_ENTRY] = { "irq_handler_entry", irq_entry_probe },
	[STM_TRACE_IRQ_EXIT] = { "irq_handler_exit", irq_exit_probe },
	[STM_TRACE_SOFTIRQ_ENTRY] = { "softirq_entry", softirq_entry_probe },
	[STM_TRACE_SOFTIRQ_EXIT] = { "softirq_exit", softirq_exit_probe },
	[STM_TRACE_SOFTIRQ_RAISE] = { "softirq_raise", softirq_raise_probe },
};

static int irq_command(struct stm_trace_source *source, u32 command, void *data, u32 size,
		       char *message)
{
	const struct stm_trace_hook_options *options = data;

	check_trace_callback_type_irq_handler_entry(irq_entry_probe);
	check_trace_callback_type_irq_handler_exit(irq_exit_probe);
	check_trace_callback_type_softirq_entry(softirq_entry_probe);
	check_trace_callback_type_softirq_exit(softirq_exit_probe);
	check_trace_callback_type_softirq_raise(softirq_raise_probe);
	return stm_trace_check_start(command, data, size, 0, message) ?:
		       stm_trace_hooks_attach(irq_hooks, ARRAY_SIZE(irq_hooks), options->select,
					      message);
}

static void irq_stop(struct stm_trace_source *source)
{
	stm_trace_hooks_detach(irq_hooks, ARRAY_SIZE(irq_hooks));
}

static struct stm_trace_source irq_source = {
	.name = STM_TRACE_IRQ_SOURCE,
	.command = irq_command,
	.stop = irq_stop,
};
module_stm_trace_source(irq_source);

MODULE_DESCRIPTION("Interrupts through stm_trace");
MODULE_LICENSE("GPL");
