// SPDX-License-Identifier: MIT
/* Gives threads and named channels their slots, and attaches them to each recording. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "connection.h"

struct named_channel {
	struct stm_trace_channel channel;
	struct stm_trace_alloc request;
};

static const __u8 state_off;
static const __u8 state_new = STM_TRACE_STATE_ATTACH;

/* The driver takes a thread's slot back once the thread has ended. */
__thread struct stm_trace_channel stm_trace_thread_channel
	__attribute__((__tls_model__("initial-exec"))) = { .state = &state_new };

static int allocate(struct stm_trace_channel *channel, struct stm_trace_connection *connection)
{
	struct stm_trace_alloc request = { .flags = STM_TRACE_ALLOC_THREAD };
	int error;

	if (channel != &stm_trace_thread_channel)
		request = ((struct named_channel *)channel)->request;
	request.cookie = connection->cookie;
	error = stm_trace_ioctl(connection->fd, STM_TRACE_IOC_ALLOC, &request);
	if (error)
		return error;
	channel->connection = connection;
	channel->slot = request.slot;
	channel->state = &connection->status->slot[request.slot];
	return 0;
}

static int attach(struct stm_trace_channel *channel, struct stm_trace_connection *connection)
{
	struct stm_trace_slot slot = { .cookie = connection->cookie };
	int error;

	if (channel->connection != connection) {
		error = allocate(channel, connection);
		if (error == -ENOSPC || error == -ENOMEM) {
			channel->state = &connection->status->refused;
			return -EAGAIN;
		}
		if (error)
			return error;
	}

	slot.slot = channel->slot;
	channel->state = &connection->status->slot[slot.slot];
	error = stm_trace_ioctl(connection->fd, STM_TRACE_IOC_ATTACH, &slot);
	if (error)
		return error == -ENOSPC || error == -ENODEV ? -EAGAIN : error;
	channel->port.data = connection->ports + slot.data;
	channel->port.mark = connection->ports + slot.mark;
	channel->port.value = connection->ports + slot.value;
	channel->port.value_nots = connection->ports + slot.value_nots;
	if (channel->recording != connection->status->recording)
		channel->muted = 0;
	channel->recording = connection->status->recording;
	return 0;
}

/* After EAGAIN the driver has cleared the state byte, and will set it when there is hope. */
static unsigned int attach_until_settled(struct stm_trace_channel *channel)
{
	struct stm_trace_connection *connection;
	unsigned int state;
	int error;

	while ((state = *channel->state) == STM_TRACE_STATE_ATTACH) {
		connection = stm_trace_connect();
		error = connection ? attach(channel, connection) : -ENODEV;
		if (error == -EAGAIN)
			return 0;
		if (error && !(connection && stm_trace_reconnect(connection, error)))
			channel->state = &state_off;
		else if (error)
			channel->state = &state_new;
	}
	return state;
}

unsigned int stm_trace_attach(struct stm_trace_channel *channel)
{
	struct stm_trace_connection *connection = stm_trace_connected();
	int saved_errno = errno;
	unsigned int state;
	sigset_t all, old;

	/* A thread needs no slot, and so no system call, until there is a recording. */
	if (connection && !channel->connection &&
	    !__atomic_load_n(&connection->status->process, __ATOMIC_RELAXED)) {
		channel->state = &connection->status->process;
		return 0;
	}

	/* A handler must not find the state READY and the ports not yet set. */
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &old);
	state = attach_until_settled(channel);
	sigprocmask(SIG_SETMASK, &old, NULL);
	errno = saved_errno;
	return state;
}

struct stm_trace_channel *stm_trace_channel_alloc(const char *name, unsigned int flags)
{
	struct stm_trace_connection *connection;
	struct named_channel *named;
	int error, saved_errno = errno;

	if (!name || !*name || flags > STM_TRACE_CHANNEL_GUARANTEED) {
		errno = EINVAL;
		return NULL;
	}
	if (strlen(name) >= STM_TRACE_NAME_SIZE) {
		errno = ENAMETOOLONG;
		return NULL;
	}
	named = calloc(1, sizeof(*named));
	if (!named)
		return NULL;
	strcpy(named->request.name, name);
	named->request.flags = flags;
	named->channel.state = &state_off;

	do {
		connection = stm_trace_connect();
		error = connection ? allocate(&named->channel, connection) : 0;
	} while (error && stm_trace_reconnect(connection, error));

	if (error)
		free(named);
	errno = error ? -error : saved_errno;
	return error ? NULL : &named->channel;
}

void stm_trace_channel_free(struct stm_trace_channel *channel)
{
	int saved_errno = errno;

	/* In a forked child this is refused, and the parent keeps its slot. */
	if (channel && channel->connection) {
		const struct stm_trace_connection *connection = channel->connection;
		struct stm_trace_slot slot = { .cookie = connection->cookie,
					       .slot = channel->slot };

		stm_trace_ioctl(connection->fd, STM_TRACE_IOC_FREE, &slot);
	}
	free(channel);
	errno = saved_errno;
}
