/* SPDX-License-Identifier: MIT */
/* /dev/stm, with its refusals put into words. */
#ifndef STMCTL_DEVICE_H
#define STMCTL_DEVICE_H

#include <stm_trace/ioctl.h>
#include "options.h"
#include "util.h"

#define DEFAULT_DEVICE "/dev/stm"

struct device {
	const char *path;
	int fd;
	struct stm_trace_info info;
};

/* Sets the defaults, and adds --device. */
void device_init(struct device *device, struct command_line *line);
int device_open(struct device *device);
void device_close(struct device *device);

/* Says that @action failed, and what errno means for this device. */
int device_fail(struct device *device, const char *action);
/* Says who is recording. */
int device_fail_busy(struct device *device);

bool may_administer(void);
/* Fails unless the caller may start a recording, and none is running. */
int device_check_startable(struct device *device);

#endif
