// SPDX-License-Identifier: GPL-2.0
/* Writes self-checking events from every kind of kernel context, while it is loaded. */
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/stm_trace.h>

#include "../selfcheck.h"

#define THREADS 4 /* the odd ones have channels of their own */

static unsigned int period_us = 2000;
module_param(period_us, uint, 0);
static bool nmi;
module_param(nmi, bool, 0);

struct interrupter {
	struct hrtimer timer;
	u32 writer;
	u32 sequence;
};

struct cpu_writers {
	struct interrupter soft, hard, nmi;
	struct perf_event *counter;
};

static DEFINE_PER_CPU(struct cpu_writers, cpu_writers);
static struct task_struct *threads[THREADS];

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	struct interrupter *self = container_of(timer, struct interrupter, timer);

	selfcheck_write(NULL, self->writer, self->sequence++);
	hrtimer_forward_now(timer, ns_to_ktime(period_us * NSEC_PER_USEC));
	return HRTIMER_RESTART;
}

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct interrupter *self = &this_cpu_ptr(&cpu_writers)->nmi;

	if (in_nmi())
		selfcheck_write(NULL, self->writer, self->sequence++);
}

static int write_events(void *number)
{
	u32 sequence, index = (unsigned long)number;
	u32 writer = (index % 2 ? WRITER_OWNED : WRITER_KTHREAD) + index;
	struct stm_trace_channel *channel = NULL;
	char name[8];

	snprintf(name, sizeof(name), "w%u", writer);
	if (index % 2)
		channel = stm_trace_channel_alloc(name, 0);
	if (IS_ERR(channel)) {
		writer = WRITER_KTHREAD + index;
		channel = NULL;
	}
	for (sequence = 0; !kthread_should_stop(); sequence++) {
		selfcheck_write(channel, writer, sequence);
		if (sequence % 32 == 0) {
			set_cpus_allowed_ptr(current, cpumask_of(sequence / 32 % nr_cpu_ids));
			usleep_range(8 * period_us, 9 * period_us);
		}
	}
	selfcheck_done(channel, writer, sequence);
	stm_trace_channel_free(channel);
	return 0;
}

static void start_timer(struct interrupter *self, u32 writer, enum hrtimer_mode mode)
{
	self->writer = writer;
	hrtimer_init(&self->timer, CLOCK_MONOTONIC, mode);
	self->timer.function = on_timer;
	hrtimer_start(&self->timer, ns_to_ktime(NSEC_PER_USEC), mode);
}

static long start_cpu(void *unused)
{
	struct perf_event_attr cycles = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.size = sizeof(cycles),
		.pinned = 1,
		.sample_period = period_us * 1000,
	};
	unsigned int cpu = raw_smp_processor_id();
	struct cpu_writers *self = per_cpu_ptr(&cpu_writers, cpu);

	start_timer(&self->soft, WRITER_SOFTIRQ + cpu, HRTIMER_MODE_REL_PINNED_SOFT);
	start_timer(&self->hard, WRITER_HARDIRQ + cpu, HRTIMER_MODE_REL_PINNED_HARD);
	self->nmi.writer = WRITER_NMI + cpu;
	if (nmi)
		self->counter =
			perf_event_create_kernel_counter(&cycles, cpu, NULL, on_overflow, NULL);
	return 0;
}

static long stop_cpu(void *unused)
{
	struct cpu_writers *self = raw_cpu_ptr(&cpu_writers);

	hrtimer_cancel(&self->soft.timer);
	hrtimer_cancel(&self->hard.timer);
	selfcheck_done(NULL, self->soft.writer, self->soft.sequence);
	selfcheck_done(NULL, self->hard.writer, self->hard.sequence);
	if (!IS_ERR_OR_NULL(self->counter))
		perf_event_release_kernel(self->counter);
	if (self->nmi.sequence)
		selfcheck_done(NULL, self->nmi.writer, self->nmi.sequence);
	return 0;
}

static int __init writers_init(void)
{
	unsigned long i;

	for_each_online_cpu(i)
		work_on_cpu(i, start_cpu, NULL);
	for (i = 0; i < THREADS; i++)
		threads[i] = kthread_run(write_events, (void *)i, "kwriter%lu", i);
	return 0;
}
module_init(writers_init);

static void __exit writers_exit(void)
{
	unsigned int i;

	for (i = 0; i < THREADS; i++)
		if (!IS_ERR(threads[i]))
			kthread_stop(threads[i]);
	for_each_online_cpu(i)
		work_on_cpu(i, stop_cpu, NULL);
}
module_exit(writers_exit);

MODULE_DESCRIPTION("Self-checking stm_trace writers");
MODULE_LICENSE("GPL");
