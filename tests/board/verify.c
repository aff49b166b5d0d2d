// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "verify.h"

static const char not_written[] = "no writer wrote this";

static const char *expect_kind(const struct verified *found, unsigned int kind)
{
	if (WRITER_KIND(found->writer) == WRITER_VALUES)
		return kind == CHECK_VALUE ? NULL : not_written;
	return found->sequence % CHECK_KINDS == kind ? NULL : not_written;
}

static const char *verify_value(__u64 value, struct verified *found, unsigned int kind)
{
	found->writer = value >> 48;
	found->sequence = value >> 16;
	if (value != selfcheck_value(found->writer, found->sequence))
		return "wrong value";
	return expect_kind(found, kind);
}

static const char *verify_buffer(const struct stmdecode_event *event, struct verified *found)
{
	__u8 expected[SELFCHECK_MAX_BUFFER];

	if (event->size < 8)
		return not_written;
	memcpy(&found->writer, event->data, 4);
	memcpy(&found->sequence, event->data + 4, 4);
	if (event->size != selfcheck_buffer(expected, found->writer, found->sequence) ||
	    memcmp(event->data, expected, event->size))
		return "wrong bytes";
	return expect_kind(found, CHECK_BUFFER);
}

static const char *verify_text(const struct stmdecode_event *event, struct verified *found)
{
	char text[128] = "", expected[128], *at;
	__u32 writer, sequence, hash;
	unsigned int kind;

	if (event->text_size >= sizeof(text))
		return not_written;
	memcpy(text, event->text, event->text_size);
	found->writer = writer = strtoul(strchrnul(text, ' '), &at, 10);
	found->sequence = sequence = strtoul(at, NULL, 10);
	found->done = text[0] == 'd';
	if ((event->type == STMDECODE_TEXT) != (WRITER_KIND(writer) == WRITER_TEXT))
		return not_written;

	hash = selfcheck_hash(writer, sequence);
	kind = event->type == STMDECODE_TEXT ? CHECK_LOG : sequence % CHECK_KINDS;
	if (found->done)
		sprintf(expected, "done %u %u", writer, sequence);
	else if (kind == CHECK_LOG)
		sprintf(expected, SELFCHECK_LOG, writer, sequence, hash);
	else if (kind == CHECK_TEXT)
		sprintf(expected, "check %u %u <%s> %llx", writer, sequence, selfcheck_word(hash),
			(unsigned long long)selfcheck_value(writer, sequence));
	else if (kind == CHECK_SLICE)
		sprintf(expected, "check %u %u", writer, sequence);
	else
		return not_written;
	return event->text_size != strlen(expected) || strcmp(text, expected) ? "wrong text" : NULL;
}

const char *verify_content(const struct stmdecode_event *event, struct verified *found)
{
	const char *fault = not_written;

	*found = (struct verified){ 0 };
	if (event->type == STMDECODE_VALUE)
		fault = verify_value(event->value, found, CHECK_VALUE);
	else if (event->type == STMDECODE_COUNTER)
		fault = verify_value(event->value, found, CHECK_COUNTER);
	else if (event->type == STMDECODE_BUFFER)
		fault = verify_buffer(event, found);
	else if (event->type == STMDECODE_LOG || event->type == STMDECODE_TEXT)
		fault = verify_text(event, found);
	return fault ?: found->writer < WRITERS ? NULL : not_written;
}

static bool names(const char *name, __u32 writer)
{
	char *end;

	return name && name[0] == 'w' && strtoul(name + 1, &end, 10) == writer && !*end;
}

const char *verify_writer(const struct stmdecode_event *event, __u32 writer)
{
	__u32 kind = WRITER_KIND(writer);

	switch (kind) {
	case WRITER_SIGNAL:
		writer -= kind;
		/* fallthrough */
	case WRITER_THREAD:
	case WRITER_TEXT:
	case WRITER_VALUES:
		return names(event->writer->comm, writer) ? NULL : "not under its thread's name";
	case WRITER_OWNED:
		return names(event->stream, writer) ? NULL : "not on its own channel";
	case WRITER_KTHREAD:
		return NULL;
	default:
		return event->cpu == (int)(writer - kind) ? NULL : "not on its CPU";
	}
}
