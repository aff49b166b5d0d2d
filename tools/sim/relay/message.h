/* SPDX-License-Identifier: MIT */
/* What the relay on the host and init on the board say to each other. */
#ifndef STMSIM_MESSAGE_H
#define STMSIM_MESSAGE_H

#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

/* Exit statuses that are not COMMAND's, as timeout(1) and the shell use them. */
enum {
	EXIT_SILENT = 124,
	EXIT_SIMULATOR = 125,
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
};

enum message_type {
	/* To the board. */
	MESSAGE_ENVIRONMENT, /* NAME=VALUE and a NUL */
	MESSAGE_ARGUMENT, /* text and a NUL */
	MESSAGE_RUN,
	MESSAGE_STDIN, /* empty at the end */
	MESSAGE_SIGNAL, /* one byte */

	/* From the board. */
	MESSAGE_HELLO,
	MESSAGE_WANT_STDIN, /* so that unread input never delays a signal */
	MESSAGE_STDOUT,
	MESSAGE_STDERR,
	MESSAGE_EXIT, /* one byte */
};

struct message {
	uint32_t type;
	uint32_t length;
	char data[128 * 1024]; /* Linux's longest argument */
};

#define MESSAGE_HEADER offsetof(struct message, data)
#define MESSAGE_CHUNK (32 * 1024 - MESSAGE_HEADER) /* one virtio write */

static inline bool write_all(int fd, const void *data, size_t length)
{
	while (length) {
		ssize_t n = write(fd, data, length);

		if (n < 0 && errno == EAGAIN)
			poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, -1);
		else if (n < 0 && errno != EINTR)
			return false;
		if (n > 0) {
			data = (const char *)data + n;
			length -= n;
		}
	}
	return true;
}

static inline bool read_all(int fd, void *data, size_t length)
{
	while (length) {
		ssize_t n = read(fd, data, length);

		if (n == 0 || (n < 0 && errno != EINTR))
			return false;
		if (n > 0) {
			data = (char *)data + n;
			length -= n;
		}
	}
	return true;
}

static inline bool message_send(int fd, enum message_type type, const void *data, size_t length)
{
	static struct message message;

	if (length > sizeof(message.data))
		return false;
	message.type = type;
	message.length = length;
	memcpy(message.data, data, length);
	return write_all(fd, &message, MESSAGE_HEADER + length);
}

static inline bool message_receive(int fd, struct message *message)
{
	return read_all(fd, message, MESSAGE_HEADER) && message->length <= sizeof(message->data) &&
	       read_all(fd, message->data, message->length);
}

#endif
