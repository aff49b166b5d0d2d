// SPDX-License-Identifier: MIT
/*
 * Three dependent loads lead from one packet to the next, and would set the decoder's pace. So
 * this works out, for every position at once, how long a packet that began there would be.
 * stp.c checks each guess: a wrong or missing one costs only time.
 */
#include "stp.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((__target__("avx2")))
#define LANE 16 /* a shuffle picks among this many bytes */
#define UNTIMED 0x80 /* makes a shuffle yield 0 */

static uint8_t shape_of(const struct stp_layout *layout)
{
	return layout->length % UNTIMED | (layout->stamp_offset == STP_NIBBLES ? UNTIMED : 0);
}

void stp_guess_init(struct stp *stp)
{
	for (unsigned int nibble = 0; nibble < 16; nibble++) {
		stp->shapes[0][nibble] = shape_of(&stp->layouts[nibble << 4]);
		stp->shapes[1][nibble] = shape_of(&stp->layouts[0xf0 | nibble]);
	}
}

AVX2 static __m256i load_table(const uint8_t *table)
{
	return _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
}

AVX2 static __m256i pick(const uint8_t *bytes, __m256i indexes)
{
	return _mm256_shuffle_epi8(_mm256_loadu_si256((const void *)bytes), indexes);
}

/* Byte i of the result is @bytes[i + byte i of @offsets], for offsets of up to two lanes. */
AVX2 static __m256i gather(const uint8_t *bytes, __m256i offsets)
{
	static const uint8_t places[LANE] = {
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
	};
	__m256i indexes = _mm256_add_epi8(offsets, load_table(places));
	/* A blend goes by the top bit, into which the shifts bring those that number the lane. */
	__m256i near = _mm256_blendv_epi8(pick(bytes, indexes), pick(bytes + LANE, indexes),
					  _mm256_slli_epi16(indexes, 3));

	return _mm256_blendv_epi8(near, pick(bytes + 2 * LANE, indexes),
				  _mm256_slli_epi16(indexes, 2));
}

AVX2 void stp_guess(struct stp *stp)
{
	__m256i by_first = load_table(stp->shapes[0]), by_second = load_table(stp->shapes[1]);
	__m256i f = _mm256_set1_epi8(0xf), length_bits = _mm256_set1_epi8(UNTIMED - 1);

	for (size_t at = stp->at, end = stp->end; at < end; at += sizeof(__m256i)) {
		__m256i pairs = _mm256_loadu_si256((const void *)(stp->pairs + at));
		__m256i first = _mm256_srli_epi16(pairs, 4) & f;
		__m256i shapes = _mm256_blendv_epi8(_mm256_shuffle_epi8(by_first, first),
						    _mm256_shuffle_epi8(by_second, pairs & f),
						    _mm256_cmpeq_epi8(first, f));

		_mm256_storeu_si256((void *)(stp->guesses + at),
				    _mm256_add_epi8(shapes & length_bits,
						    gather(stp->stamp_lengths + at, shapes)));
	}
}
#endif
