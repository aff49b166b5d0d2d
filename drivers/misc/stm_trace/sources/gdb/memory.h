/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads kernel memory at any address, in any context, with page faults disabled.
 * Unlike copy_from_kernel_nofault() it refuses devices, where a read has effects.
 */
#ifndef STM_TRACE_GDB_MEMORY_H
#define STM_TRACE_GDB_MEMORY_H

#include <linux/mm.h>
#include <linux/uaccess.h>

bool stm_trace_gdb_is_cacheable(unsigned long address, unsigned int size);
unsigned int stm_trace_gdb_read_string(u8 *to, unsigned long address, unsigned int size);

/* @size is not 0. The linear map holds no device, which spares most reads a translation. */
static __always_inline bool stm_trace_gdb_is_memory(unsigned long address, unsigned int size)
{
	unsigned long end = (unsigned long)high_memory;

	if (likely(address >= PAGE_OFFSET && address < end && size <= end - address))
		return true;
	return stm_trace_gdb_is_cacheable(address, size);
}

#define STM_TRACE_GDB_COPY(type, to, from, fault)                                \
	do {                                                                     \
		__get_kernel_nofault((void *)(to), (void *)(from), type, fault); \
		(to) += sizeof(type);                                            \
		(from) += sizeof(type);                                          \
	} while (0)

static __always_inline bool stm_trace_gdb_read(u8 *to, unsigned long address, unsigned int size)
{
	unsigned long words_end = address + round_down(size, 2 * sizeof(long));

	if (!stm_trace_gdb_is_memory(address, size))
		return false;
	while (address != words_end) {
		STM_TRACE_GDB_COPY(unsigned long, to, address, fault);
		STM_TRACE_GDB_COPY(unsigned long, to, address, fault);
	}
	if (size & sizeof(long))
		STM_TRACE_GDB_COPY(unsigned long, to, address, fault);
	if (size & 4 & (sizeof(long) - 1))
		STM_TRACE_GDB_COPY(u32, to, address, fault);
	if (size & 2)
		STM_TRACE_GDB_COPY(u16, to, address, fault);
	if (size & 1)
		STM_TRACE_GDB_COPY(u8, to, address, fault);
	return true;
fault:
	return false;
}

#endif
