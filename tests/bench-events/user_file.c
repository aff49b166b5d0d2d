// SPDX-License-Identifier: MIT
/* Usage: user_file PATH [write]. The rows, or only the write() rows, through a file. */
#include "user.h"

static int fd;

static inline void send_bytes(const void *data, size_t length)
{
	if (write(fd, data, length) < 0)
		err(1, "write");
}

#include "text_peer.h"

int main(int argc, char **argv)
{
	fd = open(argv[1], O_WRONLY);
	if (fd < 0)
		err(1, "%s", argv[1]);
	bench_row = FIRST_ROW();
	if (argc == 2)
		measure_rows(4000);
	memset(bench_bytes, 'x', sizeof(bench_bytes));
	buffer_offset = 0;
	buffer_length = 32;
	row_buffer("write-32");
	buffer_length = 256;
	row_buffer("write-256");
	return 0;
}
