// SPDX-License-Identifier: MIT
/* Folded stacks: the nanoseconds spent in each nest of slices and not in a deeper one. */
#include "export.h"
#include "tables.h"

#include <stdlib.h>

#define MAX_NAME 256

struct frame {
	uint64_t self_ns;
	uint32_t id;
	const struct frame *parent;
	const struct name *name;
};

struct stack {
	struct open_slices open;
	struct frame *root;
	uint32_t revision;
};

static struct output *out;
static struct map frames;
static struct dense_table stacks;

static struct frame *frame_under(const struct frame *parent, const struct name *name)
{
	struct frame *frame = table_entry(
		&frames, (uint64_t)(parent ? parent->id : 0) << 32 | name->id, sizeof(*frame));

	if (!frame->id)
		*frame = (struct frame){ 0, frames.count, parent, name };
	return frame;
}

/* Threads of one name share a root. */
static struct frame *root_of(struct stack *stack, const struct stmdecode_writer *writer)
{
	if (!stack->root || stack->revision != writer->revision)
		stack->root =
			frame_under(NULL, name_of(writer->comm[0] ? writer->comm : writer->label));
	stack->revision = writer->revision;
	return stack->root;
}

static void take_event(void *job __maybe_unused, const struct stmdecode_event *event)
{
	struct open_slice_entry *top;
	struct open_slices *open;
	struct stack *stack;

	if (event->type != STMDECODE_BEGIN && event->type != STMDECODE_END)
		return;
	stack = dense_entry(&stacks, event->writer->id, sizeof(*stack));
	open = &stack->open;
	while (open_slices_has_stale(open, event))
		open->count--;
	top = open->count ? &open->entries[open->count - 1] : NULL;

	if (event->type == STMDECODE_BEGIN) {
		open_slices_push(open, event,
				 frame_under(top ? top->node : root_of(stack, event->writer),
					     name_of_event(event)));
	} else if (open_slices_ends(open, event)) {
		((struct frame *)top->node)->self_ns +=
			event->duration - MIN(top->nested_ns, event->duration);
		if (--open->count)
			top[-1].nested_ns += event->duration;
	}
}

static void write_path(const struct frame *frame)
{
	char *start, *end;

	if (frame->parent) {
		write_path(frame->parent);
		output_bytes(out, ";", 1);
	}
	start = output_reserve(out);
	end = put_clipped_text(start, frame->name->text, strlen(frame->name->text), MAX_NAME);
	for (char *at = start; at < end; at++)
		*at = *at == ';' ? ':' : *at;
	output_commit(out, end);
}

static void begin(const struct job *job)
{
	out = export_begin_file(job);
}

static void end(const struct job *job)
{
	struct frame **all = table_sorted(&frames);

	if (!*all || !(*all)->self_ns)
		note("no slice has a duration");
	for (struct frame **frame = all; *frame && (*frame)->self_ns; frame++) {
		write_path(*frame);
		output_printf(out, " %ju\n", (uintmax_t)(*frame)->self_ns);
	}
	free(all);
	export_finish(job);
}

const struct view folded_view = {
	.command = "export",
	.format = "folded",
	.help = "stacks of slices, for flame graphs",
	.ignores_log_text = true,
	.begin = begin,
	.end = end,
	.event = take_event,
};
