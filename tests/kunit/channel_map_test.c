// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>
#include <linux/prandom.h>
#include <linux/workqueue.h>

#include "../../drivers/misc/stm_trace/channel_map.c"

#define CHANNELS 203 /* no multiple of any count, nor of a word */

static int map_test_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct stm_trace_map), GFP_KERNEL);
	return test->priv ? stm_trace_map_init(test->priv, CHANNELS) : -ENOMEM;
}

static void map_test_exit(struct kunit *test)
{
	stm_trace_map_destroy(test->priv);
}

static int model_claim(u8 *taken, unsigned int count)
{
	unsigned int first;

	for (first = 0; first + count <= CHANNELS; first += count) {
		if (!memchr_inv(taken + first, 0, count)) {
			memset(taken + first, 1, count);
			return first;
		}
	}
	return -ENOSPC;
}

static void random_use_agrees_with_a_model(struct kunit *test)
{
	static const unsigned int counts[] = { 1, 1, 1, 8, 8, 128 };
	unsigned int step, refusals = 0;
	u8 taken[CHANNELS] = {};
	struct rnd_state random;

	prandom_seed_state(&random, 1);
	for (step = 0; step < 20000; step++) {
		u32 choice = prandom_u32_state(&random);
		unsigned int count = counts[choice % ARRAY_SIZE(counts)];
		unsigned int channel = (choice >> 8) % CHANNELS;
		int expected;

		if (choice >> 24 < 50) {
			expected = model_claim(taken, count);
			KUNIT_ASSERT_EQ(test, stm_trace_map_claim(test->priv, count), expected);
			refusals += expected < 0;
		} else if (taken[channel]) {
			taken[channel] = 0;
			stm_trace_map_release(test->priv, channel, 1);
		}
	}
	KUNIT_EXPECT_GT(test, refusals, 0);
}

static void a_failed_claim_takes_nothing(struct kunit *test)
{
	KUNIT_ASSERT_TRUE(test, stm_trace_map_claim_at(test->priv, 70, 1));
	KUNIT_EXPECT_FALSE(test, stm_trace_map_claim_at(test->priv, 60, 20));
	KUNIT_EXPECT_FALSE(test, stm_trace_map_claim_at(test->priv, CHANNELS - 1, 2));
	KUNIT_EXPECT_FALSE(test, stm_trace_map_claim_at(test->priv, UINT_MAX, 2));
	KUNIT_EXPECT_EQ(test, stm_trace_map_unclaimed(test->priv), CHANNELS - 1);
}

struct contender {
	struct work_struct work;
	struct stm_trace_map *map;
	atomic_t *holders;
	unsigned int clashes;
	unsigned int claims;
};

static void contend(struct work_struct *work)
{
	struct contender *self = container_of(work, struct contender, work);
	unsigned int round, i;

	for (round = 0; round < 20000; round++) {
		unsigned int count = round % 3 ? 1 : 8;
		int first = stm_trace_map_claim(self->map, count);

		if (first < 0)
			continue;
		self->claims++;
		for (i = 0; i < count; i++)
			self->clashes += atomic_inc_return(&self->holders[first + i]) != 1;
		for (i = 0; i < count; i++)
			atomic_dec(&self->holders[first + i]);
		stm_trace_map_release(self->map, first, count);
	}
}

static void no_two_cpus_get_one_channel(struct kunit *test)
{
	struct contender *all = kunit_kcalloc(test, nr_cpu_ids, sizeof(*all), GFP_KERNEL);
	atomic_t *holders = kunit_kcalloc(test, CHANNELS, sizeof(*holders), GFP_KERNEL);
	unsigned int cpu;

	KUNIT_ASSERT_TRUE(test, all && holders);
	for_each_online_cpu(cpu) {
		all[cpu].map = test->priv;
		all[cpu].holders = holders;
		INIT_WORK(&all[cpu].work, contend);
		schedule_work_on(cpu, &all[cpu].work);
	}
	for_each_online_cpu(cpu) {
		flush_work(&all[cpu].work);
		KUNIT_EXPECT_EQ(test, all[cpu].clashes, 0);
		KUNIT_EXPECT_GT(test, all[cpu].claims, 19000);
	}
	KUNIT_EXPECT_EQ(test, stm_trace_map_unclaimed(test->priv), CHANNELS);
}

static struct kunit_case map_cases[] = {
	KUNIT_CASE(random_use_agrees_with_a_model),
	KUNIT_CASE(a_failed_claim_takes_nothing),
	KUNIT_CASE(no_two_cpus_get_one_channel),
	{},
};

static struct kunit_suite map_suite = {
	.name = "stm_trace_channel_map",
	.init = map_test_init,
	.exit = map_test_exit,
	.test_cases = map_cases,
};

kunit_test_suite(map_suite);

MODULE_DESCRIPTION("KUnit tests of stm_trace");
MODULE_LICENSE("GPL");
