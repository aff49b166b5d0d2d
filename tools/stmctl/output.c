// SPDX-License-Identifier: MIT
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include "output.h"
#include "signals.h"

#define PRIVATE_MODE 0600

static int open_beside_earlier(struct output *output, const char *path)
{
	struct stat status;
	bool blocked;
	char *old;

	output->path = realpath(path, NULL);
	if (!output->path)
		return fail("cannot resolve %s: %m", path);
	old = format_text("%s.old", output->path);
	blocked = !lstat(old, &status) && !S_ISREG(status.st_mode);
	free(old);
	if (blocked)
		return fail("cannot keep the earlier recording: %s.old is not a regular file",
			    output->path);

	output->provisional = format_text("%s.XXXXXX", output->path);
	output->fd = mkostemp(output->provisional, O_CLOEXEC);
	return output->fd < 0 ? fail("cannot create a file beside %s: %m", path) : 0;
}

static int open_path(struct output *output, const char *path)
{
	struct stat status;
	bool exists = !stat(path, &status);

	if (exists && S_ISREG(status.st_mode) && status.st_size)
		return open_beside_earlier(output, path);

	output->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOCTTY, PRIVATE_MODE);
	if (output->fd < 0)
		return fail("cannot create %s: %m", path);
	if (!exists)
		output->provisional = realpath(path, NULL);
	else if (S_ISREG(status.st_mode) && fchmod(output->fd, PRIVATE_MODE))
		return fail("cannot make %s private: %m", path);
	return 0;
}

int output_open(struct output *output, const char *path)
{
	struct stat status;

	*output = (struct output){ .name = path, .fd = -1 };
	if (!strcmp(path, "-")) {
		output->name = "standard output";
		output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
	} else if (open_path(output, path)) {
		return -1;
	}
	if (fstat(output->fd, &status))
		return fail("cannot use %s: %m", output->name);
	if (isatty(output->fd))
		return fail("%s is a terminal; pipe the recording into stmview report -",
			    output->name);
	output->regular = S_ISREG(status.st_mode);
	return 0;
}

/* So that the file's name survives a power loss too. Not every file system can. */
static void sync_folder_of(const char *path)
{
	int folder = open(dirname(strdupa(path)), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (folder >= 0) {
		fsync(folder);
		close(folder);
	}
}

int output_commit(struct output *output)
{
	if (output->path) {
		char *old = format_text("%s.old", output->path);
		int failed = (rename(output->path, old) && errno != ENOENT) ||
			     rename(output->provisional, output->path);

		free(old);
		if (failed)
			return fail("cannot move the earlier recording to %s.old: %m",
				    output->path);
	}
	if (output->provisional)
		sync_folder_of(output->provisional);
	free(output->provisional);
	output->provisional = NULL;
	return 0;
}

static int fail_writing(struct output *output)
{
	output->error = errno;
	return fail("cannot write to %s: %m; the recording is cut short after %s", output->name,
		    SIZE_TEXT(output->size));
}

int output_close(struct output *output)
{
	if (output->fd >= 0) {
		if (output->provisional)
			unlink(output->provisional);
		if (close(output->fd) && !output->error)
			fail_writing(output);
	}
	free(output->provisional);
	free(output->path);
	output->fd = -1;
	return output->error ? -1 : 0;
}

static int write_all(struct output *output, const void *data, size_t size)
{
	while (size && !output->error) {
		ssize_t written = write(output->fd, data, size);

		if (written < 0 && errno != EINTR)
			return fail_writing(output);
		if (written > 0) {
			data += written;
			size -= written;
			output->size += written;
		}
		/* A pipe that nobody reads must not make the recorder unstoppable. */
		if (size && !output->regular && signals_insist()) {
			errno = EINTR;
			return fail_writing(output);
		}
	}
	return output->error ? -1 : 0;
}

int output_header(struct output *output, enum stm_trace_encoding encoding, unsigned int trace_id)
{
	struct stm_trace_file_header header = {
		.magic = STM_TRACE_FILE_MAGIC,
		.version = htole16(STM_TRACE_FILE_VERSION),
		.encoding = encoding,
		.trace_id = trace_id,
	};

	return write_all(output, &header, sizeof(header));
}

int output_chunk(struct output *output, uint32_t type, const void *data, size_t size)
{
	struct stm_trace_chunk chunk = { htole32(type), htole32(size) };

	return write_all(output, &chunk, sizeof(chunk)) ?: write_all(output, data, size);
}

int output_sync(struct output *output)
{
	if (output->error)
		return -1;
	return output->regular && fsync(output->fd) ? fail_writing(output) : 0;
}
