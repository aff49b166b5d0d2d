// SPDX-License-Identifier: GPL-2.0
/* /dev/stm: opening, closing and the ioctls. */
#include <linux/anon_inodes.h>
#include <linux/compat.h>
#include <linux/file.h>
#include <linux/module.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "client.h"

/* One layout for 32-bit and 64-bit callers. */
static_assert(sizeof(struct stm_trace_status_page) == 4096);
static_assert(sizeof(struct stm_trace_info) == 144);
static_assert(sizeof(struct stm_trace_config) == 72);
static_assert(sizeof(struct stm_trace_start) == 1544);
static_assert(sizeof(struct stm_trace_alloc) == 48);
static_assert(sizeof(struct stm_trace_slot) == 32);
static_assert(sizeof(struct stm_trace_register) == 24);
static_assert(sizeof(struct stm_trace_metadata) == 16);
static_assert(sizeof(struct stm_trace_overflow) == 24);
static_assert(sizeof(struct stm_trace_source_command) == 256);

union stm_trace_argument {
	struct stm_trace_info info;
	struct stm_trace_config config;
	struct stm_trace_alloc alloc;
	struct stm_trace_slot slot;
	struct stm_trace_register sites;
	struct stm_trace_name name;
	struct stm_trace_metadata metadata;
	struct stm_trace_overflow overflow;
	struct stm_trace_source_command source;
};

static const struct address_space_operations stm_trace_aops;

static struct stm_trace_client *stm_trace_client_new(struct stm_trace_device *stm)
{
	static atomic64_t last_cookie;
	struct stm_trace_client *client = kzalloc(sizeof(*client), GFP_KERNEL_ACCOUNT);

	if (!client)
		return NULL;
	client->stm = stm;
	client->cookie = atomic64_inc_return(&last_cookie);
	client->uid = current_euid();
	client->privileged = ns_capable_noaudit(&init_user_ns, CAP_SYS_RESOURCE);
	xa_init_flags(&client->tables, XA_FLAGS_ACCOUNT);
	mutex_init(&client->map_lock);
	address_space_init_once(&client->mapping);
	client->mapping.a_ops = &stm_trace_aops;
	return client;
}

static void stm_trace_client_adopt(struct stm_trace_client *client, struct file *file)
{
	client->mapping.host = file_inode(file);
	file->f_mapping = &client->mapping;
	file->private_data = client;
	stream_open(file_inode(file), file);
}

static int stm_trace_open(struct inode *inode, struct file *file)
{
	struct stm_trace_client *client;

	client = stm_trace_client_new(
		container_of(file->private_data, struct stm_trace_device, misc));
	if (!client)
		return -ENOMEM;
	stm_trace_client_adopt(client, file);
	return 0;
}

static int stm_trace_release(struct inode *inode, struct file *file)
{
	struct stm_trace_client *client = file->private_data;

	stm_trace_holder_gone(client->stm, client);
	stm_trace_slots_close(client);
	stm_trace_dictionary_drop(client);
	file->f_mapping = inode->i_mapping;
	kfree(client);
	return 0;
}

static __poll_t stm_trace_poll(struct file *file, poll_table *wait)
{
	struct stm_trace_client *client = file->private_data;
	struct stm_trace_device *stm = client->stm;

	poll_wait(file, &stm->trigger_wait, wait);
	if (READ_ONCE(stm->holder) == client && READ_ONCE(stm->triggered))
		return EPOLLOUT | EPOLLWRNORM | EPOLLPRI;
	return EPOLLOUT | EPOLLWRNORM;
}

/* Not through the node: after an unbind, its minor number is nobody's or another driver's. */
static struct file *stm_trace_open_again(struct stm_trace_device *stm, int access)
{
	struct stm_trace_client *client = stm_trace_client_new(stm);
	struct file *file;

	if (!client)
		return ERR_PTR(-ENOMEM);
	file = anon_inode_getfile(stm->name, &stm_trace_fops, client, access);
	if (IS_ERR(file))
		kfree(client);
	else
		stm_trace_client_adopt(client, file);
	return file;
}

static int stm_trace_clone(struct file *file)
{
	struct stm_trace_client *client = file->private_data;
	int fd = get_unused_fd_flags(O_CLOEXEC);
	struct file *clone;

	if (fd < 0)
		return fd;
	clone = stm_trace_open_again(client->stm, file->f_flags & O_ACCMODE);
	if (IS_ERR(clone)) {
		put_unused_fd(fd);
		return PTR_ERR(clone);
	}
	fd_install(fd, clone);
	return fd;
}

static int stm_trace_register(struct stm_trace_client *client, struct stm_trace_register *request)
{
	struct stm_trace_sites *sites;
	int id;

	if (request->version != STM_TRACE_RECORD_VERSION)
		return -EPROTO;
	if (request->size > STM_TRACE_MAX_SITE_BYTES)
		return -E2BIG;
	if (!request->count || request->count > request->size / (STM_TRACE_SITE_ENTRY_HEAD + 2))
		return -EINVAL;

	sites = kvmalloc(sizeof(*sites) + request->size, GFP_KERNEL | __GFP_NOWARN);
	if (!sites)
		return -ENOMEM;
	*sites = (struct stm_trace_sites){
		.count = request->count,
		.long_size = request->long_size,
		.long_double_size = request->long_double_size,
	};
	if (copy_from_user(sites + 1, u64_to_user_ptr(request->entries), request->size)) {
		kvfree(sites);
		return -EFAULT;
	}
	id = stm_trace_dictionary_add(client, sites, sizeof(*sites) + request->size);
	if (id < 0)
		return id;
	request->first_id = id;
	return 0;
}

/* Matching reads until it finds an empty pattern. */
static bool stm_trace_patterns_end(const char *patterns, size_t size)
{
	return !patterns[size - 1] && !patterns[size - 2];
}

static int stm_trace_check_start(struct stm_trace_start *options)
{
	unsigned int i;

	if (options->flags &
	    ~(STM_TRACE_START_READ_METADATA | STM_TRACE_START_HELD | STM_TRACE_START_FORCE_LOSSY))
		return -EINVAL;
	if (options->pid_count > STM_TRACE_MAX_SELECTED ||
	    !stm_trace_patterns_end(options->process_patterns, sizeof(options->process_patterns)) ||
	    !stm_trace_patterns_end(options->site_patterns, sizeof(options->site_patterns)))
		return -E2BIG;

	/* From the caller's PID namespace to the one that recordings use. */
	for (i = 0; i < options->pid_count; i++) {
		rcu_read_lock();
		options->pids[i] = pid_nr(find_vpid(options->pids[i]));
		rcu_read_unlock();
		if (!options->pids[i])
			return -ESRCH;
	}
	return 0;
}

static int stm_trace_start_from_user(struct stm_trace_client *client, const void __user *user)
{
	struct stm_trace_start *options = memdup_user(user, sizeof(*options));
	int error;

	if (IS_ERR(options))
		return PTR_ERR(options);
	error = stm_trace_check_start(options) ?: stm_trace_start(client->stm, options, client);
	kfree(options);
	return error;
}

static int stm_trace_command_source(struct stm_trace_device *stm,
				    struct stm_trace_source_command *request)
{
	void __user *user = u64_to_user_ptr(request->data);
	void *data;
	int error;

	memset(request->message, 0, sizeof(request->message));
	if (stm->index)
		return -EOPNOTSUPP;
	if (request->size > STM_TRACE_MAX_SOURCE_CONFIG)
		return -E2BIG;
	error = stm_trace_check_channel(stm, request->name, 0);
	if (error)
		return error;
	data = vmemdup_user(user, request->size);
	if (IS_ERR(data))
		return PTR_ERR(data);

	error = stm_trace_source_command(request->name, request->command, data, request->size,
					 request->message);
	if (copy_to_user(user, data, request->size))
		error = -EFAULT;
	kvfree(data);
	return error;
}

static int stm_trace_dispatch(struct file *file, unsigned int command,
			      union stm_trace_argument *argument)
{
	struct stm_trace_client *client = file->private_data;
	struct stm_trace_device *stm = client->stm;
	int fd;

	switch (command) {
	case STM_TRACE_IOC_INFO:
		stm_trace_query(stm, &argument->info);
		argument->info.cookie = client->cookie;
		return 0;
	case STM_TRACE_IOC_GET_CONFIG:
		return stm_trace_read_config(stm, &argument->config);
	case STM_TRACE_IOC_ALLOC:
		return stm_trace_slot_alloc(client, &argument->alloc);
	case STM_TRACE_IOC_FREE:
		return stm_trace_slot_free(client, &argument->slot);
	case STM_TRACE_IOC_ATTACH:
		return stm_trace_slot_attach(client, &argument->slot);
	case STM_TRACE_IOC_REGISTER:
		return stm_trace_register(client, &argument->sites);
	case STM_TRACE_IOC_CLONE:
		fd = stm_trace_clone(file);
		/* A forked child asks at its first event, and without a file it has no channel. */
		if (fd < 0)
			stm_trace_refuse_thread(stm);
		return fd;
	case STM_TRACE_IOC_NAME_CONSOLE:
		return stm_trace_console_name(client, &argument->name);
	case STM_TRACE_IOC_TRIGGER:
		stm_trace_trigger_on(stm);
		return 0;
	case STM_TRACE_IOC_SET_CONFIG:
		return stm_trace_configure(stm, &argument->config);
	case STM_TRACE_IOC_STOP:
		return stm_trace_stop(stm, client);
	case STM_TRACE_IOC_METADATA:
		return stm_trace_read_metadata(stm, &argument->metadata);
	case STM_TRACE_IOC_OVERFLOW:
		return stm_trace_overflow_report(stm, &argument->overflow);
	case STM_TRACE_IOC_SYNC:
		return stm_trace_sync(stm);
	case STM_TRACE_IOC_SOURCE:
		return stm_trace_command_source(stm, &argument->source);
	default:
		return -ENOTTY;
	}
}

static long stm_trace_ioctl(struct file *file, unsigned int command, unsigned long address)
{
	void __user *user = (void __user *)address;
	size_t size = _IOC_SIZE(command);
	union stm_trace_argument argument;
	int result;

	if (_IOC_TYPE(command) != STM_TRACE_IOC || _IOC_NR(command) > _IOC_NR(STM_TRACE_IOC_SOURCE))
		return -ENOTTY;
	if (_IOC_NR(command) >= _IOC_NR(STM_TRACE_IOC_SET_CONFIG) && !capable(CAP_SYS_ADMIN))
		return -EPERM;
	/* Whatever can write to the trace needs a file that was opened for writing. */
	if (_IOC_NR(command) >= _IOC_NR(STM_TRACE_IOC_ALLOC) &&
	    _IOC_NR(command) < _IOC_NR(STM_TRACE_IOC_SET_CONFIG) && !(file->f_mode & FMODE_WRITE))
		return -EACCES;
	if (command == STM_TRACE_IOC_START)
		return stm_trace_start_from_user(file->private_data, user);
	if (size > sizeof(argument))
		return -ENOTTY;

	memset(&argument, 0, size);
	if (_IOC_DIR(command) & _IOC_WRITE && copy_from_user(&argument, user, size))
		return -EFAULT;
	result = stm_trace_dispatch(file, command, &argument);

	/* These two say more about a failure in their argument. */
	if (result < 0 && command != STM_TRACE_IOC_SET_CONFIG && command != STM_TRACE_IOC_SOURCE)
		return result;
	if (_IOC_DIR(command) & _IOC_READ && copy_to_user(user, &argument, size))
		return -EFAULT;
	return result;
}

const struct file_operations stm_trace_fops = {
	.owner = THIS_MODULE,
	.open = stm_trace_open,
	.release = stm_trace_release,
	.write = stm_trace_console_write,
	.write_iter = stm_trace_console_write_iter,
	.splice_write = iter_file_splice_write,
	.poll = stm_trace_poll,
	.mmap = stm_trace_mmap,
	.unlocked_ioctl = stm_trace_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};
