// SPDX-License-Identifier: MIT
/* Hands call sites to the driver's dictionary, which gives them their IDs. */
#include <errno.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "connection.h"

#include <stm_trace/payload.h>

/* Returns how many sites from @sites fit in @entries, and their size in @request. */
static size_t describe(struct stm_trace_register *request, char *entries,
		       struct stm_trace_site *const *sites, size_t count)
{
	const char *last_file = NULL;
	size_t i, used = 0;

	for (i = 0; i < count; i++) {
		const char *file = sites[i]->file == last_file ? "" : sites[i]->file;
		size_t text_size = strlen(sites[i]->text) + 1;
		size_t file_size = *file ? strlen(file) + 1 : 1;
		char *entry = entries + used;

		if (used + STM_TRACE_SITE_ENTRY_HEAD + text_size + file_size >
		    STM_TRACE_MAX_SITE_BYTES)
			break;
		stm_trace_site_entry_head(entry, sites[i]);
		memcpy(entry + STM_TRACE_SITE_ENTRY_HEAD, sites[i]->text, text_size);
		memcpy(entry + STM_TRACE_SITE_ENTRY_HEAD + text_size, file, file_size);
		used += STM_TRACE_SITE_ENTRY_HEAD + text_size + file_size;
		last_file = sites[i]->file;
	}
	request->entries = (uintptr_t)entries;
	request->size = used;
	request->count = i;
	return i;
}

static int submit(struct stm_trace_register *request)
{
	struct stm_trace_connection *connection;
	int error;

	do {
		connection = stm_trace_connect();
		if (!connection)
			return -ENODEV;
		error = stm_trace_ioctl(connection->fd, STM_TRACE_IOC_REGISTER, request);
	} while (error && stm_trace_reconnect(connection, error));
	return error;
}

/* Sites that get no ID are still traced, and shown raw. */
static void register_sites(struct stm_trace_site *const *sites, size_t count)
{
	struct stm_trace_register request = {
		.version = STM_TRACE_RECORD_VERSION,
		.long_size = sizeof(long),
		.long_double_size = sizeof(long double),
	};
	size_t i, named = 0;
	char *entries;

	/* Not malloc(): this can run in a signal handler. Only the pages used are paid for. */
	entries = mmap(NULL, STM_TRACE_MAX_SITE_BYTES, PROT_READ | PROT_WRITE,
		       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (entries != MAP_FAILED) {
		named = describe(&request, entries, sites, count);
		if (submit(&request))
			named = 0;
		munmap(entries, STM_TRACE_MAX_SITE_BYTES);
	}
	for (i = 0; i < count; i++)
		__atomic_store_n(&sites[i]->id,
				 i < named ? request.first_id + i : STM_TRACE_SITE_UNKNOWN,
				 __ATOMIC_RELAXED);
}

void stm_trace_register_sites(unsigned int version, struct stm_trace_site *const *start,
			      struct stm_trace_site *const *stop)
{
	int saved_errno = errno;

	/* Connecting now, before main(), lets a program drop its rights or its root. */
	if (version != STM_TRACE_RECORD_VERSION)
		fprintf(stderr, "libstmtrace: a caller was built for record format %u, not %u\n",
			version, STM_TRACE_RECORD_VERSION);
	else if (stm_trace_connect() && start != stop)
		register_sites(start, stop - start);
	errno = saved_errno;
}

void stm_trace_register_stray(struct stm_trace_site *site)
{
	int saved_errno = errno;

	register_sites(&site, 1);
	errno = saved_errno;
}
