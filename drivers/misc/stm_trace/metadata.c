// SPDX-License-Identifier: GPL-2.0
/* Where metadata goes: into the journal for the recorder and, with pads, into the stream. */
#include <linux/property.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "device.h"

/* On a part whose mode is not chosen by address, brackets what must not be lost. */
void stm_trace_guarantee(struct stm_trace_device *stm, bool on)
{
	if (stm->live && stm->hw->ops->guarantee && !stm->forced_lossy &&
	    stm->config.mode == STM_TRACE_MODE_LOSSY)
		stm->hw->ops->guarantee(stm->hw, on);
}

/* The caller keeps the hardware live, by the lock or with preemption off, and owns @channel. */
void stm_trace_send(struct stm_trace_device *stm, unsigned int channel, u32 type, const void *data,
		    u32 length)
{
	struct stm_trace_port port;

	stm_trace_port_at(READ_ONCE(stm->live), channel, STM_TRACE_CHANNEL_GUARANTEED, &port);
	stm_trace_put_record(&port, STM_TRACE_TRAILER(type, length), data, length);
}

void stm_trace_send_metadata(struct stm_trace_device *stm, u32 type, const void *data, u32 length)
{
	stm_trace_guarantee(stm, true);
	stm_trace_send(stm, stm->driver_channel, type, data, length);
	stm_trace_guarantee(stm, false);
}

/* What the journal has no room for is sent instead, once. */
void stm_trace_note(struct stm_trace_device *stm, u32 type, const void *data, u32 length)
{
	lockdep_assert_held(&stm->lock);
	if (!stm->recording)
		return;
	if (stm_trace_journal_add(&stm->journal, type, data, length) || stm_trace_is_inband(stm))
		stm_trace_send_metadata(stm, type, data, length);
}

void stm_trace_note_loss(struct stm_trace_device *stm, struct stm_trace_loss *loss)
{
	if (!stm->recording)
		return;
	loss->boot_ns = ktime_get_boottime_ns();
	loss->serial = ++stm->last_loss;
	stm_trace_note(stm, STM_TRACE_LOSS, loss, sizeof(*loss));
	if (loss->cause == STM_TRACE_LOSS_SOURCE)
		stm->tally[STM_TRACE_CAUSE_SOURCE].count += loss->count ?: 1;
	else
		stm->tally[STM_TRACE_CAUSE_NO_CHANNEL].count++;
}

void stm_trace_note_hw_events(struct stm_trace_device *stm)
{
	struct {
		u32 event;
		char name[2 * STM_TRACE_NAME_SIZE];
	} record;
	const char *names[BITS_PER_TYPE(stm->config.hw_events)];
	int i, count;

	count = device_property_read_string_array(stm->hw->dev, "arm,hw-event-names", names,
						  ARRAY_SIZE(names));
	for (i = 0; i < count; i++) {
		record.event = i;
		strscpy(record.name, names[i], sizeof(record.name));
		if (*record.name)
			stm_trace_note(stm, STM_TRACE_HW_EVENT_NAME, &record,
				       sizeof(record.event) + strlen(record.name));
	}
}

/* For a probe that began to listen late, or that keeps only its newest data. */
void stm_trace_repeat_metadata(struct stm_trace_device *stm)
{
	const u32 *record;
	u32 position = 0;

	while ((record = stm_trace_journal_next(&stm->journal, &position)))
		stm_trace_send_metadata(stm, STM_TRACE_TYPE(*record), record + 1,
					STM_TRACE_BYTES(*record));
}

int stm_trace_read_metadata(struct stm_trace_device *stm, struct stm_trace_metadata *request)
{
	u32 end = request->position, next = end;
	void *copy = NULL;
	int error = 0;

	mutex_lock(&stm->lock);
	stm_trace_kernel_sites_collect(stm);
	while (stm_trace_journal_next(&stm->journal, &next) &&
	       next - request->position <= request->size)
		end = next;
	request->size = end - request->position;
	if (request->size) {
		/* A page fault in the caller's buffer must not hold up every new writer. */
		copy = kvmemdup(stm->journal.bytes + request->position, request->size, GFP_KERNEL);
		error = copy ? 0 : -ENOMEM;
	} else if (end != stm->journal.size) {
		error = next == end ? -EINVAL : -EMSGSIZE;
	}
	mutex_unlock(&stm->lock);

	if (copy && copy_to_user(u64_to_user_ptr(request->buffer), copy, request->size))
		error = -EFAULT;
	kvfree(copy);
	request->position = end;
	return error;
}
