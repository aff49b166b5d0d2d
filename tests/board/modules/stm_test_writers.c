// SPDX-License-Identifier: GPL-2.0
/*
 * Writes self-checking events from every kind of kernel context, while it is loaded.
 * Each line of its file in debugfs is a writer, and how many of its calls have returned.
 */
#include <linux/cpuhotplug.h>
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/seq_file.h>
#include <linux/stm_trace.h>

#include "../selfcheck.h"

#define THREADS 4 /* the odd ones have channels of their own */

/* Under KASAN, the usual period would leave the CPUs no time for anything else. */
static unsigned int period_us = IS_ENABLED(CONFIG_KASAN) ? 40000 : 2000;
module_param(period_us, uint, 0);
static bool nmi;
module_param(nmi, bool, 0);

struct writer {
	struct hrtimer timer;
	u32 number;
	u32 sequence;
};

struct cpu_writers {
	struct writer soft, hard, nmi;
	struct perf_event *counter;
};

static DEFINE_PER_CPU(struct cpu_writers, cpu_writers);
static struct writer thread_writers[THREADS];
static struct task_struct *threads[THREADS];
static struct dentry *progress_file;
static int hotplug_state;

static void write_next(struct stm_trace_channel *channel, struct writer *writer)
{
	selfcheck_write(channel, writer->number, writer->sequence);
	/* Whoever reads the count may take the stores for made. */
	smp_store_mb(writer->sequence, writer->sequence + 1);
}

static void write_done(struct stm_trace_channel *channel, const struct writer *writer)
{
	if (writer->sequence)
		selfcheck_done(channel, writer->number, writer->sequence);
}

static enum hrtimer_restart on_timer(struct hrtimer *timer)
{
	write_next(NULL, container_of(timer, struct writer, timer));
	hrtimer_forward_now(timer, ns_to_ktime(period_us * NSEC_PER_USEC));
	return HRTIMER_RESTART;
}

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	if (in_nmi())
		write_next(NULL, &this_cpu_ptr(&cpu_writers)->nmi);
}

/* Keeps @old if no other is free. */
static struct stm_trace_channel *change_channel(struct stm_trace_channel *old, u32 writer)
{
	struct stm_trace_channel *channel;
	char name[8];

	snprintf(name, sizeof(name), "w%u", writer);
	channel = stm_trace_channel_alloc(name, 0);
	if (IS_ERR(channel))
		return old;
	stm_trace_channel_free(old);
	return channel;
}

static int write_events(void *number)
{
	u32 index = (unsigned long)number;
	struct writer *self = &thread_writers[index];
	struct stm_trace_channel *channel = NULL;

	if (index % 2)
		channel = change_channel(NULL, WRITER_OWNED + index);
	self->number = (channel ? WRITER_OWNED : WRITER_KTHREAD) + index;
	while (!kthread_should_stop()) {
		write_next(channel, self);
		if (channel && self->sequence % 256 == 0)
			channel = change_channel(channel, self->number);
		if (self->sequence % 32 == 1) {
			set_cpus_allowed_ptr(current, cpumask_of(self->sequence / 32 % nr_cpu_ids));
			usleep_range(8 * period_us, 9 * period_us);
		}
	}
	write_done(channel, self);
	stm_trace_channel_free(channel);
	return 0;
}

static void start_timer(struct writer *self, u32 number, enum hrtimer_mode mode)
{
	self->number = number;
	hrtimer_setup(&self->timer, on_timer, CLOCK_MONOTONIC, mode);
	hrtimer_start(&self->timer, ns_to_ktime(NSEC_PER_USEC), mode);
}

static int start_cpu(unsigned int cpu)
{
	struct perf_event_attr cycles = {
		.type = PERF_TYPE_HARDWARE,
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.size = sizeof(cycles),
		.pinned = 1,
		.sample_period = period_us * 1000,
	};
	struct cpu_writers *self = per_cpu_ptr(&cpu_writers, cpu);

	start_timer(&self->soft, WRITER_SOFTIRQ + cpu, HRTIMER_MODE_REL_PINNED_SOFT);
	start_timer(&self->hard, WRITER_HARDIRQ + cpu, HRTIMER_MODE_REL_PINNED_HARD);
	self->nmi.number = WRITER_NMI + cpu;
	if (nmi)
		self->counter =
			perf_event_create_kernel_counter(&cycles, cpu, NULL, on_overflow, NULL);
	return 0;
}

static int stop_cpu(unsigned int cpu)
{
	struct cpu_writers *self = per_cpu_ptr(&cpu_writers, cpu);

	hrtimer_cancel(&self->soft.timer);
	hrtimer_cancel(&self->hard.timer);
	if (!IS_ERR_OR_NULL(self->counter))
		perf_event_release_kernel(self->counter);
	return 0;
}

static long finish_cpu(void *unused)
{
	struct cpu_writers *self = raw_cpu_ptr(&cpu_writers);

	write_done(NULL, &self->soft);
	write_done(NULL, &self->hard);
	write_done(NULL, &self->nmi);
	return 0;
}

static void show_writer(struct seq_file *seq, const struct writer *writer)
{
	if (writer->number)
		seq_printf(seq, "%u %u\n", writer->number, READ_ONCE(writer->sequence));
}

static int progress_show(struct seq_file *seq, void *unused)
{
	unsigned int i;

	for (i = 0; i < THREADS; i++)
		show_writer(seq, &thread_writers[i]);
	for_each_possible_cpu(i) {
		show_writer(seq, &per_cpu(cpu_writers, i).soft);
		show_writer(seq, &per_cpu(cpu_writers, i).hard);
		show_writer(seq, &per_cpu(cpu_writers, i).nmi);
	}
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(progress);

static int __init writers_init(void)
{
	unsigned long i;

	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, KBUILD_MODNAME, start_cpu, stop_cpu);
	if (hotplug_state < 0)
		return hotplug_state;
	for (i = 0; i < THREADS; i++)
		threads[i] = kthread_run(write_events, (void *)i, "kwriter%lu", i);
	progress_file = debugfs_create_file(KBUILD_MODNAME, 0400, NULL, NULL, &progress_fops);
	return 0;
}
module_init(writers_init);

static void __exit writers_exit(void)
{
	unsigned int i;

	debugfs_remove(progress_file);
	for (i = 0; i < THREADS; i++)
		if (!IS_ERR(threads[i]))
			kthread_stop(threads[i]);
	cpuhp_remove_state(hotplug_state);
	for_each_online_cpu(i)
		work_on_cpu(i, finish_cpu, NULL);
}
module_exit(writers_exit);

MODULE_DESCRIPTION("Self-checking stm_trace writers");
MODULE_LICENSE("GPL");
