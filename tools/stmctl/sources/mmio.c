// SPDX-License-Identifier: MIT
/* --mmio: the register accesses of a device's driver. */
#include <ctype.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/utsname.h>
#include <stm_trace/mmio.h>
#include "../source.h"
#include "symbols.h"

static struct stm_trace_mmio_range ranges[STM_TRACE_MMIO_MAX_RANGES];
static unsigned int range_count;

/* The buses whose devices have registers in memory. */
static bool is_mapped_device(const char *folder)
{
	static const char *const buses[] = { "platform", "amba", "pci" };
	char *link = format_text("%s/subsystem", folder);
	char *bus = realpath(link, NULL);
	bool found = false;

	for (size_t i = 0; bus && i < ARRAY_SIZE(buses); i++)
		found |= !strcmp(basename(bus), buses[i]);
	free(bus);
	free(link);
	return found;
}

/* Climbs from any device in sysfs, such as rtc0, to any that has registers, and sets @name. */
static int find_owner(const char *text, const char *path, char *name)
{
	char folder[PATH_MAX], *slash;

	if (!realpath(path, folder))
		return fail("--mmio %s: %m", text);
	for (; (slash = strrchr(folder, '/')); *slash = '\0') {
		if (!is_mapped_device(folder))
			continue;
		if (*name && strcmp(name, slash + 1))
			return fail("--mmio %s could be %s or %s; name one of those", text, name,
				    slash + 1);
		if (snprintf(name, STM_TRACE_MMIO_DEVICE_SIZE, "%s", slash + 1) >=
		    STM_TRACE_MMIO_DEVICE_SIZE)
			return fail("--mmio %s: its name is too long; give ADDRESS+SIZE", text);
		return 0;
	}
	return 0;
}

static int find_by_path(const char *path, char *name)
{
	struct stat node;
	char link[64];

	if (stat(path, &node) || !(S_ISCHR(node.st_mode) || S_ISBLK(node.st_mode)))
		return find_owner(path, path, name);
	snprintf(link, sizeof(link), "/sys/dev/%s/%u:%u", S_ISCHR(node.st_mode) ? "char" : "block",
		 major(node.st_rdev), minor(node.st_rdev));
	return find_owner(path, link, name);
}

static int find_by_name(const char *text, char *name)
{
	int result = 0, matches = 0;
	glob_t all;

	glob("/sys/{bus/*/devices,class/*}/*", GLOB_BRACE, NULL, &all);
	for (size_t i = 0; i < all.gl_pathc && !result; i++) {
		if (!strcmp(basename(all.gl_pathv[i]), text)) {
			result = find_owner(text, all.gl_pathv[i], name);
			matches++;
		}
	}
	globfree(&all);
	if (!matches)
		return fail(
			"--mmio %s: no such device; give a name from /sys/bus/*/devices or /sys/class/*, a path, or ADDRESS+SIZE",
			text);
	return result;
}

static int parse_range(const char *text, const char *plus, struct stm_trace_mmio_range *range)
{
	char *first = format_text("%.*s", (int)(plus - text), text);
	uint64_t address, size;
	int failed;

	/* /proc/iomem writes hexadecimal without 0x, which would pass for decimal. */
	if (strncasecmp(text, "0x", 2))
		failed = fail("--mmio %s: write the address in hexadecimal, with 0x", text);
	else
		failed = parse_number("--mmio's ADDRESS", first, 0, UINT64_MAX, &address) ||
			 parse_number("--mmio's SIZE", plus + 1, KIB, UINT64_MAX, &size);
	free(first);
	if (failed)
		return -1;
	*range = (struct stm_trace_mmio_range){ .address = address, .size = size };
	return 0;
}

static int add_range(void *target, const char *text)
{
	struct stm_trace_mmio_range *range = &ranges[range_count];
	const char *plus = strchr(text, '+');
	struct utsname kernel;

	(void)target;
	uname(&kernel);
	/* A 32-bit personality on arm64 reads armv8l. */
	if (strcmp(kernel.machine, "aarch64") && strcmp(kernel.machine, "armv8l"))
		return fail("--mmio needs an arm64 kernel, and this one is %s", kernel.machine);
	if (range_count++ == ARRAY_SIZE(ranges))
		return fail("--mmio can be given at most %zu times", ARRAY_SIZE(ranges));
	symbols_request();
	if (plus && isxdigit((unsigned char)*text))
		return parse_range(text, plus, range);
	if ((strchr(text, '/') ? find_by_path : find_by_name)(text, range->device))
		return -1;
	if (!*range->device)
		return fail("--mmio %s: it belongs to no platform, AMBA or PCI device", text);
	return 0;
}

static const struct option_spec options[] = {
	{ "mmio", "DEVICE", "trace its registers, or those at ADDRESS+SIZE; may be repeated",
	  add_range, 0, 0 },
	{}
};

static bool wanted(void)
{
	return range_count;
}

static int start(struct device *device)
{
	if (symbols_send(device))
		return -1;
	return source_command(device, STM_TRACE_MMIO_SOURCE, STM_TRACE_MMIO_START, ranges,
			      range_count * sizeof(*ranges));
}

static const struct source mmio_source = {
	.options = options,
	.wanted = wanted,
	.start = start,
};

ADD_SOURCE(mmio_source);
