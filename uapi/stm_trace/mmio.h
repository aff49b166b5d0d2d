/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/* The kernel source "mmio", which traces a driver's register accesses: its command and records. */
#ifndef STM_TRACE_MMIO_H
#define STM_TRACE_MMIO_H

#include <stm_trace/record.h>

#define STM_TRACE_MMIO_SOURCE "mmio"

/*
 * The data is an array of struct stm_trace_mmio_range. Traces all of them until
 * the recording ends, or none. EPERM: a range that must not be traced, or
 * lockdown. ENODEV: no such device. EBUSY: already started.
 */
#define STM_TRACE_MMIO_START 1

/* In a command, and also after each device has become its ranges. */
#define STM_TRACE_MMIO_MAX_RANGES 64
#define STM_TRACE_MMIO_DEVICE_SIZE 64

/* In a command: physical addresses and no name, or a platform, AMBA or PCI device and zeros. */
struct stm_trace_mmio_range {
	__u64 address;
	__u64 size;
	char device[STM_TRACE_MMIO_DEVICE_SIZE];
};

enum stm_trace_mmio_type {
	/* struct stm_trace_mmio_access. A write is recorded before it is made, a read after. */
	STM_TRACE_MMIO_READ = 0x40,
	STM_TRACE_MMIO_WRITE,
	/* The same, with the opcode as value. The mapping is untraced until RESUME. */
	STM_TRACE_MMIO_UNKNOWN,

	/* struct stm_trace_mmio_mapping */
	STM_TRACE_MMIO_MAP,
	STM_TRACE_MMIO_UNMAP,
	STM_TRACE_MMIO_RESUME,

	/* Metadata: struct stm_trace_mmio_range, with both its addresses and any name. */
	STM_TRACE_MMIO_RANGE,
};

/* A place: mapping ID [63:54], log2 of the width in bytes [53:52], physical address [51:0]. */
#define STM_TRACE_MMIO_MAX_ID 1023
#define STM_TRACE_MMIO_PLACE(id, order, address) \
	((__u64)(id) << 54 | (__u64)(order) << 52 | (address))
#define STM_TRACE_MMIO_ID(place) ((place) >> 54)
#define STM_TRACE_MMIO_WIDTH(place) (1U << ((place) >> 52 & 3))
#define STM_TRACE_MMIO_ADDRESS(place) ((place) & ((1ULL << 52) - 1))

/* Both records are followed by a context. */
struct stm_trace_mmio_access {
	__u64 place;
	__u64 pc;
	__u64 value;
};

struct stm_trace_mmio_mapping {
	__u64 place;
	__u64 pc; /* of the caller; 0 for a mapping that is older than the recording */
	__u64 size;
	__u64 virtual_address;
};

#endif /* STM_TRACE_MMIO_H */
