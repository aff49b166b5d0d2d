// SPDX-License-Identifier: GPL-2.0
/*
 * /dev/stm_trace_gdb. A file of its own ties the probes to the server's life
 * even when the recording is another's, and reads memory between recordings.
 */
#include <linux/kallsyms.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/stm_trace_source.h>

#include "memory.h"
#include "run.h"

static_assert(STM_TRACE_GDB_MESSAGE_SIZE == STM_TRACE_MESSAGE_SIZE);

/* Nests inside the lock of the sources. */
static DEFINE_MUTEX(stm_trace_gdb_lock);
static DECLARE_WAIT_QUEUE_HEAD(stm_trace_gdb_waiters);
static struct stm_trace_gdb_session *stm_trace_gdb_session;
static bool stm_trace_gdb_unseen_end;
static unsigned long stm_trace_gdb_is_open;
/* The run that the file is starting. STM_TRACE_IOC_SOURCE cannot start one. */
static DEFINE_MUTEX(stm_trace_gdb_start_lock);
static void *stm_trace_gdb_starting;

union stm_trace_gdb_argument {
	struct stm_trace_gdb_info info;
	struct stm_trace_gdb_start start;
	struct stm_trace_gdb_status status;
	struct stm_trace_gdb_enable enable;
	struct stm_trace_gdb_peek peek;
	struct stm_trace_gdb_symbol symbol;
};

static void stm_trace_gdb_forget(void)
{
	lockdep_assert_held(&stm_trace_gdb_lock);
	stm_trace_gdb_free(stm_trace_gdb_session);
	stm_trace_gdb_session = NULL;
}

static int stm_trace_gdb_command(struct stm_trace_source *source, u32 command, void *data, u32 size,
				 char *message)
{
	struct stm_trace_gdb_session *session;

	if (data != READ_ONCE(stm_trace_gdb_starting)) {
		strscpy(message, "use /dev/" KBUILD_MODNAME, STM_TRACE_MESSAGE_SIZE);
		return -EINVAL;
	}
	mutex_lock(&stm_trace_gdb_lock);
	stm_trace_gdb_forget();
	session = stm_trace_gdb_start(data, size, &stm_trace_gdb_waiters, message);
	if (!IS_ERR(session))
		stm_trace_gdb_session = session;
	stm_trace_gdb_unseen_end = true;
	mutex_unlock(&stm_trace_gdb_lock);
	return PTR_ERR_OR_ZERO(session);
}

static void stm_trace_gdb_end(enum stm_trace_gdb_state state)
{
	mutex_lock(&stm_trace_gdb_lock);
	if (stm_trace_gdb_session)
		stm_trace_gdb_stop(stm_trace_gdb_session, state);
	if (state == STM_TRACE_GDB_STOPPED)
		stm_trace_gdb_unseen_end = false;
	mutex_unlock(&stm_trace_gdb_lock);
}

static void stm_trace_gdb_cut(struct stm_trace_source *source)
{
	stm_trace_gdb_end(STM_TRACE_GDB_CUT);
}

static struct stm_trace_source stm_trace_gdb_source = {
	.name = STM_TRACE_GDB_SOURCE,
	.command = stm_trace_gdb_command,
	.stop = stm_trace_gdb_cut,
};

static int stm_trace_gdb_start_from_user(struct stm_trace_gdb_start *start)
{
	void *run;
	int error;

	memset(start->message, 0, sizeof(start->message));
	if (start->reserved || !start->size)
		return -EINVAL;
	if (start->size > STM_TRACE_GDB_MAX_RUN)
		return -E2BIG;
	run = vmemdup_user(u64_to_user_ptr(start->run), start->size);
	if (IS_ERR(run))
		return PTR_ERR(run);

	mutex_lock(&stm_trace_gdb_start_lock);
	WRITE_ONCE(stm_trace_gdb_starting, run);
	error = stm_trace_source_command(STM_TRACE_GDB_SOURCE, 0, run, start->size, start->message);
	WRITE_ONCE(stm_trace_gdb_starting, NULL);
	mutex_unlock(&stm_trace_gdb_start_lock);
	kvfree(run);
	return error;
}

static int stm_trace_gdb_peek(struct stm_trace_gdb_peek *peek)
{
	bool done;

	if (peek->reserved || !peek->size || peek->size > sizeof(peek->bytes))
		return -EINVAL;
	if (peek->address > ULONG_MAX)
		return -ENXIO;
	pagefault_disable();
	done = stm_trace_gdb_read(peek->bytes, peek->address, peek->size);
	pagefault_enable();
	return done ? 0 : -ENXIO;
}

static void stm_trace_gdb_name(struct stm_trace_gdb_symbol *symbol)
{
	char text[KSYM_SYMBOL_LEN], *rest = text;

	/* "function+offset/size [module]" */
	sprint_symbol(text, symbol->address);
	strscpy_pad(symbol->name, strsep(&rest, "/"), sizeof(symbol->name));
	strsep(&rest, "[");
	strscpy_pad(symbol->module, strsep(&rest, "]") ?: "", sizeof(symbol->module));
}

static void stm_trace_gdb_describe(struct stm_trace_gdb_info *info)
{
	info->word_size = sizeof(long);
#ifdef CONFIG_ARM64
	info->head_size = SEGMENT_ALIGN;
	info->linked_text = KIMAGE_VADDR + SEGMENT_ALIGN;
#endif
}

static int stm_trace_gdb_dispatch(unsigned int command, union stm_trace_gdb_argument *argument)
{
	int error = 0;

	switch (command) {
	case STM_TRACE_GDB_IOC_INFO:
		stm_trace_gdb_describe(&argument->info);
		return 0;
	case STM_TRACE_GDB_IOC_START:
		return stm_trace_gdb_start_from_user(&argument->start);
	case STM_TRACE_GDB_IOC_STOP:
		stm_trace_gdb_end(STM_TRACE_GDB_STOPPED);
		return 0;
	case STM_TRACE_GDB_IOC_STATUS:
		mutex_lock(&stm_trace_gdb_lock);
		if (stm_trace_gdb_session)
			stm_trace_gdb_status(stm_trace_gdb_session, &argument->status);
		mutex_unlock(&stm_trace_gdb_lock);
		return 0;
	case STM_TRACE_GDB_IOC_ENABLE:
		mutex_lock(&stm_trace_gdb_lock);
		if (stm_trace_gdb_session)
			error = stm_trace_gdb_enable(stm_trace_gdb_session,
						     argument->enable.location,
						     argument->enable.on);
		else
			error = -ENOENT;
		mutex_unlock(&stm_trace_gdb_lock);
		return error;
	case STM_TRACE_GDB_IOC_PEEK:
		return stm_trace_gdb_peek(&argument->peek);
	case STM_TRACE_GDB_IOC_SYMBOL:
		stm_trace_gdb_name(&argument->symbol);
		return 0;
	default:
		return -ENOTTY;
	}
}

/* Asked at each use, because a kernel can be locked down while the file is open. */
static int stm_trace_gdb_permit(void)
{
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	return security_locked_down(LOCKDOWN_KPROBES) ?: security_locked_down(LOCKDOWN_KCORE);
}

static long stm_trace_gdb_ioctl(struct file *file, unsigned int command, unsigned long address)
{
	size_t size = min_t(size_t, _IOC_SIZE(command), sizeof(union stm_trace_gdb_argument));
	void __user *user = (void __user *)address;
	union stm_trace_gdb_argument *argument;
	int error;

	error = command == STM_TRACE_GDB_IOC_STOP ? 0 : stm_trace_gdb_permit();
	if (error)
		return error;
	argument = kvzalloc(sizeof(*argument), GFP_KERNEL);
	if (!argument)
		return -ENOMEM;

	if (_IOC_DIR(command) & _IOC_WRITE && copy_from_user(argument, user, size))
		error = -EFAULT;
	else
		error = stm_trace_gdb_dispatch(command, argument);
	if ((!error || command == STM_TRACE_GDB_IOC_START) && _IOC_DIR(command) & _IOC_READ &&
	    copy_to_user(user, argument, size))
		error = -EFAULT;
	kvfree(argument);
	return error;
}

static __poll_t stm_trace_gdb_poll(struct file *file, poll_table *table)
{
	bool ended;

	poll_wait(file, &stm_trace_gdb_waiters, table);
	mutex_lock(&stm_trace_gdb_lock);
	ended = stm_trace_gdb_session && stm_trace_gdb_unseen_end &&
		READ_ONCE(stm_trace_gdb_session->state) != STM_TRACE_GDB_RUNNING;
	mutex_unlock(&stm_trace_gdb_lock);
	return ended ? EPOLLIN : 0;
}

static int stm_trace_gdb_open(struct inode *inode, struct file *file)
{
	int error = stm_trace_gdb_permit();

	if (error)
		return error;
	return test_and_set_bit_lock(0, &stm_trace_gdb_is_open) ? -EBUSY : 0;
}

static int stm_trace_gdb_release(struct inode *inode, struct file *file)
{
	mutex_lock(&stm_trace_gdb_lock);
	stm_trace_gdb_forget();
	mutex_unlock(&stm_trace_gdb_lock);
	clear_bit_unlock(0, &stm_trace_gdb_is_open);
	return 0;
}

static const struct file_operations stm_trace_gdb_fops = {
	.owner = THIS_MODULE,
	.open = stm_trace_gdb_open,
	.release = stm_trace_gdb_release,
	.poll = stm_trace_gdb_poll,
	.unlocked_ioctl = stm_trace_gdb_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice stm_trace_gdb_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &stm_trace_gdb_fops,
};

static int __init stm_trace_gdb_init(void)
{
	int error = stm_trace_source_register(&stm_trace_gdb_source);

	if (error)
		return error;
	error = misc_register(&stm_trace_gdb_device);
	if (error)
		stm_trace_source_unregister(&stm_trace_gdb_source);
	return error;
}
module_init(stm_trace_gdb_init);

static void __exit stm_trace_gdb_exit(void)
{
	misc_deregister(&stm_trace_gdb_device);
	stm_trace_source_unregister(&stm_trace_gdb_source);
}
module_exit(stm_trace_gdb_exit);

MODULE_DESCRIPTION("GDB tracepoints over a System Trace Module");
MODULE_LICENSE("GPL");
