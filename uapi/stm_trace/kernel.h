/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * The sources that trace the kernel itself: "sched", "irq", "event", "function"
 * and "graph". Records are lists of __u32 words unless they say otherwise.
 *
 *   address  the low half of a code address: see <stm_trace/symbols.h>
 *   stack    up to STM_TRACE_MAX_FRAMES addresses, innermost first; often none
 *   task     a thread ID, which a THREAD record has named, and a priority
 *   context  as in <stm_trace/record.h>
 */
#ifndef STM_TRACE_KERNEL_H
#define STM_TRACE_KERNEL_H

#include <linux/types.h>

#define STM_TRACE_MAX_FRAMES 32

/* The lowest priority number is -1. */
#define STM_TRACE_TASK(tid, priority) ((__u32)(tid) | (__u32)((priority) + 1) << 24)
#define STM_TRACE_TASK_ID(task) ((task)&0xffffffU)
#define STM_TRACE_TASK_PRIORITY(task) ((int)((task) >> 24) - 1)

/* Each source has this command, whose data begins with struct stm_trace_hook_options. */
#define STM_TRACE_HOOK_START 0

#define STM_TRACE_HOOK_STACK 0x1

struct stm_trace_hook_options {
	__u32 flags;
	__u32 select; /* for "sched" and "irq", bit N: the source's tracepoint N */
};

#define STM_TRACE_SCHED_SOURCE "sched"

enum {
	STM_TRACE_SCHED_SWITCH,
	STM_TRACE_SCHED_WAKING,
	STM_TRACE_SCHED_NEW,
	STM_TRACE_SCHED_HOOKS
};

#define STM_TRACE_SCHED_EVENTS                                                       \
	{                                                                            \
		"sched:sched_switch", "sched:sched_waking", "sched:sched_wakeup_new" \
	}

#define STM_TRACE_SWITCH 0x23 /* stack, previous task, next task, sched_switch's prev_state */
#define STM_TRACE_WAKING 0x24 /* task, its CPU, the running thread's ID */
#define STM_TRACE_WAKEUP_NEW 0x25 /* the same */

#define STM_TRACE_IRQ_SOURCE "irq"

enum {
	STM_TRACE_IRQ_ENTRY, /* the value is the interrupt's number */
	STM_TRACE_IRQ_EXIT, /* the number times 4, plus the handler's result */
	STM_TRACE_SOFTIRQ_ENTRY, /* the vector */
	STM_TRACE_SOFTIRQ_EXIT,
	STM_TRACE_SOFTIRQ_RAISE,
	STM_TRACE_IRQ_HOOKS
};

#define STM_TRACE_IRQ_EVENTS                                                          \
	{                                                                             \
		"irq:irq_handler_entry", "irq:irq_handler_exit", "irq:softirq_entry", \
			"irq:softirq_exit", "irq:softirq_raise"                       \
	}

/* For an IRQ_ENTRY the handler's name, padded with NULs; then the running thread's ID, a word. */
#define STM_TRACE_INTERRUPT 0x26
#define STM_TRACE_INTERRUPT_WORD(hook, value) ((__u32)(value) << 4 | (hook))
#define STM_TRACE_INTERRUPT_HOOK(word) ((word)&15)
#define STM_TRACE_INTERRUPT_VALUE(word) ((word) >> 4)

#define STM_TRACE_EVENT_SOURCE "event"

/*
 * HOOK_START takes a struct stm_trace_event_choice for each event after the
 * options, which are zero. These two take the metadata of the same name.
 */
#define STM_TRACE_EVENT_ADD_FORMAT 1
#define STM_TRACE_EVENT_ADD_STRINGS 2

/* The event is trace_marker's. */
#define STM_TRACE_HOOK_MARKER 0x2

struct stm_trace_event_choice {
	__u32 id; /* as in tracefs */
	__u32 flags;
	char name[120]; /* for messages */
};

/* Metadata: a byte with the size of the kernel's long, the system, a NUL, the "format" file. */
#define STM_TRACE_EVENT_FORMAT 0x21
/* Metadata: whole lines of tracefs's "printk_formats". */
#define STM_TRACE_EVENT_STRINGS 0x22
/* The bytes that the format describes, padded; stack; the number of those bytes. */
#define STM_TRACE_EVENT_HIT 0x28

/* Its options are followed by globs, each ended by a NUL. */
#define STM_TRACE_FUNCTION_SOURCE "function"

/*
 * A call is a raw value on the source's channel for the CPU: the caller's address
 * in the low half, and the function's in the high half. Where that cannot be one
 * packet it is two, which nest as records do: the caller with bit 0 clear, then
 * the function with bit 0 set. A caller that is too far away to tell is 0.
 */
#define STM_TRACE_CALLEE_BIT 1U
/* On that channel, the ID of the thread that makes the calls from here on. */
#define STM_TRACE_RUNNING 0x29
/* On that channel, a call with a stack: stack, caller, function. */
#define STM_TRACE_STACKED_CALL 0x2a

/*
 * Its options are followed by a __u64 address for each function. The source
 * clears those that the kernel will not probe.
 */
#define STM_TRACE_GRAPH_SOURCE "graph"
#define STM_TRACE_GRAPH_MAX_FUNCTIONS 512

#define STM_TRACE_GRAPH_ENTER 0x2b /* caller, function, context */
#define STM_TRACE_GRAPH_RETURN 0x2c /* function, the context at its entry */

#endif /* STM_TRACE_KERNEL_H */
