// SPDX-License-Identifier: MIT
/*
 * Runs on a board, where devmem is too slow.
 *
 * flood write ADDRESS COUNT: stores 0, 1, 2... and prints the microseconds taken.
 * flood read ADDRESS COUNT: copies COUNT words from a TMC's RRD to standard output.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static volatile uint32_t *map(unsigned long address)
{
	unsigned long offset = address % getpagesize();
	char *page = mmap(NULL, getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED,
			  open("/dev/mem", O_RDWR | O_SYNC), address - offset);

	if (page == MAP_FAILED)
		err(1, "/dev/mem");
	return (volatile uint32_t *)(page + offset);
}

static long long microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

static void write_words(volatile uint32_t *port, uint32_t count)
{
	long long start = microseconds();

	for (uint32_t i = 0; i < count; i++)
		*port = i;
	printf("%lld\n", microseconds() - start);
}

static void read_words(volatile uint32_t *rrd, uint32_t count)
{
	while (count) {
		uint32_t word = *rrd;

		if (word != UINT32_MAX)
			count -= fwrite(&word, sizeof(word), 1, stdout);
	}
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, "usage: flood write|read ADDRESS COUNT");
	(strcmp(argv[1], "read") ? write_words : read_words)(map(strtoul(argv[2], NULL, 0)),
							     strtoul(argv[3], NULL, 0));
}
