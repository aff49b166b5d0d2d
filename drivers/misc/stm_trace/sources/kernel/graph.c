// SPDX-License-Identifier: GPL-2.0
/* Calls and their returns. Modules cannot use the function graph tracer, hence kretprobes. */
#include <linux/kprobes.h>
#include <linux/slab.h>

#include "hooks.h"

/* How many calls of one function may be open at once; those that sleep add up. */
#define GRAPH_OPEN_CALLS 128
#define GRAPH_LOSS_PERIOD (HZ / 10)

struct graph_call {
	u32 function;
	u32 context;
};

static struct kretprobe *graph_probes;
static struct kretprobe **graph_registered;
static unsigned int graph_count;
static unsigned long graph_reported;

static int graph_enter(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct stm_trace_port *port = stm_trace_enter(NULL);
	struct graph_call *call = (struct graph_call *)instance->data;
	struct kretprobe *probe = get_kretprobe(instance);

	if (probe) {
		call->function = (unsigned long)probe->kp.addr;
		call->context = stm_trace_context();
#ifdef CONFIG_ARM64
		stm_trace_put_pair(port, procedure_link_pointer(regs), call->function);
#else
		stm_trace_put_pair(port, regs->ARM_lr, call->function);
#endif
		stm_trace_put_end(port, call->context, STM_TRACE_GRAPH_ENTER, 3 * sizeof(u32));
	}
	stm_trace_leave();
	return !probe;
}

static int graph_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	const struct stm_trace_port *port = stm_trace_enter(NULL);
	const struct graph_call *call = (struct graph_call *)instance->data;

	stm_trace_put(port->data, call->function, sizeof(u32));
	stm_trace_put_end(port, call->context, STM_TRACE_GRAPH_RETURN, sizeof(*call));
	stm_trace_leave();
	return 0;
}

static void graph_report_missed(void)
{
	unsigned long missed = 0;
	unsigned int i;

	for (i = 0; i < graph_count; i++)
		missed +=
			READ_ONCE(graph_probes[i].nmissed) + READ_ONCE(graph_probes[i].kp.nmissed);
	if (missed != graph_reported)
		stm_trace_source_loss(STM_TRACE_GRAPH_SOURCE, missed - graph_reported);
	graph_reported = missed;
}

static void graph_poll(struct work_struct *work)
{
	graph_report_missed();
	queue_delayed_work(system_dfl_wq, to_delayed_work(work), GRAPH_LOSS_PERIOD);
}

static DECLARE_DELAYED_WORK(graph_poller, graph_poll);

static void graph_stop(struct stm_trace_source *source)
{
	cancel_delayed_work_sync(&graph_poller);
	unregister_kretprobes(graph_registered, graph_count);
	graph_report_missed();
	kfree(graph_registered);
	kvfree(graph_probes);
	graph_registered = NULL;
	graph_probes = NULL;
	graph_count = 0;
	graph_reported = 0;
}

static int graph_add(unsigned long address)
{
	struct kretprobe *probe = &graph_probes[graph_count];
	int error;

	*probe = (struct kretprobe){
		.kp.addr = (kprobe_opcode_t *)address,
		.entry_handler = graph_enter,
		.handler = graph_return,
		.data_size = sizeof(struct graph_call),
		.maxactive = GRAPH_OPEN_CALLS,
	};
	error = register_kretprobe(probe);
	if (!error)
		graph_registered[graph_count++] = probe;
	return error;
}

static int graph_start(u64 *addresses, unsigned int count)
{
	unsigned int i;
	int error;

	graph_probes = kvcalloc(count, sizeof(*graph_probes), GFP_KERNEL);
	graph_registered = kcalloc(count, sizeof(*graph_registered), GFP_KERNEL);
	if (!graph_probes || !graph_registered)
		return -ENOMEM;
	for (i = 0; i < count; i++) {
		error = graph_add(addresses[i]);
		if (error == -ENOMEM)
			return error;
		if (error)
			addresses[i] = 0;
	}
	queue_delayed_work(system_dfl_wq, &graph_poller, GRAPH_LOSS_PERIOD);
	return 0;
}

static int graph_command(struct stm_trace_source *source, u32 command, void *data, u32 size,
			 char *message)
{
	int error = stm_trace_check_start(command, data, size, 0, message);
	const u32 head = sizeof(struct stm_trace_hook_options);

	if (error)
		return error;
	if (security_locked_down(LOCKDOWN_KPROBES))
		return stm_trace_refuse(message, -EPERM, "the kernel's lockdown forbids kprobes");
	size -= head;
	if (!size || size % sizeof(u64))
		return -EINVAL;
	if (size / sizeof(u64) > STM_TRACE_GRAPH_MAX_FUNCTIONS)
		return -E2BIG;
	if (graph_probes)
		return -EBUSY;

	error = graph_start(data + head, size / sizeof(u64));
	if (error)
		graph_stop(source);
	return error;
}

static struct stm_trace_source graph_source = {
	.name = STM_TRACE_GRAPH_SOURCE,
	.command = graph_command,
	.stop = graph_stop,
};
module_stm_trace_source(graph_source);

MODULE_DESCRIPTION("Function calls and returns through stm_trace");
MODULE_LICENSE("GPL");
