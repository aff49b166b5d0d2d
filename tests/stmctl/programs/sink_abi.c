// SPDX-License-Identifier: MIT
/* Usage: sink_abi SINK, with that sink enabled. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <stm_trace/sink.h>

#include "../../board/programs/check.h"

static const char *sink_name;
static char frames[1 << 16];

static int open_sink(int flags)
{
	int fd = open("/dev/stm_trace_tmc", O_RDONLY | flags);

	CHECK(fd >= 0);
	return fd;
}

static int attach(int fd, const char *name, __u32 size, __u32 reserved)
{
	struct stm_trace_sink_attach request = { .size = size, .reserved[2] = reserved };

	snprintf(request.name, sizeof(request.name), "%s", name);
	return ioctl(fd, STM_TRACE_SINK_IOC_ATTACH, &request);
}

static int start(int stm, __u32 flags)
{
	struct stm_trace_start request = { .flags = flags | STM_TRACE_START_READ_METADATA };

	return ioctl(stm, STM_TRACE_IOC_START, &request);
}

static void bad_attachments(int sink)
{
	REFUSED(read(sink, frames, 16), ENOTCONN);
	REFUSED(ioctl(sink, STM_TRACE_IOC_STOP), ENOTTY);
	REFUSED(ioctl(sink, STM_TRACE_SINK_IOC_ATTACH, NULL), EFAULT);
	REFUSED(attach(sink, "funnel0", 4096, 0), ENODEV);
	REFUSED(attach(sink, sink_name, 4095, 0), ERANGE);
	REFUSED(attach(sink, sink_name, STM_TRACE_SINK_MAX_SIZE + 1, 0), ERANGE);
	REFUSED(attach(sink, sink_name, 4096, 1), EINVAL);
}

static void refusals(void)
{
	int stm = open("/dev/stm", O_RDWR), sink = open_sink(0), other = open_sink(O_NONBLOCK);
	ssize_t size, total = 0;

	bad_attachments(sink);
	CHECK(!start(stm, 0));
	REFUSED(attach(sink, sink_name, 4096, 0), EBUSY);
	CHECK(!ioctl(stm, STM_TRACE_IOC_STOP));

	CHECK(!attach(sink, sink_name, 4096, 0));
	REFUSED(attach(sink, sink_name, 4096, 0), EISCONN);
	REFUSED(attach(other, sink_name, 4096, 0), EBUSY);
	REFUSED(read(sink, frames, 15), EINVAL);
	REFUSED(start(stm, 0), EBUSY);

	CHECK(!start(stm, STM_TRACE_START_FORCE_LOSSY));
	CHECK(read(sink, frames, 31) == 16);
	CHECK(!ioctl(stm, STM_TRACE_IOC_STOP));
	while ((size = read(sink, frames, sizeof(frames))) > 0)
		total += size;
	CHECK(size == 0 && total && total % 16 == 0);
	close(sink);

	/* A reader that leaves first frees the sink only when the path closes. */
	CHECK(!attach(other, sink_name, 4096, 0));
	REFUSED(read(other, frames, 16), EAGAIN);
	CHECK(!start(stm, STM_TRACE_START_FORCE_LOSSY));
	close(other);
	sink = open_sink(0);
	REFUSED(attach(sink, sink_name, 4096, 0), EBUSY);
	CHECK(!ioctl(stm, STM_TRACE_IOC_STOP));
	CHECK(!attach(sink, sink_name, 4096, 0));
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	sink_name = argv[1];
	refusals();
	return 0;
}
