/* SPDX-License-Identifier: MIT */
#ifndef STM_TRACE_CONNECTION_H
#define STM_TRACE_CONNECTION_H

#include <stdbool.h>

#include <stm_trace.h>

/*
 * The process's open /dev/stm and its mappings. One that is replaced is never
 * unmapped: a thread may be storing through it, and it keeps site IDs alive.
 */
struct stm_trace_connection {
	int fd;
	__u64 cookie;
	struct stm_trace_status_page *status;
	char *ports;
	size_t ports_size;
};

/* All of these are lock-free and safe in a signal handler. */

/* Returns a file descriptor or a negative errno. */
int stm_trace_open_device(void);

/* The connection, if there is one yet. Makes no system call. */
struct stm_trace_connection *stm_trace_connected(void);

/* The connection, made if need be; NULL without a device. */
struct stm_trace_connection *stm_trace_connect(void);

/*
 * If @error says that @stale is a parent's, or that the program has closed its
 * file, replaces it and returns true.
 */
bool stm_trace_reconnect(struct stm_trace_connection *stale, int error);

/* Returns 0 or a negative errno. */
int stm_trace_ioctl(int fd, unsigned long request, void *argument);

/* Points a channel that is not READY at the hardware, if it can. Returns its state. */
unsigned int stm_trace_attach(struct stm_trace_channel *channel);

/* Gives a site that its executable or library did not list an ID. */
void stm_trace_register_stray(struct stm_trace_site *site);

#endif
