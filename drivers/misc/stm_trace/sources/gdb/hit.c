// SPDX-License-Identifier: GPL-2.0
/* What happens at a probe: any context, with preemption and interrupts off. */
#include <linux/sched.h>
#include <linux/stm_trace_source.h>
#include <linux/timekeeping.h>

#include "machine.h"
#include "run.h"

static __always_inline u8 *stm_trace_gdb_append(u8 *at, const void *value, size_t size)
{
	__builtin_memcpy(at, value, size);
	return at + size;
}

static __always_inline u8 *stm_trace_gdb_take_registers(const struct stm_trace_gdb_probe *probe,
							const struct pt_regs *regs, u64 *cells,
							u8 *at)
{
	const u8 *number = probe->registers, *end = number + probe->register_count;
	const unsigned long *saved = (const unsigned long *)regs;

	for (; number < end; number++) {
		unsigned long value = saved[*number];

		(cells + AGENT_REGISTER(0))[*number] = value;
		at = stm_trace_gdb_append(at, &value, sizeof(value));
	}
	return at;
}

static u64 stm_trace_gdb_value(const struct stm_trace_gdb_session *session, unsigned int index)
{
	switch (session->kinds[index]) {
	case STM_TRACE_GDB_USER:
		return session->values[index];
	case STM_TRACE_GDB_TIME:
		return ktime_get_boot_fast_ns();
	case STM_TRACE_GDB_CPU:
		return raw_smp_processor_id();
	case STM_TRACE_GDB_TID:
		return current->pid;
	case STM_TRACE_GDB_CURRENT:
		return (unsigned long)current;
	default:
		return 0;
	}
}

static noinline u8 *stm_trace_gdb_take_variables(const struct stm_trace_gdb_probe *probe,
						 u64 *cells, u8 *at)
{
	u64 left = probe->needs.variables;

	if (probe->shares_variables)
		arch_spin_lock(&probe->session->variables_lock);
	while (left) {
		unsigned int i = agent_take_bit(&left);

		cells[AGENT_VARIABLE(i)] = stm_trace_gdb_value(probe->session, i);
		at = stm_trace_gdb_append(at, &cells[AGENT_VARIABLE(i)], sizeof(u64));
	}
	return at;
}

static noinline void stm_trace_gdb_return_variables(const struct stm_trace_gdb_probe *probe,
						    const u64 *cells)
{
	u64 left = probe->needs.assigned;

	while (left) {
		unsigned int i = agent_take_bit(&left);

		probe->session->values[i] = cells[AGENT_VARIABLE(i)];
	}
	arch_spin_unlock(&probe->session->variables_lock);
}

/* For a hit that had an error or was the last. */
static noinline u8 *stm_trace_gdb_conclude(const struct stm_trace_gdb_probe *probe,
					   struct agent_machine *machine, u8 *at)
{
	struct stm_trace_gdb_session *session = probe->session;
	unsigned int i;

	for (i = 0; i < machine->fault_count; i++) {
		u16 index = machine->faults[i] - probe->steps;

		at = stm_trace_gdb_append(at, &index, sizeof(index));
	}
	raw_cpu_ptr(probe->counts)->errors += machine->failed;

	if (machine->last_pass && !cmpxchg(&session->passed, 0, probe->tracepoint)) {
		cmpxchg(&session->state, STM_TRACE_GDB_RUNNING, STM_TRACE_GDB_PASSED);
		irq_work_queue(&session->ended);
	}
	return at;
}

static __always_inline void stm_trace_gdb_send(const struct stm_trace_gdb_probe *probe,
					       struct agent_machine *machine, u8 *end)
{
	struct stm_trace_gdb_hit *hit = (struct stm_trace_gdb_hit *)machine->hit;
	struct stm_trace_gdb_counts *counts = raw_cpu_ptr(probe->counts);
	unsigned int size = end - machine->hit;
	const struct stm_trace_port *port;

	counts->hits++;
	counts->bytes += size;
	hit->id_and_faults = probe->id_field | machine->fault_count;
	hit->context = stm_trace_context();
	__builtin_memset(end, 0, sizeof(u32));

	port = READ_ONCE(raw_cpu_ptr(&stm_trace_cpus)->channel.port);
	stm_trace_put_bytes(port->data, hit, STM_TRACE_PADDED(size));
	stm_trace_put_trailer(port, STM_TRACE_TRAILER(STM_TRACE_GDB_HIT, size));
}

int stm_trace_gdb_handle(struct kprobe *kprobe, struct pt_regs *regs)
{
	struct stm_trace_gdb_probe *probe = container_of(kprobe, typeof(*probe), kprobe);
	struct stm_trace_gdb_session *session = probe->session;
	struct agent_machine *machine = raw_cpu_ptr(session->machines);
	u8 *at = machine->hit + sizeof(struct stm_trace_gdb_hit);

	if (unlikely(READ_ONCE(session->state) != STM_TRACE_GDB_RUNNING))
		return 0;
	/* Saving a hit would otherwise cause the next. */
	if (unlikely(current->tgid == session->server) && in_task())
		return 0;

	machine->outcome = (typeof(machine->outcome)){};
	machine->passes_left = probe->passes_left;
	at = stm_trace_gdb_take_registers(probe, regs, machine->cells, at);
	if (probe->needs.variables)
		at = stm_trace_gdb_take_variables(probe, machine->cells, at);
	pagefault_disable();
	at = agent_run(machine, probe->steps, machine->cells, at);
	pagefault_enable();
	if (probe->shares_variables)
		stm_trace_gdb_return_variables(probe, machine->cells);
	if (!at)
		return 0;

	if (unlikely(machine->failed || machine->last_pass))
		at = stm_trace_gdb_conclude(probe, machine, at);
	stm_trace_gdb_send(probe, machine, at);
	return 0;
}
NOKPROBE_SYMBOL(stm_trace_gdb_handle);
