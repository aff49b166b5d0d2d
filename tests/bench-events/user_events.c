// SPDX-License-Identifier: MIT
/* The rows through user_events: binary fields, one write() each, behind the enable bit. */
#include <sys/ioctl.h>
#include <sys/uio.h>

#include <linux/user_events.h>

#include "user.h"

static volatile __u32 enabled;
static __u32 write_index;
static int fd;

#define SEND(...)                                                           \
	do {                                                                \
		if (enabled) {                                              \
			const __u32 words[] = { write_index, __VA_ARGS__ }; \
			if (write(fd, words, sizeof(words)) < 0)            \
				err(1, "write");                            \
		}                                                           \
	} while (0)

static inline void send_bytes(__u32 first, const void *data, size_t length)
{
	__u32 head[] = { write_index, first };
	struct iovec parts[] = { { head, sizeof(head) }, { (void *)data, length } };

	if (enabled && writev(fd, parts, 2) < 0)
		err(1, "writev");
}

#define VALUE(bits, value) SEND(value, 0)
#define LOG(shape, ...) LOG_##shape(__VA_ARGS__)
#define LOG_0(format) SEND()
#define LOG_1(format, ...) SEND(__VA_ARGS__)
#define LOG_2 LOG_1
#define LOG_4 LOG_1
#define LOG_8 LOG_1
#define LOG_string(format, text, number) send_bytes(number, text, strlen(text) + 1)
#define LOG_double(format, number) SEND(number, 0)
#define SLICE(kind, name) SEND()
#define COUNTER(name, value) SEND(value, 0)
#define BUFFER(data, length) send_bytes(length, data, length)
#define ALIGNMENTS 1
#define mark(value) ((void)0)

#include "rows.h"

int main(void)
{
	struct user_reg event = {
		.size = sizeof(event),
		.enable_size = sizeof(enabled),
		.enable_addr = (unsigned long)&enabled,
		.name_args = (unsigned long)"bench",
	};

	fd = open("/sys/kernel/tracing/user_events_data", O_RDWR);
	if (fd < 0 || ioctl(fd, DIAG_IOCSREG, &event))
		err(1, "user_events");
	write_index = event.write_index;
	if (system("echo 1 >/sys/kernel/tracing/events/user_events/bench/enable") || !enabled)
		errx(1, "the event is not enabled");
	measure_rows(4000);
	return 0;
}
