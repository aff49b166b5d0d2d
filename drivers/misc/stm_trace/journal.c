// SPDX-License-Identifier: GPL-2.0
/* An append-only store of metadata records. */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/string.h>

#include <stm_trace/record.h>

#include "journal.h"

static int stm_trace_journal_grow(struct stm_trace_journal *journal, u32 size)
{
	u32 capacity = roundup_pow_of_two(max_t(u32, size, SZ_4K));
	u8 *old = journal->bytes;
	/* Names are not worth the OOM killer: callers send what cannot be kept. */
	u8 *bytes = kvmalloc(capacity, GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);

	if (!bytes)
		return -ENOMEM;
	if (old)
		memcpy(bytes, old, journal->size);
	/* A panic reads the journal with no lock, so it is whole at every step. */
	smp_store_release(&journal->bytes, bytes);
	journal->capacity = capacity;
	kvfree(old);
	return 0;
}

int stm_trace_journal_add(struct stm_trace_journal *journal, u32 type, const void *data, u32 length)
{
	u32 padded = STM_TRACE_PADDED(length);
	u32 size = journal->size + sizeof(u32) + padded;
	u32 *record;

	if (length > STM_TRACE_MAX_PAYLOAD || size > STM_TRACE_JOURNAL_LIMIT)
		return -ENOSPC;
	if (size > journal->capacity && stm_trace_journal_grow(journal, size))
		return -ENOMEM;

	record = (u32 *)(journal->bytes + journal->size);
	*record = STM_TRACE_TRAILER(type, length);
	memcpy_and_pad(record + 1, padded, data, length, 0);
	/* As above. */
	smp_store_release(&journal->size, size);
	return 0;
}

/* @position may come from user space. */
const u32 *stm_trace_journal_next(const struct stm_trace_journal *journal, u32 *position)
{
	const u32 *record;
	u32 size;

	if (*position >= journal->size || *position % sizeof(u32))
		return NULL;
	record = (const u32 *)(journal->bytes + *position);
	size = sizeof(u32) + STM_TRACE_PADDED(STM_TRACE_BYTES(*record));
	if (size > journal->size - *position)
		return NULL;
	*position += size;
	return record;
}

void stm_trace_journal_clear(struct stm_trace_journal *journal)
{
	u8 *bytes = journal->bytes;

	WRITE_ONCE(journal->size, 0);
	journal->capacity = 0;
	journal->bytes = NULL;
	kvfree(bytes);
}
