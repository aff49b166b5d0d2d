// SPDX-License-Identifier: GPL-2.0
/* Verifies a run, and plants and removes its probes. */
#include <linux/random.h>
#include <linux/slab.h>
#include <stm_trace/agent_verify.h>

#include "../source.h"
#include "machine.h"
#include "run.h"

/* A recording may outlast this module, so the IDs do not start from the same one each time. */
static u32 stm_trace_gdb_take_ids(unsigned int count)
{
	static u32 next;

	if (!next || next + count > BIT(STM_TRACE_GDB_ID_BITS))
		next = get_random_u32() % BIT(STM_TRACE_GDB_ID_BITS - 1);
	next += count;
	return next - count;
}

static void stm_trace_gdb_wake(struct irq_work *work)
{
	wake_up_interruptible(container_of(work, struct stm_trace_gdb_session, ended)->waiters);
}

static void stm_trace_gdb_plan_inputs(struct stm_trace_gdb_probe *probe, struct agent_needs needs)
{
	probe->needs = needs;
	while (needs.registers)
		probe->registers[probe->register_count++] = agent_take_bit(&needs.registers);
	while (needs.variables)
		if (probe->session->kinds[agent_take_bit(&needs.variables)] == STM_TRACE_GDB_USER)
			probe->shares_variables = true;
}

static int stm_trace_gdb_prepare(struct stm_trace_gdb_session *session,
				 const struct stm_trace_gdb_run *run, unsigned int index,
				 struct agent_verifier *verifier, char *message)
{
	const struct stm_trace_gdb_location *location = &agent_locations(run)[index];
	struct stm_trace_gdb_probe *probe = &session->probes[index], *first = session->probes;
	const char *wrong = agent_verify_location(verifier, run, index);

	if (wrong)
		return stm_trace_refuse(
			message, -EINVAL, "tracepoint %u: %s (expression %u, byte %u)",
			location->tracepoint, wrong, verifier->expression + 1, verifier->at);
	probe->steps =
		kmemdup(verifier->steps, verifier->count * sizeof(*probe->steps), GFP_KERNEL);
	probe->counts = alloc_percpu(struct stm_trace_gdb_counts);
	if (!probe->steps || !probe->counts)
		return -ENOMEM;

	probe->session = session;
	probe->tracepoint = location->tracepoint;
	probe->id_field = (run->first_id + index) << (32 - STM_TRACE_GDB_ID_BITS);
	stm_trace_gdb_plan_inputs(probe, verifier->needs);

	while (first->tracepoint != probe->tracepoint)
		first++;
	atomic64_set(&probe->passes, location->pass_count);
	probe->passes_left = &first->passes;

	probe->kprobe.addr = (kprobe_opcode_t *)(unsigned long)location->address;
	probe->kprobe.pre_handler = stm_trace_gdb_handle;
	if (location->flags & STM_TRACE_GDB_DISABLED)
		probe->kprobe.flags = KPROBE_FLAG_DISABLED;
	return 0;
}

static int stm_trace_gdb_prepare_all(struct stm_trace_gdb_session *session,
				     const struct stm_trace_gdb_run *run, char *message)
{
	struct agent_verifier *verifier = kvmalloc(sizeof(*verifier), GFP_KERNEL);
	unsigned int i;
	int error;

	for (i = 0; i < run->variable_count; i++) {
		session->kinds[i] = agent_variables(run)[i].kind;
		session->values[i] = agent_variables(run)[i].initial;
	}
	session->machines = alloc_percpu(struct agent_machine);
	error = verifier && session->machines ? 0 : -ENOMEM;
	for (i = 0; i < session->probe_count && !error; i++)
		error = stm_trace_gdb_prepare(session, run, i, verifier, message);
	kvfree(verifier);
	return error;
}

static int stm_trace_gdb_plant(struct stm_trace_gdb_session *session,
			       const struct stm_trace_gdb_run *run, char *message)
{
	for (; session->registered < session->probe_count; session->registered++) {
		const struct stm_trace_gdb_location *location =
			&agent_locations(run)[session->registered];
		int error = register_kprobe(&session->probes[session->registered].kprobe);

		if (error)
			return stm_trace_refuse(
				message, error,
				"tracepoint %u: cannot probe %s: kprobes refuses this address (%pe)",
				location->tracepoint, location->name, ERR_PTR(error));
	}
	return 0;
}

struct stm_trace_gdb_session *stm_trace_gdb_start(struct stm_trace_gdb_run *run, u32 size,
						  wait_queue_head_t *waiters, char *message)
{
	const char *wrong = agent_verify_run(run, size);
	struct stm_trace_gdb_session *session;
	int error;

	if (!wrong && run->word_size != sizeof(long))
		wrong = "the run is for another architecture";
	if (wrong)
		return ERR_PTR(stm_trace_refuse(message, -EINVAL, "%s", wrong));

	session = kvzalloc(struct_size(session, probes, run->location_count), GFP_KERNEL);
	if (!session)
		return ERR_PTR(-ENOMEM);
	session->probe_count = run->location_count;
	session->server = current->tgid;
	session->waiters = waiters;
	session->variables_lock = (arch_spinlock_t)__ARCH_SPIN_LOCK_UNLOCKED;
	init_irq_work(&session->ended, stm_trace_gdb_wake);
	run->first_id = stm_trace_gdb_take_ids(run->location_count);

	error = stm_trace_gdb_prepare_all(session, run, message) ?:
			stm_trace_gdb_plant(session, run, message);
	if (error) {
		stm_trace_gdb_free(session);
		return ERR_PTR(error);
	}
	/* All probes begin together, and after their description. */
	stm_trace_add_metadata(STM_TRACE_GDB_RUN, run, size);
	WRITE_ONCE(session->state, STM_TRACE_GDB_RUNNING);
	return session;
}

void stm_trace_gdb_stop(struct stm_trace_gdb_session *session, enum stm_trace_gdb_state state)
{
	struct kprobe *batch[32];
	unsigned int count;
	u64 missed = 0;

	cmpxchg(&session->state, STM_TRACE_GDB_RUNNING, state);
	/* Each call waits for a grace period. */
	while (session->registered) {
		for (count = 0; count < ARRAY_SIZE(batch) && session->registered; count++)
			batch[count] = &session->probes[--session->registered].kprobe;
		unregister_kprobes(batch, count);
		while (count--)
			missed += batch[count]->nmissed;
	}
	irq_work_sync(&session->ended);
	if (missed && session->state != STM_TRACE_GDB_NOT_RUN)
		stm_trace_source_loss(STM_TRACE_GDB_SOURCE, missed);
	wake_up_interruptible(session->waiters);
}

void stm_trace_gdb_free(struct stm_trace_gdb_session *session)
{
	unsigned int i;

	if (!session)
		return;
	stm_trace_gdb_stop(session, STM_TRACE_GDB_STOPPED);
	for (i = 0; i < session->probe_count; i++) {
		kfree(session->probes[i].steps);
		free_percpu(session->probes[i].counts);
	}
	free_percpu(session->machines);
	kvfree(session);
}

int stm_trace_gdb_enable(struct stm_trace_gdb_session *session, unsigned int location, bool on)
{
	struct kprobe *kprobe;

	if (location >= session->registered)
		return -ENOENT;
	kprobe = &session->probes[location].kprobe;
	return on ? enable_kprobe(kprobe) : disable_kprobe(kprobe);
}

/* Takes no lock that a probe may want, so on 32-bit Arm a running value can be torn. */
void stm_trace_gdb_status(struct stm_trace_gdb_session *session,
			  struct stm_trace_gdb_status *status)
{
	unsigned int i, cpu;

	/* Pairs with the two cmpxchg() that end a run at its pass count. */
	status->state = smp_load_acquire(&session->state);
	status->passed = READ_ONCE(session->passed);
	memcpy(status->values, session->values, sizeof(status->values));
	for (i = 0; i < session->probe_count; i++) {
		struct stm_trace_gdb_counts *sum = &status->counts[i];

		sum->missed = session->probes[i].kprobe.nmissed;
		for_each_possible_cpu(cpu) {
			const struct stm_trace_gdb_counts *counts =
				per_cpu_ptr(session->probes[i].counts, cpu);

			sum->hits += counts->hits;
			sum->bytes += counts->bytes;
			sum->errors += counts->errors;
		}
	}
}
