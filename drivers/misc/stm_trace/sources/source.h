/* SPDX-License-Identifier: GPL-2.0 */
/* Registering a source, and refusing its commands. */
#ifndef STM_TRACE_SOURCES_SOURCE_H
#define STM_TRACE_SOURCES_SOURCE_H

#include <linux/module.h>
#include <linux/security.h>
#include <linux/stm_trace_source.h>

/* Explains @error in a command's @message, and gives it. */
#define stm_trace_refuse(message, error, ...) \
	(snprintf(message, STM_TRACE_MESSAGE_SIZE, __VA_ARGS__), error)

/* For a source that shows what tracefs does: lockdown forbids the two together. */
static inline int stm_trace_check_lockdown(char *message)
{
	if (security_locked_down(LOCKDOWN_TRACEFS))
		return stm_trace_refuse(message, -EPERM, "the kernel is locked down");
	return 0;
}

/* Built in, a source registers before any device probes, so that boot can be traced. */
#define stm_trace_source_init(function) subsys_initcall(function)

/* For a module that has nothing else to set up. */
#define module_stm_trace_source(source)                    \
	static int __init source##_init(void)              \
	{                                                  \
		return stm_trace_source_register(&source); \
	}                                                  \
	stm_trace_source_init(source##_init);              \
	static void __exit source##_exit(void)             \
	{                                                  \
		stm_trace_source_unregister(&source);      \
	}                                                  \
	module_exit(source##_exit)

/* For one that also follows modules as they load, with the notifier @block. */
#define module_stm_trace_watching_source(source, block)     \
	static int __init source##_init(void)               \
	{                                                   \
		int error;                                  \
                                                            \
		register_module_notifier(&block);           \
		error = stm_trace_source_register(&source); \
		if (error)                                  \
			unregister_module_notifier(&block); \
		return error;                               \
	}                                                   \
	stm_trace_source_init(source##_init);               \
	static void __exit source##_exit(void)              \
	{                                                   \
		stm_trace_source_unregister(&source);       \
		unregister_module_notifier(&block);         \
	}                                                   \
	module_exit(source##_exit)

#endif
