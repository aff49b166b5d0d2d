/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/* The kernel's log, as the source "console" and a panic send it. */
#ifndef STM_TRACE_CONSOLE_H
#define STM_TRACE_CONSOLE_H

#include <linux/types.h>

#define STM_TRACE_CONSOLE_SOURCE "console"

/* The only command. It takes no data. */
#define STM_TRACE_CONSOLE_START 0

/* Record: struct stm_trace_message, then its lines as syslog(2) gives them. */
#define STM_TRACE_MESSAGE 0x27

/* It was logged before the source started. */
#define STM_TRACE_MESSAGE_EARLIER 0x1
/* The first that is sent: a jump in @sequence before it is no loss. */
#define STM_TRACE_MESSAGE_FIRST 0x2

struct stm_trace_message {
	__u32 sequence;
	__u32 flags;
};

#endif /* STM_TRACE_CONSOLE_H */
