// SPDX-License-Identifier: GPL-2.0
/*
 * The slots of user processes, and the channels that back them while recording.
 *
 * Channels are handed out by the page, so that a process can reach only its own.
 * Where the whole window is one page that protects nothing, so each slot gets a
 * channel alone and keeps it: a late store must not land on another's channel.
 */
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "client.h"

#include <stm_trace/select.h>

#define stm_trace_for_each_slot_of(space, stm, page, index, slot)                          \
	xa_for_each_range(&(space)->slots, index, slot, (page) * (stm)->channels_per_page, \
			  ((page) + 1) * (stm)->channels_per_page - 1)

static void stm_trace_set_state(u8 *state, u8 value)
{
	WRITE_ONCE(*state, value);
}

static u8 stm_trace_idle_state(const struct stm_trace_device *stm)
{
	return stm->writable ? STM_TRACE_STATE_ATTACH : 0;
}

static void stm_trace_set_all_states(struct stm_trace_space *space, u8 value)
{
	unsigned int index;

	for_each_set_bit(index, space->used, STM_TRACE_MAX_SLOTS)
		stm_trace_set_state(&space->status->slot[index], value);
	stm_trace_set_state(&space->status->process, value);
	stm_trace_set_state(&space->status->refused, value);
}

/* Threads often get their names after their first event. */
static void stm_trace_refresh_name(struct stm_trace_device *stm, struct stm_trace_user_slot *slot)
{
	struct stm_trace_owner *owner = &slot->tenant.owner;
	char comm[TASK_COMM_LEN];

	if (!slot->thread || READ_ONCE(slot->thread->self_exec_id) != slot->exec_id)
		return;
	get_task_comm(comm, slot->thread);
	if (!strcmp(comm, owner->name))
		return;
	strscpy_pad(owner->name, comm, sizeof(owner->name));
	if (owner->tid == owner->pid)
		strscpy_pad(owner->process, comm, sizeof(owner->process));
	if (slot->tenant.recording == stm->recording_id)
		stm_trace_note(stm, STM_TRACE_OWNER, owner, sizeof(*owner));
}

static void stm_trace_slot_enter(struct stm_trace_client *client, unsigned int index,
				 struct stm_trace_user_slot *slot)
{
	struct stm_trace_device *stm = client->stm;
	const struct stm_trace_page *page = &client->space->pages[index / stm->channels_per_page];

	stm_trace_refresh_name(stm, slot);
	slot->tenant.owner.channel = page->channel + index % stm->channels_per_page;
	stm_trace_tenant_enter(stm, &slot->tenant);
}

void stm_trace_release_channels(struct stm_trace_device *stm, unsigned int first,
				unsigned int count)
{
	struct stm_trace_user_slot *slot;
	struct stm_trace_client *client;
	unsigned long index;

	stm_trace_map_release(&stm->map, first, count);
	if (!stm->starved)
		return;

	/* Those who were refused may try again. */
	stm->starved = false;
	list_for_each_entry(client, &stm->clients, list) {
		xa_for_each(&client->space->slots, index, slot) {
			if (slot->starved)
				stm_trace_set_state(&client->space->status->slot[index],
						    stm_trace_idle_state(stm));
			slot->starved = false;
		}
	}
}

static void stm_trace_page_release(struct stm_trace_client *client, struct stm_trace_page *page)
{
	unsigned int channel = page->channel;

	if (channel == STM_TRACE_NO_CHANNEL)
		return;
	page->channel = STM_TRACE_NO_CHANNEL;
	client->space->bound_pages--;
	stm_trace_release_channels(client->stm, channel, client->stm->channels_per_page);
}

static void stm_trace_slot_release(struct stm_trace_client *client, unsigned int index)
{
	struct stm_trace_device *stm = client->stm;
	struct stm_trace_space *space = client->space;
	struct stm_trace_user_slot *slot = xa_erase(&space->slots, index);
	unsigned int page = index / stm->channels_per_page;

	stm_trace_set_state(&space->status->slot[index], 0);
	__clear_bit(index, space->used);
	/* A thread that found no slot may try again. */
	stm_trace_set_state(&space->status->refused, stm_trace_idle_state(stm));
	if (!--space->pages[page].slots)
		stm_trace_map_page(client, page, false);

	stm_trace_refresh_name(stm, slot);
	stm_trace_tenant_leave(stm, &slot->tenant);
	if (!space->pages[page].slots)
		stm_trace_page_release(client, &space->pages[page]);
	if (slot->thread)
		put_task_struct(slot->thread);
	kfree(slot);
}

/* Frees the slots of threads that have ended, or all if only a child keeps the file open. */
static void stm_trace_reclaim(struct stm_trace_client *client)
{
	bool process_gone = !atomic_read(&client->space->mm->mm_users);
	struct stm_trace_user_slot *slot;
	unsigned long index;

	xa_for_each(&client->space->slots, index, slot)
		if (process_gone || (slot->thread && READ_ONCE(slot->thread->flags) & PF_EXITING))
			stm_trace_slot_release(client, index);
}

void stm_trace_reclaim_all(struct stm_trace_device *stm)
{
	struct stm_trace_client *client;

	list_for_each_entry(client, &stm->clients, list)
		stm_trace_reclaim(client);
}

int stm_trace_claim_channels(struct stm_trace_device *stm, unsigned int count)
{
	int first = stm_trace_map_claim(&stm->map, count);

	if (first >= 0)
		return first;
	stm_trace_reclaim_all(stm);
	return stm_trace_map_claim(&stm->map, count);
}

/* One unprivileged user may hold three quarters of the channels. */
static bool stm_trace_within_share(const struct stm_trace_client *client)
{
	const struct stm_trace_device *stm = client->stm;
	const struct stm_trace_client *other;
	unsigned int pages = 0;

	if (client->privileged)
		return true;
	list_for_each_entry(other, &stm->clients, list)
		if (uid_eq(other->uid, client->uid))
			pages += other->space->bound_pages;
	return pages * stm->channels_per_page < (stm->map.size - stm->first_channel) * 3 / 4;
}

/* Every slot on the page is announced, since a store from before a stop may be on its way. */
static int stm_trace_page_bind(struct stm_trace_client *client, unsigned int number)
{
	struct stm_trace_device *stm = client->stm;
	struct stm_trace_page *page = &client->space->pages[number];
	struct stm_trace_user_slot *slot;
	unsigned long index;
	int channel;

	if (page->channel == STM_TRACE_NO_CHANNEL) {
		if (!stm_trace_within_share(client))
			stm_trace_reclaim_all(stm);
		if (!stm_trace_within_share(client))
			return -ENOSPC;
		channel = stm_trace_claim_channels(stm, stm->channels_per_page);
		if (channel < 0)
			return channel;
		page->channel = channel;
		client->space->bound_pages++;
	}
	if (!page->slots) {
		stm_trace_page_release(client, page);
		return -ENOENT;
	}
	stm_trace_for_each_slot_of(client->space, stm, number, index, slot)
		stm_trace_slot_enter(client, index, slot);
	stm_trace_map_page(client, number, true);
	return 0;
}

bool stm_trace_matches_selection(const struct stm_trace_start *options)
{
	const struct task_struct *task;
	bool selected = false;
	unsigned int i;

	rcu_read_lock();
	for (task = current; task->pid && !selected; task = rcu_dereference(task->real_parent))
		for (i = 0; i < options->pid_count; i++)
			selected |= options->pids[i] == task->tgid;
	selected = selected || stm_trace_match(options->process_patterns, current->comm) ||
		   stm_trace_match(options->process_patterns, current->group_leader->comm);
	rcu_read_unlock();
	return selected;
}

static void stm_trace_note_refusal(struct stm_trace_device *stm, const char *name)
{
	struct stm_trace_loss loss = {
		.cause = STM_TRACE_LOSS_NO_CHANNEL,
		.pid = current->tgid,
		.tid = current->pid,
	};

	strscpy_pad(loss.name, name, sizeof(loss.name));
	stm_trace_note_loss(stm, &loss);
}

static void stm_trace_note_thread_refusal(struct stm_trace_device *stm)
{
	if (stm_trace_is_selected(stm))
		stm_trace_note_refusal(stm, current->comm);
}

void stm_trace_refuse_thread(struct stm_trace_device *stm)
{
	mutex_lock(&stm->lock);
	stm_trace_note_thread_refusal(stm);
	mutex_unlock(&stm->lock);
}

/* The lowest free slot. Dead threads are looked for only before a new page is begun. */
static int stm_trace_slot_find(struct stm_trace_client *client)
{
	const struct stm_trace_device *stm = client->stm;
	struct stm_trace_space *space = client->space;
	unsigned int limit = stm->client_pages * stm->channels_per_page;
	unsigned int index = find_first_zero_bit(space->used, limit);

	if (index == limit || !space->pages[index / stm->channels_per_page].slots) {
		stm_trace_reclaim(client);
		index = find_first_zero_bit(space->used, limit);
	}
	return index < limit ? index : -ENOSPC;
}

static void stm_trace_slot_describe(struct stm_trace_user_slot *slot,
				    const struct stm_trace_alloc *request)
{
	struct stm_trace_owner *owner = &slot->tenant.owner;
	char comm[TASK_COMM_LEN];

	get_task_comm(comm, current->group_leader);
	strscpy_pad(owner->process, comm, sizeof(owner->process));
	owner->channel = STM_TRACE_NO_CHANNEL;
	owner->pid = current->tgid;
	if (request->flags == STM_TRACE_ALLOC_THREAD) {
		owner->kind = STM_TRACE_OWNER_THREAD;
		/* A vfork() child runs on its parent's thread-local storage, and ends first. */
		rcu_read_lock();
		slot->thread = get_task_struct(
			current->vfork_done ? rcu_dereference(current->real_parent) : current);
		rcu_read_unlock();
		slot->exec_id = slot->thread->self_exec_id;
		owner->pid = slot->thread->tgid;
		owner->tid = slot->thread->pid;
	} else {
		owner->kind = STM_TRACE_OWNER_PROCESS;
		owner->flags = request->flags;
		strscpy_pad(owner->name, request->name, sizeof(owner->name));
	}
}

static int stm_trace_slot_add(struct stm_trace_client *client, struct stm_trace_alloc *request)
{
	struct stm_trace_device *stm = client->stm;
	struct stm_trace_space *space = client->space;
	struct stm_trace_user_slot *slot;
	struct stm_trace_page *page;
	int index = stm_trace_slot_find(client);

	if (index < 0)
		return index;
	slot = kzalloc(sizeof(*slot), GFP_KERNEL_ACCOUNT);
	if (!slot || xa_insert(&space->slots, index, slot, GFP_KERNEL)) {
		kfree(slot);
		return -ENOMEM;
	}
	stm_trace_slot_describe(slot, request);
	stm_trace_refresh_name(stm, slot);
	__set_bit(index, space->used);
	page = &space->pages[index / stm->channels_per_page];
	page->slots++;
	if (page->live)
		stm_trace_slot_enter(client, index, slot);
	stm_trace_set_state(&space->status->slot[index], stm_trace_idle_state(stm));
	request->slot = index;
	return 0;
}

static int stm_trace_check_caller(struct stm_trace_client *client, u64 cookie)
{
	return cookie == client->cookie ? PTR_ERR_OR_ZERO(stm_trace_space_get(client)) : -EBADF;
}

int stm_trace_slot_alloc(struct stm_trace_client *client, struct stm_trace_alloc *request)
{
	struct stm_trace_device *stm = client->stm;
	bool for_thread = request->flags == STM_TRACE_ALLOC_THREAD;
	int error = stm_trace_check_caller(client, request->cookie);

	if (!error && !for_thread)
		error = stm_trace_check_channel(stm, request->name, request->flags);
	if (error)
		return error;

	mutex_lock(&stm->lock);
	error = stm_trace_slot_add(client, request);
	if (error && for_thread) {
		stm_trace_note_thread_refusal(stm);
		stm_trace_set_state(&client->space->status->refused, 0);
	}
	mutex_unlock(&stm->lock);
	return error;
}

int stm_trace_slot_free(struct stm_trace_client *client, const struct stm_trace_slot *request)
{
	int error = stm_trace_check_caller(client, request->cookie);

	if (error)
		return error;
	mutex_lock(&client->stm->lock);
	if (xa_load(&client->space->slots, request->slot))
		stm_trace_slot_release(client, request->slot);
	else
		error = -ENOENT;
	mutex_unlock(&client->stm->lock);
	return error;
}

static void stm_trace_slot_ready(struct stm_trace_client *client, struct stm_trace_user_slot *slot,
				 struct stm_trace_slot *request)
{
	const struct stm_trace_device *stm = client->stm;
	const struct stm_trace_owner *owner = &slot->tenant.owner;
	u32 base = request->slot / stm->channels_per_page * PAGE_SIZE +
		   offset_in_page(owner->channel * 2 * stm->hw->layout->port_size);

	stm_trace_port_offsets(stm, stm->hw, owner->flags, request);
	request->data += base;
	request->mark += base;
	request->value += base;
	request->value_nots += base;
	request->channel = owner->channel;
	stm_trace_set_state(
		&client->space->status->slot[request->slot],
		STM_TRACE_STATE_READY | (stm->wide ? STM_TRACE_STATE_WIDE : 0) |
			(stm->options.site_patterns[0] ? 0 : STM_TRACE_STATE_ALL_SITES));
}

static int stm_trace_slot_bind(struct stm_trace_client *client, struct stm_trace_slot *request)
{
	struct stm_trace_device *stm = client->stm;
	struct stm_trace_user_slot *slot = xa_load(&client->space->slots, request->slot);
	unsigned int page = request->slot / stm->channels_per_page;
	int error = 0;

	if (!slot)
		return -ENOENT;
	stm_trace_set_state(&client->space->status->slot[request->slot], 0);
	if (!stm->writable || !stm_trace_is_selected(stm))
		return -EAGAIN;

	if (!client->space->pages[page].live)
		error = stm_trace_page_bind(client, page);
	/* Looking for a channel reclaims the slots of dead threads, which this might be. */
	slot = xa_load(&client->space->slots, request->slot);
	if (!slot)
		return -ENOENT;
	if (error) {
		stm_trace_refresh_name(stm, slot);
		if (slot->refused_in != stm->recording_id)
			stm_trace_note_refusal(stm, slot->tenant.owner.name);
		slot->refused_in = stm->recording_id;
		slot->starved = true;
		stm->starved = true;
		return -ENOSPC;
	}
	stm_trace_slot_ready(client, slot, request);
	return 0;
}

int stm_trace_slot_attach(struct stm_trace_client *client, struct stm_trace_slot *request)
{
	int error = stm_trace_check_caller(client, request->cookie);

	if (error)
		return error;
	mutex_lock(&client->stm->lock);
	error = stm_trace_slot_bind(client, request);
	mutex_unlock(&client->stm->lock);
	return error;
}

void stm_trace_slots_close(struct stm_trace_client *client)
{
	unsigned int index;

	if (!client->space)
		return;
	mutex_lock(&client->stm->lock);
	for_each_set_bit(index, client->space->used, STM_TRACE_MAX_SLOTS)
		stm_trace_slot_release(client, index);
	list_del(&client->list);
	mutex_unlock(&client->stm->lock);
	stm_trace_space_free(client->space);
}

/* Each slot attaches at its next event: a recording has begun, or its addresses have changed. */
void stm_trace_client_invite(struct stm_trace_client *client)
{
	const struct stm_trace_device *stm = client->stm;
	struct stm_trace_status_page *status = client->space->status;

	if (status->recording != stm->recording_id) {
		memcpy(status->site_patterns, stm->options.site_patterns,
		       sizeof(status->site_patterns));
		WRITE_ONCE(status->recording, stm->recording_id);
	}
	stm_trace_map_window(client, true);
	stm_trace_set_all_states(client->space, STM_TRACE_STATE_ATTACH);
}

void stm_trace_clients_invite(struct stm_trace_device *stm)
{
	struct stm_trace_client *client;

	stm_trace_reclaim_all(stm);
	list_for_each_entry(client, &stm->clients, list)
		stm_trace_client_invite(client);
}

static void stm_trace_client_dismiss(struct stm_trace_client *client, bool release)
{
	struct stm_trace_device *stm = client->stm;
	struct stm_trace_space *space = client->space;
	struct stm_trace_user_slot *slot;
	unsigned long index;

	stm_trace_map_window(client, false);
	xa_for_each(&space->slots, index, slot) {
		unsigned int page = index / stm->channels_per_page;

		stm_trace_map_page(client, page, false);
		stm_trace_refresh_name(stm, slot);
		slot->starved = false;
		if (release && !stm->shared_page)
			stm_trace_page_release(client, &space->pages[page]);
	}
}

/* Takes the hardware away from every process and, with @release, the channels too. */
void stm_trace_clients_dismiss(struct stm_trace_device *stm, bool release)
{
	struct stm_trace_client *client;

	/* First for all, so that most records under way end before their pages go. */
	stm->starved = false;
	list_for_each_entry(client, &stm->clients, list)
		stm_trace_set_all_states(client->space, 0);
	list_for_each_entry(client, &stm->clients, list)
		stm_trace_client_dismiss(client, release);
}
