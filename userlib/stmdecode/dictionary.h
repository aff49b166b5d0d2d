/* SPDX-License-Identifier: MIT */
/* What one recording's metadata says: call sites, writers and names. Its size is bounded. */
#ifndef STMDECODE_DICTIONARY_H
#define STMDECODE_DICTIONARY_H

#include "map.h"
#include "printf.h"

#include <stm_trace/record.h>
#include <stmdecode.h>

#define DICTIONARY_MIB 48
#define MAX_CHANNELS 32768

struct site {
	struct stmdecode_site shown;
	enum stm_trace_site_kind kind;
	bool kernel;
	struct packing packing;
	bool compiled;
	struct format *format; /* NULL if it cannot be printed */
};

struct open_slice {
	const struct site *site;
	uint64_t time;
	bool timed;
};

struct writer {
	struct buffer slices; /* of struct open_slice */
	uint64_t epoch; /* of the gaps that the slices have survived */
	int cpu;
	bool named;
	struct stmdecode_writer
		shown; /* after the above, which then share a cache line with its ID */
	struct writer *next;
};

struct owner {
	struct writer writer;
	const struct source *source; /* set when it takes its channel */
	uint64_t since_ns;
	uint16_t channel;
	uint8_t kind;
	uint8_t flags;
};

struct dictionary {
	struct allocation *allocations;
	size_t size;
	bool full;
	struct writer *writers;

	struct buffer sites; /* of struct site *, by ID */
	struct map owners; /* by ID */
	struct map tenancies; /* by channel */
	struct map contexts; /* struct writer */
	struct map strangers; /* by channel: the struct writer for events with no owner */
	struct map hw_event_names;
	struct map losses; /* the serials that have been seen */

	/* These go on counting in the next recording. */
	struct {
		uint32_t writer, site;
	} last_id;
};

/* Zeroed memory that lasts as long as the dictionary, or NULL if that is full. */
void *dictionary_allocate(struct dictionary *dictionary, size_t size);
void *dictionary_add_entry(struct dictionary *dictionary, struct map *map, uint64_t key,
			   size_t size);
void dictionary_clear(struct dictionary *dictionary);

/*
 * Each takes the payload of a record of that type. Without @correct, what is known already
 * stays: the record has been seen ahead of its time.
 */
void dictionary_add_sites(struct dictionary *dictionary, const uint8_t *payload, size_t size,
			  bool correct);
void dictionary_add_owner(struct dictionary *dictionary, const uint8_t *payload, size_t size,
			  bool correct);
void dictionary_add_thread(struct dictionary *dictionary, const uint8_t *payload, size_t size,
			   bool correct);
void dictionary_add_hw_event(struct dictionary *dictionary, const uint8_t *payload, size_t size,
			     bool correct);

static inline struct site *dictionary_site(const struct dictionary *dictionary, uint32_t id)
{
	return id < dictionary->sites.size / sizeof(struct site *) ?
		       ((struct site **)dictionary->sites.bytes)[id] :
		       NULL;
}

/* A channel's owners, oldest first. */
size_t dictionary_owners(const struct dictionary *dictionary, unsigned int channel,
			 struct owner *const **owners);
/* How many of those had begun by @time. */
size_t count_owners_by(struct owner *const *owners, size_t count, uint64_t time);
/* Whether the kernel, or else a user process, has owned a channel, as far as is known. */
bool dictionary_had_owner(const struct dictionary *dictionary, unsigned int channel, bool kernel);

/* A writer with a new ID and no names. */
struct stmdecode_writer writer_blank(struct dictionary *dictionary,
				     enum stmdecode_writer_kind kind);
void writer_label_thread(struct stmdecode_writer *writer);

/* These return NULL if the dictionary is full. */
struct writer *dictionary_context(struct dictionary *dictionary, uint32_t context);
struct writer *dictionary_stranger(struct dictionary *dictionary, unsigned int channel);

static inline bool owner_is_kernel(const struct owner *owner)
{
	return (owner->kind >= STM_TRACE_OWNER_DRIVER && owner->kind <= STM_TRACE_OWNER_KERNEL) ||
	       owner->kind == STM_TRACE_OWNER_SOURCE;
}

#endif
