// SPDX-License-Identifier: MIT
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include "child.h"
#include "files.h"
#include "kernel.h"

#define MODULE "stm_trace_gdb"
#define DEVICE "/dev/" MODULE
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

struct target target;
static int device;

static const char *explain(int error)
{
	switch (error) {
	case EPERM:
	case EACCES:
		return "it takes root, and a kernel that is not locked down";
	case EBUSY:
		return "another stmctl gdbserver is running";
	case EAGAIN:
		return "the recording has ended";
	default:
		return strerror(error);
	}
}

static uint64_t find_text(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	uint64_t address = 0;
	char line[1024];

	while (symbols && !address && fgets(line, sizeof(line), symbols)) {
		if (strstr(line, " _stext\n")) {
			address = strtoull(line, NULL, 16);
			break;
		}
	}
	if (symbols)
		fclose(symbols);
	return address;
}

int kernel_open(void)
{
	struct stm_trace_gdb_info info;
	uint64_t text;

	if (!path_exists(DEVICE))
		load_module(MODULE);
	device = open(DEVICE, O_RDWR | O_CLOEXEC);
	if (device < 0 && errno == ENOENT)
		return fail("the " MODULE " module would not load; it needs CONFIG_KPROBES");
	if (device < 0 || ioctl(device, STM_TRACE_GDB_IOC_INFO, &info))
		return fail("cannot use " DEVICE ": %s", explain(errno));
	target.word_size = info.word_size;
	if (!info.linked_text)
		return device;

	text = find_text();
	if (!text)
		return fail(
			"/proc/kallsyms does not say where the kernel is: set kernel.kptr_restrict to 0 or 1");
	target.slide = text - info.linked_text;
	target.image = text - info.head_size;
	return device;
}

const char *kernel_start(const void *run, size_t size)
{
	static struct stm_trace_gdb_start start;

	start = (struct stm_trace_gdb_start){ .run = (uintptr_t)run, .size = size };
	if (!ioctl(device, STM_TRACE_GDB_IOC_START, &start))
		return NULL;
	if (errno == E2BIG)
		return "the definitions are larger than 256 KiB";
	return *start.message ? start.message : explain(errno);
}

void kernel_stop(void)
{
	ioctl(device, STM_TRACE_GDB_IOC_STOP);
}

const char *target_status(struct stm_trace_gdb_status *status)
{
	return ioctl(device, STM_TRACE_GDB_IOC_STATUS, status) ? explain(errno) : NULL;
}

const char *target_enable(unsigned int location, bool on)
{
	struct stm_trace_gdb_enable enable = { location, on };

	/* ENOENT: the run has just ended, or the location has no probe. */
	if (ioctl(device, STM_TRACE_GDB_IOC_ENABLE, &enable) && errno != ENOENT)
		return explain(errno);
	return NULL;
}

bool target_peek(struct stm_trace_gdb_peek *peek)
{
	return !ioctl(device, STM_TRACE_GDB_IOC_PEEK, peek);
}

void target_name(struct stm_trace_gdb_symbol *symbol)
{
	ioctl(device, STM_TRACE_GDB_IOC_SYMBOL, symbol);
}

static bool is_worth_placing(const char *section)
{
	return !section[strspn(section, NAME_LETTERS)] && strcmp(section, ".symtab") &&
	       strcmp(section, ".strtab");
}

/*
 * An init section's memory may be another module's by now, and GDB would lay a
 * section that has no address over the one before. So these go where no code is.
 */
static uint64_t place(const char *section, const char *address)
{
	return strtoull(address, NULL, 16) &
	       (strncmp(section, ".init", 5) ? UINT64_MAX : 0xfffffff);
}

char *target_module_sections(const char *module)
{
	char *path = format_text("/sys/module/%s/sections", module);
	DIR *folder = opendir(path);
	/* It is not loaded. Left at 0, it would give a name to every null pointer. */
	char *sections = folder ? format_text(" -s .modinfo 0x10000000") : NULL;

	for (struct dirent *entry; folder && (entry = readdir(folder));) {
		char address[32], *earlier = sections;

		if (!is_worth_placing(entry->d_name) ||
		    read_text(address, sizeof(address), "%s/%s", path, entry->d_name) <= 0)
			continue;
		sections = format_text("%s -s %s %#" PRIx64, earlier, entry->d_name,
				       place(entry->d_name, address));
		free(earlier);
	}
	if (folder)
		closedir(folder);
	free(path);
	return sections;
}
