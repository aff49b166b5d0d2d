/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * The ABI of /dev/stm_trace_tmc, which streams a CoreSight TMC (an ETF, ETB or
 * ETR) while it captures. Opening it needs CAP_SYS_ADMIN.
 *
 * Attach the file to a sink, enable that sink in sysfs, and start the STM with
 * STM_TRACE_START_FORCE_LOSSY. Any other start gets EBUSY: a store that waited
 * for software to drain the sink could hang the machine. A file carries one
 * stream, which ends when the STM stops, or at STM_TRACE_SINK_IOC_END or close().
 *
 * read() gives whole 16-byte formatter frames, and 0 after the end. The sink is
 * flushed often, so a lone event can be read within 50 ms. Its errors:
 *
 *   EOVERFLOW  the reader fell behind, and trace is missing here: take the gap
 *   EDEADLK    the stream was ended, because a source that can stall was enabled
 *   EIO        the stream was ended by a bus error, or could not be flushed
 *   ENOTCONN   the file is not attached
 *   EINVAL     the buffer is smaller than a frame
 */
#ifndef STM_TRACE_SINK_H
#define STM_TRACE_SINK_H

#include <stm_trace/ioctl.h>

#define STM_TRACE_SINK_MIN_SIZE (4U << 10)
#define STM_TRACE_SINK_MAX_SIZE (4U << 20)

struct stm_trace_sink_attach {
	char name[STM_TRACE_NAME_SIZE]; /* under /sys/bus/coresight/devices */
	__u32 size; /* in: bytes for an ETR's FIFO, within the limits above; out: the FIFO's */
	__u32 reserved[3];
};

/*
 * ENODEV: no TMC has that name. EBUSY: it is in use. EISCONN: this file is already
 * attached. ERANGE: the size. EOPNOTSUPP: the ETR's addresses go through a CATU.
 */
#define STM_TRACE_SINK_IOC_ATTACH _IOWR(STM_TRACE_IOC, 0x40, struct stm_trace_sink_attach)
/* Gives the bytes that are missing at the read position, if any, and lets trace flow again. */
#define STM_TRACE_SINK_IOC_TAKE_GAP _IOR(STM_TRACE_IOC, 0x41, __u64)
/* Flushes the sink and ends the stream. What was captured can still be read. */
#define STM_TRACE_SINK_IOC_END _IO(STM_TRACE_IOC, 0x42)

#endif /* STM_TRACE_SINK_H */
