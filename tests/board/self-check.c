// SPDX-License-Identifier: MIT
/*
 * Usage: self-check whole|lossy|cut MIN_EVENTS [KIND=WRITERS...] <events.jsonl
 * Judges the events of selfcheck.h. None may be wrong, misnamed or out of order.
 *   whole  none is missing, every writer finishes, and no loss is reported
 *   lossy  whatever is missing falls in a reported gap, and there is one
 *   cut    recordings started and stopped under the writers
 */
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "verify.h"

static const char *const kind_names[] = { "thread",  "signal",	"kthread", "owned",
					  "softirq", "hardirq", "nmi" };

static struct writer {
	__u32 next;
	unsigned long losses; /* reported before its last event */
	int tid;
	bool seen;
	bool done;
} writers[WRITERS];

static enum {
	WHOLE,
	LOSSY,
	CUT
} mode;
static unsigned long events, losses, missing, begins, ends;
static char *line;

#define wrong(format, ...) errx(1, format ": %s", ##__VA_ARGS__, line)

/* The text after "KEY": and any opening quote; "" if there is no such key. */
static const char *field(const char *key)
{
	char pattern[32];
	const char *at;

	snprintf(pattern, sizeof(pattern), "\"%s\":", key);
	at = strstr(line, pattern);
	if (!at)
		return "";
	at += strlen(pattern);
	at += strspn(at, " ");
	return at + (*at == '"');
}

static bool is(const char *text, const char *expected)
{
	size_t length = strlen(expected);

	return !strncmp(text, expected, length) && text[length] == '"';
}

static void copy_field(char *to, size_t size, const char *key)
{
	const char *from = field(key);

	snprintf(to, size, "%.*s", (int)strcspn(from, "\""), from);
}

static uint32_t read_data(uint8_t *bytes)
{
	const char *at = field("data");
	uint32_t size = 0;

	for (; size < SELFCHECK_MAX_BUFFER && *at != '"'; at += 2)
		bytes[size++] = strtoul((char[]){ at[0], at[1], 0 }, NULL, 16);
	return size;
}

static void advance(__u32 number, __u32 sequence)
{
	struct writer *writer = &writers[number];

	if (sequence < writer->next || writer->done)
		wrong("out of order: expected %u", writer->next);
	if (sequence > writer->next &&
	    (mode == WHOLE || (mode == LOSSY && writer->losses == losses)))
		wrong("%u events are missing, with no gap reported", sequence - writer->next);
	missing += sequence - writer->next;
	writer->next = sequence + 1;
	writer->losses = losses;
	writer->seen = true;
}

static void check_event(enum stmdecode_event_type type)
{
	struct stmdecode_writer shown = { .tid = atoi(field("tid")) };
	uint8_t bytes[SELFCHECK_MAX_BUFFER];
	struct stmdecode_event event = {
		.type = type,
		.writer = &shown,
		.cpu = atoi(field("cpu")),
		.value = strtoull(field("value"), NULL, 10),
		.text = field("text"),
		.data = bytes,
		.size = type == STMDECODE_BUFFER ? read_data(bytes) : 0,
		.stream = shown.stream,
	};
	struct writer *writer;
	struct verified found;
	const char *fault;

	event.text_size = strcspn(event.text, "\"");
	copy_field(shown.comm, sizeof(shown.comm), "comm");
	copy_field(shown.stream, sizeof(shown.stream), "stream");
	fault = verify_content(&event, &found) ?: verify_writer(&event, found.writer);
	if (fault)
		wrong("%s", fault);

	writer = &writers[found.writer];
	if (WRITER_KIND(found.writer) <= WRITER_SIGNAL) {
		if (!shown.tid || (writer->tid && writer->tid != shown.tid))
			wrong("not under the ID of its thread");
		writer->tid = shown.tid;
	}
	advance(found.writer, found.sequence);
	writer->done = found.done;
	events += !found.done;
}

static void check_line(void)
{
	const char *type = field("type");

	if (is(type, "value"))
		check_event(STMDECODE_VALUE);
	else if (is(type, "counter") && is(field("name"), "checked"))
		check_event(STMDECODE_COUNTER);
	else if (is(type, "buffer"))
		check_event(STMDECODE_BUFFER);
	else if (is(type, "log"))
		check_event(STMDECODE_LOG);
	else if (is(type, "begin") && is(field("name"), "checked slice"))
		begins++;
	else if (is(type, "end") && (mode != WHOLE || is(field("name"), "checked slice")))
		ends++;
	else if (is(type, "loss") && mode != WHOLE)
		losses++;
	else
		wrong("unexpected");
}

/* "kthread=4": exactly that many such writers took part. */
static void check_writers(const char *expectation)
{
	const char *count = strchr(expectation, '=');
	unsigned int kind, i, seen = 0;

	for (kind = 0; kind < sizeof(kind_names) / sizeof(*kind_names); kind++)
		if (count && !strncmp(kind_names[kind], expectation, count - expectation))
			for (i = 0; i < WRITER_SIGNAL; i++)
				seen += writers[kind * WRITER_SIGNAL + i].seen;
	if (!count || seen != strtoul(count + 1, NULL, 10))
		errx(1, "expected %s, but found %u", expectation, seen);
}

int main(int argc, char **argv)
{
	size_t size = 0;
	int i;

	if (argc < 3)
		errx(2, "usage: self-check whole|lossy|cut MIN_EVENTS [KIND=WRITERS...]");
	mode = !strcmp(argv[1], "lossy") ? LOSSY : !strcmp(argv[1], "cut") ? CUT : WHOLE;
	while (getline(&line, &size, stdin) > 0)
		check_line();
	free(line);

	for (i = 0; i < WRITERS; i++)
		if (mode == WHOLE && writers[i].seen && !writers[i].done)
			errx(1, "writer %d stops short, at %u", i, writers[i].next);
	for (i = 3; i < argc; i++)
		check_writers(argv[i]);
	if (mode == WHOLE && begins != ends)
		errx(1, "%lu slices begin and %lu end", begins, ends);
	if (mode == LOSSY && !(losses && missing))
		errx(1, "nothing was lost");
	if (events < strtoul(argv[2], NULL, 10))
		errx(1, "only %lu events", events);
	printf("%lu events, %lu missing, %lu gaps\n", events, missing, losses);
	return 0;
}
