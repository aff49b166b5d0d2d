// SPDX-License-Identifier: MIT
/*
 * Files as stmview gets them: recordings with their metadata, dumps, and either compressed. The
 * input is a decoding, a byte that overrides detection or adds compression, and the file.
 */
#include "decode.h"
#include "frames.h"
#include "script.h"

#include <zstd.h>

#define ALSO_COMPRESSED 0xc0

static struct buffer compress(const struct buffer *plain)
{
	struct buffer packed = { 0 };

	require(buffer_reserve(&packed, ZSTD_compressBound(plain->size)));
	packed.size = ZSTD_compress(packed.bytes, packed.capacity, plain->bytes, plain->size, 1);
	return packed;
}

void fuzz_one(struct input_bytes input)
{
	struct decoding decoding = take_decoding(&input);
	uint8_t choices = take_number(&input, 1);
	struct buffer file = { (uint8_t *)input.at, input.size, 0 }, packed;
	uint64_t events;

	decoding.options.encoding = choices % 4;
	decoding.options.trace_id = choices & 4 ? 0x10 : 0;
	events = check_decoding(&decoding, &file);
	if (choices != ALSO_COMPRESSED ||
	    take_number(&input, 8) != load_le(STM_TRACE_FILE_MAGIC, 8))
		return;
	packed = compress(&file);
	require(check_decoding(&decoding, &packed) == events);
	buffer_clear(&packed);
}

static void save_file(struct buffer file, uint8_t choices)
{
	seed_array(uint8_t, 0x20, 0, choices);
	seed_bytes(file.bytes, file.size);
	seed_save();
	buffer_clear(&file);
}

/* Without frames, records in the trace are easier to change. */
static struct buffer bare_recording(const struct buffer *dump)
{
	struct buffer file = file_header(STM_TRACE_ENCODING_STPV2, 0);

	append_chunk(&file, STM_TRACE_CHUNK_TRACE, dump->bytes, dump->size);
	append_chunk(&file, STM_TRACE_CHUNK_END, NULL, 0);
	return file;
}

static void save_files(struct input_bytes script)
{
	struct buffer file = script_capture(script, NULL);

	if (!(*script.at & STM_TRACE_DEVICE_INBAND))
		save_file(compress(&file), 0);
	else if (*script.at & SCRIPT_WRAPPED)
		save_file(frame(&file, (struct framing){ 0x10, true, true }), 0);
	else
		save_file(bare_recording(&file), ALSO_COMPRESSED);
	save_file(file, 0);
}

void fuzz_seeds(void)
{
	static const uint8_t v1[] = { STM_TRACE_DEVICE_INBAND | SCRIPT_V1 };

	script_seeds(save_files);
	save_file(script_capture((struct input_bytes){ v1, sizeof(v1) }, NULL), 0);
}
