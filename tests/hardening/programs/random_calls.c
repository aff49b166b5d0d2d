// SPDX-License-Identifier: MIT
/*
 * Usage: random_calls SEED COUNT [UID]
 * Well-formed, damaged and senseless requests to each of our device nodes. A call may fail,
 * but only with an errno that has a meaning, and never writes outside its argument. With
 * UID it runs unprivileged, and then no answer may look like a kernel address.
 */
#include <poll.h>

#include <stm_trace/gdb.h>
#include <stm_trace/kernel.h>
#include <stm_trace/mmio.h>
#include <stm_trace/sink.h>

#include "requests.h"

#define FILES 4
#define GUARD 64

enum node {
	STM,
	SINK,
	GDB,
	NODES
};

static const char *const paths[NODES] = { "/dev/stm", "/dev/stm_trace_tmc", "/dev/stm_trace_gdb" };

#define COMMAND(node, name, for_anyone)                      \
	{                                                    \
#name, STM_TRACE_##name, node, for_anyone, 0 \
	}

static struct command {
	const char *name;
	unsigned int number;
	enum node node;
	bool for_anyone;
	unsigned int successes;
} commands[] = {
	COMMAND(STM, IOC_INFO, true),	       COMMAND(STM, IOC_GET_CONFIG, true),
	COMMAND(STM, IOC_ALLOC, true),	       COMMAND(STM, IOC_FREE, true),
	COMMAND(STM, IOC_ATTACH, true),	       COMMAND(STM, IOC_REGISTER, true),
	COMMAND(STM, IOC_CLONE, true),	       COMMAND(STM, IOC_NAME_CONSOLE, true),
	COMMAND(STM, IOC_TRIGGER, true),       COMMAND(STM, IOC_SET_CONFIG, false),
	COMMAND(STM, IOC_START, false),	       COMMAND(STM, IOC_STOP, false),
	COMMAND(STM, IOC_METADATA, false),     COMMAND(STM, IOC_OVERFLOW, false),
	COMMAND(STM, IOC_SYNC, false),	       COMMAND(STM, IOC_SOURCE, false),
	COMMAND(SINK, SINK_IOC_ATTACH, false), COMMAND(SINK, SINK_IOC_TAKE_GAP, false),
	COMMAND(SINK, SINK_IOC_END, false),    COMMAND(GDB, GDB_IOC_INFO, false),
	COMMAND(GDB, GDB_IOC_START, false),    COMMAND(GDB, GDB_IOC_STOP, false),
	COMMAND(GDB, GDB_IOC_STATUS, false),   COMMAND(GDB, GDB_IOC_ENABLE, false),
	COMMAND(GDB, GDB_IOC_PEEK, false),     COMMAND(GDB, GDB_IOC_SYMBOL, false),
};

static const int meaningful[] = {
	EPERM,	ENOENT,	      ESRCH,	ENXIO,	E2BIG,	 EBADF,	   EAGAIN,  EACCES,    EFAULT,
	EBUSY,	EEXIST,	      ENODEV,	EINVAL, ENOTTY,	 ENOSPC,   ERANGE,  ENOPKG,    EOPNOTSUPP,
	EPROTO, ENAMETOOLONG, EMSGSIZE, EDQUOT, EISCONN, ENOTCONN, ENOLINK, EOVERFLOW, EDEADLK,
};

static union {
	struct stm_trace_config config;
	struct stm_trace_alloc alloc;
	struct stm_trace_slot slot;
	struct stm_trace_register sites;
	struct stm_trace_name name;
	struct stm_trace_start start;
	struct stm_trace_metadata metadata;
	struct stm_trace_source_command source;
	struct stm_trace_sink_attach sink;
	struct stm_trace_gdb_start gdb;
	struct stm_trace_gdb_peek peek;
	__u8 bytes[_IOC_SIZEMASK + GUARD];
} argument;

/* What an argument's pointer leads to. The kernel may write here, so a hole follows. */
static union {
	struct {
		struct stm_trace_hook_options options;
		union {
			char glob[8];
			__u64 function;
			struct stm_trace_event_choice event;
		};
	};
	struct stm_trace_mmio_range range;
	struct {
		struct stm_trace_gdb_run run;
		struct stm_trace_gdb_location location;
	} gdb;
	__u8 bytes[64 << 10];
} * data;

static struct file {
	int fd;
	__u64 cookie;
	char *ports;
	void *status;
} files[NODES][FILES];

static bool privileged;
static __u64 function;

static unsigned int pick(unsigned int choices)
{
	return random() % choices;
}

static void damage(__u8 *bytes, size_t size)
{
	static const __u32 edges[] = { 0,    1,	   2,	    3,	       31,	 32, 255, 256,
				       3072, 4096, 1 << 20, INT32_MAX, 1U << 31, -2, -1 };

	while (size >= 4 && !pick(2)) {
		/* Most arguments have their numbers first. */
		size_t at = pick(size > 64 && pick(2) ? 16 : size / 4) * 4;
		__u32 word = pick(4) ? edges[pick(ARRAY_SIZE(edges))] : (__u32)random();

		if (pick(8))
			memcpy(bytes + at, &word, 4);
		else
			memset(bytes + at, word, size - at);
	}
}

static __u32 fill_source(struct stm_trace_source_command *source)
{
	static const char *const names[] = { "sched",	 "irq",	  "console", "event",
					     "function", "graph", "mmio",    "gdb" };
	const char *name = strcpy(source->name, names[pick(ARRAY_SIZE(names))]);

	source->data = (uintptr_t)data;
	if (!strcmp(name, "event")) {
		source->command = pick(3);
		data->event.id = atoi(getenv("EVENT_ID"));
		return sizeof(data->options) + sizeof(data->event);
	}
	if (!strcmp(name, "mmio")) {
		source->command = STM_TRACE_MMIO_START;
		strcpy(data->range.device, "9010000.rtc");
		return sizeof(data->range);
	}
	if (!strcmp(name, "function"))
		strcpy(data->glob, "do_exit");
	else if (!strcmp(name, "graph"))
		data->function = function;
	else
		data->options.select = pick(8);
	return data->function ? sizeof(data->options) + 8 : pick(2) * sizeof(data->options);
}

/* Makes a request that can succeed. Returns how much of the data it uses. */
static size_t fill(unsigned int number, const struct file *file)
{
	switch (number) {
	case STM_TRACE_IOC_ALLOC:
		argument.alloc = (struct stm_trace_alloc){
			file->cookie, pick(4) ? pick(3) : STM_TRACE_ALLOC_THREAD, 0, "random"
		};
		break;
	case STM_TRACE_IOC_FREE:
	case STM_TRACE_IOC_ATTACH:
		argument.slot = (struct stm_trace_slot){ .cookie = file->cookie, .slot = pick(3) };
		break;
	case STM_TRACE_IOC_REGISTER:
		argument.sites = (struct stm_trace_register){
			(uintptr_t)data, 100, 1 + pick(10), 0, STM_TRACE_RECORD_VERSION, 8, 16
		};
		return 100;
	case STM_TRACE_IOC_NAME_CONSOLE:
		strcpy(argument.name.name, "random");
		break;
	case STM_TRACE_IOC_SET_CONFIG:
		argument.config = (struct stm_trace_config){ .set = 1 << pick(10),
							     .mode = pick(2),
							     .sync_period = 128 << pick(8) };
		break;
	case STM_TRACE_IOC_START:
		argument.start.flags = pick(8);
		strcpy(argument.start.site_patterns, pick(4) ? "" : "*a*");
		break;
	case STM_TRACE_IOC_METADATA:
		argument.metadata = (struct stm_trace_metadata){ (uintptr_t)data, pick(4096), 0 };
		break;
	case STM_TRACE_IOC_SOURCE:
		argument.source.size = fill_source(&argument.source);
		return argument.source.size;
	case STM_TRACE_SINK_IOC_ATTACH:
		strcpy(argument.sink.name, pick(2) ? "tmc_etr0" : "tmc_etf0");
		argument.sink.size = 4096 << pick(6);
		break;
	case STM_TRACE_GDB_IOC_START:
		argument.gdb.run = (uintptr_t)data;
		argument.gdb.size = sizeof(data->gdb);
		data->gdb.run = (struct stm_trace_gdb_run){ .word_size = 8, .location_count = 1 };
		data->gdb.location = (struct stm_trace_gdb_location){
			.address = function, .tracepoint = 1, .code_offset = sizeof(data->gdb)
		};
		return sizeof(data->gdb);
	case STM_TRACE_GDB_IOC_PEEK:
	case STM_TRACE_GDB_IOC_SYMBOL:
		argument.peek.address = function;
		argument.peek.size = 1 + pick(STM_TRACE_GDB_MAX_PEEK);
	}
	return 0;
}

static void check_result(long result, const char *call)
{
	for (size_t i = 0; result < 0 && i < ARRAY_SIZE(meaningful); i++)
		if (errno == meaningful[i])
			return;
	if (result < 0)
		err(1, "%s", call);
}

/* What the caller sent itself does not count. */
static void check_no_address(const __u8 *answer, const __u8 *sent, size_t size, const char *call)
{
	for (size_t at = 4; !privileged && at + 4 <= size; at += 4)
		if (answer[at + 2] == 0xff && answer[at + 3] == 0xff &&
		    (!sent || memcmp(answer + at, sent + at, 4)))
			errx(1, "%s gave what may be a kernel address, at byte %zu", call, at - 4);
}

static void reopen(struct file *file, enum node node)
{
	if (file->ports)
		CHECK(!munmap(file->ports, info.ports_size) && !munmap(file->status, 4096));
	if (file->fd > 0)
		close(file->fd);
	*file = (struct file){ .fd = open(paths[node], O_RDWR | O_NONBLOCK) };
	check_result(file->fd, paths[node]);
	if (node != STM)
		return;
	CHECK(!ioctl(file->fd, STM_TRACE_IOC_INFO, &info));
	file->cookie = info.cookie;
	file->ports = map_ports(file->fd);
	file->status = map(file->fd, 4096, PROT_READ, STM_TRACE_MAP_STATUS);
}

static void call_ioctl(struct command *command, const struct file *file)
{
	unsigned int number = command->number;
	static __u8 before[sizeof(argument)];
	size_t size = _IOC_SIZE(number);
	int result;

	memset(data, 0, 512);
	memset(&argument, 0, size);
	damage(data->bytes, fill(number, file));
	damage(argument.bytes, size);
	/* The generic ioctls have other types, and act on the file whatever its driver. */
	if (!pick(16))
		number ^= 1U << pick(32) & ~(_IOC_TYPEMASK << _IOC_TYPESHIFT);
	size = _IOC_DIR(number) & _IOC_READ ? _IOC_SIZE(number) : 0;
	memcpy(before, &argument, size + GUARD);

	result = ioctl(file->fd, number, pick(32) ? &argument : BAD_POINTER);
	check_result(result, command->name);
	if (memcmp(before + size, argument.bytes + size, GUARD))
		errx(1, "%s wrote past its argument", command->name);
	check_no_address(argument.bytes, before, size, command->name);
	if (result > 0)
		close(result);
	command->successes += result >= 0 && number == command->number;
}

static void call_other(const struct file *file)
{
	static const off_t offsets[] = { STM_TRACE_MAP_STATUS, STM_TRACE_MAP_PORTS,
					 STM_TRACE_MAP_WINDOW, 1 << 16 };
	size_t size = getpagesize() << pick(10);
	void *mapping = mmap(NULL, size, pick(4), pick(8) ? MAP_SHARED : MAP_PRIVATE, file->fd,
			     offsets[pick(ARRAY_SIZE(offsets))]);

	check_result(mapping == MAP_FAILED ? -1 : munmap(mapping, size), "mmap");
	check_result(write(file->fd, pick(8) ? data : BAD_POINTER, pick(1 << pick(12))), "write");
	check_result(read(file->fd, data, pick(4096)), "read");
	check_result(poll(&(struct pollfd){ file->fd, POLLIN | POLLPRI, 0 }, 1, 0), "poll");
	if (!file->ports)
		return;
	store(file->ports + pick(2 * getpagesize() / 8) * 8, random());
	check_no_address(file->status, NULL, 4096, "the status page");
}

int main(int argc, char **argv)
{
	CHECK(argc >= 3);
	srandom(atoi(argv[1]));
	function = strtoull(getenv("FUNCTION_ADDRESS"), NULL, 16);
	data = mmap(NULL, 2 * sizeof(*data), READ_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(!mprotect(data + 1, sizeof(*data), PROT_NONE));
	privileged = argc == 3;
	if (!privileged)
		become_user(atoi(argv[3]));

	for (int count = atoi(argv[2]); count--;) {
		struct command *command = &commands[pick(ARRAY_SIZE(commands))];
		enum node node = pick(32) ? command->node : pick(NODES);
		struct file *file = &files[node][node == GDB ? 0 : pick(FILES)];

		/* Starts and stops are slow, and most calls go deeper while recording. */
		if (command->number == STM_TRACE_IOC_STOP && pick(4))
			continue;
		if (file->fd <= 0 || !pick(64))
			reopen(file, node);
		if (pick(8))
			call_ioctl(command, file);
		else
			call_other(file);
	}

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!commands[i].successes != !(privileged || commands[i].for_anyone))
			errx(1, "%s succeeded %u times", commands[i].name, commands[i].successes);
	return 0;
}
