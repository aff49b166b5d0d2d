// SPDX-License-Identifier: GPL-2.0
/* An instrumented driver: each read of /dev/sensor waits for a timer interrupt's sample. */
#include <linux/completion.h>
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/stm_trace.h>
#include <linux/uaccess.h>

struct conversion {
	struct hrtimer timer;
	struct completion done;
	u32 sample;
};

static enum hrtimer_restart sensor_interrupt(struct hrtimer *timer)
{
	struct conversion *conversion = container_of(timer, struct conversion, timer);
	static atomic_t level;

	conversion->sample = atomic_add_return(100, &level);
	stm_trace_log("sensor interrupt: sample %u", conversion->sample);
	complete(&conversion->done);
	return HRTIMER_NORESTART;
}

static ssize_t sensor_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	struct conversion conversion;

	if (size < sizeof(u32))
		return -EINVAL;

	stm_trace_begin("sensor_read");
	init_completion(&conversion.done);
	hrtimer_setup_on_stack(&conversion.timer, sensor_interrupt, CLOCK_MONOTONIC,
			       HRTIMER_MODE_REL);
	hrtimer_start(&conversion.timer, ms_to_ktime(2), HRTIMER_MODE_REL);
	wait_for_completion(&conversion.done);
	hrtimer_cancel(&conversion.timer);
	destroy_hrtimer_on_stack(&conversion.timer);
	stm_trace_end();

	return copy_to_user(to, &conversion.sample, sizeof(u32)) ? -EFAULT : sizeof(u32);
}

static const struct file_operations sensor_fops = {
	.owner = THIS_MODULE,
	.read = sensor_read,
};

static struct miscdevice sensor_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "sensor",
	.fops = &sensor_fops,
};

module_misc_device(sensor_device);

MODULE_DESCRIPTION("A driver that shows the stm_trace calls");
MODULE_LICENSE("GPL");
