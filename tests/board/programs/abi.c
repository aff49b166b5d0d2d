// SPDX-License-Identifier: MIT
/* /dev/stm without the library. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "device.h"

static void console(void)
{
	struct iovec parts[] = { { "one ", 4 }, { "", 0 }, { "event\n", 6 } };
	struct stm_trace_name name = { "motor" };
	static char text[100000];
	int fd = open_device();

	CHECK(writev(fd, parts, 3) == 10);
	CHECK(write(fd, "", 0) == 0);
	memset(text, 'x', sizeof(text));
	CHECK(write(fd, text, 300) == 300);
	CHECK(write(fd, text, sizeof(text)) == sizeof(text));
	CHECK(!ioctl(fd, STM_TRACE_IOC_NAME_CONSOLE, &name));
	CHECK(write(fd, "named", 5) == 5);
}

static void bad_ioctls(int fd)
{
	struct stm_trace_register sites = { .size = 7, .count = 1, .version = 99 };
	struct stm_trace_config config = { .set = 0x8000 };
	struct stm_trace_source_command source = { .name = "no such source" };
	struct stm_trace_metadata metadata = { .size = 1 };
	struct stm_trace_start start = { .flags = 0x80 };
	struct stm_trace_name name = { "" };

	REFUSED(ioctl(fd, _IO('x', 1)), ENOTTY);
	REFUSED(ioctl(fd, _IO(STM_TRACE_IOC, 0x7f)), ENOTTY);
	REFUSED(ioctl(fd, _IOR(STM_TRACE_IOC, 0, int), &info), ENOTTY);
	REFUSED(ioctl(fd, STM_TRACE_IOC_INFO, BAD_POINTER), EFAULT);
	REFUSED(ioctl(fd, STM_TRACE_IOC_ALLOC, BAD_POINTER), EFAULT);
	REFUSED(ioctl(fd, STM_TRACE_IOC_START, BAD_POINTER), EFAULT);
	REFUSED(syscall(SYS_write, fd, BAD_POINTER, 5), EFAULT);
	REFUSED(syscall(SYS_write, fd, BAD_POINTER, 5000), EFAULT);
	REFUSED(read(fd, &name, 1), EINVAL);

	REFUSED(ioctl(fd, STM_TRACE_IOC_REGISTER, &sites), EPROTO);
	sites.version = STM_TRACE_RECORD_VERSION;
	REFUSED(ioctl(fd, STM_TRACE_IOC_REGISTER, &sites), EFAULT);
	sites.count = 2;
	REFUSED(ioctl(fd, STM_TRACE_IOC_REGISTER, &sites), EINVAL);
	sites.size = STM_TRACE_MAX_SITE_BYTES + 1;
	REFUSED(ioctl(fd, STM_TRACE_IOC_REGISTER, &sites), E2BIG);

	REFUSED(ioctl(fd, STM_TRACE_IOC_NAME_CONSOLE, &name), EINVAL);
	memset(name.name, 'x', sizeof(name.name));
	REFUSED(ioctl(fd, STM_TRACE_IOC_NAME_CONSOLE, &name), ENAMETOOLONG);

	REFUSED(ioctl(fd, STM_TRACE_IOC_SET_CONFIG, &config), EINVAL);
	config = (struct stm_trace_config){ .set = STM_TRACE_SET_MODE, .reserved[3] = 1 };
	REFUSED(ioctl(fd, STM_TRACE_IOC_SET_CONFIG, &config), EINVAL);
	config = (struct stm_trace_config){ .set = STM_TRACE_SET_MODE, .mode = 2 };
	REFUSED(ioctl(fd, STM_TRACE_IOC_SET_CONFIG, &config), ERANGE);
	CHECK(config.refused == STM_TRACE_SET_MODE);

	REFUSED(ioctl(fd, STM_TRACE_IOC_START, &start), EINVAL);
	start = (struct stm_trace_start){ .pid_count = STM_TRACE_MAX_SELECTED + 1 };
	REFUSED(ioctl(fd, STM_TRACE_IOC_START, &start), E2BIG);
	start = (struct stm_trace_start){ .pid_count = 1, .pids = { 30000 } };
	REFUSED(ioctl(fd, STM_TRACE_IOC_START, &start), ESRCH);
	start.pid_count = 0;
	REFUSED(ioctl(fd, STM_TRACE_IOC_START, &start), EBUSY);

	REFUSED(ioctl(fd, STM_TRACE_IOC_METADATA, &metadata), EMSGSIZE);
	metadata = (struct stm_trace_metadata){ .size = 4096, .position = 1 };
	REFUSED(ioctl(fd, STM_TRACE_IOC_METADATA, &metadata), EINVAL);
	REFUSED(ioctl(fd, STM_TRACE_IOC_SOURCE, &source), ENOPKG);
	source.size = STM_TRACE_MAX_SOURCE_CONFIG + 1;
	REFUSED(ioctl(fd, STM_TRACE_IOC_SOURCE, &source), E2BIG);
}

static void bad_mappings(int fd)
{
	size_t page = getpagesize();
	void *status = map(fd, page, PROT_READ, STM_TRACE_MAP_STATUS);

	CHECK(status != MAP_FAILED);
	REFUSED(mprotect(status, page, READ_WRITE), EACCES);
	REFUSED(map(fd, page, READ_WRITE, STM_TRACE_MAP_STATUS), EACCES);
	REFUSED(map(fd, 2 * page, PROT_READ, STM_TRACE_MAP_STATUS), ENXIO);
	REFUSED(map(fd, page, READ_WRITE, page), ENXIO);
	REFUSED(map(fd, info.ports_size + page, READ_WRITE, STM_TRACE_MAP_PORTS), ENXIO);
	REFUSED(map(fd, info.window_size + page, READ_WRITE, STM_TRACE_MAP_WINDOW), ENXIO);
	REFUSED(mmap(NULL, page, READ_WRITE, MAP_PRIVATE, fd, STM_TRACE_MAP_PORTS), EINVAL);
}

/* The channel that all of this is aimed at writes 1 before and 2 after. */
static void bad_input(void)
{
	int fd = open_device(), other = open_device();
	struct stm_trace_alloc alloc = { .cookie = info.cookie, .flags = 3, .name = "x" };
	char *ports = map(fd, info.ports_size, READ_WRITE, STM_TRACE_MAP_PORTS);
	struct stm_trace_slot slot, stolen;
	pid_t child;

	CHECK(!take_slot(fd, &slot, "victim"));
	store(ports + slot.value, 1);
	bad_ioctls(fd);
	bad_mappings(fd);

	REFUSED(ioctl(other, STM_TRACE_IOC_ALLOC, &alloc), EINVAL);
	stolen = slot;
	REFUSED(ioctl(other, STM_TRACE_IOC_FREE, &stolen), EBADF);
	stolen.cookie = alloc.cookie;
	REFUSED(ioctl(other, STM_TRACE_IOC_FREE, &stolen), ENOENT);
	REFUSED(ioctl(other, STM_TRACE_IOC_ATTACH, &stolen), ENOENT);
	stolen.slot = -1;
	REFUSED(ioctl(other, STM_TRACE_IOC_ATTACH, &stolen), ENOENT);
	REFUSED(ioctl(open("/dev/stm", O_RDONLY), STM_TRACE_IOC_CLONE), EACCES);

	child = fork();
	if (!child) {
		store(ports + slot.value, 666);
		REFUSED(ioctl(fd, STM_TRACE_IOC_FREE, &slot), ESTALE);
		REFUSED(map(fd, 4096, READ_WRITE, STM_TRACE_MAP_PORTS), ESTALE);
		CHECK(!setuid(1000));
		fd = ioctl(fd, STM_TRACE_IOC_CLONE);
		REFUSED(map(fd, 4096, READ_WRITE, STM_TRACE_MAP_WINDOW), EPERM);
		REFUSED(ioctl(fd, STM_TRACE_IOC_STOP), EPERM);
		REFUSED(ioctl(fd, STM_TRACE_IOC_SET_CONFIG, &info), EPERM);
		REFUSED(ioctl(fd, STM_TRACE_IOC_METADATA, &info), EPERM);
		_exit(0);
	}
	wait_for_success(child);

	store(ports + slot.value, 2);
	CHECK(!ioctl(fd, STM_TRACE_IOC_FREE, &slot));
	REFUSED(ioctl(fd, STM_TRACE_IOC_FREE, &slot), ENOENT);
	/* A mapping that is kept after freeing reaches nothing. */
	store(ports + slot.value, 777);
}

static void whole_window(void)
{
	int fd = open_device();
	char *window = map(fd, info.window_size, READ_WRITE, STM_TRACE_MAP_WINDOW);
	size_t channel_size = info.family == STM_TRACE_FAMILY_UX500 ? 32 : 512;
	struct stm_trace_slot slot;

	CHECK(window != MAP_FAILED && !take_slot(fd, &slot, "window"));
	store(window + slot.channel * channel_size + slot.value % channel_size, 42);
}

static void exhaustion(void)
{
	unsigned int before = free_channels();
	int hog = open_device(), fd = open_device();
	volatile uint8_t *states = map(fd, 4096, PROT_READ, STM_TRACE_MAP_STATUS);
	char *ports = map(fd, info.ports_size, READ_WRITE, STM_TRACE_MAP_PORTS);
	struct stm_trace_slot slot;
	pid_t child = fork();

	/* A user cannot take every channel, and dying returns those that it has. */
	if (!child) {
		CHECK(!setuid(1000));
		CHECK(take_all(ioctl(hog, STM_TRACE_IOC_CLONE)) > 0);
		CHECK(info.free_channels >= before / 8);
		raise(SIGKILL);
	}
	CHECK(waitpid(child, &child, 0) > 0 && child == SIGKILL);
	CHECK(free_channels() == before);

	CHECK(take_all(hog) > (int)before * 9 / 10);
	REFUSED(take_slot(fd, &slot, "starved"), ENOSPC);
	CHECK(states[slot.slot] == 0);
	close(hog);
	CHECK(states[slot.slot] == STM_TRACE_STATE_ATTACH);
	CHECK(!ioctl(fd, STM_TRACE_IOC_ATTACH, &slot));
	store(ports + slot.value, 5);

	munmap((void *)states, 4096);
	munmap(ports, info.ports_size);
	close(fd);
	CHECK(free_channels() == before);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "console", console },
		{ "bad-input", bad_input },
		{ "whole-window", whole_window },
		{ "exhaustion", exhaustion },
		{ 0 },
	};

	return run_scenario(scenarios, argc, argv);
}
