// SPDX-License-Identifier: MIT
/* The packets that select a frame, and read it or else the live kernel. */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include "session.h"
#include "target.h"

#define for_each_block(block, session) \
	for (struct block block = {};  \
	     frames_next_block(&(session)->frames, (session)->frame, &block);)

static const char *need_frames(struct session *session)
{
	struct frames *frames = &session->frames;
	const char *error = session_update(session);
	uint64_t hits = session_totals(session).hits;

	if (error || frames->file.file || !session->started)
		return error;
	if (!session->stopped)
		return "the hits can be read only after tstop";
	frames_open(frames);
	error = target_load_frames(frames);
	if (error) {
		frames_close(frames);
		return error;
	}
	if (frames->count + frames->left_out < hits)
		say("%" PRIu64 " of %" PRIu64 " hits were lost: stmview report shows where",
		    hits - frames->count - frames->left_out, hits);
	if (frames->left_out)
		say("only the first %zu hits fit in %s: stmview export --format tfile gives all",
		    frames->count, SIZE_TEXT(FRAMES_MAX_SIZE));
	return NULL;
}

struct search {
	uint64_t low, high;
	bool by_tracepoint;
	bool outside;
};

static bool take_search(const char *at, struct search *search)
{
	search->outside = take_text(&at, "outside:");
	if (search->outside || take_text(&at, "range:"))
		return take_field(&at, &search->low, ':') && take_field(&at, &search->high, '\0');
	search->by_tracepoint = take_text(&at, "tdp:");
	if ((!search->by_tracepoint && !take_text(&at, "pc:")) ||
	    !take_field(&at, &search->low, '\0'))
		return false;
	search->high = search->low;
	return true;
}

static size_t find_next(const struct session *session, const struct search *search)
{
	size_t number = session->frame ? session->frame - frames_get(&session->frames, 0) + 1 : 0;

	for (const struct frame *frame; (frame = frames_get(&session->frames, number)); number++) {
		uint64_t key = search->by_tracepoint ? frame->tracepoint : frame->address;

		if ((key >= search->low && key <= search->high) != search->outside)
			break;
	}
	return number;
}

static const char *select_frame(struct session *session, const char *rest)
{
	struct search search = {};
	const struct frame *frame;
	const char *error;
	uint64_t number;
	bool by_number = take_field(&rest, &number, '\0');

	if (!by_number && !take_search(rest, &search))
		return MALFORMED;
	if (by_number && number >= UINT32_MAX) {
		session->frame = NULL;
		fputs("F-1", session->reply.file);
		return NULL;
	}
	error = need_frames(session);
	if (error)
		return error;
	if (!by_number)
		number = find_next(session, &search);

	/* After a failed search GDB stays where it was, or asks to leave the frame. */
	frame = frames_get(&session->frames, number);
	if (frame) {
		session->frame = frame;
		fprintf(session->reply.file, "F%" PRIx64 "T%x", number, frame->tracepoint);
	} else {
		fputs("F-1", session->reply.file);
	}
	return NULL;
}

/* The live kernel has no registers to show, but GDB does not connect without a PC. */
static const char *give_registers(struct session *session, const char *rest)
{
	static const uint8_t zeros[STM_TRACE_GDB_MAX_REGISTERS * 8];
	const struct frame *frame = session->frame;
	const uint8_t *bytes = frame ? frames_registers(&session->frames, frame) : zeros;
	uint64_t known = frame ? frame->known_registers : UINT64_MAX;

	(void)rest;
	for (unsigned int i = 0; i < STM_TRACE_GDB_REGISTERS(target.word_size); i++) {
		unsigned int size = stmdecode_register_size(target.word_size, i);

		if (known >> i & 1)
			put_hex(session->reply.file, bytes, size);
		else
			fprintf(session->reply.file, "%.*s", 2 * size, "xxxxxxxxxxxxxxxx");
		bytes += size;
	}
	return NULL;
}

/* A reply may be short: GDB asks again for the rest. */
static bool put_collected(struct session *session, uint64_t address, uint64_t size)
{
	for_each_block(block, session) {
		uint64_t offset = address - block.key;

		if (block.kind == 'M' && offset < block.size) {
			put_hex(session->reply.file, block.bytes + offset,
				MIN(size, block.size - offset));
			return true;
		}
	}
	return false;
}

static bool put_live(struct session *session, uint64_t address, uint64_t size)
{
	/* So that no read crosses into a page that may be missing. */
	struct stm_trace_gdb_peek peek = {
		.address = address,
		.size = MIN(size, sizeof(peek.bytes) - address % sizeof(peek.bytes)),
	};

	if (!target_peek(&peek))
		return false;
	put_hex(session->reply.file, peek.bytes, peek.size);
	return true;
}

/*
 * Once GDB knows what a frame holds, all that it asks for besides is code and constants.
 * Without the code, it cannot make sense of a frame on 32-bit Arm.
 */
static bool put_memory(struct session *session, uint64_t address, uint64_t size)
{
	if (session->frame && put_collected(session, address, size))
		return true;
	return (!session->frame || session->described == session->frame) &&
	       put_live(session, address, size);
}

static const char *give_memory(struct session *session, const char *rest)
{
	uint64_t address, size;

	/* Here GDB knows an error only by its number. */
	if (!take_field(&rest, &address, ',') || !take_field(&rest, &size, '\0') || !size ||
	    !put_memory(session, address, size))
		fputs("E0e", session->reply.file);
	return NULL;
}

static bool find_variable(struct session *session, uint64_t number, uint64_t *value)
{
	const struct definitions *all = &session->definitions;

	if (session->frame) {
		for_each_block(block, session) {
			if (block.kind == 'V' && block.key == number) {
				memcpy(value, block.bytes, sizeof(*value));
				return true;
			}
		}
		return false;
	}
	if (!session->started || (!session->stopped && target_status(&session->status)))
		return false;
	for (unsigned int i = 0; i < all->variable_count; i++) {
		*value = session->status.values[i];
		if (all->variables[i].number == number)
			return all->variables[i].kind == STM_TRACE_GDB_USER;
	}
	return false;
}

static const char *give_variable(struct session *session, const char *rest)
{
	uint64_t number, value;

	if (take_field(&rest, &number, '\0') && find_variable(session, number, &value))
		fprintf(session->reply.file, "V%" PRIx64, value);
	else
		putc('U', session->reply.file);
	return NULL;
}

static const char *describe_frame(struct session *session, const char *range)
{
	struct memory_file document;

	if (!session->frame)
		return "no frame is selected";
	session->described = session->frame;
	memory_file_open(&document);
	fputs("<traceframe-info>", document.file);
	for_each_block(block, session) {
		if (block.kind == 'M')
			fprintf(document.file, "<memory start=\"0x%" PRIx64 "\" length=\"%zu\"/>",
				block.key, block.size);
		else
			fprintf(document.file, "<tvar id=\"%" PRIu64 "\"/>", block.key);
	}
	fputs("</traceframe-info>", document.file);
	return session_transfer(session, range, &document);
}

static const char *give_raw_frames(struct session *session, const char *rest)
{
	const struct memory_file *file = &session->frames.file;
	uint64_t offset, size;
	const char *error;

	if (!take_field(&rest, &offset, ',') || !take_field(&rest, &size, '\0'))
		return MALFORMED;
	error = need_frames(session);
	if (error)
		return error;
	if (offset < file->size)
		put_hex(session->reply.file, file->bytes + offset,
			MIN(MIN(size, PACKET_SIZE / 2), file->size - offset));
	else
		putc('l', session->reply.file);
	return NULL;
}

const struct handler inspection_handlers[] = {
	{ "QTFrame:", select_frame, NULL },
	{ "g", give_registers, NULL },
	{ "m", give_memory, NULL },
	{ "qTV:", give_variable, NULL },
	{ "qXfer:traceframe-info:read::", describe_frame, NULL },
	{ "qTBuffer:", give_raw_frames, NULL },
	{},
};
