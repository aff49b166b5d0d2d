// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#include "device.h"
#include "files.h"

static const struct option_spec device_options[] = {
	{ "device", "PATH", "the STM (" DEFAULT_DEVICE "; others are /dev/stm_traceN)", option_text,
	  offsetof(struct device, path), 'd' },
	{}
};

void device_init(struct device *device, struct command_line *line)
{
	*device = (struct device){ .path = DEFAULT_DEVICE, .fd = -1 };
	options_add(line, device_options, device);
}

static int device_refresh(struct device *device)
{
	if (!ioctl(device->fd, STM_TRACE_IOC_INFO, &device->info))
		return 0;
	if (errno == ENOTTY || errno == EINVAL)
		return fail("%s is not a device of the stm_trace driver (see stmctl doctor)",
			    device->path);
	return device_fail(device, "query");
}

int device_open(struct device *device)
{
	device->fd = open(device->path, O_RDWR | O_CLOEXEC | O_NOCTTY);
	if (device->fd < 0 && errno == ENOENT &&
	    path_exists("/sys/class/misc/%s", basename(device->path)))
		return fail("the driver is bound, but there is no node %s (see stmctl doctor)",
			    device->path);
	if (device->fd < 0)
		return fail("cannot open %s: %m (see stmctl doctor)", device->path);
	if (device_refresh(device))
		return -1;
	if (device->info.abi_version != STM_TRACE_ABI_VERSION)
		return fail("the driver has ABI version %u, and this stmctl has %u",
			    device->info.abi_version, STM_TRACE_ABI_VERSION);
	return 0;
}

void device_close(struct device *device)
{
	if (device->fd >= 0)
		close(device->fd);
	device->fd = -1;
}

int device_fail(struct device *device, const char *action)
{
	static const struct {
		int error;
		const char *meaning;
	} meanings[] = {
		{ EPERM, "that needs root (CAP_SYS_ADMIN)" },
		{ EACCES, "the SoC's debug authentication denies tracing (see stmctl doctor)" },
		{ ENODEV, "the hardware was unbound from the driver" },
		{ ENOLINK, "no enabled sink can be reached (see stmctl doctor)" },
		{ EDEADLK,
		  "another STM is streaming, so guaranteed delivery could hang the board" },
		{ EBUSY, "a sink or link on its path is in use, by perf, a debugger or a reader" },
	};
	const char *meaning = strerror(errno);

	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (meanings[i].error == errno)
			meaning = meanings[i].meaning;
	return fail("cannot %s %s: %s", action, device->path, meaning);
}

int device_fail_busy(struct device *device)
{
	const struct stm_trace_info *info = &device->info;

	if (device_refresh(device))
		return -1;
	if (info->recorder_pid)
		return fail("%s is busy: the recording is held by %.*s (pid %u)", device->path,
			    (int)sizeof(info->recorder), info->recorder, info->recorder_pid);
	if (info->flags & STM_TRACE_INFO_RECORDING)
		return fail("%s is busy: tracing is already started; stmctl stop ends it",
			    device->path);
	errno = EBUSY;
	return device_fail(device, "start");
}

bool may_administer(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	syscall(SYS_capget, &header, sets);
	return sets[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN);
}

int device_check_startable(struct device *device)
{
	if (!may_administer()) {
		errno = EPERM;
		return device_fail(device, "start");
	}
	return device->info.flags & STM_TRACE_INFO_RECORDING ? device_fail_busy(device) : 0;
}
