/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * The record format: what writers put on a channel. Everything is little-endian.
 *
 * Channel N is two hardware ports. Port 2N + 1 carries raw values, one packet
 * each. Port 2N carries records: a payload in unmarked packets of any width,
 * padded to whole 32-bit words, then a 32-bit trailer in a marked packet. A
 * marked 64-bit packet is the payload's last word and then the trailer.
 *
 * A reader keeps a byte stack for each channel and pops the payload at each
 * trailer, so a record that interrupts another on its channel harms neither.
 * A trailer that asks for more than the stack holds ends a broken record.
 */
#ifndef STM_TRACE_RECORD_H
#define STM_TRACE_RECORD_H

#include <linux/types.h>

#define STM_TRACE_RECORD_VERSION 1

/*
 * Trailers.
 *   call site:  1, payload words [30:20], site ID [19:0]
 *   other:      0, enum stm_trace_type [30:24], payload bytes before padding [23:0]
 */
#define STM_TRACE_SITE_BIT 0x80000000U
#define STM_TRACE_SITE_LENGTH(bytes) (((bytes) + 3U) / 4 << 20)
#define STM_TRACE_SITE_TRAILER(id, bytes) (STM_TRACE_SITE_BIT | STM_TRACE_SITE_LENGTH(bytes) | (id))
#define STM_TRACE_SITE_ID(trailer) ((trailer)&0xfffffU)
#define STM_TRACE_SITE_BYTES(trailer) (((trailer) >> 20 & 0x7ffU) * 4)
#define STM_TRACE_TRAILER(type, bytes) (0x1000000U * (type) | (bytes))
#define STM_TRACE_TYPE(trailer) ((trailer) >> 24)
#define STM_TRACE_BYTES(trailer) ((trailer)&0xffffffU)
#define STM_TRACE_PADDED(bytes) (((bytes) + 3U) & ~3U)

/* A longer buffer becomes several events. */
#define STM_TRACE_MAX_PAYLOAD 0xfffff0U

/* A site that the dictionary had no room for. */
#define STM_TRACE_SITE_UNKNOWN 0xfffffU

enum stm_trace_type {
	/* Events, from any writer. */
	STM_TRACE_VALUE64 = 0x01, /* __u64, where it cannot be one store */
	STM_TRACE_BUFFER = 0x02, /* bytes */
	STM_TRACE_END = 0x03, /* nothing, or a context */
	STM_TRACE_RESET = 0x04, /* struct stm_trace_reset */

	/* The rest count only on channels that the kernel writes. */
	STM_TRACE_TEXT = 0x08, /* text, padding, context; the length counts text + 4 */
	STM_TRACE_NAMED_TEXT = 0x09, /* text, padding, __u32 site ID, context; text + 8 */
	STM_TRACE_TRIGGER = 0x0a, /* context */

	/* Metadata. */
	STM_TRACE_HELLO = 0x10, /* struct stm_trace_hello */
	STM_TRACE_DEVICE = 0x11, /* struct stm_trace_device_state */
	STM_TRACE_CLOCK_MARK = 0x12, /* nothing */
	STM_TRACE_CLOCK = 0x13, /* struct stm_trace_clock */
	STM_TRACE_OWNER = 0x14, /* struct stm_trace_owner */
	STM_TRACE_THREAD = 0x15, /* struct stm_trace_thread */
	STM_TRACE_SITES = 0x16, /* struct stm_trace_sites, then its entries */
	STM_TRACE_LOSS = 0x17, /* struct stm_trace_loss */
	STM_TRACE_HW_EVENT_NAME = 0x18, /* __u32 event number, then the name */

	/* 0x20 and up belong to the kernel sources. */
	STM_TRACE_FIRST_SOURCE_TYPE = 0x20,
};

/*
 * A context is a __u32 that says who wrote on a channel that many share: a
 * thread ID, or else this bit, the level (0 idle, 1 softirq, 2 hardirq, 3 NMI)
 * and the CPU. Slices that have one pair within it; the others, within their
 * channel's owner.
 */
#define STM_TRACE_CONTEXT_CPU_BIT 0x80000000U
#define STM_TRACE_CPU_CONTEXT(level, cpu) (STM_TRACE_CONTEXT_CPU_BIT | (level) << 16 | (cpu))
#define STM_TRACE_CONTEXT_LEVEL(context) ((context) >> 16 & 3)
#define STM_TRACE_CONTEXT_CPU(context) ((context)&0xffff)

/* Flags of a reset and an owner. With neither, the channel follows the device's mode. */
#define STM_TRACE_CHANNEL_LOSSY 0x1
#define STM_TRACE_CHANNEL_GUARANTEED 0x2

/*
 * Precedes an owner's first store, and follows its last with owner 0. Bytes
 * left on the stack under it are lost records. It counts only if @channel is
 * where it was found and the owner's description agrees.
 */
struct stm_trace_reset {
	__u8 version;
	__u8 flags;
	__u16 channel;
	__u32 owner;
};

#define STM_TRACE_HELLO_MAGIC 0x746d7473 /* "stmt" */

/*
 * Each CPU sends this on its own channel. The packet's master is that CPU's,
 * and its channel less @port is the offset of the window in the STM's ports.
 */
struct stm_trace_hello {
	__u32 magic;
	__u16 cpu;
	__u16 port;
	__u32 recording;
	__u16 driver_channel; /* carries the rest of the metadata */
	__u16 version;
};

enum stm_trace_phase {
	STM_TRACE_PHASE_START, /* site IDs, owners and clocks begin anew */
	STM_TRACE_PHASE_RUNNING, /* a reminder, or a change of flags */
	STM_TRACE_PHASE_SUSPEND, /* nothing is traced until RESUME */
	STM_TRACE_PHASE_RESUME, /* the timestamp may have stood still or jumped */
	STM_TRACE_PHASE_STOP, /* a record that is still open was cut by the stop */
};

/* Channels that follow the device's mode are, or were in this recording, lossy. */
#define STM_TRACE_DEVICE_LOSSY 0x1
/* Every store is lossy, the driver's own too. */
#define STM_TRACE_DEVICE_FORCED_LOSSY 0x2
/* All metadata is in the stream. */
#define STM_TRACE_DEVICE_INBAND 0x4

struct stm_trace_device_state {
	__u32 recording; /* differs from one recording to the next */
	__u8 phase;
	__u8 flags;
	__u16 hw_event_master; /* 0: none */
	__u32 first_channel; /* lower ones belong to Linux's stm class */
	__u32 channels; /* one past the last */
};

/*
 * The timestamp of the CLOCK_MARK just before this record, on the same channel
 * and with no gap between, was taken within @error_ns of @boot_ns.
 */
struct stm_trace_clock {
	__u64 boot_ns;
	__u32 error_ns;
};

/* The structure's tail padding does not travel. */
#define STM_TRACE_CLOCK_BYTES 12

enum stm_trace_owner_kind {
	STM_TRACE_OWNER_DRIVER = 1, /* metadata */
	STM_TRACE_OWNER_CPU, /* the kernel on CPU @tid */
	STM_TRACE_OWNER_POOL, /* the kernel's long records */
	STM_TRACE_OWNER_KERNEL, /* allocated by kernel code under @name */
	STM_TRACE_OWNER_THREAD, /* a user thread */
	STM_TRACE_OWNER_PROCESS, /* allocated by a process under @name */
	STM_TRACE_OWNER_SOURCE, /* of the kernel source @name, on CPU @tid */
};

#define STM_TRACE_NAME_SIZE 32
#define STM_TRACE_COMM_SIZE 16
#define STM_TRACE_NO_CHANNEL 0xffff

/*
 * Describes the owner that a reset names; a later one with the same ID corrects
 * its names. Where the reset itself is lost, @since_ns tells owners apart.
 * Names are padded with NULs.
 */
struct stm_trace_owner {
	__u64 since_ns;
	__u32 id;
	__u16 channel;
	__u8 kind;
	__u8 flags;
	__u32 pid;
	__u32 tid;
	char process[STM_TRACE_COMM_SIZE];
	char name[STM_TRACE_NAME_SIZE]; /* of the thread or the channel */
};

/* Names the thread behind a context. */
struct stm_trace_thread {
	__u32 pid;
	__u32 tid;
	char comm[STM_TRACE_COMM_SIZE];
};

/* What a call site's payload holds. */
enum stm_trace_site_kind {
	STM_TRACE_SITE_LOG = 1, /* the arguments: see format.h */
	STM_TRACE_SITE_BEGIN, /* nothing, or a context */
	STM_TRACE_SITE_INSTANT, /* nothing, or a context */
	STM_TRACE_SITE_COUNTER, /* __s64 */
	STM_TRACE_SITE_CONSOLE, /* never a trailer's: names a NAMED_TEXT */
};

#define STM_TRACE_SITES_KERNEL 0x1

/*
 * Defines @count sites from @first_id. Each entry, unaligned, is a __u8 kind, a
 * __u32 line, the format or name, a NUL, the source file and a NUL. An empty
 * file is that of the entry before. Entries come from the writer unchecked.
 */
struct stm_trace_sites {
	__u32 first_id;
	__u32 count;
	__u8 long_size;
	__u8 long_double_size; /* 8: IEEE binary64; 16: binary128 */
	__u16 flags;
};

#define STM_TRACE_SITE_ENTRY_HEAD 5

enum stm_trace_loss_cause {
	STM_TRACE_LOSS_NO_CHANNEL = 1, /* this writer got no port: its events are missing */
	STM_TRACE_LOSS_SOURCE, /* the kernel source @name missed @count events */
};

struct stm_trace_loss {
	__u64 count; /* 0: unknown */
	__u64 boot_ns;
	__u32 cause;
	__u32 pid;
	__u32 tid;
	__u32 serial; /* the same loss may be told more than once */
	char name[STM_TRACE_NAME_SIZE];
};

#endif /* STM_TRACE_RECORD_H */
