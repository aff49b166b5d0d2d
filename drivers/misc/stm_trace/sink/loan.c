// SPDX-License-Identifier: GPL-2.0
/*
 * Linux's TMC driver has no FIFO mode, cannot be unbound, and is still wanted for
 * circular buffers, links and perf. So the TMC stays its device, and we stand in
 * front of its sink operations: a path that opens while a stream is attached is
 * ours, and every other call passes through. The CoreSight claim tag, which both
 * take before they touch the hardware, keeps the two drivers apart.
 */
#include <linux/amba/bus.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "loan.h"

#define LINUX_TMC_DRIVER "coresight-tmc"

/* Lasts until the module goes, because CoreSight may be about to call through @ops. */
struct stm_loan {
	struct list_head node;
	struct coresight_device *csdev;
	const struct coresight_ops *lender_ops;
	struct coresight_ops ops;
	struct coresight_ops_sink sink_ops;
	struct stm_stream *stream;
	bool on_path; /* we hold the claim tag; this can outlast @stream */
};

static LIST_HEAD(stm_loans);
/* Nests inside the CoreSight core's mutex. */
static DEFINE_MUTEX(stm_loans_lock);

/* Takes no lock, because perf calls a sink in atomic context. The list only grows. */
static struct stm_loan *stm_loan_of(struct coresight_device *csdev)
{
	struct stm_loan *loan;

	list_for_each_entry_rcu(loan, &stm_loans, node, true)
		if (loan->csdev == csdev)
			return loan;
	return NULL;
}

static int stm_loan_start_stream(struct stm_loan *loan)
{
	int error = coresight_claim_device(loan->csdev);

	if (error)
		return error;
	error = stm_stream_start(loan->stream);
	if (error) {
		coresight_disclaim_device(loan->csdev);
		return error;
	}
	__module_get(THIS_MODULE);
	WRITE_ONCE(loan->on_path, true);
	return 0;
}

static int stm_loan_enable(CS_SINK_PARAMETERS(csdev, mode, path))
{
	struct stm_loan *loan = stm_loan_of(csdev);

	if (mode == CS_MODE_SYSFS) {
		guard(mutex)(&stm_loans_lock);

		if (loan->on_path)
			return -EBUSY;
		if (loan->stream && !loan->stream->ended)
			return stm_loan_start_stream(loan);
	}
	return loan->lender_ops->sink_ops->enable(csdev, mode, path);
}

static int stm_loan_disable(struct coresight_device *csdev)
{
	struct stm_loan *loan = stm_loan_of(csdev);

	if (!READ_ONCE(loan->on_path))
		return loan->lender_ops->sink_ops->disable(csdev);

	guard(mutex)(&stm_loans_lock);
	if (loan->stream)
		stm_stream_end(loan->stream);
	WRITE_ONCE(loan->on_path, false);
	coresight_disclaim_device(csdev);
	module_put(THIS_MODULE);
	return 0;
}

struct stm_tmc_search {
	const char *name;
	struct device *found;
};

static int stm_match_child(struct device *child, void *data)
{
	struct stm_tmc_search *search = data;

	if (!strcmp(dev_bus_name(child), "coresight") && !strcmp(dev_name(child), search->name))
		search->found = get_device(child);
	return !!search->found;
}

/* A hold on its driver's module keeps a TMC bound: that driver has no unbind file. */
static int stm_hold_tmc(struct device *dev, void *data)
{
	int found = 0;

	device_lock(dev);
	if (dev->driver && strstarts(dev->driver->name, LINUX_TMC_DRIVER) &&
	    try_module_get(dev->driver->owner)) {
		found = device_for_each_child(dev, data, stm_match_child);
		if (!found)
			module_put(dev->driver->owner);
	}
	device_unlock(dev);
	return found;
}

static void stm_put_tmc(struct coresight_device *csdev)
{
	struct module *lender = csdev->dev.parent->driver->owner;

	put_device(&csdev->dev);
	module_put(lender);
}

static struct coresight_device *stm_get_tmc(const char *name)
{
	struct stm_tmc_search search = { .name = name };

	if (bus_for_each_dev(&amba_bustype, NULL, &search, stm_hold_tmc) ||
	    bus_for_each_dev(&platform_bus_type, NULL, &search, stm_hold_tmc))
		return to_coresight_device(search.found);
	return NULL;
}

static struct stm_loan *stm_loan_take(struct coresight_device *csdev)
{
	struct stm_loan *loan = kzalloc(sizeof(*loan), GFP_KERNEL);

	if (!loan)
		return NULL;
	get_device(&csdev->dev);
	__module_get(csdev->dev.parent->driver->owner);
	loan->csdev = csdev;
	loan->lender_ops = csdev->ops;
	loan->sink_ops = *csdev->ops->sink_ops;
	loan->sink_ops.enable = stm_loan_enable;
	loan->sink_ops.disable = stm_loan_disable;
	loan->ops = *csdev->ops;
	loan->ops.sink_ops = &loan->sink_ops;
	list_add_rcu(&loan->node, &stm_loans);
	/* Whoever calls through these finds the loan. */
	smp_store_release(&csdev->ops, &loan->ops);
	return loan;
}

static int stm_loan_attach_to(struct stm_stream *stream, struct coresight_device *csdev, u32 size)
{
	struct stm_loan *loan;
	int error;

	guard(mutex)(&stm_loans_lock);
	loan = stm_loan_of(csdev) ?: stm_loan_take(csdev);
	if (!loan)
		return -ENOMEM;
	if (loan->stream || loan->on_path || coresight_get_mode(csdev) != CS_MODE_DISABLED)
		return -EBUSY;
	error = stm_tmc_init(&stream->tmc, csdev, size);
	if (error)
		return error;
	loan->stream = stream;
	WRITE_ONCE(stream->loan, loan);
	return 0;
}

int stm_loan_attach(struct stm_stream *stream, const char *name, u32 size)
{
	struct coresight_device *csdev = stm_get_tmc(name);
	int error;

	if (!csdev)
		return -ENODEV;
	error = stm_loan_attach_to(stream, csdev, size);
	stm_put_tmc(csdev);
	return error;
}

void stm_loan_end_stream(struct stm_stream *stream)
{
	guard(mutex)(&stm_loans_lock);
	stm_stream_end(stream);
}

void stm_loan_detach(struct stm_stream *stream)
{
	guard(mutex)(&stm_loans_lock);
	stm_stream_end(stream);
	stm_tmc_destroy(&stream->tmc);
	stream->loan->stream = NULL;
}

void stm_loans_return(void)
{
	struct stm_loan *loan, *next;

	list_for_each_entry(loan, &stm_loans, node)
		WRITE_ONCE(loan->csdev->ops, loan->lender_ops);
	/* For calls that are already on their way through. */
	synchronize_rcu_tasks();
	list_for_each_entry_safe(loan, next, &stm_loans, node) {
		stm_put_tmc(loan->csdev);
		kfree(loan);
	}
}
