// SPDX-License-Identifier: GPL-2.0
/* The registry of kernel sources, which write to the first device. */
#include <linux/export.h>

#include "device.h"

static DEFINE_MUTEX(stm_trace_source_lock);
static LIST_HEAD(stm_trace_sources);

static struct stm_trace_source *stm_trace_source_find(const char *name)
{
	struct stm_trace_source *source;

	list_for_each_entry(source, &stm_trace_sources, list)
		if (!strcmp(source->name, name))
			return source;
	return NULL;
}

static void stm_trace_source_stop(struct stm_trace_source *source)
{
	if (source->active)
		source->stop(source);
	source->active = false;
}

int stm_trace_source_register(struct stm_trace_source *source)
{
	int error = -EEXIST;

	mutex_lock(&stm_trace_source_lock);
	if (!stm_trace_source_find(source->name)) {
		list_add_tail(&source->list, &stm_trace_sources);
		error = 0;
	}
	mutex_unlock(&stm_trace_source_lock);
	return error;
}
EXPORT_SYMBOL_GPL(stm_trace_source_register);

void stm_trace_source_unregister(struct stm_trace_source *source)
{
	mutex_lock(&stm_trace_source_lock);
	/* The recording goes on without it. */
	if (source->active)
		stm_trace_source_loss(source->name, 0);
	stm_trace_source_stop(source);
	list_del(&source->list);
	mutex_unlock(&stm_trace_source_lock);
}
EXPORT_SYMBOL_GPL(stm_trace_source_unregister);

int stm_trace_source_command(const char *name, u32 command, void *data, u32 size, char *message)
{
	struct stm_trace_device *stm = stm_trace_device(0);
	struct stm_trace_source *source;
	int error;

	mutex_lock(&stm_trace_source_lock);
	source = stm_trace_source_find(name);
	if (!source) {
		error = -ENOPKG;
	} else if (!stm || !READ_ONCE(stm->writable)) {
		error = -EAGAIN;
	} else {
		source->active = true;
		error = source->command(source, command, data, size, message);
	}
	mutex_unlock(&stm_trace_source_lock);
	return error;
}
EXPORT_SYMBOL_GPL(stm_trace_source_command);

/* Stops every source, and keeps them stopped until the unlock. */
void stm_trace_sources_stop_and_lock(struct stm_trace_device *stm)
{
	struct stm_trace_source *source;

	mutex_lock(&stm_trace_source_lock);
	if (!stm->index)
		list_for_each_entry(source, &stm_trace_sources, list)
			stm_trace_source_stop(source);
}

void stm_trace_sources_unlock(void)
{
	mutex_unlock(&stm_trace_source_lock);
}

void stm_trace_add_metadata(u32 type, const void *data, u32 length)
{
	struct stm_trace_device *stm = stm_trace_device(0);

	if (!stm)
		return;
	mutex_lock(&stm->lock);
	stm_trace_note(stm, type, data, length);
	mutex_unlock(&stm->lock);
}
EXPORT_SYMBOL_GPL(stm_trace_add_metadata);

void stm_trace_source_loss(const char *name, u64 count)
{
	struct stm_trace_loss loss = { .cause = STM_TRACE_LOSS_SOURCE, .count = count };
	struct stm_trace_device *stm = stm_trace_device(0);

	if (!stm)
		return;
	strscpy_pad(loss.name, name, sizeof(loss.name));
	mutex_lock(&stm->lock);
	stm_trace_note_loss(stm, &loss);
	mutex_unlock(&stm->lock);
}
EXPORT_SYMBOL_GPL(stm_trace_source_loss);

struct coresight_device *stm_trace_coresight_source(void)
{
	struct stm_trace_device *stm = stm_trace_device(0);

	return stm ? READ_ONCE(stm->coresight) : NULL;
}
EXPORT_SYMBOL_GPL(stm_trace_coresight_source);

bool stm_trace_is_forced_lossy(struct coresight_device *source)
{
	struct stm_trace_device *stm;
	unsigned int i;

	for (i = 0; i < STM_TRACE_MAX_DEVICES && (stm = stm_trace_device(i)); i++)
		if (READ_ONCE(stm->coresight) == source)
			return READ_ONCE(stm->forced_lossy);
	return false;
}
EXPORT_SYMBOL_GPL(stm_trace_is_forced_lossy);
