/* SPDX-License-Identifier: MIT */
/* Stands between the decoder and malloc(). Link with ALLOCATOR_LDFLAGS. */
#ifndef TESTS_ALLOCATOR_H
#define TESTS_ALLOCATOR_H

#include <stdbool.h>

/* Makes the @nth allocation from now fail, or none for 0. Returns whether the last such did. */
bool fail_allocation(unsigned int nth);

#endif
