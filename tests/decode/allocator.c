// SPDX-License-Identifier: MIT
#include "allocator.h"

#include <stddef.h>

/* ASan takes milliseconds to free the decoder's queue, so one such block is used again. */
#define KEPT_SIZE (16 << 20)

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
void __real_free(void *block);

static unsigned int left;
static bool failed;

static struct {
	void *block;
	size_t size;
	bool in_use;
} kept;

bool fail_allocation(unsigned int nth)
{
	bool last_failed = failed;

	left = nth;
	failed = false;
	return last_failed;
}

static bool fails(void)
{
	if (!left || --left)
		return false;
	failed = true;
	return true;
}

void *__wrap_malloc(size_t size)
{
	if (fails())
		return NULL;
	if (size >= KEPT_SIZE && !kept.block) {
		kept.block = __real_malloc(size);
		kept.size = size;
	}
	if (!kept.block || size != kept.size || kept.in_use)
		return __real_malloc(size);
	kept.in_use = true;
	return kept.block;
}

void __wrap_free(void *block)
{
	if (block && block == kept.block && kept.in_use)
		kept.in_use = false;
	else
		__real_free(block);
}

void *__wrap_calloc(size_t count, size_t size)
{
	return fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
	return fails() ? NULL : __real_realloc(old, size);
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
	return fails() ? NULL : __real_aligned_alloc(alignment, size);
}
