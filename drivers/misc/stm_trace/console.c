// SPDX-License-Identifier: GPL-2.0
/* write() on /dev/stm: text, on the channel of whichever CPU the caller is on. */
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uio.h>

#include "client.h"

#define STM_TRACE_SHORT_TEXT 256
/* A longer write becomes several events. */
#define STM_TRACE_LONG_TEXT SZ_64K

/* As with the other calls, text that nobody is recording goes nowhere. */
static bool stm_trace_console_is_heard(const struct stm_trace_client *client, size_t length)
{
	return READ_ONCE(client->stm->writable) && length && stm_trace_is_selected(client->stm);
}

static noinline ssize_t stm_trace_console_drain(struct stm_trace_client *client,
						struct iov_iter *from)
{
	size_t size = min_t(size_t, iov_iter_count(from), STM_TRACE_LONG_TEXT);
	char *text = kvmalloc(size, GFP_KERNEL);
	ssize_t done = 0;

	if (!text)
		return -ENOMEM;
	while (iov_iter_count(from) && !fatal_signal_pending(current)) {
		size = min(size, iov_iter_count(from));
		if (!copy_from_iter_full(text, size, from))
			break;
		stm_trace_write_text(client->stm, text, size, READ_ONCE(client->console_id));
		done += size;
		cond_resched();
	}
	kvfree(text);
	return done ?: -EFAULT;
}

static noinline ssize_t stm_trace_console_write_any(struct stm_trace_client *client,
						    const char __user *from, size_t length)
{
	struct iov_iter iter;

	if (!stm_trace_console_is_heard(client, length))
		return length;
	return import_ubuf(ITER_SOURCE, (void __user *)from, length, &iter) ?:
		       stm_trace_console_drain(client, &iter);
}

/* What stm_trace_write_text() sends, with no call, if this CPU has named the thread. */
static __always_inline bool stm_trace_console_put(const struct stm_trace_device *stm,
						  const char *text, size_t length, u32 name_id)
{
	struct stm_trace_cpu *cpu = raw_cpu_ptr(stm->cpus);
	u32 trailer = STM_TRACE_TRAILER(STM_TRACE_TEXT, length + 4), tid = current->pid;
	const struct stm_trace_port *port = READ_ONCE(cpu->channel.port);

	if (unlikely(!stm_trace_is_named(cpu, current)))
		return false;
	stm_trace_put_bytes(port->data, text, length);
	if (unlikely(name_id)) {
		stm_trace_put(port->data, name_id, 4);
		trailer = STM_TRACE_TRAILER(STM_TRACE_NAMED_TEXT, length + 8);
	}
	stm_trace_put_last(port, tid, trailer, stm->wide);
	return true;
}

/* Spares a short write() the cost of an iterator and an allocation. */
ssize_t stm_trace_console_write(struct file *file, const char __user *from, size_t length,
				loff_t *position)
{
	struct stm_trace_client *client = file->private_data;
	char text[STM_TRACE_SHORT_TEXT] __uninitialized __aligned(16);
	u32 name_id;

	if (unlikely(length - 1 >= sizeof(text)))
		return stm_trace_console_write_any(client, from, length);
	if (unlikely(!stm_trace_console_is_heard(client, length)))
		return length;
	if (copy_from_user(text, from, length))
		return -EFAULT;

	name_id = READ_ONCE(client->console_id);
	preempt_disable_notrace();
	if (unlikely(!stm_trace_console_put(client->stm, text, length, name_id)))
		stm_trace_write_text(client->stm, text, length, name_id);
	preempt_enable_notrace();
	return length;
}

ssize_t stm_trace_console_write_iter(struct kiocb *iocb, struct iov_iter *from)
{
	struct stm_trace_client *client = iocb->ki_filp->private_data;
	size_t length = iov_iter_count(from);

	if (stm_trace_console_is_heard(client, length))
		return stm_trace_console_drain(client, from);
	iov_iter_advance(from, length);
	return length;
}

int stm_trace_console_name(struct stm_trace_client *client, const struct stm_trace_name *name)
{
	int error = stm_trace_check_channel(client->stm, name->name, 0);
	struct stm_trace_sites *sites;
	size_t length, size;
	char *entry;
	int id;

	if (error)
		return error;
	length = strlen(name->name);
	size = sizeof(*sites) + STM_TRACE_SITE_ENTRY_HEAD + length + 2;
	sites = kvzalloc(size, GFP_KERNEL);
	if (!sites)
		return -ENOMEM;
	sites->count = 1;
	sites->long_size = sizeof(long);
	sites->long_double_size = 8;
	entry = (char *)(sites + 1);
	entry[0] = STM_TRACE_SITE_CONSOLE;
	memcpy(entry + STM_TRACE_SITE_ENTRY_HEAD, name->name, length);

	id = stm_trace_dictionary_add(client, sites, size);
	if (id < 0)
		return id;
	WRITE_ONCE(client->console_id, id);
	return 0;
}
