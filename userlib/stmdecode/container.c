// SPDX-License-Identifier: MIT
/* Reads the chunks of a recording. */
#include "decoder.h"
#include "sources.h"

#define MAX_INFO_BYTES (64 << 10)
/* After damage, a metadata chunk that claims more than this is taken for a coincidence. */
#define PLAUSIBLE_METADATA_BYTES (1 << 20)

static void take_info(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
	size = MIN(strnlen((const char *)bytes, size), MAX_INFO_BYTES - d->info.size);
	if (!d->previewing)
		decoder_has_memory(d, buffer_append(&d->info, bytes, size) &&
					      buffer_reserve(&d->info, 1));
}

static void take_metadata(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
	while (d->options.event && size) {
		uint32_t trailer = size < 4 ? STM_TRACE_SITE_BIT : load_le(bytes, 4);
		size_t whole = 4 + STM_TRACE_PADDED(STM_TRACE_BYTES(trailer));

		if (trailer & STM_TRACE_SITE_BIT || whole > size) {
			stream_break(d, STMDECODE_BREAK_BAD_FILE, size);
			return;
		}
		records_take_metadata(d, trailer, bytes + 4);
		bytes += whole;
		size -= whole;
	}
}

static void take_gap(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
	static const enum stmdecode_break reasons[] = {
		[0] = STMDECODE_BREAK_RECORDER,
		[STM_TRACE_GAP_WRAPPED] = STMDECODE_BREAK_WRAPPED,
		[STM_TRACE_GAP_SLOW_READER] = STMDECODE_BREAK_SLOW_READER,
		[STM_TRACE_GAP_RING] = STMDECODE_BREAK_RING,
	};
	uint8_t gap[sizeof(struct stm_trace_gap)] = { 0 };
	uint32_t cause;

	memcpy(gap, bytes, MIN(size, sizeof(gap)));
	cause = LOAD_MEMBER(gap, stm_trace_gap, cause);
	stream_break(d, reasons[cause < ARRAY_SIZE(reasons) ? cause : 0],
		     LOAD_MEMBER(gap, stm_trace_gap, bytes));
}

/* The chunks that are read whole. */
static void (*const chunk_readers[STM_TRACE_FIRST_SOURCE_CHUNK])(struct stmdecode *d,
								 const uint8_t *bytes,
								 size_t size) = {
	[STM_TRACE_CHUNK_INFO] = take_info,
	[STM_TRACE_CHUNK_METADATA] = take_metadata,
	[STM_TRACE_CHUNK_GAP] = take_gap,
};

static bool is_read_whole(const struct stmdecode *d, uint32_t type)
{
	return type < ARRAY_SIZE(chunk_readers) ? !!chunk_readers[type] :
						  sources_want_chunk(d, type);
}

static void end_chunk(struct stmdecode *d)
{
	struct container *c = &d->input.container;

	c->state = c->type == STM_TRACE_CHUNK_END ? ENDED : AT_CHUNK_HEADER;
	if (c->body.bytes && c->type < ARRAY_SIZE(chunk_readers))
		chunk_readers[c->type](d, c->body.bytes, c->body.size);
	else if (c->body.bytes)
		sources_take_chunk(d, c->type, c->body.bytes, c->body.size);
	buffer_clear(&c->body);
}

static void take_file_header(struct stmdecode *d, const uint8_t *header)
{
	static const enum stmdecode_encoding encodings[UINT8_MAX + 1] = {
		[STM_TRACE_ENCODING_FRAMES] = STMDECODE_FRAMES,
		[STM_TRACE_ENCODING_STPV2] = STMDECODE_STPV2,
		[STM_TRACE_ENCODING_STPV1] = STMDECODE_STPV1,
	};
	unsigned int version = LOAD_MEMBER(header, stm_trace_file_header, version);
	unsigned int encoding = LOAD_MEMBER(header, stm_trace_file_header, encoding);
	struct reading reading = {
		.encoding = d->options.encoding ?: encodings[encoding],
		.trace_id =
			d->options.trace_id ?: LOAD_MEMBER(header, stm_trace_file_header, trace_id),
	};

	if (version != STM_TRACE_FILE_VERSION)
		decoder_fail(d, "a recording of version %u, and only version %u can be read",
			     version, STM_TRACE_FILE_VERSION);
	else if (!reading.encoding)
		decoder_fail(d, "a recording in the unknown encoding %u", encoding);
	else if (reading.encoding == STMDECODE_FRAMES &&
		 (!reading.trace_id || reading.trace_id > FRAME_LAST_SOURCE_ID))
		decoder_fail(d, "a recording with the invalid trace ID %#x", reading.trace_id);
	else
		stream_open(d, &reading);
	d->input.container.state = AT_CHUNK_HEADER;
}

static bool ends_search(const struct container *c)
{
	if (c->type == STM_TRACE_CHUNK_METADATA)
		return c->left && c->left % 4 == 0 && c->left <= PLAUSIBLE_METADATA_BYTES;
	return c->type == STM_TRACE_CHUNK_TRACE && c->left && c->left % FRAME_SIZE == 0;
}

static void take_chunk_header(struct stmdecode *d)
{
	struct container *c = &d->input.container;
	bool valid;

	c->type = LOAD_MEMBER(c->header, stm_trace_chunk, type);
	c->left = LOAD_MEMBER(c->header, stm_trace_chunk, size);
	valid = c->type && c->left <= STM_TRACE_MAX_CHUNK &&
		(c->type != STM_TRACE_CHUNK_END || !c->left);
	if (valid && (c->state != LOST || ends_search(c))) {
		c->state = IN_CHUNK;
		if (is_read_whole(d, c->type))
			decoder_has_memory(d, buffer_reserve(&c->body, c->left));
		if (!c->left)
			end_chunk(d);
		return;
	}

	/* Look for a header a byte further on. What lies between is most likely trace. */
	if (c->state != LOST)
		stream_break(d, STMDECODE_BREAK_BAD_FILE, 0);
	c->state = LOST;
	stream_feed(d, c->header, 1);
	c->header_size = sizeof(struct stm_trace_chunk) - 1;
	memmove(c->header, c->header + 1, c->header_size);
}

static size_t take_header(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
	struct container *c = &d->input.container;
	size_t whole = c->state == AT_FILE_HEADER ? sizeof(struct stm_trace_file_header) :
						    sizeof(struct stm_trace_chunk);

	size = MIN(size, whole - c->header_size);
	memcpy(c->header + c->header_size, bytes, size);
	c->header_size = (c->header_size + size) % whole;
	if (!c->header_size && c->state == AT_FILE_HEADER)
		take_file_header(d, c->header);
	else if (!c->header_size)
		take_chunk_header(d);
	return size;
}

static size_t take_body(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
	struct container *c = &d->input.container;

	size = MIN(size, c->left);
	if (c->type == STM_TRACE_CHUNK_TRACE)
		stream_feed(d, bytes, size);
	else if (c->body.bytes)
		buffer_append(&c->body, bytes, size);
	c->left -= size;
	if (!c->left)
		end_chunk(d);
	return size;
}

void container_feed(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
	struct container *c = &d->input.container;
	size_t at = 0;

	while (at < size && c->state != ENDED && !decoder_stopped(d))
		at += (c->state == IN_CHUNK ? take_body : take_header)(d, bytes + at, size - at);
	c->bytes_after_end += size - at;
}

void container_finish(struct stmdecode *d)
{
	struct container *c = &d->input.container;

	if (!d->input.stream.open)
		decoder_fail(d, "a recording that ends within its header");
	else if (c->state == ENDED && c->bytes_after_end)
		stream_break(d, STMDECODE_BREAK_BAD_FILE, c->bytes_after_end);
	else if (c->state != ENDED && c->state != LOST)
		stream_break(d, STMDECODE_BREAK_CUT_FILE, 0);
}
