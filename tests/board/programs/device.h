/* SPDX-License-Identifier: MIT */
/* For programs that use /dev/stm without the library. */
#ifndef DEVICE_H
#define DEVICE_H

#include <fcntl.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <stm_trace/ioctl.h>

#include "check.h"

#define READ_WRITE (PROT_READ | PROT_WRITE)
#define BAD_POINTER ((void *)8)

static struct stm_trace_info info;

static inline int open_device(void)
{
	int fd = open("/dev/stm", O_RDWR);

	CHECK(fd >= 0 && !ioctl(fd, STM_TRACE_IOC_INFO, &info));
	return fd;
}

static inline void *map(int fd, size_t size, int protection, off_t offset)
{
	return mmap(NULL, size, protection, MAP_SHARED, fd, offset);
}

static inline unsigned int free_channels(void)
{
	CHECK(!close(open_device()));
	return info.free_channels;
}

/* Returns what attaching does. */
static inline int take_slot(int fd, struct stm_trace_slot *slot, const char *name)
{
	struct stm_trace_alloc alloc = { 0 };

	if (ioctl(fd, STM_TRACE_IOC_INFO, &info))
		return -1;
	alloc.cookie = info.cookie;
	strcpy(alloc.name, name);
	if (ioctl(fd, STM_TRACE_IOC_ALLOC, &alloc))
		return -1;
	*slot = (struct stm_trace_slot){ .cookie = alloc.cookie, .slot = alloc.slot };
	return ioctl(fd, STM_TRACE_IOC_ATTACH, slot);
}

static inline void store(char *address, uint32_t value)
{
	*(volatile uint32_t *)address = value;
}

static inline int take_all(int fd)
{
	struct stm_trace_slot slot;
	int taken = 0;

	while (!take_slot(fd, &slot, "greedy"))
		taken++;
	CHECK(errno == ENOSPC);
	return taken;
}

#endif
