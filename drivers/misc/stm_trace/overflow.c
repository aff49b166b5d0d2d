// SPDX-License-Identifier: GPL-2.0
/*
 * Counts of loss, by cause. No CoreSight register shows an overflow, so a count
 * is only as good as whatever watched the recordings since it was last reset.
 */
#include <linux/seq_file.h>

#include "device.h"

static const char *const stm_trace_cause_names[STM_TRACE_CAUSES] = {
	[STM_TRACE_CAUSE_FIFO] = "fifo",
	[STM_TRACE_CAUSE_SINK] = "sink",
	[STM_TRACE_CAUSE_NO_CHANNEL] = "no_channel",
	[STM_TRACE_CAUSE_DICTIONARY] = "dictionary",
	[STM_TRACE_CAUSE_SOURCE] = "source",
};

static void stm_trace_await_witness(struct stm_trace_tally *tally)
{
	tally->blind |= tally->unseen;
	tally->unseen = true;
}

void stm_trace_overflow_begin(struct stm_trace_device *stm)
{
	if (!stm->hw->ops->take_overflow)
		stm_trace_await_witness(&stm->tally[STM_TRACE_CAUSE_FIFO]);
	stm_trace_await_witness(&stm->tally[STM_TRACE_CAUSE_SINK]);
}

/* A sticky flag tells that data was lost since the last look, not how often. */
void stm_trace_overflow_poll(struct stm_trace_device *stm)
{
	u32 masters;

	if (!stm->powered || !stm->hw->ops->take_overflow)
		return;
	masters = stm->hw->ops->take_overflow(stm->hw);
	stm->overflowed_masters |= masters;
	stm->tally[STM_TRACE_CAUSE_FIFO].count += !!masters;
}

static void stm_trace_witness(struct stm_trace_tally *tally, u64 count)
{
	tally->count += count;
	tally->unseen = false;
}

int stm_trace_overflow_report(struct stm_trace_device *stm, const struct stm_trace_overflow *seen)
{
	if (seen->seen & ~(STM_TRACE_SEEN_FIFO | STM_TRACE_SEEN_SINK) || seen->reserved)
		return -EINVAL;
	mutex_lock(&stm->lock);
	if (seen->seen & STM_TRACE_SEEN_FIFO)
		stm_trace_witness(&stm->tally[STM_TRACE_CAUSE_FIFO], seen->fifo);
	if (seen->seen & STM_TRACE_SEEN_SINK)
		stm_trace_witness(&stm->tally[STM_TRACE_CAUSE_SINK], seen->sink);
	mutex_unlock(&stm->lock);
	return 0;
}

void stm_trace_overflow_show(struct stm_trace_device *stm, struct seq_file *seq)
{
	unsigned int cause;

	mutex_lock(&stm->lock);
	stm_trace_overflow_poll(stm);
	for (cause = 0; cause < STM_TRACE_CAUSES; cause++) {
		const struct stm_trace_tally *tally = &stm->tally[cause];
		bool partial = tally->blind || tally->unseen;

		seq_printf(seq, "%s: ", stm_trace_cause_names[cause]);
		if (partial && !tally->count)
			seq_puts(seq, "unknown");
		else
			seq_printf(seq, "%llu%s", tally->count, partial ? " or more" : "");
		if (cause == STM_TRACE_CAUSE_FIFO && stm->overflowed_masters)
			seq_printf(seq, " (masters %#x)", stm->overflowed_masters);
		seq_putc(seq, '\n');
	}
	mutex_unlock(&stm->lock);
}

void stm_trace_overflow_reset(struct stm_trace_device *stm)
{
	mutex_lock(&stm->lock);
	stm_trace_overflow_poll(stm);
	memset(stm->tally, 0, sizeof(stm->tally));
	stm->overflowed_masters = 0;
	if (stm->recording)
		stm_trace_overflow_begin(stm);
	mutex_unlock(&stm->lock);
}
