/* SPDX-License-Identifier: MIT */
/* Well-formed requests that several programs make. */
#ifndef REQUESTS_H
#define REQUESTS_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "../../board/programs/device.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define MIB (1U << 20)
#define SMALLEST_ENTRY (STM_TRACE_SITE_ENTRY_HEAD + 2)

/* A table of @count sites in @size bytes, unlike any before it. Returns as ioctl() does. */
static inline int register_table(int fd, __u32 count, __u32 size)
{
	static unsigned int serial;
	char *entries = calloc(1, size);
	struct stm_trace_register request = {
		.entries = (uintptr_t)entries,
		.size = size,
		.count = count,
		.version = STM_TRACE_RECORD_VERSION,
		.long_size = sizeof(long),
		.long_double_size = 8,
	};
	int result;

	CHECK(entries);
	for (__u32 i = 0; i < count; i++)
		entries[i * SMALLEST_ENTRY] = STM_TRACE_SITE_INSTANT;
	/* As the first site's line. */
	memcpy(entries + 1, &(__u32){ getpid() << 16 | ++serial }, 4);
	result = ioctl(fd, STM_TRACE_IOC_REGISTER, &request);
	free(entries);
	return result;
}

static inline char *map_ports(int fd)
{
	char *ports = map(fd, info.ports_size, READ_WRITE, STM_TRACE_MAP_PORTS);

	CHECK(ports != MAP_FAILED);
	return ports;
}

/* Drops every capability. The test makes /dev/stm writable by all. */
static inline void become_user(uid_t uid)
{
	CHECK(!setgid(uid) && !setuid(uid));
}

#endif
