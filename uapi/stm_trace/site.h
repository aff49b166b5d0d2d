/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/* A call site: the static description of one log or timeline event. */
#ifndef STM_TRACE_SITE_H
#define STM_TRACE_SITE_H

#include <stm_trace/format.h>

/* A call's shape has two bits for each argument, the first lowest: its size in words, or this. */
#define STM_TRACE_SHAPE_TEXT 3U

struct stm_trace_site {
	const char *text; /* the format or the name */
	const char *file;
	__u32 line;
	/*
	 * Not 0 once the arguments are known to travel as their types suggest. With
	 * strings among them, it lacks the length.
	 */
	__u32 trailer;
	__u32 id;
	__u32 selection; /* the recording that last judged this site, times 2, plus 1 if off */
	__u8 kind;
	__u8 planned; /* enum stm_trace_planned */
	struct stm_trace_plan plan;
#ifdef __KERNEL__
	__u32 defined_id; /* the ID, once it is in the stream if it needs to be */
	struct llist_node node;
#endif
};

#ifdef __cplusplus
#define STM_TRACE_SITE_INIT(kind, text)                        \
	{                                                      \
		"" text, __FILE__, __LINE__, 0, 0, 0, kind, 0, \
		{                                              \
			0, 0, 0,                               \
			{                                      \
				0                              \
			}                                      \
		}                                              \
	}
#else
#define STM_TRACE_SITE_INIT(kind_, text_)                          \
	{                                                          \
		.file = __FILE__, .line = __LINE__, .kind = kind_, \
		.text = "" text_ /* must be a string literal */    \
	}
#endif

#endif /* STM_TRACE_SITE_H */
