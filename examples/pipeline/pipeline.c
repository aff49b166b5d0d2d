// SPDX-License-Identifier: MIT
/*
 * One thread reads samples from /dev/sensor and queues them; two others filter
 * them. The trace shows how long each sample takes from the driver's timer to
 * its result.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <stm_trace.h>

#define SAMPLES 4
#define WORKERS 2

static int queue[2];

static uint32_t filter(uint32_t sample)
{
	uint32_t level = 0;

	for (int tap = 0; tap < 100000; tap++)
		level += (sample * 256 - level) / 64;
	return level / 256;
}

static void *work(void *name)
{
	uint32_t sample, level;

	prctl(PR_SET_NAME, name);
	while (read(queue[0], &sample, sizeof(sample)) == sizeof(sample)) {
		stm_trace_begin("filter");
		level = filter(sample);
		stm_trace_log("sample %u settles at %u", sample, level);
		stm_trace_end();
	}
	return NULL;
}

int main(void)
{
	static char *const names[WORKERS] = { "worker-a", "worker-b" };
	int sensor = open("/dev/sensor", O_RDONLY);
	pthread_t workers[WORKERS];
	uint32_t sample;

	if (sensor < 0 || pipe(queue))
		err(1, "/dev/sensor");
	for (int i = 0; i < WORKERS; i++)
		pthread_create(&workers[i], NULL, work, names[i]);

	for (int count = 1; count <= SAMPLES; count++) {
		if (read(sensor, &sample, sizeof(sample)) < 0 ||
		    write(queue[1], &sample, sizeof(sample)) < 0)
			err(1, "sample %d", count);
		stm_trace_counter("queued", count);
	}

	close(queue[1]);
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
	return 0;
}
