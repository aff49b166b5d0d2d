/* SPDX-License-Identifier: MIT */
/* What each fuzz target defines, and what they share. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "encoder.h"

struct input_bytes {
	const uint8_t *at;
	size_t size;
};

void fuzz_one(struct input_bytes input);
/* Makes each first input with the seed_*() functions. */
void fuzz_seeds(void);

_Noreturn void fuzz_fail(const char *file, int line, const char *condition);
#define require(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

/* A little-endian number. Beyond its end, an input reads as zeros. */
uint64_t take_number(struct input_bytes *input, size_t size);
/*
 * Structured inputs are steps with a separator between them. Unlike a length, that stays right
 * when the fuzzer inserts and splices. Returns false at the end.
 */
bool take_step(struct input_bytes *input, struct input_bytes *step);
/* A piece of a random size. */
struct input_bytes take_piece(struct input_bytes *input);

/* These read every byte, so that ASan judges them. */
void digest_bytes(uint64_t *digest, const void *bytes, size_t size);
void digest_string(uint64_t *digest, const char *string);
void digest_number(uint64_t *digest, uint64_t number);

void seed_bytes(const void *bytes, size_t size);
void seed_number(uint64_t number, size_t size);
void seed_separator(void);
void seed_save(void);
/* Instead of saving it. */
struct buffer seed_take(void);

#define seed_text(literal) seed_bytes(literal, sizeof(literal) - 1)
#define seed_array(type, ...) seed_bytes((type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }))

#endif
