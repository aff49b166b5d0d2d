// SPDX-License-Identifier: MIT
#include "dictionary.h"

#include <stdio.h>
#include <stdlib.h>

/* What malloc() and a place in a map add to an entry. */
#define ENTRY_OVERHEAD 48

#define COPY_NAME(to, payload, tag, member)                                      \
	snprintf(to, sizeof(to), "%.*s", (int)sizeof(((struct tag *)0)->member), \
		 (payload) + offsetof(struct tag, member))

struct tenancy {
	struct buffer owners; /* of struct owner *, oldest first */
	bool had_owner[2]; /* by owner_is_kernel() */
};

struct allocation {
	struct allocation *next;
	uint64_t bytes[];
};

void *dictionary_allocate(struct dictionary *dictionary, size_t size)
{
	struct allocation *allocation = NULL;

	if (dictionary->size + size <= DICTIONARY_MIB << 20)
		allocation = calloc(1, sizeof(*allocation) + size);
	if (!allocation) {
		dictionary->full = true;
		return NULL;
	}
	dictionary->size += size + ENTRY_OVERHEAD;
	allocation->next = dictionary->allocations;
	dictionary->allocations = allocation;
	return allocation->bytes;
}

void *dictionary_add_entry(struct dictionary *dictionary, struct map *map, uint64_t key,
			   size_t size)
{
	void *entry = dictionary_allocate(dictionary, size);

	if (entry && map_put(map, key, entry))
		return entry;
	dictionary->full = true;
	return NULL;
}

static void clear_tenancy(void *tenancy)
{
	buffer_clear(&((struct tenancy *)tenancy)->owners);
}

void dictionary_clear(struct dictionary *dictionary)
{
	for (struct writer *writer = dictionary->writers; writer; writer = writer->next)
		buffer_clear(&writer->slices);
	buffer_clear(&dictionary->sites);
	map_clear(&dictionary->owners, NULL);
	map_clear(&dictionary->tenancies, clear_tenancy);
	map_clear(&dictionary->contexts, NULL);
	map_clear(&dictionary->strangers, NULL);
	map_clear(&dictionary->hw_event_names, NULL);
	map_clear(&dictionary->losses, NULL);
	while (dictionary->allocations) {
		struct allocation *allocation = dictionary->allocations;

		dictionary->allocations = allocation->next;
		free(allocation);
	}
	*dictionary = (struct dictionary){ .last_id = dictionary->last_id };
}

static struct site **site_slot(struct dictionary *dictionary, uint32_t id)
{
	struct buffer *sites = &dictionary->sites;
	size_t size = (id + 1) * sizeof(struct site *);

	if (size > sites->size) {
		if (!buffer_reserve(sites, size - sites->size)) {
			dictionary->full = true;
			return NULL;
		}
		memset(sites->bytes + sites->size, 0, size - sites->size);
		sites->size = size;
	}
	return (struct site **)sites->bytes + id;
}

static const char *keep_string(struct dictionary *dictionary, const char *string, size_t length)
{
	char *copy = dictionary_allocate(dictionary, length + 1);

	return copy ? memcpy(copy, string, length) : NULL;
}

static struct site *new_site(struct dictionary *dictionary, const uint8_t *header,
			     const uint8_t *entry, const char *file)
{
	const char *name = (const char *)entry + STM_TRACE_SITE_ENTRY_HEAD;
	struct site *site = dictionary_allocate(dictionary, sizeof(*site) + strlen(name) + 1);

	if (!site)
		return NULL;
	site->shown = (struct stmdecode_site){ ++dictionary->last_id.site, load_le(entry + 1, 4),
					       file, memcpy(site + 1, name, strlen(name)) };
	site->kind = entry[0];
	site->kernel = LOAD_MEMBER(header, stm_trace_sites, flags) & STM_TRACE_SITES_KERNEL;
	site->packing.long_size = LOAD_MEMBER(header, stm_trace_sites, long_size) == 4 ? 4 : 8;
	site->packing.long_double_size =
		LOAD_MEMBER(header, stm_trace_sites, long_double_size) == 16 ? 16 : 8;
	return site;
}

void dictionary_add_sites(struct dictionary *dictionary, const uint8_t *payload, size_t size,
			  bool correct __maybe_unused)
{
	const uint8_t *entry = payload + sizeof(struct stm_trace_sites), *end = payload + size;
	uint32_t id = LOAD_MEMBER(payload, stm_trace_sites, first_id);
	uint32_t count = LOAD_MEMBER(payload, stm_trace_sites, count);
	const char *file = "", *kept_file = "";

	for (; count && id < STM_TRACE_SITE_UNKNOWN && end - entry > STM_TRACE_SITE_ENTRY_HEAD;
	     count--, id++) {
		const uint8_t *name = entry + STM_TRACE_SITE_ENTRY_HEAD;
		const uint8_t *name_end = memchr(name, 0, end - name);
		const uint8_t *file_end =
			name_end ? memchr(name_end + 1, 0, end - name_end - 1) : NULL;
		struct site **slot = site_slot(dictionary, id);

		if (!file_end || !slot)
			return;
		if (name_end[1]) {
			file = (const char *)name_end + 1;
			kept_file = NULL;
		}
		if (!*slot) {
			kept_file = kept_file ?: keep_string(dictionary, file, strlen(file));
			if (!kept_file)
				return;
			*slot = new_site(dictionary, payload, entry, kept_file);
		}
		entry = file_end + 1;
	}
}

struct stmdecode_writer writer_blank(struct dictionary *dictionary, enum stmdecode_writer_kind kind)
{
	return (struct stmdecode_writer){
		.id = ++dictionary->last_id.writer,
		.kind = kind,
		.pid = STMDECODE_NONE,
		.tid = STMDECODE_NONE,
		.channel = STMDECODE_NONE,
	};
}

void writer_label_thread(struct stmdecode_writer *writer)
{
	snprintf(writer->label, sizeof(writer->label), "%s %d/%d", writer->comm, writer->pid,
		 writer->tid);
}

static struct writer *add_writer(struct dictionary *dictionary, struct map *map, uint64_t key,
				 size_t size, enum stmdecode_writer_kind kind)
{
	struct writer *writer = dictionary_add_entry(dictionary, map, key, size);

	if (!writer)
		return NULL;
	writer->shown = writer_blank(dictionary, kind);
	writer->cpu = STMDECODE_NONE;
	writer->next = dictionary->writers;
	dictionary->writers = writer;
	return writer;
}

/* Gives a writer new names, and a new revision if they differ. */
static void revise(struct writer *writer, struct stmdecode_writer *names)
{
	if (names->pid != STMDECODE_NONE)
		writer_label_thread(names);
	names->revision += !!memcmp(names, &writer->shown, sizeof(*names));
	writer->shown = *names;
	writer->named = true;
}

static void describe_owner(struct owner *owner, const uint8_t *payload)
{
	struct stmdecode_writer names = owner->writer.shown;
	int tid = LOAD_MEMBER(payload, stm_trace_owner, tid) & INT32_MAX;
	char name[STM_TRACE_NAME_SIZE + 1] = "";

	COPY_NAME(name, payload, stm_trace_owner, name);
	names.channel = owner->channel;
	if (owner->kind == STM_TRACE_OWNER_KERNEL || owner->kind == STM_TRACE_OWNER_PROCESS)
		memcpy(names.stream, name, sizeof(name));
	if ((owner->kind == STM_TRACE_OWNER_CPU || owner->kind == STM_TRACE_OWNER_SOURCE) &&
	    tid <= UINT16_MAX)
		owner->writer.cpu = tid;

	if (!owner_is_kernel(owner)) {
		names.kind = STMDECODE_WRITER_USER;
		names.pid = LOAD_MEMBER(payload, stm_trace_owner, pid) & INT32_MAX;
		names.tid = tid;
		COPY_NAME(names.process, payload, stm_trace_owner, process);
		snprintf(names.comm, sizeof(names.comm), "%s",
			 owner->kind == STM_TRACE_OWNER_THREAD ? name : names.process);
	} else if (owner->kind == STM_TRACE_OWNER_CPU) {
		snprintf(names.label, sizeof(names.label), "kernel/%d", tid);
	} else if (owner->kind == STM_TRACE_OWNER_SOURCE) {
		memcpy(names.comm, name, sizeof(name));
		snprintf(names.label, sizeof(names.label), "%s/%d", name, tid);
	} else {
		snprintf(names.label, sizeof(names.label), "kernel");
	}
	revise(&owner->writer, &names);
}

size_t count_owners_by(struct owner *const *owners, size_t count, uint64_t time)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = (low + count) / 2;

		if (owners[middle]->since_ns <= time)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

static void add_tenant(struct dictionary *dictionary, struct owner *owner)
{
	struct tenancy *tenancy = map_get(&dictionary->tenancies, owner->channel) ?:
					  dictionary_add_entry(dictionary, &dictionary->tenancies,
							       owner->channel, sizeof(*tenancy));
	struct owner **owners;
	size_t count, at;

	if (!tenancy || !buffer_reserve(&tenancy->owners, sizeof(*owners))) {
		dictionary->full = true;
		return;
	}
	owners = (struct owner **)tenancy->owners.bytes;
	count = tenancy->owners.size / sizeof(*owners);
	at = count_owners_by(owners, count, owner->since_ns);
	memmove(owners + at + 1, owners + at, (count - at) * sizeof(*owners));
	owners[at] = owner;
	tenancy->owners.size += sizeof(*owners);
	tenancy->had_owner[owner_is_kernel(owner)] = true;
}

void dictionary_add_owner(struct dictionary *dictionary, const uint8_t *payload,
			  size_t size __maybe_unused, bool correct)
{
	uint32_t id = LOAD_MEMBER(payload, stm_trace_owner, id);
	struct owner *owner = map_get(&dictionary->owners, id);

	if (owner && !correct)
		return;
	if (!owner) {
		owner = (struct owner *)add_writer(dictionary, &dictionary->owners, id,
						   sizeof(*owner), STMDECODE_WRITER_KERNEL);
		if (!owner)
			return;
		owner->since_ns = LOAD_MEMBER(payload, stm_trace_owner, since_ns);
		owner->channel = LOAD_MEMBER(payload, stm_trace_owner, channel);
		owner->kind = LOAD_MEMBER(payload, stm_trace_owner, kind);
		owner->flags = LOAD_MEMBER(payload, stm_trace_owner, flags);
		add_tenant(dictionary, owner);
	}
	describe_owner(owner, payload);
}

size_t dictionary_owners(const struct dictionary *dictionary, unsigned int channel,
			 struct owner *const **owners)
{
	const struct tenancy *tenancy = map_get(&dictionary->tenancies, channel);

	*owners = tenancy ? (struct owner *const *)tenancy->owners.bytes : NULL;
	return tenancy ? tenancy->owners.size / sizeof(struct owner *) : 0;
}

bool dictionary_had_owner(const struct dictionary *dictionary, unsigned int channel, bool kernel)
{
	const struct tenancy *tenancy = map_get(&dictionary->tenancies, channel);

	return tenancy && tenancy->had_owner[kernel];
}

struct writer *dictionary_context(struct dictionary *dictionary, uint32_t context)
{
	static const char *const levels[] = { "idle", "softirq", "hardirq", "nmi" };
	struct writer *writer = map_get(&dictionary->contexts, context);

	if (writer)
		return writer;
	writer = add_writer(dictionary, &dictionary->contexts, context, sizeof(*writer),
			    STMDECODE_WRITER_KERNEL_TASK);
	if (writer && context & STM_TRACE_CONTEXT_CPU_BIT) {
		writer->shown.kind = STMDECODE_WRITER_KERNEL;
		writer->cpu = STM_TRACE_CONTEXT_CPU(context);
		snprintf(writer->shown.comm, sizeof(writer->shown.comm), "%s",
			 levels[STM_TRACE_CONTEXT_LEVEL(context)]);
		snprintf(writer->shown.label, sizeof(writer->shown.label), "%s/%d",
			 writer->shown.comm, writer->cpu);
	} else if (writer) {
		writer->shown.tid = context;
		snprintf(writer->shown.label, sizeof(writer->shown.label), "thread %u", context);
	}
	return writer;
}

struct writer *dictionary_stranger(struct dictionary *dictionary, unsigned int channel)
{
	struct writer *writer = map_get(&dictionary->strangers, channel);

	if (writer)
		return writer;
	writer = add_writer(dictionary, &dictionary->strangers, channel, sizeof(*writer),
			    STMDECODE_WRITER_UNKNOWN);
	if (writer) {
		writer->shown.channel = channel;
		snprintf(writer->shown.label, sizeof(writer->shown.label), "channel %u", channel);
	}
	return writer;
}

void dictionary_add_thread(struct dictionary *dictionary, const uint8_t *payload,
			   size_t size __maybe_unused, bool correct)
{
	struct writer *writer = dictionary_context(
		dictionary, LOAD_MEMBER(payload, stm_trace_thread, tid) & INT32_MAX);
	struct stmdecode_writer names;

	if (!writer || (writer->named && !correct))
		return;
	names = writer->shown;
	names.pid = LOAD_MEMBER(payload, stm_trace_thread, pid) & INT32_MAX;
	COPY_NAME(names.comm, payload, stm_trace_thread, comm);
	if (names.pid == names.tid)
		COPY_NAME(names.process, payload, stm_trace_thread, comm);
	/* Another thread has been given this ID. */
	if (writer->named && names.pid != writer->shown.pid)
		writer->slices.size = 0;
	revise(writer, &names);
}

void dictionary_add_hw_event(struct dictionary *dictionary, const uint8_t *payload, size_t size,
			     bool correct __maybe_unused)
{
	uint32_t number = load_le(payload, 4);
	char *name;

	if (map_get(&dictionary->hw_event_names, number))
		return;
	name = dictionary_add_entry(dictionary, &dictionary->hw_event_names, number, size - 4 + 1);
	if (name)
		memcpy(name, payload + 4, size - 4);
}
