// SPDX-License-Identifier: MIT
/* Tells the judge which events a recording owes, from counts that do not pass through the STM. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "stress.h"

enum {
	BEFORE_START,
	AFTER_START,
	BEFORE_STOP,
	AFTER_STOP,
	MOMENTS
};

#define MAX_INDEX 64
#define for_each_writer(number)            \
	for (number = 0; number < WRITERS; \
	     number += number % WRITER_SIGNAL < MAX_INDEX ? 1 : WRITER_SIGNAL - MAX_INDEX)

static struct progress progress_at[MOMENTS][WRITERS];

static void take_counts(struct progress *progress)
{
	FILE *kernel = fopen("/sys/kernel/debug/stm_test_writers", "re");
	unsigned int number, returned;

	CHECK(kernel);
	for_each_writer(number)
		progress[number] = shared->progress[number];
	while (fscanf(kernel, "%u %u", &number, &returned) == 2)
		progress[number] = (struct progress){ returned + 1, returned, 0 };
	fclose(kernel);
}

void ledger_before_start(void)
{
	take_counts(progress_at[BEFORE_START]);
}

void ledger_after_start(void)
{
	take_counts(progress_at[AFTER_START]);
}

void ledger_before_stop(void)
{
	take_counts(progress_at[BEFORE_STOP]);
}

void ledger_after_stop(void)
{
	const struct progress *before = progress_at[BEFORE_START], *after = progress_at[AFTER_STOP];
	unsigned int i;

	take_counts(progress_at[AFTER_STOP]);
	for_each_writer(i)
		if (after[i].begun)
			printf("writer %u %u %u %u %u %u\n", i, before[i].returned,
			       progress_at[AFTER_START][i].begun,
			       progress_at[BEFORE_STOP][i].returned, after[i].begun,
			       after[i].retries - before[i].retries);
}

/* Standard output is three times as fast as the shared folder. */
void ledger_send(const char *recording)
{
	int fd = open(recording, O_RDONLY);
	static char piece[64 << 10];
	struct stat status;
	ssize_t size;

	CHECK(!fstat(fd, &status));
	printf("judge %lld\n", (long long)status.st_size);
	while ((size = read(fd, piece, sizeof(piece))) > 0)
		CHECK(write(STDOUT_FILENO, piece, size) == size);
	CHECK(!close(fd) && !unlink(recording));
}

void ledger_send_probe(void)
{
	/* The probe's file lags behind, so a recording of filler follows. */
	CHECK(!system("stmctl start --process head"));
	CHECK(!system("head -c 16384 /dev/zero >/dev/stm && stmctl stop"));
	CHECK(!close(creat("unjudged", 0644)));
	puts("probe");
	while (!access("unjudged", F_OK))
		usleep(20000);
}
