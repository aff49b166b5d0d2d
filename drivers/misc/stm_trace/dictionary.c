// SPDX-License-Identifier: GPL-2.0
/*
 * The call sites of user programs. A table is one executable's or library's
 * sites; equal tables share their IDs, so a program that is run again and again
 * costs its memory once. A table that nobody uses stays while any device is
 * recording, because its IDs must not mean two things in one recording.
 */
#include <linux/cred.h>
#include <linux/slab.h>

#include "client.h"

#define STM_TRACE_DICTIONARY_LIMIT SZ_16M
/* What a table counts for beyond its bytes. It also bounds the length of the list. */
#define STM_TRACE_TABLE_COST 512
/* Of the memory and of the IDs, one unprivileged user may take a quarter. */
#define STM_TRACE_USER_SHARE 4

struct stm_trace_table {
	struct list_head list; /* by ID */
	struct stm_trace_sites *sites; /* and the entries after it */
	u32 size;
	unsigned int users;
	unsigned long noted; /* bit N: it is in device N's journal */
	kuid_t uid;
};

static DEFINE_MUTEX(stm_trace_dictionary_lock);
static LIST_HEAD(stm_trace_tables);
static unsigned long stm_trace_recording_devices;

static bool stm_trace_table_equals(const struct stm_trace_table *table,
				   const struct stm_trace_sites *sites, u32 size)
{
	const size_t skip = offsetofend(struct stm_trace_sites, first_id);

	return table->size == size &&
	       !memcmp((const u8 *)table->sites + skip, (const u8 *)sites + skip, size - skip);
}

static bool stm_trace_dictionary_has_room(const struct stm_trace_client *client, u32 size,
					  u32 count)
{
	size_t total = size + STM_TRACE_TABLE_COST, own = total, own_ids = count;
	struct stm_trace_table *table;

	list_for_each_entry(table, &stm_trace_tables, list) {
		total += table->size + STM_TRACE_TABLE_COST;
		if (uid_eq(table->uid, client->uid)) {
			own += table->size + STM_TRACE_TABLE_COST;
			own_ids += table->sites->count;
		}
	}
	if (!client->privileged && (own > STM_TRACE_DICTIONARY_LIMIT / STM_TRACE_USER_SHARE ||
				    own_ids > STM_TRACE_SITE_UNKNOWN / STM_TRACE_USER_SHARE))
		return false;
	return total <= STM_TRACE_DICTIONARY_LIMIT;
}

/* Takes over @sites if it returns a table that holds them. */
static struct stm_trace_table *stm_trace_table_get(const struct stm_trace_client *client,
						   struct stm_trace_sites *sites, u32 size)
{
	struct stm_trace_table *table, *next;
	u32 first = STM_TRACE_KERNEL_SITES;

	list_for_each_entry(table, &stm_trace_tables, list)
		if (stm_trace_table_equals(table, sites, size))
			return table;

	list_for_each_entry(next, &stm_trace_tables, list) {
		if (next->sites->first_id - first >= sites->count)
			break;
		first = next->sites->first_id + next->sites->count;
	}
	if (sites->count > STM_TRACE_SITE_UNKNOWN - first ||
	    !stm_trace_dictionary_has_room(client, size, sites->count))
		return ERR_PTR(-EDQUOT);

	table = kzalloc(sizeof(*table), GFP_KERNEL);
	if (!table)
		return ERR_PTR(-ENOMEM);
	sites->first_id = first;
	table->sites = sites;
	table->size = size;
	table->uid = client->uid;
	list_add_tail(&table->list, &next->list);
	return table;
}

static void stm_trace_table_free_if_unused(struct stm_trace_table *table)
{
	if (table->users || stm_trace_recording_devices)
		return;
	list_del(&table->list);
	kvfree(table->sites);
	kfree(table);
}

static void stm_trace_table_note(struct stm_trace_device *stm, struct stm_trace_table *table)
{
	if (stm->recording && !__test_and_set_bit(stm->index, &table->noted))
		stm_trace_note(stm, STM_TRACE_SITES, table->sites, table->size);
}

/* Takes over @sites, which is from kvmalloc(). Returns the first ID or a negative errno. */
int stm_trace_dictionary_add(struct stm_trace_client *client, struct stm_trace_sites *sites,
			     u32 size)
{
	struct stm_trace_device *stm = client->stm;
	struct stm_trace_table *table;
	int result;

	mutex_lock(&stm->lock);
	mutex_lock(&stm_trace_dictionary_lock);
	table = stm_trace_table_get(client, sites, size);
	if (IS_ERR(table)) {
		stm->tally[STM_TRACE_CAUSE_DICTIONARY].count++;
		result = PTR_ERR(table);
		goto unlock;
	}
	if (table->sites == sites)
		sites = NULL;

	result = xa_insert(&client->tables, table->sites->first_id, table, GFP_KERNEL);
	if (!result)
		table->users++;
	if (result == -ENOMEM) {
		stm_trace_table_free_if_unused(table);
	} else {
		stm_trace_table_note(stm, table);
		result = table->sites->first_id;
	}
unlock:
	mutex_unlock(&stm_trace_dictionary_lock);
	mutex_unlock(&stm->lock);
	kvfree(sites);
	return result;
}

void stm_trace_dictionary_drop(struct stm_trace_client *client)
{
	struct stm_trace_table *table;
	unsigned long id;

	mutex_lock(&stm_trace_dictionary_lock);
	xa_for_each(&client->tables, id, table) {
		table->users--;
		stm_trace_table_free_if_unused(table);
	}
	mutex_unlock(&stm_trace_dictionary_lock);
	xa_destroy(&client->tables);
}

/* Every table in use is noted: a forked child writes with IDs that it never registered. */
void stm_trace_dictionary_begin(struct stm_trace_device *stm)
{
	struct stm_trace_table *table;

	mutex_lock(&stm_trace_dictionary_lock);
	__set_bit(stm->index, &stm_trace_recording_devices);
	list_for_each_entry(table, &stm_trace_tables, list)
		if (table->users)
			stm_trace_table_note(stm, table);
	mutex_unlock(&stm_trace_dictionary_lock);
}

void stm_trace_dictionary_end(struct stm_trace_device *stm)
{
	struct stm_trace_table *table, *next;

	mutex_lock(&stm_trace_dictionary_lock);
	__clear_bit(stm->index, &stm_trace_recording_devices);
	list_for_each_entry_safe(table, next, &stm_trace_tables, list) {
		__clear_bit(stm->index, &table->noted);
		stm_trace_table_free_if_unused(table);
	}
	mutex_unlock(&stm_trace_dictionary_lock);
}
