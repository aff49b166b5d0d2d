// SPDX-License-Identifier: MIT
/* What one unprivileged user can do to another, and to the device. Starts as root. */
#include <sched.h>

#include <stm_trace/encode.h>
#include <stm_trace/gdb.h>

#include "requests.h"

#define FIRST_USER 1000
#define SECOND_USER 1001
#define CHANNEL_SIZE 512
#define STRAY 666

/* Two processes that take turns. */
static int to_other, from_other;

static void hand_over(__u32 word)
{
	CHECK(write(to_other, &word, sizeof(word)) == sizeof(word));
}

static __u32 await_turn(void)
{
	__u32 word;

	CHECK(read(from_other, &word, sizeof(word)) == sizeof(word));
	return word;
}

static void as_two_users(void (*first)(void), void (*second)(void))
{
	int to_second[2], to_first[2];
	pid_t child;

	CHECK(!pipe(to_second) && !pipe(to_first));
	child = fork();
	become_user(child ? FIRST_USER : SECOND_USER);
	to_other = (child ? to_second : to_first)[1];
	from_other = (child ? to_first : to_second)[0];
	close((child ? to_first : to_second)[1]);
	if (!child) {
		second();
		exit(0);
	}
	first();
	wait_for_success(child);
}

static void store_everywhere(char *ports, const struct stm_trace_slot *slot)
{
	for (size_t at = slot->value % CHANNEL_SIZE; at < info.ports_size; at += CHANNEL_SIZE)
		store(ports + at, STRAY);
}

/* The second user is given the very channel that this one has freed, but still has mapped. */
static void keep_a_mapping(void)
{
	int fd = open_device();
	char *ports = map_ports(fd);
	struct stm_trace_slot slot, theirs = {};

	CHECK(!take_slot(fd, &slot, "first"));
	store(ports + slot.value, 1);
	CHECK(!ioctl(fd, STM_TRACE_IOC_FREE, &slot));
	hand_over(slot.channel);
	theirs.cookie = await_turn();

	store_everywhere(ports, &slot);
	for (slot.slot = 0; slot.slot < STM_TRACE_MAX_SLOTS; slot.slot++) {
		theirs.slot = slot.slot;
		REFUSED(ioctl(fd, STM_TRACE_IOC_FREE, &slot), ENOENT);
		REFUSED(ioctl(fd, STM_TRACE_IOC_FREE, &theirs), EBADF);
	}
	REFUSED(ioctl(fd, STM_TRACE_IOC_ATTACH, &theirs), EBADF);
	REFUSED(mremap(ports, info.ports_size, 2 * info.ports_size, MREMAP_MAYMOVE), EFAULT);
	hand_over(0);
}

static void take_the_same_channel(void)
{
	__u32 channel = await_turn();
	int fd = open_device();
	char *ports = map_ports(fd);
	struct stm_trace_slot slot;

	CHECK(!take_slot(fd, &slot, "second") && slot.channel == channel);
	store(ports + slot.value, 2);
	hand_over(slot.cookie);
	await_turn();
	store(ports + slot.value, 3);
}

static void kept_mapping(void)
{
	as_two_users(keep_a_mapping, take_the_same_channel);
}

/* This page has a channel that was not asked for, and that was the other's a moment ago. */
static void write_resets(void)
{
	__u32 channel = await_turn();
	int fd = open_device();
	char *ports = map_ports(fd);
	struct stm_trace_slot slot;
	struct stm_trace_port next;

	CHECK(!take_slot(fd, &slot, "first") && slot.channel + 1 == channel);
	next.data = ports + slot.data + CHANNEL_SIZE;
	next.mark = ports + slot.mark + CHANNEL_SIZE;
	for (__u32 owner = 1; owner < 32; owner++) {
		struct stm_trace_reset reset = { STM_TRACE_RECORD_VERSION, 0, channel, owner };

		stm_trace_put_record(&next, STM_TRACE_TRAILER(STM_TRACE_RESET, sizeof(reset)),
				     &reset, sizeof(reset));
		store(ports + slot.value + CHANNEL_SIZE, STRAY);
	}
}

static void leave_a_channel(void)
{
	int fd = open_device();
	char *ports = map_ports(fd);
	struct stm_trace_slot slot;

	CHECK(!take_slot(fd, &slot, "second") && !take_slot(fd, &slot, "second"));
	store(ports + slot.value, 1);
	CHECK(!munmap(ports, info.ports_size) && !close(fd));
	hand_over(slot.channel);
}

static void former_owner(void)
{
	as_two_users(write_resets, leave_a_channel);
}

static void try_privileged_calls(int fd)
{
	static const unsigned long commands[] = {
		STM_TRACE_IOC_SET_CONFIG, STM_TRACE_IOC_START,	  STM_TRACE_IOC_STOP,
		STM_TRACE_IOC_METADATA,	  STM_TRACE_IOC_OVERFLOW, STM_TRACE_IOC_SYNC,
		STM_TRACE_IOC_SOURCE,
	};
	static union {
		struct stm_trace_config config;
		struct stm_trace_start largest;
	} argument = { { .set = STM_TRACE_SET_MODE, .mode = STM_TRACE_MODE_LOSSY } };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		REFUSED(ioctl(fd, commands[i], &argument), EPERM);
	REFUSED(map(fd, getpagesize(), READ_WRITE, STM_TRACE_MAP_WINDOW), EPERM);
	REFUSED(read(fd, &argument, 16), EINVAL);
	/* The test has made these two writable by all. */
	REFUSED(open("/dev/stm_trace_tmc", O_RDONLY), EPERM);
	REFUSED(open("/dev/stm_trace_gdb", O_RDWR), EPERM);
	REFUSED(open("/dev/tmc_etr0", O_RDONLY), EACCES);
	REFUSED(open("/sys/kernel/debug/stm_trace/channels", O_RDONLY), EACCES);
	REFUSED(open("/sys/kernel/debug/stm_trace/registers", O_RDONLY), EACCES);
	REFUSED(open("/sys/kernel/debug/stm_trace/overflow", O_WRONLY), EACCES);
}

static void privileges(void)
{
	int opened_by_root = open_device(), debugger = open("/dev/stm_trace_gdb", O_RDWR);
	struct stm_trace_gdb_info addresses;
	struct stm_trace_config config;

	become_user(FIRST_USER);
	try_privileged_calls(open_device());
	try_privileged_calls(opened_by_root);
	REFUSED(ioctl(debugger, STM_TRACE_GDB_IOC_INFO, &addresses), EPERM);
	/* Every capability, but in a namespace of its own. */
	CHECK(!unshare(CLONE_NEWUSER));
	try_privileged_calls(open_device());

	CHECK(!ioctl(opened_by_root, STM_TRACE_IOC_GET_CONFIG, &config));
	CHECK(config.mode == STM_TRACE_MODE_GUARANTEED && info.flags & STM_TRACE_INFO_RECORDING);
}

/* A port reads as two bits of FIFO status, and a page without ports as zeros. */
static void read_the_mapping(void)
{
	int fd = open_device();
	char *ports = map_ports(fd);
	struct stm_trace_slot slot;

	CHECK(!take_slot(fd, &slot, "first"));
	await_turn();
	for (size_t at = 0; at < 4U * getpagesize(); at += 4)
		CHECK(*(volatile __u32 *)(ports + at) <= 3);
	hand_over(0);
}

static void fill_the_mapping(void)
{
	int fd = open_device();
	char *ports = map_ports(fd);
	struct stm_trace_slot slot;

	memset(ports, 0xa5, getpagesize());
	CHECK(!take_slot(fd, &slot, "second"));
	store(ports + slot.value, 0xa5a5a5a5);
	hand_over(0);
	await_turn();
}

static void reading(void)
{
	as_two_users(read_the_mapping, fill_the_mapping);
}

/* With a new file for each try, since the shares are a user's and not a file's. */
static void take_everything(void)
{
	struct stm_trace_slot slot;
	unsigned int bytes = 0;

	while (!take_slot(open_device(), &slot, "first"))
		continue;
	CHECK(errno == ENOSPC);
	for (unsigned int size = MIB; size >= SMALLEST_ENTRY; size /= 2)
		while (!register_table(open_device(), 1, size))
			bytes += size;
	CHECK(errno == EDQUOT && bytes > 3 * MIB && bytes <= 4 * MIB);
	CHECK(free_channels() > info.channels / 8 && info.free_channels <= info.channels / 4);
	hand_over(0);
	await_turn();
}

static void run_a_program(void)
{
	await_turn();
	CHECK(!system("writers 2 60"));
	hand_over(0);
}

static void shares(void)
{
	as_two_users(take_everything, run_a_program);
}

static void share_of_sites(void)
{
	const __u32 share = STM_TRACE_SITE_UNKNOWN / 4;

	become_user(FIRST_USER);
	CHECK(!register_table(open_device(), share, share * SMALLEST_ENTRY));
	REFUSED(register_table(open_device(), 1, SMALLEST_ENTRY), EDQUOT);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "kept-mapping", kept_mapping },
		{ "former-owner", former_owner },
		{ "privileges", privileges },
		{ "reading", reading },
		{ "shares", shares },
		{ "share-of-sites", share_of_sites },
		{ 0 },
	};

	return run_scenario(scenarios, argc, argv);
}
