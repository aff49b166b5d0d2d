// SPDX-License-Identifier: MIT
/* What happens to the system while it is being recorded. */
#include <limits.h>

#include <stm_trace/console.h>
#include <stm_trace/kernel.h>

#include "../../board/programs/device.h"
#include "stress.h"

static int hog = -1;

static void shell(const char *format, const char *word)
{
	char command[256];

	snprintf(command, sizeof(command), format, word, word);
	if (system(command))
		errx(1, "'%s' failed", command);
}

static void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || write(fd, text, strlen(text)) < 0 || close(fd))
		err(1, "%s", path);
}

void set_mode(enum stm_trace_mode mode)
{
	struct stm_trace_config config = { .set = STM_TRACE_SET_MODE, .mode = mode };

	CHECK(!stm_trace_set_config(&config));
}

void set_bound(bool bound)
{
	static char device[PATH_MAX];

	CHECK(bound || realpath("/sys/class/misc/stm/device", device));
	write_file(bound ? "/sys/bus/amba/drivers/stm_trace/bind" :
			   "/sys/bus/amba/drivers/stm_trace/unbind",
		   basename(device));
}

static void kill_a_worker(void)
{
	unsigned int index = pick(WORKERS);

	worker_kill(index);
	worker_start(index, random());
}

static void plug_a_cpu(void)
{
	static unsigned int offline;
	unsigned int cpu = 1 + pick(sysconf(_SC_NPROCESSORS_CONF) - 1);
	char path[64];

	if (offline && pick(3))
		cpu = __builtin_ctz(offline);
	offline ^= 1 << cpu;
	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/online", cpu);
	write_file(path, offline & 1 << cpu ? "0" : "1");
}

static void load_a_source(void)
{
	static const struct {
		const char *name;
		unsigned int hooks;
	} sources[] = {
		{ STM_TRACE_SCHED_SOURCE, STM_TRACE_SCHED_HOOKS },
		{ STM_TRACE_IRQ_SOURCE, STM_TRACE_IRQ_HOOKS },
		{ STM_TRACE_CONSOLE_SOURCE, 0 },
	};
	unsigned int choice = pick(ARRAY_SIZE(sources));
	struct stm_trace_hook_options options = { .select = (1 << sources[choice].hooks) - 1 };
	struct stm_trace_source_command start = {
		.data = (uintptr_t)&options,
		.size = options.select ? sizeof(options) : 0,
	};
	int fd = open_device();

	strcpy(start.name, sources[choice].name);
	shell("modprobe stm_trace_%s", start.name);
	CHECK(!ioctl(fd, STM_TRACE_IOC_SOURCE, &start) || errno == EBUSY || errno == EEXIST);
	close(fd);
}

static void unload_sources(void)
{
	static const char *const names[] = { "sched",	 "irq",	  "console", "event",
					     "function", "graph", "mmio" };
	unsigned int chosen = random();

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		char folder[64];

		snprintf(folder, sizeof(folder), "/sys/module/stm_trace_%s", names[i]);
		if (chosen & 1 << i && !access(folder, F_OK))
			shell("rmmod %s", basename(folder));
	}
}

void disturb_no_more(void)
{
	if (hog >= 0)
		close(hog);
	hog = -1;
}

static void take_or_return_all_channels(void)
{
	if (hog >= 0) {
		disturb_no_more();
		return;
	}
	puts("gap no_channel");
	hog = open_device();
	take_all(hog);
}

static void look_on(void)
{
	int fd = open_device();

	CHECK(!ioctl(fd, STM_TRACE_IOC_SYNC));
	close(fd);
	shell("cat %s/* >/dev/null", "/sys/kernel/debug/stm_trace");
}

static void change_mode(void)
{
	struct stm_trace_config config;

	CHECK(!stm_trace_get_config(&config));
	set_mode(!config.mode);
}

void disturb(bool may_be_lossy)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} deeds[] = {
		{ "kill", kill_a_worker },
		{ "kill", kill_a_worker },
		{ "hotplug", plug_a_cpu },
		{ "hotplug", plug_a_cpu },
		{ "load_source", load_a_source },
		{ "unload_sources", unload_sources },
		{ "exhaust_channels", take_or_return_all_channels },
		{ "look_on", look_on },
		{ "change_mode", change_mode },
	};
	size_t choice = pick(ARRAY_SIZE(deeds) - 1);

	if (may_be_lossy && !pick(2))
		choice = ARRAY_SIZE(deeds) - 1;
	printf("did %s\n", deeds[choice].name);
	deeds[choice].run();
}
