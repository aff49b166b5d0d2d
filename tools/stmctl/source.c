// SPDX-License-Identifier: MIT
#include "source.h"

static const struct source *const sources[] = {
	/* One row a source, in the order of starting. */
	NULL,
};

#define for_each_source(each) for (const struct source *const *each = sources; *each; each++)

void sources_add_options(struct command_line *line)
{
	for_each_source(source)
		options_add(line, (*source)->options, (*source)->state);
}

static void stop_first(struct device *device, size_t count)
{
	while (count--)
		if (sources[count]->wanted() && sources[count]->stop)
			sources[count]->stop(device);
}

int sources_start(struct device *device)
{
	for_each_source(source) {
		if ((*source)->wanted() && (*source)->start(device)) {
			stop_first(device, source - sources);
			return -1;
		}
	}
	return 0;
}

void sources_stop(struct device *device)
{
	stop_first(device, ARRAY_SIZE(sources) - 1);
}

int sources_write_chunks(struct device *device, struct output *output, enum source_moment moment)
{
	for_each_source(source)
		if ((*source)->wanted() && (*source)->write_chunks &&
		    (*source)->write_chunks(device, output, moment))
			return -1;
	return 0;
}
