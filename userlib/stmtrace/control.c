// SPDX-License-Identifier: MIT
/* Configuration, and the trigger. */
#include <errno.h>

#include "connection.h"

static int command(unsigned long request, void *argument)
{
	struct stm_trace_connection *connection;
	int error, saved_errno = errno;

	do {
		connection = stm_trace_connect();
		error = connection ? stm_trace_ioctl(connection->fd, request, argument) : -ENODEV;
	} while (error && connection && stm_trace_reconnect(connection, error));
	errno = saved_errno;
	return error;
}

int stm_trace_get_info(struct stm_trace_info *info)
{
	return command(STM_TRACE_IOC_INFO, info);
}

int stm_trace_get_config(struct stm_trace_config *config)
{
	return command(STM_TRACE_IOC_GET_CONFIG, config);
}

int stm_trace_set_config(struct stm_trace_config *config)
{
	return command(STM_TRACE_IOC_SET_CONFIG, config);
}

int stm_trace_enable(void)
{
	struct stm_trace_start start = { 0 };

	return command(STM_TRACE_IOC_START, &start);
}

int stm_trace_disable(void)
{
	return command(STM_TRACE_IOC_STOP, NULL);
}

void stm_trace_trigger(void)
{
	command(STM_TRACE_IOC_TRIGGER, NULL);
}
