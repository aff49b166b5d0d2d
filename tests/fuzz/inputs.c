// SPDX-License-Identifier: MIT
/* Reads, digests and makes inputs. It needs no fuzzer, so ordinary tests can use the seeds. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>

#define SEPARATOR "\xf5\xa9"

static struct buffer seed;

void fuzz_fail(const char *file, int line, const char *condition)
{
	fprintf(stderr, "ERROR: %s:%d: %s\n", file, line, condition);
	abort();
}

static struct input_bytes take_bytes(struct input_bytes *input, size_t size)
{
	struct input_bytes taken = { input->at, MIN(size, input->size) };

	input->at += taken.size;
	input->size -= taken.size;
	return taken;
}

uint64_t take_number(struct input_bytes *input, size_t size)
{
	struct input_bytes taken = take_bytes(input, size);

	return load_le(taken.at, taken.size);
}

bool take_step(struct input_bytes *input, struct input_bytes *step)
{
	const uint8_t *end = input->at + input->size, *at = input->at;

	if (!input->size)
		return false;
	/* Not memmem(): the fuzzer would take its every miss for a hint. */
	while (at < end && (end - at < 2 || load_le(at, 2) != load_le(SEPARATOR, 2)))
		at++;
	*step = take_bytes(input, at - input->at);
	take_bytes(input, strlen(SEPARATOR));
	return true;
}

struct input_bytes take_piece(struct input_bytes *input)
{
	return take_bytes(input, 1 + random_below(1 << random_below(13)));
}

void digest_number(uint64_t *digest, uint64_t number)
{
	*digest = ((*digest << 5 | *digest >> 59) ^ number) * 0x9e3779b97f4a7c15 + 1;
}

void digest_bytes(uint64_t *digest, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		digest_number(digest, ((const uint8_t *)bytes)[i]);
}

void digest_string(uint64_t *digest, const char *string)
{
	digest_bytes(digest, string, string ? strlen(string) + 1 : 0);
}

void seed_bytes(const void *bytes, size_t size)
{
	append(&seed, bytes, size);
}

void seed_number(uint64_t number, size_t size)
{
	seed_bytes(&number, size);
}

void seed_separator(void)
{
	seed_text(SEPARATOR);
}

struct buffer seed_take(void)
{
	struct buffer taken = seed;

	seed = (struct buffer){ 0 };
	return taken;
}

void seed_save(void)
{
	static unsigned int count;
	char path[PATH_MAX];
	FILE *file;

	snprintf(path, sizeof(path), "%s/seed-%u", getenv("FUZZ_SEEDS"), count++);
	file = fopen(path, "w");
	require(file && fwrite(seed.bytes, seed.size, 1, file) && !fclose(file));
	buffer_clear(&seed);
}
