// SPDX-License-Identifier: GPL-2.0
/* /dev/stm_trace_tmc: see <stm_trace/sink.h>. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>
#include <stm_trace/sink.h>

#include "loan.h"

static_assert(sizeof(struct stm_trace_sink_attach) == 48);

static int stm_sink_open(struct inode *inode, struct file *file)
{
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	file->private_data = stm_stream_create();
	return file->private_data ? stream_open(inode, file) : -ENOMEM;
}

static int stm_sink_release(struct inode *inode, struct file *file)
{
	struct stm_stream *stream = file->private_data;

	if (stream->loan)
		stm_loan_detach(stream);
	stm_stream_destroy(stream);
	return 0;
}

static ssize_t stm_sink_read_queued(struct stm_stream *stream, char __user *buffer, size_t size)
{
	unsigned int copied;
	int state;

	guard(mutex)(&stream->lock);
	state = stream->loan ? stm_stream_state(stream) : -ENOTCONN;
	if (state <= 0)
		return state;
	return kfifo_to_user(&stream->queue, buffer, size, &copied) ?: (ssize_t)copied;
}

static ssize_t stm_sink_read(struct file *file, char __user *buffer, size_t size, loff_t *position)
{
	struct stm_stream *stream = file->private_data;
	ssize_t result;

	size = round_down(size, STM_TMC_FRAME_SIZE);
	if (!size)
		return -EINVAL;
	for (;;) {
		result = stm_sink_read_queued(stream, buffer, size);
		if (result != -EAGAIN || file->f_flags & O_NONBLOCK)
			return result;
		if (wait_event_interruptible(stream->wait, stm_stream_state(stream) != -EAGAIN))
			return -ERESTARTSYS;
	}
}

static __poll_t stm_sink_poll(struct file *file, poll_table *wait)
{
	struct stm_stream *stream = file->private_data;

	poll_wait(file, &stream->wait, wait);
	if (!READ_ONCE(stream->loan))
		return EPOLLERR;
	return stm_stream_state(stream) == -EAGAIN ? 0 : EPOLLIN | EPOLLRDNORM;
}

static int stm_sink_attach(struct stm_stream *stream, struct stm_trace_sink_attach __user *argument)
{
	struct stm_trace_sink_attach attach;

	if (copy_from_user(&attach, argument, sizeof(attach)))
		return -EFAULT;
	if (!memchr(attach.name, 0, sizeof(attach.name)) ||
	    memchr_inv(attach.reserved, 0, sizeof(attach.reserved)))
		return -EINVAL;
	if (attach.size < STM_TRACE_SINK_MIN_SIZE || attach.size > STM_TRACE_SINK_MAX_SIZE)
		return -ERANGE;
	if (stream->loan)
		return -EISCONN;
	return stm_loan_attach(stream, attach.name, attach.size) ?:
		       put_user(stream->tmc.size, &argument->size);
}

static long stm_sink_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct stm_stream *stream = file->private_data;
	u64 gap;

	guard(mutex)(&stream->lock);
	switch (command) {
	case STM_TRACE_SINK_IOC_ATTACH:
		return stm_sink_attach(stream, (void __user *)argument);
	case STM_TRACE_SINK_IOC_TAKE_GAP:
		gap = stm_stream_take_gap(stream);
		return put_user(gap, (u64 __user *)argument);
	case STM_TRACE_SINK_IOC_END:
		stm_loan_end_stream(stream);
		return 0;
	default:
		return -ENOTTY;
	}
}

static void stm_sink_show_fdinfo(struct seq_file *seq, struct file *file)
{
	struct stm_stream *stream = file->private_data;

	seq_printf(seq, "queued:\t%u\ndropped:\t%lld\n", kfifo_len(&stream->queue),
		   atomic64_read(&stream->dropped));
}

static const struct file_operations stm_sink_fops = {
	.owner = THIS_MODULE,
	.open = stm_sink_open,
	.release = stm_sink_release,
	.read = stm_sink_read,
	.poll = stm_sink_poll,
	.unlocked_ioctl = stm_sink_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.show_fdinfo = stm_sink_show_fdinfo,
};

static struct miscdevice stm_sink_misc = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &stm_sink_fops,
};

static int __init stm_sink_init(void)
{
	return misc_register(&stm_sink_misc);
}
module_init(stm_sink_init);

static void __exit stm_sink_exit(void)
{
	misc_deregister(&stm_sink_misc);
	stm_loans_return();
}
module_exit(stm_sink_exit);

MODULE_DESCRIPTION("Streams STM trace from a CoreSight TMC in software FIFO mode");
MODULE_LICENSE("GPL");
