// SPDX-License-Identifier: GPL-2.0
/*
 * Starting and stopping. There are three levels, each inside the one before:
 *
 *   connected  the STM is powered and has a way out; Linux's stm class may write
 *   recording  owners, site IDs and the journal count
 *   live       our writers' ports point at the hardware
 *
 * A system suspend keeps the first two and drops the third.
 */
#include <linux/cpu.h>
#include <linux/pm_runtime.h>
#include <linux/random.h>

#include "client.h"

/*
 * Static keys need the hotplug lock. It must not nest inside the device's, which
 * mmap() takes under mmap_lock.
 */
static void stm_trace_lock_for_keys(struct stm_trace_device *stm)
{
	cpus_read_lock();
	mutex_lock(&stm->lock);
}

static void stm_trace_unlock_for_keys(struct stm_trace_device *stm)
{
	mutex_unlock(&stm->lock);
	cpus_read_unlock();
}

static void stm_trace_go_live(struct stm_trace_device *stm, enum stm_trace_phase phase)
{
	WRITE_ONCE(stm->live, stm->hw);
	stm_trace_beacon_start(stm, phase);
	if (phase == STM_TRACE_PHASE_START) {
		stm_trace_note_hw_events(stm);
		stm_trace_dictionary_begin(stm);
	}
	stm_trace_kernel_channels_announce(stm);

	if (!stm->index)
		static_branch_enable_cpuslocked(&stm_trace_key);
	/* A writer that sees this sees the options. */
	smp_store_release(&stm->writable, true);
	/* Call sites are patched one by one; this makes them all begin at once. */
	stm_trace_kernel_channels_point(stm, stm->hw);
	stm_trace_clients_invite(stm);
}

static void stm_trace_go_quiet(struct stm_trace_device *stm, enum stm_trace_phase phase)
{
	stm_trace_clients_dismiss(stm, phase == STM_TRACE_PHASE_STOP);
	stm_trace_kernel_channels_point(stm, NULL);
	synchronize_rcu_expedited();
	WRITE_ONCE(stm->writable, false);
	if (!stm->index)
		static_branch_disable_cpuslocked(&stm_trace_key);

	stm_trace_beacon_stop(stm, phase);
	WRITE_ONCE(stm->live, NULL);
	synchronize_rcu_expedited();
}

static void stm_trace_begin_recording(struct stm_trace_device *stm,
				      const struct stm_trace_start *options)
{
	/* Random at first, so that a probe's dump can span a reboot. 31 bits, and never 0. */
	u32 id = stm->recording_id ?: get_random_u32();

	if (options)
		stm->options = *options;
	else
		memset(&stm->options, 0, sizeof(stm->options));
	stm->recording_id = id % S32_MAX + 1;
	stm->recording = true;
	stm->was_lossy = stm->config.mode == STM_TRACE_MODE_LOSSY;
	stm->last_owner = 0;
	stm->last_loss = 0;
	WRITE_ONCE(stm->triggered, false);
	stm_trace_journal_clear(&stm->journal);
	stm_trace_overflow_begin(stm);
	if (!stm->index) {
		stm_trace_writers_prepare(stm);
		stm_trace_log_begin();
	}
	stm_trace_go_live(stm, STM_TRACE_PHASE_START);
}

static void stm_trace_end_recording(struct stm_trace_device *stm)
{
	stm_trace_sources_stop_and_lock(stm);
	stm_trace_lock_for_keys(stm);
	if (stm->live)
		stm_trace_go_quiet(stm, STM_TRACE_PHASE_STOP);
	else if (stm->recording)
		stm_trace_clients_dismiss(stm, true);
	if (stm->recording) {
		stm_trace_kernel_sites_forget(stm);
		stm_trace_dictionary_end(stm);
	}
	stm->recording = false;
	stm->holder = NULL;
	stm_trace_unlock_for_keys(stm);
	stm_trace_sources_unlock();
}

static int stm_trace_enable_hw(struct stm_trace_device *stm)
{
	int error = stm->hw->ops->enable(stm->hw, &stm->config, stm->forced_lossy);

	if (!error)
		WRITE_ONCE(stm->powered, stm->hw);
	return error;
}

static void stm_trace_disable_hw(struct stm_trace_device *stm)
{
	if (!stm->powered)
		return;
	WRITE_ONCE(stm->powered, NULL);
	synchronize_rcu_expedited();
	/* The function tracer also writes from idle, where RCU does not look. */
	kick_all_cpus_sync();
	stm->hw->ops->disable(stm->hw);
}

/*
 * STMs share the trace bus, so a sink that software drains for one could stall
 * the stores of another, on the very CPUs that should drain it.
 */
static bool stm_trace_could_hang(const struct stm_trace_device *stm)
{
	unsigned int i;

	for (i = 0; i < STM_TRACE_MAX_DEVICES && stm_trace_device(i); i++)
		if (READ_ONCE(stm_trace_device(i)->forced_lossy))
			return !stm->forced_lossy;
	return false;
}

int stm_trace_connected(struct stm_trace_hw *hw)
{
	struct stm_trace_device *stm = hw->stm;
	int error;

	if (!stm)
		return -ENODEV;

	stm_trace_lock_for_keys(stm);
	if (stm->leaving || !stm->hw)
		error = -ENODEV;
	else
		error = stm_trace_could_hang(stm) ? -EDEADLK : stm_trace_enable_hw(stm);
	stm->connected = !error;
	if (!error && !stm->connecting)
		stm_trace_begin_recording(stm, NULL);
	stm_trace_unlock_for_keys(stm);
	return error;
}

void stm_trace_disconnected(struct stm_trace_hw *hw)
{
	struct stm_trace_device *stm = hw->stm;

	/* First, so that no start slips in after the recording has ended. */
	mutex_lock(&stm->lock);
	stm->connected = false;
	stm->holds_connection = false;
	mutex_unlock(&stm->lock);

	stm_trace_end_recording(stm);

	mutex_lock(&stm->lock);
	stm_trace_disable_hw(stm);
	WRITE_ONCE(stm->forced_lossy, false);
	mutex_unlock(&stm->lock);
}

static int stm_trace_prepare_start(struct stm_trace_device *stm, bool force_lossy)
{
	if (!stm->hw || stm->leaving)
		return -ENODEV;
	if (stm->recording || stm->suspended)
		return -EBUSY;
	stm->connecting = true;
	/* Before connecting: a sink that software drains asks as the path opens. */
	if (force_lossy)
		WRITE_ONCE(stm->forced_lossy, true);
	return 0;
}

static int stm_trace_finish_start(struct stm_trace_device *stm,
				  const struct stm_trace_start *options,
				  struct stm_trace_client *client)
{
	int error;

	/* Somebody closed the path through sysfs meanwhile. */
	if (!stm->connected)
		return -ENOLINK;
	stm->holds_connection = true;

	/* Again, in case the stm class had it running. */
	error = stm_trace_enable_hw(stm);
	if (error)
		return error;
	stm_trace_begin_recording(stm, options);
	if (options->flags & STM_TRACE_START_HELD) {
		stm->holder = client;
		stm->holder_pid = task_tgid_nr(current);
		get_task_comm(stm->holder_comm, current);
	}
	return 0;
}

static void stm_trace_end_and_disconnect(struct stm_trace_device *stm)
{
	bool held;

	lockdep_assert_held(&stm->control);
	stm_trace_end_recording(stm);

	mutex_lock(&stm->lock);
	held = stm->holds_connection;
	stm->holds_connection = false;
	mutex_unlock(&stm->lock);
	if (held)
		stm->hw->ops->disconnect(stm->hw);
}

int stm_trace_start(struct stm_trace_device *stm, const struct stm_trace_start *options,
		    struct stm_trace_client *client)
{
	int error;

	mutex_lock(&stm->control);
	mutex_lock(&stm->lock);
	error = stm_trace_prepare_start(stm, options->flags & STM_TRACE_START_FORCE_LOSSY);
	mutex_unlock(&stm->lock);
	if (error)
		goto unlock;

	error = stm->hw->ops->connect(stm->hw);

	stm_trace_lock_for_keys(stm);
	stm->connecting = false;
	if (!error)
		error = stm_trace_finish_start(stm, options, client);
	if (!stm->connected)
		WRITE_ONCE(stm->forced_lossy, false);
	stm_trace_unlock_for_keys(stm);
	if (error)
		stm_trace_end_and_disconnect(stm);
unlock:
	mutex_unlock(&stm->control);
	return error;
}

int stm_trace_stop(struct stm_trace_device *stm, struct stm_trace_client *client)
{
	struct stm_trace_client *holder;
	int error = 0;

	mutex_lock(&stm->control);
	holder = READ_ONCE(stm->holder);
	if (holder && holder != client)
		error = -EBUSY;
	else
		stm_trace_end_and_disconnect(stm);
	mutex_unlock(&stm->control);
	return error;
}

void stm_trace_holder_gone(struct stm_trace_device *stm, struct stm_trace_client *client)
{
	if (READ_ONCE(stm->holder) != client)
		return;
	mutex_lock(&stm->control);
	if (READ_ONCE(stm->holder) == client)
		stm_trace_end_and_disconnect(stm);
	mutex_unlock(&stm->control);
}

void stm_trace_quiesce(struct stm_trace_hw *hw)
{
	struct stm_trace_device *stm = hw->stm;

	mutex_lock(&stm->control);
	mutex_lock(&stm->lock);
	stm->leaving = true;
	mutex_unlock(&stm->lock);
	stm_trace_end_and_disconnect(stm);
	mutex_unlock(&stm->control);
}

static int stm_trace_wake(struct stm_trace_device *stm)
{
	int error = 0;

	stm_trace_lock_for_keys(stm);
	stm->suspended = false;
	if (stm->connected)
		error = stm_trace_enable_hw(stm);
	if (!error && stm->recording)
		stm_trace_go_live(stm, STM_TRACE_PHASE_RESUME);
	stm_trace_unlock_for_keys(stm);
	return error;
}

int stm_trace_suspend(struct device *dev)
{
	struct stm_trace_hw *hw = dev_get_drvdata(dev);
	struct stm_trace_device *stm = hw->stm;
	int error;

	stm_trace_lock_for_keys(stm);
	stm->suspended = true;
	if (stm->live)
		stm_trace_go_quiet(stm, STM_TRACE_PHASE_SUSPEND);
	stm_trace_disable_hw(stm);
	stm_trace_unlock_for_keys(stm);

	error = pm_runtime_force_suspend(dev);
	if (error)
		stm_trace_wake(stm);
	return error;
}

int stm_trace_resume(struct device *dev)
{
	struct stm_trace_hw *hw = dev_get_drvdata(dev);

	return pm_runtime_force_resume(dev) ?: stm_trace_wake(hw->stm);
}

int stm_trace_enable(void)
{
	static const struct stm_trace_start everything;
	struct stm_trace_device *stm = stm_trace_device(0);

	return stm ? stm_trace_start(stm, &everything, NULL) : -ENODEV;
}
EXPORT_SYMBOL_GPL(stm_trace_enable);

int stm_trace_disable(void)
{
	struct stm_trace_device *stm = stm_trace_device(0);

	return stm ? stm_trace_stop(stm, NULL) : -ENODEV;
}
EXPORT_SYMBOL_GPL(stm_trace_disable);
