// SPDX-License-Identifier: GPL-2.0
/* stm_trace/ in debugfs. The first device's files are at the top, the others' in folders. */
#include <linux/debugfs.h>
#include <linux/pm_runtime.h>
#include <linux/seq_file.h>
#include <linux/string_helpers.h>

#include "client.h"

static struct dentry *stm_trace_debugfs_root;

static int overflow_show(struct seq_file *seq, void *unused)
{
	stm_trace_overflow_show(seq->private, seq);
	return 0;
}

static int overflow_open(struct inode *inode, struct file *file)
{
	return single_open(file, overflow_show, inode->i_private);
}

static ssize_t overflow_write(struct file *file, const char __user *text, size_t length,
			      loff_t *position)
{
	unsigned int value;
	int error = kstrtouint_from_user(text, length, 0, &value);

	if (error || value)
		return error ?: -EINVAL;
	stm_trace_overflow_reset(file_inode(file)->i_private);
	return length;
}

static const struct file_operations overflow_fops = {
	.owner = THIS_MODULE,
	.open = overflow_open,
	.read = seq_read,
	.write = overflow_write,
	.llseek = seq_lseek,
	.release = single_release,
};

static void channels_show_one(struct seq_file *seq, const struct stm_trace_device *stm,
			      const struct stm_trace_owner *owner, bool has_channel)
{
	static const char *const kinds[] = {
		[STM_TRACE_OWNER_DRIVER] = "driver", [STM_TRACE_OWNER_CPU] = "cpu",
		[STM_TRACE_OWNER_POOL] = "pool",     [STM_TRACE_OWNER_KERNEL] = "kernel",
		[STM_TRACE_OWNER_THREAD] = "thread", [STM_TRACE_OWNER_PROCESS] = "process",
		[STM_TRACE_OWNER_SOURCE] = "source",
	};
	bool lossy = stm->forced_lossy || stm_trace_is_lossy(stm, owner->flags);
	char who[32] = "";

	if (owner->kind == STM_TRACE_OWNER_CPU || owner->kind == STM_TRACE_OWNER_SOURCE)
		snprintf(who, sizeof(who), "%u", owner->tid);
	else if (owner->kind == STM_TRACE_OWNER_THREAD)
		snprintf(who, sizeof(who), "%u/%u", owner->pid, owner->tid);
	else if (owner->kind == STM_TRACE_OWNER_PROCESS)
		snprintf(who, sizeof(who), "%u", owner->pid);

	if (has_channel)
		seq_printf(seq, "%7u", owner->channel);
	else
		seq_printf(seq, "%7s", "-");
	seq_printf(seq, " %-10s %-7s %-15s ", lossy ? "lossy" : "guaranteed", kinds[owner->kind],
		   *who ? who : "-");
	seq_escape_str(seq, owner->name, ESCAPE_HEX | ESCAPE_NAP, NULL);
	seq_putc(seq, '\n');
}

static int channels_show(struct seq_file *seq, void *unused)
{
	struct stm_trace_device *stm = seq->private;
	struct stm_trace_kernel_channel *channel;
	struct stm_trace_user_slot *slot;
	struct stm_trace_client *client;
	unsigned long index;

	seq_puts(seq, "channel mode       owner   id              name\n");
	mutex_lock(&stm->lock);
	stm_trace_reclaim_all(stm);
	list_for_each_entry(channel, &stm->kernel_channels, list)
		channels_show_one(seq, stm, &channel->tenant.owner, true);
	list_for_each_entry(client, &stm->clients, list)
		xa_for_each(&client->space->slots, index, slot)
			channels_show_one(
				seq, stm, &slot->tenant.owner,
				client->space->pages[index / stm->channels_per_page].channel !=
					STM_TRACE_NO_CHANNEL);
	mutex_unlock(&stm->lock);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(channels);

/* The files are removed, and their readers waited for, before the hardware goes. */
static int registers_show(struct seq_file *seq, void *unused)
{
	struct stm_trace_device *stm = seq->private;
	struct stm_trace_hw *hw = stm->hw;
	int error = pm_runtime_resume_and_get(hw->dev);

	if (error)
		return error;
	mutex_lock(&stm->lock);
	hw->ops->show_registers(hw, seq);
	mutex_unlock(&stm->lock);
	pm_runtime_put(hw->dev);
	return 0;
}
DEFINE_SHOW_ATTRIBUTE(registers);

static const struct {
	const char *name;
	umode_t mode;
	const struct file_operations *fops;
} stm_trace_files[] = {
	{ "overflow", 0600, &overflow_fops },
	{ "channels", 0400, &channels_fops },
	{ "registers", 0400, &registers_fops },
};

void stm_trace_debugfs_add(struct stm_trace_device *stm)
{
	struct dentry *folder = stm_trace_debugfs_root;
	unsigned int i;

	if (stm->index)
		folder = debugfs_create_dir(stm->name, folder);
	for (i = 0; i < ARRAY_SIZE(stm_trace_files); i++)
		debugfs_create_file(stm_trace_files[i].name, stm_trace_files[i].mode, folder, stm,
				    stm_trace_files[i].fops);
}

void stm_trace_debugfs_remove(struct stm_trace_device *stm)
{
	unsigned int i;

	if (stm->index)
		debugfs_lookup_and_remove(stm->name, stm_trace_debugfs_root);
	else
		for (i = 0; i < ARRAY_SIZE(stm_trace_files); i++)
			debugfs_lookup_and_remove(stm_trace_files[i].name, stm_trace_debugfs_root);
}

void __init stm_trace_debugfs_init(void)
{
	stm_trace_debugfs_root = debugfs_create_dir("stm_trace", NULL);
}

void stm_trace_debugfs_exit(void)
{
	debugfs_remove(stm_trace_debugfs_root);
}
