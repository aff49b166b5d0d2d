/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * GDB tracepoints: the ABI of /dev/stm_trace_gdb, and its records.
 *
 * The file has one user at a time, who needs CAP_SYS_ADMIN and a kernel that is
 * not locked down. Closing it removes the probes, as does the recording's end.
 * poll() gives EPOLLIN once a run has ended by itself, until it is stopped.
 */
#ifndef STM_TRACE_GDB_H
#define STM_TRACE_GDB_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define STM_TRACE_GDB_RUN 0x50 /* metadata: struct stm_trace_gdb_run and what follows it */
#define STM_TRACE_GDB_HIT 0x51 /* struct stm_trace_gdb_hit and what follows it */

#define STM_TRACE_GDB_MAX_RUN (256U << 10)
#define STM_TRACE_GDB_MAX_LOCATIONS 256
#define STM_TRACE_GDB_MAX_VARIABLES 64
/* Of one location: */
#define STM_TRACE_GDB_MAX_EXPRESSIONS 255
#define STM_TRACE_GDB_MAX_STEPS 1024
#define STM_TRACE_GDB_MAX_READ 8192 /* bytes of memory in a hit */
/* Of one expression: */
#define STM_TRACE_GDB_MAX_CODE 1024
#define STM_TRACE_GDB_MAX_DEPTH 32

/* Registers are numbered as they lie in struct pt_regs. The status register follows the PC. */
#define STM_TRACE_GDB_PC(word_size) ((word_size) == 8 ? 32U : 15U)
#define STM_TRACE_GDB_REGISTERS(word_size) (STM_TRACE_GDB_PC(word_size) + 2)
#define STM_TRACE_GDB_MAX_REGISTERS STM_TRACE_GDB_REGISTERS(8)

enum stm_trace_gdb_variable_kind {
	STM_TRACE_GDB_USER, /* shared by all CPUs; the only kind that can be assigned */
	STM_TRACE_GDB_TIME, /* ns since boot */
	STM_TRACE_GDB_CPU,
	STM_TRACE_GDB_TID,
	STM_TRACE_GDB_CURRENT, /* the address of the task_struct */
	STM_TRACE_GDB_ERRORS, /* how many of a hit's expressions failed; 0 within them */
	STM_TRACE_GDB_VARIABLE_KINDS
};

struct stm_trace_gdb_variable {
	__u64 initial;
	__u32 number; /* as in the bytecode */
	__u32 kind;
};

#define STM_TRACE_GDB_CONDITIONAL 0x1 /* the first expression is a condition */
#define STM_TRACE_GDB_DISABLED 0x2

#define STM_TRACE_GDB_NAME_SIZE 96

/* One address of a tracepoint. Those of one tracepoint count towards one pass count. */
struct stm_trace_gdb_location {
	__u64 address;
	__u64 registers; /* bit N: collect register N */
	__u32 pass_count; /* 0: none */
	__u16 tracepoint; /* not 0 */
	__u16 flags;
	/* Expressions in GDB's agent bytecode, each after its length as a __u16. */
	__u32 code_offset; /* from the start of the run */
	__u32 code_size;
	char name[STM_TRACE_GDB_NAME_SIZE];
};

/*
 * All that one "tstart" defines. The variables follow, then the locations, the
 * code, and at the very end the text. The kernel only passes the text on. Its lines are:
 *   tsv ..., tp ...                     as in the header of GDB's trace file
 *   module NAME -s SECTION ADDRESS ...  where a module's sections are
 */
struct stm_trace_gdb_run {
	__u64 slide; /* of the kernel from its link address */
	__u32 first_id; /* set by the kernel: location N has this ID plus N */
	__u32 text_size;
	__u16 word_size; /* 8: arm64; 4: 32-bit Arm */
	__u16 variable_count;
	__u16 location_count;
	__u16 reserved;
};

#define STM_TRACE_GDB_ID_BITS 24

/*
 * A hit holds only what a reader needs to run the location's code again, which
 * gives it every address and length. These follow, unaligned:
 *   a word for each register that is collected or used, except the PC
 *   a __u64 for each variable that is used: its value before the hit
 *   the bytes of each read of memory, in order
 *   a __u16 for each read that faulted: the index of its step (see agent.h)
 */
struct stm_trace_gdb_hit {
	__u32 id_and_faults; /* the location's ID [31:8], the number of faults [7:0] */
	__u32 context;
};

struct stm_trace_gdb_info {
	__u64 linked_text; /* _stext before relocation, or 0 if the kernel never moves */
	__u32 head_size; /* from the start of the image to _stext */
	__u32 word_size;
};

#define STM_TRACE_GDB_MESSAGE_SIZE 208

struct stm_trace_gdb_start {
	__u64 run;
	__u32 size;
	__u32 reserved;
	char message[STM_TRACE_GDB_MESSAGE_SIZE]; /* out: may name the cause of an error */
};

enum stm_trace_gdb_state {
	STM_TRACE_GDB_NOT_RUN,
	STM_TRACE_GDB_RUNNING,
	STM_TRACE_GDB_STOPPED,
	STM_TRACE_GDB_PASSED, /* a pass count was reached */
	STM_TRACE_GDB_CUT, /* the recording ended */
};

struct stm_trace_gdb_counts {
	__u64 hits;
	__u64 bytes;
	__u64 errors; /* hits in which an expression failed */
	__u64 missed; /* the probe fired inside another's handler */
};

/* Of the latest run. */
struct stm_trace_gdb_status {
	__u32 state;
	__u32 passed; /* the tracepoint that reached its pass count */
	__u64 values[STM_TRACE_GDB_MAX_VARIABLES];
	struct stm_trace_gdb_counts counts[STM_TRACE_GDB_MAX_LOCATIONS];
};

struct stm_trace_gdb_enable {
	__u32 location; /* its index */
	__u32 on;
};

#define STM_TRACE_GDB_MAX_PEEK 1024

struct stm_trace_gdb_peek {
	__u64 address;
	__u32 size;
	__u32 reserved;
	__u8 bytes[STM_TRACE_GDB_MAX_PEEK]; /* out */
};

struct stm_trace_gdb_symbol {
	__u64 address;
	char name[STM_TRACE_GDB_NAME_SIZE]; /* out: function+offset */
	char module[64]; /* out: empty for the kernel itself */
};

#define STM_TRACE_GDB_IOC_INFO _IOR(0xb9, 0x50, struct stm_trace_gdb_info)
/* Replaces the run before. EAGAIN: nothing is recording. */
#define STM_TRACE_GDB_IOC_START _IOWR(0xb9, 0x51, struct stm_trace_gdb_start)
#define STM_TRACE_GDB_IOC_STOP _IO(0xb9, 0x52)
#define STM_TRACE_GDB_IOC_STATUS _IOR(0xb9, 0x53, struct stm_trace_gdb_status)
#define STM_TRACE_GDB_IOC_ENABLE _IOW(0xb9, 0x54, struct stm_trace_gdb_enable)
/* Reads as a hit does. ENXIO: not all of it is the kernel's ordinary memory. */
#define STM_TRACE_GDB_IOC_PEEK _IOWR(0xb9, 0x55, struct stm_trace_gdb_peek)
#define STM_TRACE_GDB_IOC_SYMBOL _IOWR(0xb9, 0x56, struct stm_trace_gdb_symbol)

#endif /* STM_TRACE_GDB_H */
