// SPDX-License-Identifier: GPL-2.0
/*
 * A full FIFO holds up the trace bus, and a CPU that stalls in a guaranteed store
 * takes no interrupt, so it could keep the pump from ever running. Hence a stream
 * runs only while every software source is forced lossy.
 */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/moduleparam.h>
#include <linux/poll.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/stm_trace_source.h>
#include <linux/vmalloc.h>

#include "stream.h"

#define STM_WAKE_LEVEL SZ_64K
#define STM_FLUSH_PERIOD_MS 25
#define STM_END_TIMEOUT_MS 5000

/* A TMC has no interrupt. It is polled often enough for a burst of this many bytes a us. */
#define STM_BURST_RATE 16
#define STM_SHORTEST_PERIOD_US 50
#define STM_LONGEST_PERIOD_US 4000
#define STM_PASS_SIZE SZ_64K

static unsigned int queue_size = SZ_4M;
module_param(queue_size, uint, 0644);
MODULE_PARM_DESC(queue_size, "Bytes that a reader may fall behind: a power of two, 128K to 1G");

struct stm_stream *stm_stream_create(void)
{
	size_t size = rounddown_pow_of_two(clamp_t(u32, READ_ONCE(queue_size), SZ_128K, SZ_1G));
	struct stm_stream *stream = kzalloc(sizeof(*stream), GFP_KERNEL);
	void *buffer = __vmalloc(size, GFP_KERNEL | __GFP_NOWARN);

	if (!stream || !buffer || kfifo_init(&stream->queue, buffer, size)) {
		vfree(buffer);
		kfree(stream);
		return NULL;
	}
	mutex_init(&stream->lock);
	init_waitqueue_head(&stream->wait);
	return stream;
}

void stm_stream_destroy(struct stm_stream *stream)
{
	vfree(stream->queue.kfifo.data);
	mutex_destroy(&stream->lock);
	kfree(stream);
}

static int stm_match_starting_lossy(struct device *dev, const void *unused)
{
	struct coresight_device *csdev = to_coresight_device(dev);

	return stm_trace_is_forced_lossy(csdev) && coresight_get_mode(csdev) == CS_MODE_DISABLED;
}

/* Even one that is bound for another sink: a replicator waits for both of its outputs. */
static int stm_match_stalling(struct device *dev, const void *own_source)
{
	struct coresight_device *csdev = to_coresight_device(dev);

	return csdev != own_source && csdev->type == CORESIGHT_DEV_TYPE_SOURCE &&
	       csdev->subtype.source_subtype == CORESIGHT_DEV_SUBTYPE_SOURCE_SOFTWARE &&
	       coresight_get_mode(csdev) != CS_MODE_DISABLED && !stm_trace_is_forced_lossy(csdev);
}

/* The result is only good for comparing. */
static const struct coresight_device *stm_find_source(struct stm_stream *stream,
						      int (*match)(struct device *, const void *))
{
	struct device *dev =
		bus_find_device(stream->tmc.csdev->dev.bus, NULL, stream->source, match);

	put_device(dev);
	return dev ? to_coresight_device(dev) : NULL;
}

static void stm_stream_queue_staged(struct stm_stream *stream)
{
	size_t size = round_down(stream->staged * sizeof(u32), STM_TMC_FRAME_SIZE);

	if (!atomic64_read(&stream->dropped) && kfifo_avail(&stream->queue) >= size) {
		kfifo_in(&stream->queue, (u8 *)stream->stage, size);
	} else {
		/* Pairs with stm_stream_state(): who sees the gap sees all before it. */
		smp_mb__before_atomic();
		atomic64_add(size, &stream->dropped);
	}
	stream->staged -= size / sizeof(u32);
	memmove(stream->stage, (u8 *)stream->stage + size, stream->staged * sizeof(u32));
}

/* Returns the bytes that it read. */
static size_t stm_stream_drain(struct stm_stream *stream)
{
	size_t total = 0, room, count;

	do {
		room = ARRAY_SIZE(stream->stage) - stream->staged;
		count = stm_tmc_read(&stream->tmc, stream->stage + stream->staged, room);
		stream->staged += count;
		stm_stream_queue_staged(stream);
		total += count * sizeof(u32);
	} while (count == room && total < STM_PASS_SIZE);
	return total;
}

static void stm_stream_close(struct stm_stream *stream, int error)
{
	stm_tmc_disable(&stream->tmc);
	stream->error = error;
	/* Pairs with stm_stream_state(). */
	smp_store_release(&stream->ended, true);
	wake_up_interruptible_poll(&stream->wait, EPOLLIN);
}

static void stm_pump_rest(struct stm_stream *stream, size_t drained, s64 worked_us)
{
	u32 size = stream->tmc.size;
	u32 period = min_t(u32, size / STM_BURST_RATE, STM_LONGEST_PERIOD_US);

	if (drained >= min_t(u32, size / 8, STM_PASS_SIZE))
		period /= 8;
	/* However fast the writers are, the pump leaves a fifth of its CPU to others. */
	period = clamp_t(s64, max_t(s64, period, worked_us >> 2), STM_SHORTEST_PERIOD_US,
			 STM_LONGEST_PERIOD_US);
	usleep_range_state(period, period + period / 8, TASK_IDLE);
}

static int stm_pump(void *data)
{
	struct stm_stream *stream = data;
	ktime_t next_flush = 0;

	while (!kthread_should_stop()) {
		ktime_t now = ktime_get();
		bool flush = ktime_after(now, next_flush);
		size_t drained;

		if (stm_find_source(stream, stm_match_stalling)) {
			stm_stream_close(stream, -EDEADLK);
			break;
		}
		if (flush) {
			next_flush = ktime_add_ms(now, STM_FLUSH_PERIOD_MS);
			stm_tmc_flush(&stream->tmc, false);
		}
		drained = stm_stream_drain(stream);
		if (flush && stm_tmc_had_bus_error(&stream->tmc)) {
			stm_stream_close(stream, -EIO);
			break;
		}
		if (flush ? stm_stream_state(stream) != -EAGAIN :
			    kfifo_len(&stream->queue) >= STM_WAKE_LEVEL)
			wake_up_interruptible_poll(&stream->wait, EPOLLIN);
		stm_pump_rest(stream, drained, ktime_us_delta(ktime_get(), now));
	}
	return 0;
}

int stm_stream_start(struct stm_stream *stream)
{
	struct task_struct *pump;
	int error;

	/* CoreSight does not tell a sink which source is opening the path. */
	stream->source = stm_find_source(stream, stm_match_starting_lossy);
	if (!stream->source || stm_find_source(stream, stm_match_stalling))
		return -EBUSY;

	error = stm_tmc_enable(&stream->tmc);
	if (error)
		return error;
	pump = kthread_create(stm_pump, stream, "stm/%s", dev_name(&stream->tmc.csdev->dev));
	if (IS_ERR(pump)) {
		stm_tmc_disable(&stream->tmc);
		return PTR_ERR(pump);
	}
	/* A small FIFO fills in far less than a busy writer's time slice. */
	sched_set_fifo_low(pump);
	stream->pump = get_task_struct(pump);
	wake_up_process(pump);
	return 0;
}

static int stm_stream_drain_to_end(struct stm_stream *stream)
{
	ktime_t deadline = ktime_add_ms(ktime_get(), STM_END_TIMEOUT_MS);

	stm_tmc_flush(&stream->tmc, true);
	for (;;) {
		bool stopped = stm_tmc_is_stopped_and_empty(&stream->tmc);
		bool late = ktime_after(ktime_get(), deadline);

		if (!stm_stream_drain(stream) && stopped)
			return stm_tmc_had_bus_error(&stream->tmc) ? -EIO : 0;
		if (late && !stopped)
			return -EIO;
		fsleep(STM_SHORTEST_PERIOD_US);
	}
}

void stm_stream_end(struct stm_stream *stream)
{
	if (!stream->pump)
		return;
	kthread_stop(stream->pump);
	put_task_struct(stream->pump);
	stream->pump = NULL;
	if (!stream->ended)
		stm_stream_close(stream, stm_stream_drain_to_end(stream));
}

int stm_stream_state(struct stm_stream *stream)
{
	/* Read in the reverse of the order in which they are written. */
	bool ended = smp_load_acquire(&stream->ended);
	bool dropped = atomic64_read_acquire(&stream->dropped);

	if (!kfifo_is_empty(&stream->queue))
		return 1;
	if (dropped)
		return -EOVERFLOW;
	return ended ? stream->error : -EAGAIN;
}

u64 stm_stream_take_gap(struct stm_stream *stream)
{
	return stm_stream_state(stream) == -EOVERFLOW ? atomic64_xchg(&stream->dropped, 0) : 0;
}
