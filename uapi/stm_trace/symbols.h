/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * The source "symbols" puts the names of the kernel's functions, at their
 * run-time addresses, into the metadata.
 *
 * Other records carry a code address as its low 32 bits. The kernel and its
 * modules lie within 2 GiB of each other, so any table gives the rest.
 */
#ifndef STM_TRACE_SYMBOLS_H
#define STM_TRACE_SYMBOLS_H

#include <linux/types.h>

#define STM_TRACE_SYMBOLS_SOURCE "symbols"

enum stm_trace_symbols_command {
	STM_TRACE_SYMBOLS_WATCH, /* no data: describe each module that loads from now on */
	STM_TRACE_SYMBOLS_ADD, /* the data is a table */
	STM_TRACE_SYMBOLS_KERNEL, /* no data: describe vmlinux; only if the source is built in */
};

/* Metadata: a table. */
#define STM_TRACE_SYMBOLS 0x20

#define STM_TRACE_MODULE_NAME_SIZE 64

/*
 * Entries follow, unaligned and in any order: struct stm_trace_symbol, the name
 * and a NUL. Where tables overlap, the latest that has begun counts.
 */
struct stm_trace_symbols {
	__u64 base;
	__u64 since_ns;
	char module[STM_TRACE_MODULE_NAME_SIZE]; /* empty for vmlinux */
};

struct stm_trace_symbol {
	__s32 offset; /* from the base */
	__u32 size;
};

/* A table while it is built. It is small, so that a gap in the stream costs few names. */
struct stm_trace_symbol_table {
	struct stm_trace_symbols head;
	char entries[8192];
	__u32 used;
};

#define STM_TRACE_TABLE_BYTES(table) (sizeof((table)->head) + (table)->used)

/* Returns 0 if the symbol needs a new table. @length is the name's. */
static inline int stm_trace_symbol_add(struct stm_trace_symbol_table *table, __u64 address,
				       __u32 size, const char *name, __u32 length)
{
	char *entry = table->entries + table->used;
	struct stm_trace_symbol symbol;

	if (!table->used)
		table->head.base = address;
	symbol.offset = (__s32)(address - table->head.base);
	symbol.size = size;
	if (table->head.base + symbol.offset != address ||
	    sizeof(symbol) + length >= sizeof(table->entries) - table->used)
		return 0;
	__builtin_memcpy(entry, &symbol, sizeof(symbol));
	__builtin_memcpy(entry + sizeof(symbol), name, length);
	entry[sizeof(symbol) + length] = '\0';
	table->used += sizeof(symbol) + length + 1;
	return 1;
}

#endif /* STM_TRACE_SYMBOLS_H */
