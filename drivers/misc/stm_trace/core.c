// SPDX-License-Identifier: GPL-2.0
/* The module, and the life of a device: binding, unbinding and binding again. */
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>

#include "client.h"

struct stm_trace_device *stm_trace_devices[STM_TRACE_MAX_DEVICES];
static DEFINE_MUTEX(stm_trace_devices_lock);
static int stm_trace_hotplug_state;

static void stm_trace_wake_holder(struct irq_work *work)
{
	struct stm_trace_device *stm = container_of(work, struct stm_trace_device, trigger_work);

	wake_up_interruptible_poll(&stm->trigger_wait, EPOLLPRI);
}

static void stm_trace_destroy(struct stm_trace_device *stm)
{
	irq_work_sync(&stm->trigger_work);
	stm_trace_class_destroy(stm);
	stm_trace_kernel_channels_destroy(stm);
	stm_trace_journal_clear(&stm->journal);
	stm_trace_map_destroy(&stm->map);
	if (stm->index)
		free_percpu(stm->cpus);
	kfree(stm);
}

static void stm_trace_divide_window(struct stm_trace_device *stm, const struct stm_trace_hw *hw)
{
	u32 channel_size = 2 * hw->layout->port_size;
	unsigned int i;

	stm->window_phys = hw->window_phys;
	stm->window_size = PAGE_ALIGN(hw->ports * hw->layout->port_size);
	stm->first_channel = hw->info.class_ports / 2;
	stm->shared_page = hw->shared_page;
	stm->channels_per_page = hw->shared_page ? 1 : PAGE_SIZE / channel_size;
	stm->client_pages = hw->shared_page ? min_t(u32, stm->map.size, STM_TRACE_MAX_SLOTS) :
					      STM_TRACE_MAX_SLOTS / stm->channels_per_page;

	stm_trace_map_claim_at(&stm->map, 0, stm->first_channel);
	for (i = 0; i < hw->reserved_count; i++)
		stm_trace_map_claim_at(&stm->map, hw->reserved_ports[i] / 2, 1);
}

static struct stm_trace_device *stm_trace_create(const struct stm_trace_hw *hw, unsigned int index)
{
	struct stm_trace_device *stm = kzalloc(sizeof(*stm), GFP_KERNEL);
	int error = -ENOMEM;

	if (!stm)
		return ERR_PTR(-ENOMEM);
	stm->index = index;
	stm->config = hw->defaults;
	mutex_init(&stm->control);
	mutex_init(&stm->lock);
	INIT_LIST_HEAD(&stm->kernel_channels);
	INIT_LIST_HEAD(&stm->clients);
	init_irq_work(&stm->trigger_work, stm_trace_wake_holder);
	init_waitqueue_head(&stm->trigger_wait);
	stm_trace_beacon_init(stm);
	if (index)
		snprintf(stm->name, sizeof(stm->name), "stm_trace%u", index);
	else
		strscpy(stm->name, "stm", sizeof(stm->name));

	stm->cpus = index ? alloc_percpu(struct stm_trace_cpu) : &stm_trace_cpus;
	if (stm->cpus && !stm_trace_map_init(&stm->map, hw->ports / 2)) {
		stm_trace_divide_window(stm, hw);
		error = stm_trace_kernel_channels_init(stm);
	}
	if (error) {
		stm_trace_destroy(stm);
		return ERR_PTR(error);
	}
	return stm;
}

/* The device that this STM had when it was last bound, or a new one. */
static struct stm_trace_device *stm_trace_find(const struct stm_trace_hw *hw)
{
	struct stm_trace_device *stm;
	unsigned int i;

	for (i = 0; i < STM_TRACE_MAX_DEVICES; i++) {
		stm = stm_trace_devices[i];
		if (stm && stm->window_phys == hw->window_phys)
			return stm->hw || stm->map.size != hw->ports / 2 ? ERR_PTR(-EBUSY) : stm;
		if (stm)
			continue;
		stm = stm_trace_create(hw, i);
		if (!IS_ERR(stm))
			/* Pairs with stm_trace_device(). */
			smp_store_release(&stm_trace_devices[i], stm);
		return stm;
	}
	return ERR_PTR(-EMFILE);
}

static void stm_trace_set_hw(struct stm_trace_device *stm, struct stm_trace_hw *hw)
{
	mutex_lock(&stm->lock);
	stm->hw = hw;
	stm->leaving = false;
	WRITE_ONCE(stm->coresight, hw ? hw->coresight : NULL);
	if (hw) {
		hw->stm = stm;
		hw->info.store_width = min_t(u32, hw->info.store_width, sizeof(long));
		stm->info = hw->info;
		stm->wide = hw->info.store_width == 8;
	}
	mutex_unlock(&stm->lock);
}

int stm_trace_add(struct stm_trace_hw *hw)
{
	struct stm_trace_device *stm;
	int error;

	if (!PAGE_ALIGNED(hw->window_phys))
		return dev_err_probe(hw->dev, -EINVAL, "the stimulus ports do not start a page\n");

	mutex_lock(&stm_trace_devices_lock);
	stm = stm_trace_find(hw);
	if (!IS_ERR(stm))
		stm_trace_set_hw(stm, hw);
	mutex_unlock(&stm_trace_devices_lock);
	if (stm == ERR_PTR(-ENOSPC))
		return dev_err_probe(hw->dev, -ENOSPC, "%u ports are too few for %u CPUs\n",
				     hw->ports - hw->info.class_ports, num_possible_cpus());
	if (stm == ERR_PTR(-EMFILE))
		return dev_err_probe(hw->dev, -EMFILE, "the driver takes at most %u STMs\n",
				     STM_TRACE_MAX_DEVICES);
	if (IS_ERR(stm))
		return PTR_ERR(stm);

	stm->misc = (struct miscdevice){
		.minor = MISC_DYNAMIC_MINOR,
		.name = stm->name,
		.fops = &stm_trace_fops,
		.parent = hw->dev,
	};
	error = misc_register(&stm->misc);
	if (error) {
		stm_trace_set_hw(stm, NULL);
		return error;
	}
	stm_trace_debugfs_add(stm);
	dev_info(hw->dev, "%s with %u ports is /dev/%s\n", hw->info.model, hw->ports, stm->name);
	return 0;
}

void stm_trace_remove(struct stm_trace_hw *hw)
{
	struct stm_trace_device *stm = hw->stm;

	stm_trace_debugfs_remove(stm);
	misc_deregister(&stm->misc);
	cancel_delayed_work_sync(&stm->beacon.work);
	stm_trace_set_hw(stm, NULL);
}

/*
 * A CPU that comes online may have a master that the decoder has not met. One that
 * goes offline will miss the stop, whose hellos may be all that a wrapped buffer keeps.
 */
static int stm_trace_cpu_changed(unsigned int cpu)
{
	unsigned int i;

	for (i = 0; i < STM_TRACE_MAX_DEVICES && stm_trace_device(i); i++)
		stm_trace_send_hello(stm_trace_device(i));
	return 0;
}

static void stm_trace_destroy_all(void)
{
	unsigned int i;

	cpuhp_remove_state_nocalls(stm_trace_hotplug_state);
	stm_trace_kernel_sites_exit();
	stm_trace_log_exit();
	stm_trace_debugfs_exit();
	for (i = 0; i < STM_TRACE_MAX_DEVICES && stm_trace_devices[i]; i++)
		stm_trace_destroy(stm_trace_devices[i]);
	stm_trace_mmap_exit();
}

static int __init stm_trace_init(void)
{
	int error;

	stm_trace_hotplug_state =
		cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "stm_trace:online",
					  stm_trace_cpu_changed, stm_trace_cpu_changed);
	if (stm_trace_hotplug_state < 0)
		return stm_trace_hotplug_state;
	stm_trace_debugfs_init();
	stm_trace_log_init();

	error = stm_trace_kernel_sites_init();
	if (!error)
		error = stm_trace_mmap_init();
	if (!error && IS_REACHABLE(CONFIG_CORESIGHT))
		error = stm_trace_coresight_init();
	if (error)
		goto destroy;
	if (IS_ENABLED(CONFIG_ARM))
		error = stm_trace_ux500_init();
	if (!error)
		return 0;

	if (IS_REACHABLE(CONFIG_CORESIGHT))
		stm_trace_coresight_exit();
destroy:
	stm_trace_destroy_all();
	return error;
}
/* Built in, after the CoreSight bus, whose folder is linked later than ours. */
device_initcall_sync(stm_trace_init);

static void __exit stm_trace_exit(void)
{
	if (IS_ENABLED(CONFIG_ARM))
		stm_trace_ux500_exit();
	if (IS_REACHABLE(CONFIG_CORESIGHT))
		stm_trace_coresight_exit();
	stm_trace_destroy_all();
}
module_exit(stm_trace_exit);

MODULE_DESCRIPTION("Low-cost tracing through an Arm System Trace Module");
MODULE_LICENSE("GPL");
