// SPDX-License-Identifier: MIT
/* Rewrites an instruction that other CPUs keep running, and counts the times that it stays old. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

#define RUNNERS 3
#define ROUNDS 500
#define MOV_W0(value) (0x52800000 | (value) << 5)
#define RET 0xd65f03c0

static uint32_t *code;
static atomic_uint calls;

static uint32_t call(void)
{
	return ((uint32_t(*)(void))code)();
}

static void patch(uint32_t value)
{
	__atomic_store_n(code, MOV_W0(value), __ATOMIC_RELAXED);
	__builtin___clear_cache((char *)code, (char *)(code + 2));
}

static void *keep_calling(void *unused)
{
	for (;; calls++)
		call();
	return unused;
}

int main(void)
{
	unsigned int stale = 0;
	pthread_t runner;

	code = mmap(NULL, 2 * sizeof(*code), PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (code == MAP_FAILED)
		return 1;
	code[1] = RET;
	patch(0);
	for (int i = 0; i < RUNNERS; i++)
		if (pthread_create(&runner, NULL, keep_calling, NULL))
			return 1;
	for (uint32_t round = 1; round <= ROUNDS; round++) {
		/* A round shows nothing unless a runner has a CPU and a core. */
		for (calls = 0; calls < 100;)
			;
		patch(round);
		stale += call() != round;
	}
	printf("%u stale\n", stale);
	return 0;
}
