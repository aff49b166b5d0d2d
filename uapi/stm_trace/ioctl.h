/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * The ABI of /dev/stm. Every structure has one layout for 32-bit and 64-bit
 * callers. Unknown flags and reserved fields that are not zero give EINVAL.
 *
 * write() sends text. To write with plain stores, map the status page and the
 * ports, allocate a slot, and read the slot's state byte before each event: if
 * it says STM_TRACE_STATE_ATTACH, attach; if it says READY, store. A slot is
 * backed by hardware only while it is attached. At other times stores to it go
 * to a private page, so a stop never faults a writer.
 *
 * Slots and mappings belong to the process that first maps or allocates; another
 * gets ESTALE. A forked child reads ATTACH in every state byte, and should
 * carry on with a file from STM_TRACE_IOC_CLONE.
 */
#ifndef STM_TRACE_IOCTL_H
#define STM_TRACE_IOCTL_H

#include <linux/ioctl.h>
#include <linux/types.h>
#include <stm_trace/record.h>

#define STM_TRACE_ABI_VERSION 1

/* mmap() offsets. All mappings are MAP_SHARED. */
#define STM_TRACE_MAP_STATUS 0x00000000 /* one page, read-only */
#define STM_TRACE_MAP_PORTS 0x00100000 /* up to ports_size */
#define STM_TRACE_MAP_WINDOW 0x10000000 /* up to window_size; needs CAP_SYS_RAWIO */

/* State bytes. 0: write nothing. */
#define STM_TRACE_STATE_ATTACH 0x1
#define STM_TRACE_STATE_READY 0x2
#define STM_TRACE_STATE_WIDE 0x4 /* an 8-byte store is one packet */
#define STM_TRACE_STATE_ALL_SITES 0x8 /* otherwise, consult site_patterns */

#define STM_TRACE_MAX_SLOTS 3072
#define STM_TRACE_PATTERNS_SIZE 1016

struct stm_trace_status_page {
	__u8 slot[STM_TRACE_MAX_SLOTS];
	__u8 process; /* the state of a thread that has no slot yet */
	__u8 refused; /* the state of a thread that could not get one */
	__u16 reserved;
	__u32 recording; /* changes with site_patterns */
	char site_patterns[STM_TRACE_PATTERNS_SIZE];
};

enum stm_trace_family {
	STM_TRACE_FAMILY_CORESIGHT = 1,
	STM_TRACE_FAMILY_UX500,
};

enum stm_trace_mode {
	STM_TRACE_MODE_GUARANTEED, /* a store waits for room */
	STM_TRACE_MODE_LOSSY, /* a store takes constant time, and may be dropped */
};

/* stm_trace_info.flags */
#define STM_TRACE_INFO_RECORDING 0x01
#define STM_TRACE_INFO_FORCED_LOSSY 0x02
#define STM_TRACE_INFO_DEBUG_DENIED 0x04 /* the SoC's authentication signals forbid tracing */
#define STM_TRACE_INFO_TIMESTAMPS 0x08 /* packets carry absolute time */
#define STM_TRACE_INFO_CHANNEL_MODES 0x10 /* a channel can have a mode of its own */

struct stm_trace_info {
	__u32 abi_version;
	__u32 record_version;
	__u32 family;
	__u32 flags;
	__u32 settings; /* the STM_TRACE_SET_* bits that this part takes */
	__u32 store_width; /* bytes in the widest packet */
	__u32 channels;
	__u32 free_channels;
	__u32 class_ports; /* ports from 0 that Linux's stm class has */
	__u32 hw_events;
	__u32 trace_id;
	__u32 ports_size;
	__u32 window_size;
	__u32 recorder_pid; /* of the holder of a STM_TRACE_START_HELD recording, or 0 */
	__u64 cookie; /* of this open file */
	char recorder[STM_TRACE_COMM_SIZE];
	char model[STM_TRACE_NAME_SIZE];
	char source[STM_TRACE_NAME_SIZE]; /* its name under /sys/bus/coresight/devices */
};

#define STM_TRACE_SET_MODE 0x001
#define STM_TRACE_SET_CLOCK 0x002
#define STM_TRACE_SET_MASTERS 0x004
#define STM_TRACE_SET_LOSSY_MASTERS 0x008
#define STM_TRACE_SET_HW_EVENTS 0x010
#define STM_TRACE_SET_HW_TRIGGERS 0x020
#define STM_TRACE_SET_HW_EVENT_MUX 0x040
#define STM_TRACE_SET_PORT_TRIGGERS 0x080
#define STM_TRACE_SET_SYNC_PERIOD 0x100
#define STM_TRACE_SET_TIMESTAMP_HZ 0x200
#define STM_TRACE_SET_ALL 0x3ff

/*
 * Setting changes the fields that @set names, all or none, and returns every
 * field as granted. After EOPNOTSUPP (this part cannot) or ERANGE (not that
 * value), @refused names the setting. Settings outlast recordings.
 */
struct stm_trace_config {
	__u32 set;
	__u32 refused;
	__u32 mode;
	__u32 clock_hz; /* of the trace port: the fastest that is not above this */
	__u32 masters; /* bit N: master N is traced */
	__u32 lossy_masters; /* bit N: master N, which is not a CPU of ours, is lossy */
	__u64 hw_events; /* bit N: hardware event N is traced */
	__u64 hw_triggers; /* bit N: it also raises a trigger */
	__u32 hw_event_mux; /* the bank that the SoC's multiplexer presents */
	__u32 port_triggers; /* bit N: a store to port N, modulo 32, raises a trigger */
	__u32 sync_period; /* in bytes of trace */
	__u32 timestamp_hz; /* announced in the stream; changes no clock */
	__u32 reserved[4];
};

/* The caller saves the metadata. Otherwise it is sent, and repeated, in the stream. */
#define STM_TRACE_START_READ_METADATA 0x1
/* Only this file can stop the recording, and closing it does. */
#define STM_TRACE_START_HELD 0x2
/* No store may stall, because software drains the sink. */
#define STM_TRACE_START_FORCE_LOSSY 0x4

#define STM_TRACE_MAX_SELECTED 64

/*
 * Pattern lists hold globs (* and ?), each ended by a NUL; an empty one ends the
 * list. With no PIDs and no process patterns every process is traced, and with
 * no site patterns every site. A PID also selects its descendants.
 */
struct stm_trace_start {
	__u32 flags;
	__u32 pid_count;
	__u64 sink_size; /* bounds the metadata in the stream; 0: no bound */
	__u32 pids[STM_TRACE_MAX_SELECTED];
	char process_patterns[256]; /* match the process's or the thread's name */
	char site_patterns[STM_TRACE_PATTERNS_SIZE]; /* match the name, format or file */
};

/* The slot is the calling thread's, and is freed when that ends. */
#define STM_TRACE_ALLOC_THREAD 0x100

struct stm_trace_alloc {
	__u64 cookie;
	__u32 flags; /* the above, or STM_TRACE_CHANNEL_LOSSY or _GUARANTEED */
	__u32 slot; /* out */
	char name[STM_TRACE_NAME_SIZE];
};

struct stm_trace_slot {
	__u64 cookie;
	__u32 slot;
	__u32 channel; /* this and the rest come from attaching */
	/* Where, in the ports mapping, to store: */
	__u32 data; /* a record's payload */
	__u32 mark; /* its trailer */
	__u32 value; /* a raw value with a timestamp */
	__u32 value_nots; /* and without */
};

#define STM_TRACE_MAX_SITE_BYTES (8U << 20)

struct stm_trace_register {
	__u64 entries; /* as they follow struct stm_trace_sites */
	__u32 size;
	__u32 count;
	__u32 first_id; /* out */
	__u16 version; /* the STM_TRACE_RECORD_VERSION that the sites were compiled for */
	__u8 long_size;
	__u8 long_double_size;
};

/*
 * Reads whole metadata records of the latest recording, laid out as in a
 * METADATA chunk, from @position, which starts at 0. Returns 0 bytes at the end,
 * and EMSGSIZE if the next record alone is longer than @size.
 */
struct stm_trace_metadata {
	__u64 buffer;
	__u32 size; /* in: of the buffer; out: filled */
	__u32 position; /* in and out */
};

/* What only the recorder can see. */
#define STM_TRACE_SEEN_FIFO 0x1
#define STM_TRACE_SEEN_SINK 0x2

struct stm_trace_overflow {
	__u32 seen; /* which of the counts are known */
	__u32 reserved;
	__u64 fifo; /* MERR and GERR packets */
	__u64 sink; /* gaps made by the sink or its reader */
};

struct stm_trace_name {
	char name[STM_TRACE_NAME_SIZE];
};

#define STM_TRACE_MAX_SOURCE_CONFIG (1U << 20)

/*
 * A command for the kernel source @name, which defines @command and @data. The
 * data is copied back, and after an error @message may name the cause.
 */
struct stm_trace_source_command {
	char name[STM_TRACE_NAME_SIZE];
	__u64 data;
	__u32 size;
	__u32 command;
	char message[208];
};

#define STM_TRACE_IOC 0xb9

/*
 * ENODEV: the hardware is unbound. EBADF: the cookie is another file's.
 * ENOENT: the slot is not one that this file allocated.
 */
#define STM_TRACE_IOC_INFO _IOR(STM_TRACE_IOC, 0x00, struct stm_trace_info)
#define STM_TRACE_IOC_GET_CONFIG _IOR(STM_TRACE_IOC, 0x01, struct stm_trace_config)
/* ENOSPC: no free slot. */
#define STM_TRACE_IOC_ALLOC _IOWR(STM_TRACE_IOC, 0x02, struct stm_trace_alloc)
#define STM_TRACE_IOC_FREE _IOW(STM_TRACE_IOC, 0x03, struct stm_trace_slot)
/* EAGAIN: the caller is not being recorded. ENOSPC: no free channel, which is noted as loss. */
#define STM_TRACE_IOC_ATTACH _IOWR(STM_TRACE_IOC, 0x04, struct stm_trace_slot)
/* EDQUOT: the dictionary is full. EPROTO: another version. The IDs last as long as the file. */
#define STM_TRACE_IOC_REGISTER _IOWR(STM_TRACE_IOC, 0x05, struct stm_trace_register)
/* Returns a newly opened file, close-on-exec, even if the caller has lost the right to open. */
#define STM_TRACE_IOC_CLONE _IO(STM_TRACE_IOC, 0x06)
/* Names the text that is written to this file from now on. */
#define STM_TRACE_IOC_NAME_CONSOLE _IOW(STM_TRACE_IOC, 0x07, struct stm_trace_name)
/* Marks the stream, and makes poll() give EPOLLPRI on the file that holds the recording. */
#define STM_TRACE_IOC_TRIGGER _IO(STM_TRACE_IOC, 0x08)

/* These need CAP_SYS_ADMIN. */
#define STM_TRACE_IOC_SET_CONFIG _IOWR(STM_TRACE_IOC, 0x10, struct stm_trace_config)
/*
 * EBUSY: already started. ENOLINK: no enabled sink can be reached. EACCES: debug is denied.
 * EDEADLK: another STM is forced lossy, and this one is not.
 */
#define STM_TRACE_IOC_START _IOW(STM_TRACE_IOC, 0x11, struct stm_trace_start)
/* EBUSY: another file holds the recording. Stopping what is stopped succeeds. */
#define STM_TRACE_IOC_STOP _IO(STM_TRACE_IOC, 0x12)
#define STM_TRACE_IOC_METADATA _IOWR(STM_TRACE_IOC, 0x13, struct stm_trace_metadata)
/* Adds to the counts in debugfs. */
#define STM_TRACE_IOC_OVERFLOW _IOW(STM_TRACE_IOC, 0x14, struct stm_trace_overflow)
/* Asks for a sync sequence, hellos and a clock pair now, so that a reader can resume. */
#define STM_TRACE_IOC_SYNC _IO(STM_TRACE_IOC, 0x15)
/* ENOPKG: no such source is loaded. EAGAIN: nothing is recording. A stop stops every source. */
#define STM_TRACE_IOC_SOURCE _IOWR(STM_TRACE_IOC, 0x16, struct stm_trace_source_command)

#endif /* STM_TRACE_IOCTL_H */
