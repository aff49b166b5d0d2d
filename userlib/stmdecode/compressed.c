// SPDX-License-Identifier: MIT
/* All that needs zstd, which stmctl does without. */
#include "decoder.h"

#include <zstd.h>

#define ZSTD_WINDOW_LOG 27 /* what "zstd --long" uses */

bool compressed_has_magic(uint32_t magic)
{
	return magic == ZSTD_MAGICNUMBER ||
	       (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

void compressed_feed(struct stmdecode *d, const uint8_t *bytes, size_t size)
{
	struct input *in = &d->input;
	ZSTD_inBuffer source = { bytes, size, 0 };
	uint8_t plain[32 << 10];
	ZSTD_outBuffer out = { plain, sizeof(plain), 0 };

	if (!in->zstd) {
		in->zstd = ZSTD_createDCtx();
		if (!decoder_has_memory(d, in->zstd))
			return;
		ZSTD_DCtx_setParameter(in->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG);
	}
	while (!in->zstd_failed && !decoder_stopped(d) &&
	       (source.pos < size || (out.pos == out.size && in->in_zstd_frame))) {
		size_t result;

		out.pos = 0;
		result = ZSTD_decompressStream(in->zstd, &out, &source);
		input_feed_decompressed(d, plain, out.pos);
		in->in_zstd_frame = result && !ZSTD_isError(result);
		if (ZSTD_isError(result))
			input_give_up_on_zstd(d, ZSTD_getErrorName(result));
	}
}

void compressed_clear(struct input *input)
{
	ZSTD_freeDCtx(input->zstd);
}
