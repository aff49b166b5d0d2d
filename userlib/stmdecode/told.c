// SPDX-License-Identifier: MIT
#include "told.h"

static bool is_earlier(const struct told_loss *a, const struct told_loss *b)
{
	return a->time != b->time ? a->time < b->time : a->serial < b->serial;
}

bool told_add(struct buffer *heap, const struct told_loss *loss)
{
	size_t at = heap->size / sizeof(*loss);
	struct told_loss *losses;

	if (!buffer_append(heap, loss, sizeof(*loss)))
		return false;
	losses = (struct told_loss *)heap->bytes;
	for (; at && is_earlier(loss, &losses[(at - 1) / 2]); at = (at - 1) / 2)
		losses[at] = losses[(at - 1) / 2];
	losses[at] = *loss;
	return true;
}

void told_remove_earliest(struct buffer *heap)
{
	struct told_loss *losses = (struct told_loss *)heap->bytes;
	size_t last = heap->size / sizeof(*losses) - 1, at = 0;

	for (size_t child = 1; child < last; at = child, child = 2 * at + 1) {
		child += child + 1 < last && is_earlier(&losses[child + 1], &losses[child]);
		if (!is_earlier(&losses[child], &losses[last]))
			break;
		losses[at] = losses[child];
	}
	losses[at] = losses[last];
	heap->size -= sizeof(*losses);
}
