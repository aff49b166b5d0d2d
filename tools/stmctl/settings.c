// SPDX-License-Identifier: MIT
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include "commands.h"
#include "files.h"
#include "settings.h"
#include "sinks.h"

enum value_kind {
	MODE,
	HERTZ,
	BYTES,
	INDEX,
	BITS,
	EVENTS
};

struct setting {
	const char *key;
	uint32_t bit;
	enum value_kind kind;
	size_t offset;
	size_t size;
	const char *help;
};

#define SETTING(key, bit, kind, field, help)                                              \
	{                                                                                 \
		key, STM_TRACE_SET_##bit, kind, offsetof(struct stm_trace_config, field), \
			sizeof(((struct stm_trace_config *)0)->field), help               \
	}

static const struct setting settings[] = {
	SETTING("mode", MODE, MODE, mode, "whether a store waits for room, or may be dropped"),
	SETTING("clock", CLOCK, HERTZ, clock_hz, "the trace port's: the fastest not above this"),
	SETTING("masters", MASTERS, BITS, masters, "the masters that are traced"),
	SETTING("lossy-masters", LOSSY_MASTERS, BITS, lossy_masters,
		"other processors' masters that never wait"),
	SETTING("hw-events", HW_EVENTS, EVENTS, hw_events, "the hardware events that are traced"),
	SETTING("hw-triggers", HW_TRIGGERS, EVENTS, hw_triggers, "those that also raise a trigger"),
	SETTING("hw-event-mux", HW_EVENT_MUX, INDEX, hw_event_mux,
		"the bank of events that the SoC presents"),
	SETTING("port-triggers", PORT_TRIGGERS, BITS, port_triggers,
		"ports, modulo 32, whose stores raise a trigger"),
	SETTING("sync-period", SYNC_PERIOD, BYTES, sync_period,
		"trace between the points where decoding can begin"),
	SETTING("timestamp-frequency", TIMESTAMP_HZ, HERTZ, timestamp_hz,
		"announced in the stream; changes no clock"),
	{},
};

static const char *const mode_names[] = {
	[STM_TRACE_MODE_GUARANTEED] = "guaranteed",
	[STM_TRACE_MODE_LOSSY] = "lossy",
};

static uint64_t get_value(const struct setting *setting, const struct stm_trace_config *config)
{
	const void *field = (const char *)config + setting->offset;

	return setting->size == sizeof(__u64) ? *(const __u64 *)field : *(const __u32 *)field;
}

static void put_value(const struct setting *setting, struct stm_trace_config *config,
		      uint64_t value)
{
	void *field = (char *)config + setting->offset;

	if (setting->size == sizeof(__u64))
		*(__u64 *)field = value;
	else
		*(__u32 *)field = value;
	config->set |= setting->bit;
}

static uint64_t bit_range(unsigned int first, unsigned int last)
{
	return UINT64_MAX >> (63 - last) & UINT64_MAX << first;
}

static void print_bits(uint64_t bits)
{
	if (!bits)
		fputs("none", stdout);
	while (bits) {
		unsigned int first = __builtin_ctzll(bits), last = first;

		while (last < 63 && bits >> (last + 1) & 1)
			last++;
		bits &= ~bit_range(first, last);
		printf("%u", first);
		if (last > first)
			printf("-%u", last);
		if (bits)
			putchar(',');
	}
}

void settings_print(const struct stm_trace_config *config, uint32_t which)
{
	for (const struct setting *setting = settings; setting->key; setting++) {
		uint64_t value = get_value(setting, config);

		if (!(which & setting->bit))
			continue;
		printf("%s=", setting->key);
		if (setting->kind == MODE)
			fputs(mode_names[value == STM_TRACE_MODE_LOSSY], stdout);
		else if (setting->kind == BITS || setting->kind == EVENTS)
			print_bits(value);
		else
			printf("%" PRIu64, value);
		putchar('\n');
	}
}

static int parse_event_name(const struct device *device, const char *name, uint64_t *bits)
{
	char names[4096];
	int size = read_text(names, sizeof(names),
			     CORESIGHT_DEVICES "/%s/../of_node/arm,hw-event-names",
			     device->info.source);

	for (int at = 0, event = 0; at < size && event < 64; event++) {
		if (!strcmp(names + at, name)) {
			*bits = bit_range(event, event);
			return 0;
		}
		at += strlen(names + at) + 1;
	}
	return fail("the device tree names no hardware event '%s'", name);
}

static int parse_list_item(const struct setting *setting, const struct device *device, char *item,
			   uint64_t *bits)
{
	unsigned int highest = 8 * setting->size - 1;
	uint64_t first, last;
	char *dash;

	if (!strncasecmp(item, "0x", 2))
		return parse_number(setting->key, item, 0, bit_range(0, highest), bits);
	if (setting->kind == EVENTS && !strcmp(item, "all")) {
		*bits = bit_range(0, device->info.hw_events - 1);
		return 0;
	}
	if (setting->kind == EVENTS && isalpha((unsigned char)*item))
		return parse_event_name(device, item, bits);

	dash = strchr(item, '-');
	if (dash)
		*dash = '\0';
	if (parse_number(setting->key, item, 0, highest, &first) ||
	    parse_number(setting->key, dash ? dash + 1 : item, 0, highest, &last))
		return -1;
	if (first > last)
		return fail("%s: the range %s-%s runs backwards", setting->key, item, dash + 1);
	*bits = bit_range(first, last);
	return 0;
}

static int parse_list(const struct setting *setting, const struct device *device, const char *text,
		      uint64_t *value)
{
	char *rest = strcmp(text, "none") ? strdupa(text) : NULL;
	uint64_t bits;

	for (*value = 0; rest; *value |= bits)
		if (parse_list_item(setting, device, strsep(&rest, ","), &bits))
			return -1;
	return 0;
}

static int parse_value(const struct setting *setting, const struct device *device, const char *text,
		       uint64_t *value)
{
	switch (setting->kind) {
	case MODE:
		for (*value = 0; *value < ARRAY_SIZE(mode_names); ++*value)
			if (!strcmp(text, mode_names[*value]))
				return 0;
		return fail("mode is guaranteed or lossy, not '%s'", text);
	case HERTZ:
		return parse_number(setting->key, text, 1000, UINT32_MAX, value);
	case BYTES:
		return parse_number(setting->key, text, KIB, UINT32_MAX, value);
	case INDEX:
		return parse_number(setting->key, text, 0, UINT32_MAX, value);
	default:
		return parse_list(setting, device, text, value);
	}
}

static int fail_unsupported(const struct setting *setting, const struct device *device)
{
	return fail("%s is not supported by the %s; nothing was changed", setting->key,
		    device->info.model);
}

static int parse_assignment(const struct device *device, const char *assignment,
			    struct stm_trace_config *config)
{
	int length = strcspn(assignment, "=");
	uint64_t value;

	if (!assignment[length])
		return fail("'%s' is not KEY=VALUE (see stmctl set --help)", assignment);
	for (const struct setting *setting = settings; setting->key; setting++) {
		if (strncmp(assignment, setting->key, length) || setting->key[length])
			continue;
		if (!(device->info.settings & setting->bit))
			return fail_unsupported(setting, device);
		if (parse_value(setting, device, assignment + length + 1, &value))
			return -1;
		put_value(setting, config, value);
		return 0;
	}
	return fail("no setting '%.*s' (see stmctl set --help)", length, assignment);
}

static int fail_refused(struct device *device, uint32_t refused)
{
	for (const struct setting *setting = settings; setting->key; setting++) {
		if (!(refused & setting->bit))
			continue;
		if (errno == EOPNOTSUPP)
			return fail_unsupported(setting, device);
		return fail("the %s cannot take that value of %s: %m; nothing was changed",
			    device->info.model, setting->key);
	}
	return device_fail(device, "configure");
}

static int apply(struct device *device, char **assignments)
{
	struct stm_trace_config config = {};
	uint32_t asked;

	if (device_open(device))
		return -1;
	for (; *assignments; assignments++)
		if (parse_assignment(device, *assignments, &config))
			return -1;
	asked = config.set;
	if (ioctl(device->fd, STM_TRACE_IOC_SET_CONFIG, &config))
		return fail_refused(device, config.refused);
	settings_print(&config, asked);
	if (asked & STM_TRACE_SET_MODE && config.mode == STM_TRACE_MODE_GUARANTEED &&
	    device->info.flags & STM_TRACE_INFO_FORCED_LOSSY)
		say("delivery stays lossy until the stream that is being recorded ends");
	return 0;
}

static void print_keys(void)
{
	static const char *const forms[] = {
		[MODE] = "guaranteed|lossy",
		[HERTZ] = "HZ",
		[BYTES] = "BYTES",
		[INDEX] = "N",
		[BITS] = "LIST",
		[EVENTS] = "EVENTS",
	};

	puts("\nSettings:");
	for (const struct setting *setting = settings; setting->key; setting++)
		printf("  %s=%-*s %s\n", setting->key, 25 - (int)strlen(setting->key),
		       forms[setting->kind], setting->help);
	puts("\nk, M and G multiply HZ and BYTES. A LIST is like 0,4-7, or a mask like 0xf1, or none.\n"
	     "EVENTS is a LIST that may also hold all, or names from the device tree.");
}

int command_set(int argc, char **argv)
{
	struct command_line line = {
		.usage = "set [OPTION...] KEY=VALUE...",
		.description =
			"Changes all the settings or none, and prints what was granted. They outlast\n"
			"recordings. stmctl status shows those that this STM has.",
		.more_help = print_keys,
	};
	struct device device;
	char **assignments;

	device_init(&device, &line);
	assignments = options_parse(&line, argc, argv);
	if (!*assignments) {
		say("set needs KEY=VALUE (see stmctl set --help)");
		return EXIT_USAGE;
	}
	return apply(&device, assignments) ? EXIT_FAILURE : EXIT_SUCCESS;
}
