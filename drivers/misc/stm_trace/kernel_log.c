// SPDX-License-Identifier: GPL-2.0
/*
 * Copies the kernel's log into the stream: as it grows, for the console source,
 * and at a panic, for every recording. Reading printk's own buffer takes no
 * lock, and gives every level whatever the console's is.
 */
#include <linux/kmsg_dump.h>
#include <linux/panic_notifier.h>
#include <linux/sizes.h>

#include <stm_trace/console.h>

#include "device.h"

enum {
	STM_TRACE_LOG_BUSY,
	STM_TRACE_LOG_MORE,
	STM_TRACE_LOG_REWIND
};

static unsigned long stm_trace_log_state;

/* Whoever sets STM_TRACE_LOG_BUSY owns these. */
static struct kmsg_dump_iter stm_trace_log_position;
static bool stm_trace_log_begun;
static struct {
	struct stm_trace_message head;
	char text[SZ_8K]; /* a message has up to 1 KiB, and each of its lines a prefix */
} stm_trace_log_record;

static void stm_trace_log_copy(void)
{
	struct kmsg_dump_iter *position = &stm_trace_log_position;
	struct stm_trace_message *head = &stm_trace_log_record.head;
	size_t length;

	if (test_and_clear_bit(STM_TRACE_LOG_REWIND, &stm_trace_log_state))
		kmsg_dump_rewind(position);

	/* While the device is suspended, messages wait. */
	while (static_branch_unlikely(&stm_trace_key) &&
	       kmsg_dump_get_line(position, true, stm_trace_log_record.text,
				  sizeof(stm_trace_log_record.text), &length)) {
		head->sequence = position->cur_seq - 1;
		head->flags = stm_trace_log_begun ? 0 : STM_TRACE_MESSAGE_FIRST;
		if (position->cur_seq <= position->next_seq)
			head->flags |= STM_TRACE_MESSAGE_EARLIER;
		stm_trace_log_begun = true;
		stm_trace_write_record(NULL, STM_TRACE_MESSAGE, &stm_trace_log_record,
				       sizeof(*head) + length);
	}
}

/* Nobody waits: a caller that finds another at work leaves its messages to that one. */
void stm_trace_log_send(void)
{
	unsigned long *state = &stm_trace_log_state;

	set_bit(STM_TRACE_LOG_MORE, state);
	/* Either the owner sees the request, or this sees that the owner has left. */
	smp_mb__after_atomic();
	while (test_bit(STM_TRACE_LOG_MORE, state) &&
	       !test_and_set_bit(STM_TRACE_LOG_BUSY, state)) {
		while (test_and_clear_bit(STM_TRACE_LOG_MORE, state))
			stm_trace_log_copy();
		clear_bit_unlock(STM_TRACE_LOG_BUSY, state);
		/* Pairs with the barrier above. */
		smp_mb__after_atomic();
	}
}
EXPORT_SYMBOL_GPL(stm_trace_log_send);

void stm_trace_log_rewind(void)
{
	set_bit(STM_TRACE_LOG_REWIND, &stm_trace_log_state);
}
EXPORT_SYMBOL_GPL(stm_trace_log_rewind);

/* Before a recording has any writer. */
void stm_trace_log_begin(void)
{
	kmsg_dump_rewind(&stm_trace_log_position);
	stm_trace_log_position.cur_seq = stm_trace_log_position.next_seq;
	stm_trace_log_begun = false;
}

static int stm_trace_log_panic(struct notifier_block *block, unsigned long event, void *text)
{
	/* An owner has been stopped. The bit stays set, as nothing may follow the flush. */
	set_bit(STM_TRACE_LOG_BUSY, &stm_trace_log_state);
	stm_trace_log_copy();
	stm_trace_panic_flush();
	return NOTIFY_DONE;
}

static struct notifier_block stm_trace_log_notifier = {
	.notifier_call = stm_trace_log_panic,
	/* After what the other notifiers print, but before those that never return. */
	.priority = INT_MIN + 2,
};

void stm_trace_log_init(void)
{
	atomic_notifier_chain_register(&panic_notifier_list, &stm_trace_log_notifier);
}

void stm_trace_log_exit(void)
{
	atomic_notifier_chain_unregister(&panic_notifier_list, &stm_trace_log_notifier);
}
