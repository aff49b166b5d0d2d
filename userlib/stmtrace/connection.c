// SPDX-License-Identifier: MIT
/* Opens and maps the device, again after a fork or when the program closes every file. */
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "connection.h"

static struct stm_trace_connection *process_connection;

int stm_trace_ioctl(int fd, unsigned long request, void *argument)
{
	int result = ioctl(fd, request, argument);

	return result < 0 ? -errno : result;
}

/* Unlike open() and close(), these two are not points at which a thread can be cancelled. */
int stm_trace_open_device(void)
{
	const char *path = secure_getenv("STMTRACE_DEVICE");
	int fd = syscall(SYS_openat, AT_FDCWD, path ? path : "/dev/stm",
			 O_RDWR | O_CLOEXEC | O_NOCTTY);

	return fd < 0 ? -errno : fd;
}

static void close_device(int fd)
{
	syscall(SYS_close, fd);
}

static void *map(int fd, size_t size, int protection, off_t offset)
{
	void *address = mmap(NULL, size, protection,
			     fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, offset);

	return address == MAP_FAILED ? NULL : address;
}

static void discard(struct stm_trace_connection *connection)
{
	if (connection->status)
		munmap(connection->status, sizeof(*connection->status));
	if (connection->ports)
		munmap(connection->ports, connection->ports_size);
	close_device(connection->fd);
	munmap(connection, sizeof(*connection));
}

/* Takes over @fd. */
static struct stm_trace_connection *create(int fd)
{
	struct stm_trace_connection *connection;
	struct stm_trace_info info;

	/* A program started without standard output must not print into the trace. */
	if (fd >= 0 && fd <= STDERR_FILENO) {
		int low = fd;

		fd = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
		close_device(low);
	}
	if (fd < 0)
		return NULL;

	connection = map(-1, sizeof(*connection), PROT_READ | PROT_WRITE, 0);
	if (!connection) {
		close_device(fd);
		return NULL;
	}
	connection->fd = fd;
	if (!stm_trace_ioctl(fd, STM_TRACE_IOC_INFO, &info) &&
	    info.abi_version == STM_TRACE_ABI_VERSION &&
	    info.record_version == STM_TRACE_RECORD_VERSION) {
		connection->cookie = info.cookie;
		connection->ports_size = info.ports_size;
		connection->status =
			map(fd, sizeof(*connection->status), PROT_READ, STM_TRACE_MAP_STATUS);
		connection->ports =
			map(fd, info.ports_size, PROT_READ | PROT_WRITE, STM_TRACE_MAP_PORTS);
	}
	if (connection->status && connection->ports)
		return connection;
	discard(connection);
	return NULL;
}

/* Returns whether this caller, and not another thread or a handler, replaced @old. */
static bool replace(struct stm_trace_connection *old, struct stm_trace_connection *new)
{
	if (__atomic_compare_exchange_n(&process_connection, &old, new, false, __ATOMIC_ACQ_REL,
					__ATOMIC_ACQUIRE))
		return true;
	if (new)
		discard(new);
	return false;
}

struct stm_trace_connection *stm_trace_connected(void)
{
	return __atomic_load_n(&process_connection, __ATOMIC_ACQUIRE);
}

struct stm_trace_connection *stm_trace_connect(void)
{
	if (!stm_trace_connected())
		replace(NULL, create(stm_trace_open_device()));
	return stm_trace_connected();
}

bool stm_trace_reconnect(struct stm_trace_connection *stale, int error)
{
	int fd;

	if (error != -ESTALE && error != -EBADF && error != -ENOTTY)
		return false;
	if (stale != stm_trace_connected())
		return true;

	if (error == -ESTALE)
		fd = stm_trace_ioctl(stale->fd, STM_TRACE_IOC_CLONE, NULL);
	else
		fd = stm_trace_open_device();
	if (replace(stale, create(fd)) && error == -ESTALE)
		close_device(stale->fd);
	return true;
}

static bool is_in_main_program(void)
{
	extern const ElfW(Ehdr) __ehdr_start __attribute__((__visibility__("hidden")));

	return (unsigned long)&__ehdr_start + __ehdr_start.e_phoff == getauxval(AT_PHDR);
}

/*
 * A plug-in that holds its own copy of this library returns its channels when
 * it is unloaded. This also runs at exit, under threads that still write, so
 * blank memory takes the place of the mappings.
 */
static __attribute__((__destructor__(101))) void disconnect(void)
{
	struct stm_trace_connection *connection = stm_trace_connected();
	const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED;
	struct stm_trace_info info;
	int saved_errno = errno;

	if (!connection || is_in_main_program())
		return;
	(void)mmap(connection->status, sizeof(*connection->status), PROT_READ, flags, -1, 0);
	(void)mmap(connection->ports, connection->ports_size, PROT_READ | PROT_WRITE, flags, -1, 0);
	if (!stm_trace_ioctl(connection->fd, STM_TRACE_IOC_INFO, &info) &&
	    info.cookie == connection->cookie)
		close_device(connection->fd);
	errno = saved_errno;
}
