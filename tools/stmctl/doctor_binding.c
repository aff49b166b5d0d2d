// SPDX-License-Identifier: MIT
/* From the firmware's description to the node in /dev. This reads only sysfs, never the STM. */
#include <ftw.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include "doctor.h"
#include "files.h"

#define DEVICE_TREE "/sys/firmware/devicetree/base"
#define OUR_DRIVER "stm_trace"

static bool is_stm_node(const char *node)
{
	char names[512];
	int size = read_text(names, sizeof(names), "%s/compatible", node);

	for (int at = 0; at < size; at += strlen(names + at) + 1)
		if (!strcmp(names + at, "arm,coresight-stm") ||
		    !strcmp(names + at, "stericsson,db8500-stm"))
			return true;
	return false;
}

/* The last part of where the link @folder/@link leads, or "". */
static const char *link_name(char resolved[PATH_MAX], const char *folder, const char *link)
{
	char *path = format_text("%s/%s", folder, link);
	const char *name = realpath(path, resolved) ? basename(resolved) : "";

	free(path);
	return name;
}

static int explain_deviceless_node(const char *node, const struct stat *status, int type,
				   struct FTW *place)
{
	const char *name = node + strlen(DEVICE_TREE);
	char state[32] = "okay";

	(void)status;
	(void)place;
	if (type != FTW_D || !is_stm_node(node))
		return 0;
	read_text(state, sizeof(state), "%s/status", node);
	if (strncmp(state, "ok", 2))
		doctor_broken(
			"hardware",
			"the device-tree node %s is disabled\n"
			"Set status = \"okay\" on it, and on the funnels and sinks on its path.",
			name);
	else
		doctor_broken(
			"hardware",
			"Linux made no device of the device-tree node %s\n"
			"Check its reg, that it is also compatible with \"arm,primecell\", and dmesg.",
			name);
	return 1;
}

static int explain_no_device(void)
{
	if (!path_exists("/sys/bus"))
		return doctor_broken("hardware", "sysfs is not mounted\n"
						 "Run: mount -t sysfs none /sys");
	if (nftw(DEVICE_TREE, explain_deviceless_node, 16, FTW_PHYS) > 0)
		return -1;
	return doctor_broken(
		"hardware",
		"no device-tree node or ACPI device describes an STM\n"
		"If the SoC has one, add a node compatible with \"arm,coresight-stm\" (on ux500,\n"
		"\"stericsson,db8500-stm\"; in ACPI, ARMHC502). The bindings have examples.");
}

static int explain_unbound(const char *folder)
{
	char resolved[PATH_MAX], bus_path[PATH_MAX];
	const char *name = link_name(resolved, folder, ".");
	const char *bus = link_name(bus_path, folder, "subsystem");

	if (!path_exists("/sys/bus/%s/drivers/" OUR_DRIVER, bus) &&
	    !path_exists("/sys/module/" OUR_DRIVER))
		return doctor_broken("driver", "the " OUR_DRIVER " module is not loaded\n"
					       "Run: modprobe " OUR_DRIVER);
	return doctor_broken(
		"driver",
		OUR_DRIVER
		" is loaded, but is not bound to %s\n"
		"If its probe failed, dmesg says why; if it waits for a clock or a power domain,\n"
		"/sys/kernel/debug/devices_deferred does.\n"
		"To try again: echo %s > /sys/bus/%s/drivers_probe",
		name, name, bus);
}

/* Returns 0, silently, if the STM at @folder is ours. */
static int explain_foreign(const char *folder)
{
	char resolved[PATH_MAX], driver_path[PATH_MAX];
	const char *name = link_name(resolved, folder, ".");
	const char *driver = link_name(driver_path, folder, "driver");

	if (!strncmp(driver, OUR_DRIVER, strlen(OUR_DRIVER)))
		return 0;
	doctor_ok("hardware", "%s", name);
	if (!*driver)
		return explain_unbound(folder);
	return doctor_broken(
		"driver",
		"%s holds %s\n"
		"Run: rmmod coresight_stm; rmmod " OUR_DRIVER "; modprobe " OUR_DRIVER "\n"
		"To make that last, put \"blacklist coresight_stm\" in /etc/modprobe.d. If it is\n"
		"built in, boot with initcall_blacklist=stm_init.",
		driver, name);
}

/* The driver has made no device for @path. */
static int explain_unregistered(const char *path)
{
	glob_t devices = {};
	size_t described, ours = 0;
	int result = 0;

	glob("/sys/bus/{amba,platform}/devices/*", GLOB_BRACE, NULL, &devices);
	described = devices.gl_pathc;
	glob("/sys/bus/acpi/devices/ARMHC502:*/physical_node", GLOB_APPEND, NULL, &devices);
	for (size_t i = 0; i < devices.gl_pathc && !result; i++) {
		char *node = format_text("%s/of_node", devices.gl_pathv[i]);

		if (i >= described || is_stm_node(node)) {
			result = explain_foreign(devices.gl_pathv[i]);
			ours++;
		}
		free(node);
	}
	globfree(&devices);
	if (result || !ours)
		return result ?: explain_no_device();
	return doctor_broken("node",
			     "%s is not one of the driver's %zu STMs\n"
			     "The first is " DEFAULT_DEVICE
			     ", and the others are /dev/stm_traceN, from 1.",
			     path, ours);
}

static int check_node(const char *path, const char *folder)
{
	unsigned int major = 0, minor = 0;
	char numbers[32] = "";
	struct stat status;

	read_text(numbers, sizeof(numbers), "%s/dev", folder);
	sscanf(numbers, "%u:%u", &major, &minor);
	if (stat(path, &status))
		return doctor_broken("node",
				     "the driver is bound, but there is no node %s\n"
				     "Mount devtmpfs on /dev, or run: mknod -m 600 %s c %u %u",
				     path, path, major, minor);
	if (!S_ISCHR(status.st_mode) || status.st_rdev != makedev(major, minor))
		return doctor_broken(
			"node",
			"%s is not the driver's node: it is stale, or a write created it\n"
			"Run: rm %s; mknod -m 600 %s c %u %u",
			path, path, path, major, minor);
	doctor_ok("node", "%s", path);
	return 0;
}

static bool is_our_device(const char *folder)
{
	char resolved[PATH_MAX];

	return !strncmp(link_name(resolved, folder, "device/driver"), OUR_DRIVER,
			strlen(OUR_DRIVER));
}

int doctor_check_binding(const char *path)
{
	char folder[PATH_MAX], resolved[PATH_MAX];
	struct stat status = {};

	/* By number if the node is right, whatever it is called; otherwise by name. */
	stat(path, &status);
	snprintf(folder, sizeof(folder), "/sys/dev/char/%u:%u", major(status.st_rdev),
		 minor(status.st_rdev));
	if (!is_our_device(folder))
		snprintf(folder, sizeof(folder), "/sys/class/misc/%s", basename(path));
	if (!is_our_device(folder))
		return explain_unregistered(path);

	doctor_ok("hardware", "%s", link_name(resolved, folder, "device"));
	doctor_ok("driver", "%s", link_name(resolved, folder, "device/driver"));
	return check_node(path, folder);
}
