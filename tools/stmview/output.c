// SPDX-License-Identifier: MIT
#include "output.h"
#include "stmview.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define LONG_PIECE 16384

struct output standard_output;

void output_flush(struct output *out)
{
	if (out->size)
		progress_yield(out->fd);
	for (size_t at = 0; at < out->size;) {
		ssize_t size = TEMP_FAILURE_RETRY(write(out->fd, out->bytes + at, out->size - at));

		if (size < 0)
			fatal("%s: %s", out->name, strerror(errno));
		at += size;
	}
	out->written += out->size;
	out->size = 0;
}

void output_bytes(struct output *out, const void *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += OUTPUT_FLUSH_SIZE)
		output_commit(out, mempcpy(output_reserve(out), (const char *)bytes + at,
					   MIN(size - at, OUTPUT_FLUSH_SIZE)));
}

void output_printf(struct output *out, const char *format, ...)
{
	va_list arguments;
	size_t size;

	va_start(arguments, format);
	size = vsnprintf(output_reserve(out), OUTPUT_MAX_RESERVE, format, arguments);
	va_end(arguments);
	out->size += MIN(size, OUTPUT_MAX_RESERVE - 1);
}

char *output_escaped(struct output *out, char *at, const char *text, size_t size,
		     enum escaping escaping)
{
	do {
		size_t piece = whole_characters(text, size, LONG_PIECE);

		at = output_renew(out, put_escaped(at, text, piece, escaping));
		text += piece;
		size -= piece;
	} while (size);
	return at;
}

char *output_hex(struct output *out, char *at, const uint8_t *bytes, size_t size)
{
	for (size_t done = 0; done < size; done += LONG_PIECE)
		at = output_renew(out,
				  put_hex_bytes(at, bytes + done, MIN(size - done, LONG_PIECE)));
	return at;
}
