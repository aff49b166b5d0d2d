// SPDX-License-Identifier: MIT
#include <string.h>
#include "frames.h"
#include "target.h"

void frames_open(struct frames *frames)
{
	memory_file_open(&frames->file);
	memory_file_open(&frames->index);
}

void frames_close(struct frames *frames)
{
	memory_file_close(&frames->file);
	memory_file_close(&frames->index);
	*frames = (struct frames){};
}

void frames_add(struct frames *frames, const struct stmdecode_event *event)
{
	struct frame frame = {
		.address = event->hit->location->address,
		.known_registers = event->hit->known_registers,
		.start = frames->file.size,
		.tracepoint = event->hit->location->tracepoint,
	};

	if (frames->file.size >= FRAMES_MAX_SIZE) {
		frames->left_out++;
		return;
	}
	stmdecode_write_tfile_frame(frames->file.file, event);
	memory_file_flush(&frames->file);
	frame.end = frames->file.size;
	fwrite(&frame, sizeof(frame), 1, frames->index.file);
	memory_file_flush(&frames->index);
	frames->count++;
}

const struct frame *frames_get(const struct frames *frames, size_t number)
{
	return number < frames->count ? (const struct frame *)frames->index.bytes + number : NULL;
}

const uint8_t *frames_registers(const struct frames *frames, const struct frame *frame)
{
	return (uint8_t *)frames->file.bytes + frame->start + STMDECODE_TFILE_FRAME_HEAD + 1;
}

static uint64_t take_number(const uint8_t **at, size_t size)
{
	uint64_t number = 0;

	memcpy(&number, *at, size);
	*at += size;
	return number;
}

bool frames_next_block(const struct frames *frames, const struct frame *frame, struct block *block)
{
	const uint8_t *at;

	if (block->kind)
		at = block->bytes + block->size;
	else
		at = frames_registers(frames, frame) + stmdecode_registers_size(target.word_size);
	if (at == (uint8_t *)frames->file.bytes + frame->end)
		return false;
	block->kind = *at++;
	block->key = take_number(&at, block->kind == 'M' ? 8 : 4);
	block->size = block->kind == 'M' ? take_number(&at, 2) : 8;
	block->bytes = at;
	return true;
}
