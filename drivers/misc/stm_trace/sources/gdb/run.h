/* SPDX-License-Identifier: GPL-2.0 */
/* A run: the probes of one "tstart". The caller serialises all but the handler. */
#ifndef STM_TRACE_GDB_RUN_H
#define STM_TRACE_GDB_RUN_H

#include <linux/irq_work.h>
#include <linux/kprobes.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <stm_trace/agent.h>

#define STM_TRACE_GDB_SOURCE "gdb"

struct agent_machine;

struct stm_trace_gdb_probe {
	struct kprobe kprobe;
	struct stm_trace_gdb_session *session;
	struct agent_step *steps;
	struct stm_trace_gdb_counts __percpu *counts;
	atomic64_t *passes_left; /* in the first probe of its tracepoint */
	u32 id_field; /* of a hit */
	u16 tracepoint;
	bool shares_variables;
	u8 register_count;
	u8 registers[STM_TRACE_GDB_MAX_REGISTERS];
	struct agent_needs needs;
	atomic64_t passes;
};

struct stm_trace_gdb_session {
	u32 state;
	u32 passed;
	pid_t server; /* whose own work is not traced */
	struct agent_machine __percpu *machines;
	struct irq_work ended;
	wait_queue_head_t *waiters;
	unsigned int probe_count;
	unsigned int registered;
	u8 kinds[STM_TRACE_GDB_MAX_VARIABLES];

	/* Makes a hit atomic. Lockdep cannot follow it, as a probe may be inside lockdep. */
	arch_spinlock_t variables_lock ____cacheline_aligned;
	u64 values[STM_TRACE_GDB_MAX_VARIABLES];

	struct stm_trace_gdb_probe probes[] ____cacheline_aligned;
};

/* Only while recording. Explains an ERR_PTR() in @message. @waiters wake when the run ends. */
struct stm_trace_gdb_session *stm_trace_gdb_start(struct stm_trace_gdb_run *run, u32 size,
						  wait_queue_head_t *waiters, char *message);
/* Returns once no handler runs. A run that has already ended keeps its state. */
void stm_trace_gdb_stop(struct stm_trace_gdb_session *session, enum stm_trace_gdb_state state);
void stm_trace_gdb_free(struct stm_trace_gdb_session *session);
int stm_trace_gdb_enable(struct stm_trace_gdb_session *session, unsigned int location, bool on);
void stm_trace_gdb_status(struct stm_trace_gdb_session *session,
			  struct stm_trace_gdb_status *status);

int stm_trace_gdb_handle(struct kprobe *kprobe, struct pt_regs *regs);

#endif
