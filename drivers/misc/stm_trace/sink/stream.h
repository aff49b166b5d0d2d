/* SPDX-License-Identifier: GPL-2.0 */
/* The trace of one open file: a thread drains the TMC into a queue, whatever the reader does. */
#ifndef STM_TRACE_SINK_STREAM_H
#define STM_TRACE_SINK_STREAM_H

#include <linux/kfifo.h>
#include <linux/mutex.h>
#include <linux/wait.h>

#include "tmc.h"

/**
 * struct stm_stream - the state of an open file
 * @lock: serializes attaching, and the queue's readers
 * @loan: the TMC that the file is attached to, or NULL
 * @tmc: its hardware
 * @source: the STM that feeds it; only ever compared
 * @pump: the thread that drains it, from the start until stm_stream_end()
 * @queue: whole frames
 * @dropped: bytes missing after the last in @queue; none is queued until this is taken
 * @wait: for readers
 * @ended: nothing more will be queued or dropped
 * @error: why, unless it was asked for
 * @staged: words in @stage; between reads of the TMC, less than a frame
 * @stage: trace on its way to @queue
 */
struct stm_stream {
	struct mutex lock; /* see above */
	struct stm_loan *loan;
	struct stm_tmc tmc;
	const struct coresight_device *source;
	struct task_struct *pump;
	DECLARE_KFIFO_PTR(queue, u8);
	atomic64_t dropped;
	wait_queue_head_t wait;
	bool ended;
	int error;
	size_t staged;
	__le32 stage[512];
};

struct stm_stream *stm_stream_create(void);
void stm_stream_destroy(struct stm_stream *stream);

/* The caller serializes these two, and holds the TMC's power and claim tag between them. */
int stm_stream_start(struct stm_stream *stream);
void stm_stream_end(struct stm_stream *stream);

/* What read() gives when it gives no trace, or 1 if it has trace to give. */
int stm_stream_state(struct stm_stream *stream);
u64 stm_stream_take_gap(struct stm_stream *stream);

#endif
