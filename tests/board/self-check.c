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

#include "selfcheck.h"

static const char *const kind_names[] = { "thread",  "signal",	"kthread", "owned",
					  "softirq", "hardirq", "nmi" };

static struct writer {
	__u32 next;
	unsigned long losses; /* reported before its last event */
	unsigned long long tid;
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

static void check_owner(__u32 number)
{
	struct writer *writer = &writers[number];
	unsigned long long tid = strtoull(field("tid"), NULL, 10);
	__u32 kind = WRITER_KIND(number);
	char name[16];

	snprintf(name, sizeof(name), "w%u", kind == WRITER_SIGNAL ? number - kind : number);
	if (kind <= WRITER_SIGNAL) {
		if (!is(field("comm"), name) || !tid || (writer->tid && writer->tid != tid))
			wrong("not under the name and ID of thread %s", name);
		writer->tid = tid;
	} else if (kind == WRITER_OWNED) {
		if (!is(field("stream"), name))
			wrong("not on the channel %s", name);
	} else if (kind >= WRITER_SOFTIRQ && strtoul(field("cpu"), NULL, 10) != number - kind) {
		wrong("not on CPU %u", number - kind);
	}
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

static void accept(__u32 number, __u32 sequence, unsigned int kind)
{
	if (number >= WRITERS || sequence % CHECK_KINDS != kind)
		wrong("no writer wrote this");
	check_owner(number);
	advance(number, sequence);
	events++;
}

static void check_value(unsigned int kind)
{
	__u64 value = strtoull(field("value"), NULL, 10);

	if (value != selfcheck_value(value >> 48, value >> 16))
		wrong("wrong value");
	accept(value >> 48, value >> 16, kind);
}

static void check_buffer(void)
{
	char expected[2 * SELFCHECK_MAX_BUFFER + 1], head[17];
	const char *data = field("data");
	__u8 bytes[SELFCHECK_MAX_BUFFER];
	unsigned int i, length;
	__u64 both;

	snprintf(head, sizeof(head), "%.16s", data);
	both = __builtin_bswap64(strtoull(head, NULL, 16));
	length = selfcheck_buffer(bytes, both, both >> 32);
	for (i = 0; i < length; i++) {
		expected[2 * i] = "0123456789abcdef"[bytes[i] >> 4];
		expected[2 * i + 1] = "0123456789abcdef"[bytes[i] & 15];
	}
	expected[2 * length] = 0;
	if (!is(data, expected))
		wrong("wrong bytes");
	accept(both, both >> 32, CHECK_BUFFER);
}

static void check_log(void)
{
	const char *text = field("text");
	__u32 number, sequence, hash;
	char expected[128], word[8];
	int length;

	if (sscanf(text, "%7s %u %u", word, &number, &sequence) != 3 || number >= WRITERS)
		wrong("no writer wrote this");
	if (!strcmp(word, "done")) {
		advance(number, sequence);
		writers[number].done = true;
		return;
	}

	hash = selfcheck_hash(number, sequence);
	length = sprintf(expected, "check %u %u", number, sequence);
	if (sequence % CHECK_KINDS == CHECK_LOG)
		sprintf(expected + length, " %x", hash);
	else if (sequence % CHECK_KINDS == CHECK_TEXT)
		sprintf(expected + length, " <%s> %llx", selfcheck_word(hash),
			(unsigned long long)selfcheck_value(number, sequence));
	else if (sequence % CHECK_KINDS != CHECK_SLICE)
		wrong("no writer wrote this");
	if (!is(text, expected))
		wrong("expected \"%s\"", expected);
	accept(number, sequence, sequence % CHECK_KINDS);
}

static void check_line(void)
{
	const char *type = field("type");

	if (is(type, "value"))
		check_value(CHECK_VALUE);
	else if (is(type, "counter") && is(field("name"), "checked"))
		check_value(CHECK_COUNTER);
	else if (is(type, "buffer"))
		check_buffer();
	else if (is(type, "log"))
		check_log();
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
