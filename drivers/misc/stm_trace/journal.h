/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STM_TRACE_JOURNAL_H
#define STM_TRACE_JOURNAL_H

#include <linux/sizes.h>
#include <linux/types.h>

#define STM_TRACE_JOURNAL_LIMIT SZ_32M

/* One recording's metadata, laid out as in a METADATA chunk. The caller locks. */
struct stm_trace_journal {
	u8 *bytes;
	u32 size;
	u32 capacity;
};

/* Returns -ENOSPC past the limit, or -ENOMEM. */
int stm_trace_journal_add(struct stm_trace_journal *journal, u32 type, const void *data,
			  u32 length);
/* The trailer of the record at *@position, which moves past it; NULL at the end. */
const u32 *stm_trace_journal_next(const struct stm_trace_journal *journal, u32 *position);
void stm_trace_journal_clear(struct stm_trace_journal *journal);

#endif
