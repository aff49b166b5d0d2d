// SPDX-License-Identifier: MIT
#include <errno.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <time.h>
#include "files.h"
#include "metadata.h"

#define USUAL_BUFFER_SIZE (64 * KIB)

static void put_on_one_line(FILE *to, const char *text)
{
	for (; *text; text++)
		if (*text == '\n')
			fputs("\\n", to);
		else
			fputc(*text, to);
}

int metadata_write_info(struct output *output, const struct device *device, const char *sink,
			uint64_t sink_size, char *const *command)
{
	time_t now = time(NULL);
	struct utsname system;
	char date[32], *text;
	size_t size;
	FILE *lines = open_memstream(&text, &size);
	int result;

	if (!lines)
		return fail("cannot describe the recording: %m");
	uname(&system);
	strftime(date, sizeof(date), "%FT%TZ", gmtime(&now));
	fprintf(lines, "recorder=stmctl " STMTRACE_VERSION "\ndate=%s\nkernel=%s\nmachine=%s\n",
		date, system.release, system.machine);
	fprintf(lines, "model=%s\nsink=%s\nsink_size=%" PRIu64 "\n", device->info.model, sink,
		sink_size);
	for (size_t i = 0; command && command[i]; i++) {
		fputs(i ? "" : "command=", lines);
		put_on_one_line(lines, command[i]);
		fputc(command[i + 1] ? ' ' : '\n', lines);
	}
	fclose(lines);
	result = output_chunk(output, STM_TRACE_CHUNK_INFO, text, size);
	free(text);
	return result;
}

int metadata_write_new(struct output *output, struct device *device, uint32_t *position)
{
	size_t size = USUAL_BUFFER_SIZE;
	void *buffer = allocate(size);
	int result = 0;

	while (!result) {
		struct stm_trace_metadata request = { (uintptr_t)buffer, size, *position };

		if (!ioctl(device->fd, STM_TRACE_IOC_METADATA, &request)) {
			if (!request.size)
				break;
			*position = request.position;
			result = output_chunk(output, STM_TRACE_CHUNK_METADATA, buffer,
					      request.size);
		} else if (errno == EMSGSIZE && size < STM_TRACE_MAX_CHUNK) {
			free(buffer);
			size *= 2;
			buffer = allocate(size);
		} else if (errno != EINTR) {
			result = device_fail(device, "read the metadata of");
		}
	}
	free(buffer);
	return result;
}

struct thread_record {
	uint32_t trailer;
	struct stm_trace_thread thread;
};

static bool describe_thread(struct thread_record *record, const char *folder)
{
	struct stm_trace_thread *thread = &record->thread;

	record->trailer = STM_TRACE_TRAILER(STM_TRACE_THREAD, sizeof(*thread));
	return sscanf(folder, "/proc/%u/task/%u", &thread->pid, &thread->tid) == 2 &&
	       read_text(thread->comm, sizeof(thread->comm), "%s/comm", folder) >= 0;
}

int metadata_write_threads(struct output *output)
{
	struct thread_record *records;
	glob_t folders = {};
	size_t count = 0;
	int result;

	if (glob("/proc/[0-9]*/task/[0-9]*", GLOB_NOSORT, NULL, &folders))
		return 0;
	records = allocate(folders.gl_pathc * sizeof(*records));
	for (size_t i = 0; i < folders.gl_pathc; i++)
		count += describe_thread(&records[count], folders.gl_pathv[i]);
	result = output_chunk(output, STM_TRACE_CHUNK_METADATA, records, count * sizeof(*records));
	free(records);
	globfree(&folders);
	return result;
}
