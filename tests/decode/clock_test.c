// SPDX-License-Identifier: MIT
/* Decoded times against the true ones, on clocks that misbehave. */
#include "harness.h"

#include <stdlib.h>

#define MS 1000000
#define PORT (2 * USER_CHANNEL + 1)

static struct board board;
static struct buffer truth;

static void start(struct board options)
{
	board = options;
	board.flags = STM_TRACE_DEVICE_INBAND;
	board_start(&board);
	board_thread(&board, USER_CHANNEL, "a", 0);
}

static void write_event(void)
{
	board_store(&board, PORT, 1, MARKED | TIMED, 1);
	append(&truth, &board.ns, sizeof(board.ns));
}

/* An event each millisecond, while the boot clock gains @ppm on the counter. */
static void run_for(unsigned int ms, int ppm)
{
	while (ms--) {
		board_wait(&board, MS);
		board.ns += ppm;
		write_event();
	}
}

/* Exactly @approximate events are marked so, and are within @bound; the rest, within 1 us. */
static void expect_times(size_t approximate, uint64_t bound)
{
	struct run run = { 0 };
	const struct moment *moments;
	const uint64_t *true_ns = (uint64_t *)truth.bytes;

	run_over(&run, &board.stp.out);
	moments = (struct moment *)run.moments.bytes;
	assert_int_equal(run.moments.size / sizeof(*moments), truth.size / sizeof(*true_ns));
	for (size_t i = 0; i < truth.size / sizeof(*true_ns); i++) {
		bool marked = moments[i].flags & STMDECODE_APPROXIMATE;

		assert_true(moments[i].flags & STMDECODE_HAS_TIME);
		assert_in_range(llabs((int64_t)(moments[i].time - true_ns[i])), 0,
				marked ? bound : 1000);
		approximate -= marked;
	}
	assert_int_equal(approximate, 0);
	run_clear(&run);
	board_clear(&board);
	buffer_clear(&truth);
}

TEST(slew_is_followed)
{
	start((struct board){ 0 });
	for (int i = 0; i < 100; i++) {
		run_for(100, (int)random_below(1001) - 500);
		board_clock(&board, (int)random_below(201) - 100, 100);
	}
	expect_times(0, 0);
}

TEST(poor_pairs_are_ignored_among_good_ones)
{
	start((struct board){ 0 });
	for (int i = 0; i < 30; i++) {
		run_for(100, 0);
		board_clock(&board, i % 3 ? 40000 : 0, i % 3 ? 50000 : 50);
	}
	expect_times(0, 0);
}

TEST(the_counter_may_wrap)
{
	start((struct board){ .tick_mask = (1ULL << 48) - 1, .ticks = (1ULL << 48) - 7000000 });
	for (int i = 0; i < 3; i++) {
		run_for(100, 0);
		board_clock(&board, 0, 50);
	}
	run_for(100, 0);
	expect_times(0, 0);
}

TEST(a_counter_that_stands_still_gives_approximate_times)
{
	start((struct board){ 0 });
	for (int i = 0; i < 8; i++) {
		run_for(10, 0);
		board.ns += i == 4 ? 50 * MS : 0;
		board_clock(&board, 0, 50);
	}
	expect_times(10, 50 * MS);

	start((struct board){ .tick_mask = 1ULL << 62 });
	run_for(10, 0);
	board_clock(&board, 0, 50);
	run_for(10, 0);
	expect_times(20, 10 * MS);
}

TEST(the_counter_may_restart_in_a_suspend)
{
	start((struct board){ 0 });
	run_for(2, 0);
	board_state(&board, STM_TRACE_PHASE_SUSPEND);
	board.ns += 5000ULL * MS;
	board.ticks = 5;
	board_hellos(&board);
	board_state(&board, STM_TRACE_PHASE_RESUME);
	board_baseline(&board);
	run_for(2, 0);
	expect_times(0, 0);
}

TEST(stpv1_has_the_time_of_the_last_clock_record)
{
	start((struct board){ .stp.v1 = true, .narrow = true });
	for (int i = 0; i < 5; i++) {
		run_for(10, 0);
		board_clock(&board, 0, 50);
	}
	expect_times(50, 10 * MS);
}

TEST(an_omitted_timestamp_costs_only_the_time)
{
	struct stm_trace_clock unstamped = { 5, 1 };
	struct run run = { .shows_time = true };

	start((struct board){ 0 });
	board_store(&board, 2 * DRIVER_CHANNEL, 4, MARKED,
		    STM_TRACE_TRAILER(STM_TRACE_CLOCK_MARK, 0));
	board_typed(&board, DRIVER_CHANNEL, STM_TRACE_CLOCK, &unstamped, STM_TRACE_CLOCK_BYTES);
	board_store(&board, 2 * USER_CHANNEL, 4, MARKED, STM_TRACE_TRAILER(STM_TRACE_BUFFER, 0));
	board_wait(&board, 100);
	board_store(&board, PORT, 1, MARKED | TIMED, 1);
	run_over(&run, &board.stp.out);
	expect_lines(&run, "a 100/108: buffer\na 100/108: value 0x1 @1001000100\n");
	run_clear(&run);
	board_clear(&board);
}

TEST(an_absurd_rate_saturates_the_frequency)
{
	struct run run = { 0 };

	start((struct board){ 0 });
	for (int i = 0; i < 64; i++) {
		board.ticks += 1ULL << 50;
		board.ns += 10000;
		board_clock(&board, 0, 0);
	}
	board_store(&board, PORT, 1, MARKED | TIMED, 1);
	run_over(&run, &board.stp.out);
	assert_int_equal(stmdecode_summary(run.decoder)->frequency, 1ULL << 62);
	run_clear(&run);
	board_clear(&board);
}

TEST(a_time_far_from_zero_is_exact_until_it_saturates)
{
	struct encoder e = { .frequency = 4000000000 };
	struct run run = { .shows_time = true };

	encode_sync(&e);
	encode_address(&e, 1, 0);
	encode_data(&e, 1, MARKED | TIMED, 1, 3ULL << 61);
	e.frequency = 7;
	encode_sync(&e);
	encode_address(&e, 1, 0);
	encode_data(&e, 1, MARKED | TIMED, 2, 3ULL << 61);
	run_over(&run, &e.out);
	expect_lines(&run, "master 1 port 0: value 0x1 @1729382256910270464\n"
			   "master 1 port 0: value 0x2 @4611686018427387904\n");
	run_clear(&run);
	buffer_clear(&e.out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(slew_is_followed),
		cmocka_unit_test(poor_pairs_are_ignored_among_good_ones),
		cmocka_unit_test(the_counter_may_wrap),
		cmocka_unit_test(a_counter_that_stands_still_gives_approximate_times),
		cmocka_unit_test(the_counter_may_restart_in_a_suspend),
		cmocka_unit_test(stpv1_has_the_time_of_the_last_clock_record),
		cmocka_unit_test(an_omitted_timestamp_costs_only_the_time),
		cmocka_unit_test(an_absurd_rate_saturates_the_frequency),
		cmocka_unit_test(a_time_far_from_zero_is_exact_until_it_saturates),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
