// SPDX-License-Identifier: GPL-2.0
/*
 * What the driver keeps telling the decoder: which masters are our CPUs, and how
 * the STM's timestamps, which software cannot read, relate to the boot clock.
 */
#include <linux/delay.h>
#include <linux/smp.h>

#include "client.h"

/* Between the first two clock pairs, and the last two: enough to give a rate. */
#define STM_TRACE_BASELINE_US 5000
#define STM_TRACE_CLOCK_PERIOD_MS 100
/* Where packets carry no time, clock records are the only time there is. */
#define STM_TRACE_COARSE_CLOCK_PERIOD_MS 10
#define STM_TRACE_HELLO_PERIOD HZ
/* Repeating the journal takes no more than this many bytes a second. */
#define STM_TRACE_REPEAT_RATE SZ_16K
/* At most this many bytes of trace for a record with its framing. */
#define STM_TRACE_RECORD_COST 40
/* Past this share of the sink, periods double for ever, so the total stays under an eighth. */
#define STM_TRACE_SINK_SHARE 32

/* Runs on the CPU that it announces. */
void stm_trace_send_hello(void *device)
{
	struct stm_trace_device *stm = device;
	unsigned int cpu = get_cpu();
	struct stm_trace_hello hello = {
		.magic = STM_TRACE_HELLO_MAGIC,
		.cpu = cpu,
		.port = 2 * stm->channel_of_cpu[cpu],
		.recording = READ_ONCE(stm->recording_id),
		.driver_channel = stm->driver_channel,
		.version = STM_TRACE_RECORD_VERSION,
	};

	stm_trace_send(stm, stm->channel_of_cpu[cpu], STM_TRACE_HELLO, &hello, sizeof(hello));
	/* Threads are named afresh, for a reader that starts here. */
	memset(this_cpu_ptr(stm->cpus)->named, 0, sizeof_field(struct stm_trace_cpu, named));
	put_cpu();
}

void stm_trace_send_state(struct stm_trace_device *stm, enum stm_trace_phase phase)
{
	struct stm_trace_device_state state = {
		.recording = stm->recording_id,
		.phase = phase,
		.flags = (stm->was_lossy ? STM_TRACE_DEVICE_LOSSY : 0) |
			 (stm->forced_lossy ? STM_TRACE_DEVICE_FORCED_LOSSY : 0) |
			 (stm_trace_is_inband(stm) ? STM_TRACE_DEVICE_INBAND : 0),
		.hw_event_master = stm->hw->hw_event_master,
		.first_channel = stm->first_channel,
		.channels = stm->map.size,
	};

	/* The recorder's copy tells the decoder the modes when the stream's is lost. */
	if (phase == STM_TRACE_PHASE_START && !stm_trace_is_inband(stm))
		stm_trace_journal_add(&stm->journal, STM_TRACE_DEVICE, &state, sizeof(state));
	stm_trace_send_metadata(stm, STM_TRACE_DEVICE, &state, sizeof(state));
	stm->beacon.spent += STM_TRACE_RECORD_COST;
}

static void stm_trace_send_hellos(struct stm_trace_device *stm)
{
	stm_trace_guarantee(stm, true);
	on_each_cpu(stm_trace_send_hello, stm, true);
	stm_trace_guarantee(stm, false);
	stm->beacon.spent += num_online_cpus() * STM_TRACE_RECORD_COST;
	stm->beacon.next_hello = jiffies + STM_TRACE_HELLO_PERIOD;
}

static void stm_trace_send_clock(struct stm_trace_device *stm)
{
	struct stm_trace_hw *hw = stm->hw;
	struct stm_trace_clock clock;
	struct stm_trace_port port;
	unsigned long flags;
	u64 before, after;

	stm_trace_port_at(hw, stm->driver_channel, STM_TRACE_CHANNEL_GUARANTEED, &port);
	stm_trace_guarantee(stm, true);

	local_irq_save(flags);
	before = ktime_get_boottime_ns();
	stm_trace_put_trailer(&port, STM_TRACE_TRAILER(STM_TRACE_CLOCK_MARK, 0));
	if (hw->ops->settle)
		hw->ops->settle(hw);
	after = ktime_get_boottime_ns();
	local_irq_restore(flags);

	clock.error_ns = min_t(u64, (after - before + 1) / 2, U32_MAX);
	clock.boot_ns = before + (after - before) / 2;
	stm_trace_send(stm, stm->driver_channel, STM_TRACE_CLOCK, &clock, STM_TRACE_CLOCK_BYTES);
	stm_trace_guarantee(stm, false);
	stm->beacon.spent += STM_TRACE_RECORD_COST;
}

static void stm_trace_send_baseline(struct stm_trace_device *stm)
{
	stm_trace_send_clock(stm);
	usleep_range(STM_TRACE_BASELINE_US, STM_TRACE_BASELINE_US + 500);
	stm_trace_send_clock(stm);
}

static void stm_trace_repeat(struct stm_trace_device *stm)
{
	stm_trace_kernel_sites_collect(stm);
	if (stm_trace_is_inband(stm))
		stm_trace_repeat_metadata(stm);
	stm->beacon.next_repeat = jiffies + HZ * (1 + stm->journal.size / STM_TRACE_REPEAT_RATE);
}

static void stm_trace_beacon_tick(struct stm_trace_device *stm)
{
	struct stm_trace_beacon *beacon = &stm->beacon;
	u64 sink_size = stm->options.sink_size;
	bool thrifty = sink_size && beacon->spent > sink_size / STM_TRACE_SINK_SHARE;
	unsigned long longest = msecs_to_jiffies(stm->info.flags & STM_TRACE_INFO_TIMESTAMPS ?
							 STM_TRACE_CLOCK_PERIOD_MS :
							 STM_TRACE_COARSE_CLOCK_PERIOD_MS);

	if (!thrifty && time_after_eq(jiffies, beacon->next_hello)) {
		stm_trace_send_hellos(stm);
		stm_trace_send_state(stm, STM_TRACE_PHASE_RUNNING);
	}
	stm_trace_send_clock(stm);
	if (time_after_eq(jiffies, beacon->next_repeat))
		stm_trace_repeat(stm);
	stm_trace_overflow_poll(stm);
	/* A thread that ends does not say so, and a writer that was refused asks no more. */
	if (stm->starved)
		stm_trace_reclaim_all(stm);

	/* Doubling keeps the next pair no further off than the span that gave the rate. */
	beacon->period = min(2 * beacon->period, thrifty ? MAX_JIFFY_OFFSET / 2 : longest);
	queue_delayed_work(system_dfl_wq, &beacon->work, beacon->period);
}

static void stm_trace_beacon_work(struct work_struct *work)
{
	struct stm_trace_device *stm =
		container_of(work, struct stm_trace_device, beacon.work.work);

	mutex_lock(&stm->lock);
	if (stm->live)
		stm_trace_beacon_tick(stm);
	mutex_unlock(&stm->lock);
}

void stm_trace_beacon_init(struct stm_trace_device *stm)
{
	INIT_DELAYED_WORK(&stm->beacon.work, stm_trace_beacon_work);
}

void stm_trace_beacon_start(struct stm_trace_device *stm, enum stm_trace_phase phase)
{
	struct stm_trace_beacon *beacon = &stm->beacon;

	if (phase == STM_TRACE_PHASE_START)
		beacon->spent = 0;
	stm_trace_send_hellos(stm);
	stm_trace_send_state(stm, phase);
	stm_trace_send_baseline(stm);

	beacon->next_repeat = jiffies + HZ;
	beacon->period = usecs_to_jiffies(STM_TRACE_BASELINE_US);
	mod_delayed_work(system_dfl_wq, &beacon->work, beacon->period);
}

/* The writers have stopped. This alone lets the end of a wrapped buffer decode. */
void stm_trace_beacon_stop(struct stm_trace_device *stm, enum stm_trace_phase phase)
{
	cancel_delayed_work(&stm->beacon.work);
	if (phase == STM_TRACE_PHASE_STOP) {
		stm_trace_send_hellos(stm);
		stm_trace_repeat(stm);
		stm_trace_send_baseline(stm);
	}
	stm_trace_send_state(stm, phase);
	stm_trace_overflow_poll(stm);
}

int stm_trace_sync(struct stm_trace_device *stm)
{
	int error = -EAGAIN;

	mutex_lock(&stm->lock);
	WRITE_ONCE(stm->triggered, false);
	if (stm->live) {
		if (stm->hw->ops->sync)
			stm->hw->ops->sync(stm->hw);
		stm_trace_send_hellos(stm);
		stm_trace_send_state(stm, STM_TRACE_PHASE_RUNNING);
		stm_trace_send_clock(stm);
		error = 0;
	}
	mutex_unlock(&stm->lock);
	return error;
}

void stm_trace_panic_flush(void)
{
	struct stm_trace_device *stm = stm_trace_device(0);

	if (!stm || !READ_ONCE(stm->live))
		return;
	/* A stopped CPU may have left half a record on the driver's channel; it stays below. */
	stm_trace_send_hello(stm);
	if (stm_trace_is_inband(stm))
		stm_trace_repeat_metadata(stm);
	stm_trace_send_clock(stm);
	stm_trace_send_state(stm, STM_TRACE_PHASE_STOP);
	WRITE_ONCE(stm->writable, false);
	stm->hw->ops->disable(stm->hw);
}
EXPORT_SYMBOL_GPL(stm_trace_panic_flush);
