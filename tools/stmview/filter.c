// SPDX-License-Identifier: MIT
#include "stmview.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>

struct choice {
	int64_t low, high;
	const char *pattern; /* NULL: the range counts */
};

const char *parse_number(const char *text, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return isdigit((uint8_t)*text) && !errno ? end : NULL;
}

static void add_choice(struct buffer *choices, struct choice choice)
{
	must_succeed(buffer_append(choices, &choice, sizeof(choice)));
}

static bool add_ranges(struct buffer *choices, const char *list)
{
	size_t before = choices->size;

	for (;;) {
		uint64_t low, high;

		list = parse_number(list, &low);
		high = low;
		if (list && *list == '-')
			list = parse_number(list + 1, &high);
		if (!list || (*list && *list != ',') || low > high || high > INT32_MAX)
			break;
		add_choice(choices, (struct choice){ low, high, NULL });
		if (!*list++)
			return true;
	}
	choices->size = before;
	return false;
}

/* Not by strtod(), whose result would lose nanoseconds. */
static bool parse_time(const char *text, struct time_limit *limit)
{
	uint64_t seconds = 0;

	*limit = (struct time_limit){ .given = true, .relative = *text == '+' };
	text += limit->relative;
	if (!strpbrk(text, "0123456789"))
		return false;
	if (*text != '.')
		text = parse_number(text, &seconds);
	if (!text || seconds > INT64_MAX / NS_PER_SECOND)
		return false;
	limit->ns = seconds * NS_PER_SECOND;
	text += *text == '.';
	for (uint32_t unit = NS_PER_SECOND / 10; isdigit((uint8_t)*text); unit /= 10)
		limit->ns += unit * (*text++ - '0');
	return !*text;
}

static int parse_type(const char *name)
{
	for (int type = 0; stmdecode_event_name(type); type++)
		if (!strcmp(name, stmdecode_event_name(type)))
			return type;
	quit(EXIT_USAGE, "--type: no event has the type '%s'", name);
}

void filter_add(struct filter *filter, enum criterion criterion, const char *option,
		const char *value)
{
	filter->active = true;
	switch (criterion) {
	case BY_FROM:
	case BY_TO:
		if (!parse_time(value, criterion == BY_FROM ? &filter->from : &filter->to))
			quit(EXIT_USAGE, "--%s takes seconds, such as 12.5 or +0.25, not '%s'",
			     option, value);
		break;
	case BY_CPU:
	case BY_CHANNEL:
	case BY_MASTER:
		if (!add_ranges(&filter->choices[criterion], value))
			quit(EXIT_USAGE, "--%s takes numbers, such as 0,2-3, not '%s'", option,
			     value);
		break;
	case BY_TYPE:
		add_choice(&filter->choices[criterion],
			   (struct choice){ parse_type(value), parse_type(value), NULL });
		break;
	default:
		if (criterion > BY_THREAD || !add_ranges(&filter->choices[criterion], value))
			add_choice(&filter->choices[criterion],
				   (struct choice){ .pattern = value });
	}
}

/* @name may be NULL. */
static bool meets(const struct filter *filter, enum criterion criterion, int64_t number,
		  const char *name)
{
	const struct buffer *choices = &filter->choices[criterion];

	for (size_t at = 0; at < choices->size; at += sizeof(struct choice)) {
		const struct choice *choice = (const struct choice *)(choices->bytes + at);

		if (!choice->pattern && number >= choice->low && number <= choice->high)
			return true;
		if (choice->pattern && name &&
		    (!strcmp(choice->pattern, name) || !fnmatch(choice->pattern, name, 0)))
			return true;
	}
	return !choices->size;
}

static bool is_in_time(struct filter *filter, const struct stmdecode_event *event)
{
	if (!filter->started) {
		filter->started = event->flags & (STMDECODE_HAS_TIME | STMDECODE_HAS_TICKS);
		filter->start = event->time;
	}
	return event->time >= filter->from.ns + filter->from.relative * filter->start &&
	       (!filter->to.given ||
		event->time <= filter->to.ns + filter->to.relative * filter->start);
}

bool filter_passes(struct filter *filter, const struct stmdecode_event *event)
{
	const struct stmdecode_writer *writer = event->writer;

	if (!is_in_time(filter, event) || !meets(filter, BY_TYPE, event->type, NULL))
		return false;
	if (writer && !(meets(filter, BY_PROCESS, writer->pid, writer->process) &&
			meets(filter, BY_THREAD, writer->tid, writer->comm) &&
			meets(filter, BY_CHANNEL, event->channel, NULL)))
		return false;
	/* What is missing might have met the other criteria. */
	if (event->loss)
		return true;
	return meets(filter, BY_CPU, event->cpu, NULL) &&
	       meets(filter, BY_MASTER, event->master, NULL) &&
	       meets(filter, BY_NAME, 0, event->site ? event->site->name : event->name) &&
	       meets(filter, BY_CONSOLE, 0, event->stream);
}
