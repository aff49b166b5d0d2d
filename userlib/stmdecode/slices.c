// SPDX-License-Identifier: MIT
/* Pairs each end with its begin. After a gap, no end closes a begin from before it. */
#include "events.h"

#define MAX_DEPTH 1024

static size_t depth_after_gaps(struct stmdecode *d, struct writer *writer,
			       const struct channel *channel)
{
	if (unlikely(writer->epoch != d->epoch)) {
		/* A context writes on several channels, and most follow the device's mode. */
		bool roams = writer != channel->writer;

		if (!channel_survived(d, channel, writer->epoch) ||
		    (roams && d->layout.device_flags & STM_TRACE_DEVICE_LOSSY))
			writer->slices.size = 0;
		writer->epoch = d->epoch;
	}
	return writer->slices.size / sizeof(struct open_slice);
}

static bool make_room(struct stmdecode *d, struct buffer *slices)
{
	size_t before = slices->capacity;

	if (slices->size + sizeof(struct open_slice) <= before)
		return true;
	if (d->dictionary.size >= DICTIONARY_MIB << 20 ||
	    !buffer_reserve(slices, sizeof(struct open_slice))) {
		d->dictionary.full = true;
		return false;
	}
	d->dictionary.size += slices->capacity - before;
	return true;
}

void slice_begin(struct stmdecode *d, struct stmdecode_event *event, struct writer *writer,
		 const struct channel *channel, const struct site *site)
{
	struct buffer *slices = &writer->slices;

	/* A writer this deep has forgotten to end its slices. */
	if (depth_after_gaps(d, writer, channel) == MAX_DEPTH)
		slices->size = 0;
	event->depth = slices->size / sizeof(struct open_slice);
	if (writer == &d->nobody || !make_room(d, slices)) {
		slices->size = 0;
		return;
	}
	((struct open_slice *)slices->bytes)[event->depth] =
		(struct open_slice){ site, event->time, event->flags & STMDECODE_HAS_TIME };
	slices->size += sizeof(struct open_slice);
}

void slice_end(struct stmdecode *d, struct stmdecode_event *event, struct writer *writer,
	       const struct channel *channel)
{
	size_t depth = depth_after_gaps(d, writer, channel);
	const struct open_slice *slice;

	if (!depth)
		return;
	writer->slices.size -= sizeof(*slice);
	slice = (struct open_slice *)writer->slices.bytes + depth - 1;
	event->depth = depth - 1;
	event->site = &slice->site->shown;
	event->name = slice->site->shown.name;
	if (slice->timed && event->flags & STMDECODE_HAS_TIME) {
		event->flags |= STMDECODE_HAS_DURATION;
		event->duration = event->time - slice->time;
	}
}
