/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Counts a statement's instructions. Under --icount a nanosecond of the board's
 * clock is one instruction. The includer supplies now_ns(), report(), and mark(),
 * which brackets each batch in the trace so that the host can count its stores.
 */
#ifndef MEASURE_H
#define MEASURE_H

#define BATCHES 4
#define MARK_BASE 0xbe0c0000
#define MARK_END 0xbe0cffff

static unsigned char bench_bytes[65536 + 8] __attribute__((aligned(8)));
static const char *volatile bench_word = "connection";
static unsigned int bench_row;

/* The best batch, so that interrupts do not count; in tenths, for each turn of the loop. */
static unsigned long count_instructions(void (*loop)(unsigned long), unsigned int turns, int marked)
{
	unsigned long batch, best = -1, idle = -1, start, spent;

	loop(2);
	for (batch = 0; batch < BATCHES; batch++) {
		if (marked)
			mark(MARK_BASE + bench_row);
		start = now_ns();
		loop(turns + 1);
		spent = now_ns() - start;
		if (marked)
			mark(MARK_END);
		best = spent < best ? spent : best;

		start = now_ns();
		loop(1);
		spent = now_ns() - start;
		idle = spent < idle ? spent : idle;
	}
	return ((best - idle) * 10 + turns / 2) / turns;
}

static __attribute__((noipa)) void other_work(void)
{
}

/*
 * Defines row_NAME(). The statement, which may use "i", is measured in a loop,
 * and as a lone call site: in a function of its own, less that function without it.
 */
#define ROW(name, turns, ...)                                                                   \
	static __attribute__((noipa)) void loop_##name(unsigned long i)                         \
	{                                                                                       \
		do {                                                                            \
			__VA_ARGS__;                                                            \
			__asm__ volatile("" : "+r"(i));                                         \
		} while (--i);                                                                  \
	}                                                                                       \
	static __attribute__((noipa)) void lone_##name(unsigned long i __attribute__((unused))) \
	{                                                                                       \
		__VA_ARGS__;                                                                    \
		other_work();                                                                   \
		__asm__ volatile("");                                                           \
	}                                                                                       \
	static __attribute__((noipa)) void call_##name(unsigned long i)                         \
	{                                                                                       \
		do {                                                                            \
			lone_##name(i);                                                         \
		} while (--i);                                                                  \
	}                                                                                       \
	static __attribute__((unused)) void row_##name(const char *label)                       \
	{                                                                                       \
		measure_row(label, loop_##name, call_##name, turns);                            \
	}

static void measure_row(const char *label, void (*loop)(unsigned long), void (*call)(unsigned long),
			unsigned int turns);

ROW(empty, 500, (void)0)

static void measure_row(const char *label, void (*loop)(unsigned long), void (*call)(unsigned long),
			unsigned int turns)
{
	unsigned long looped = count_instructions(loop, turns, 1);
	unsigned long lone =
		count_instructions(call, turns, 0) - count_instructions(call_empty, 500, 0);

	report(label, bench_row++, turns + 1, looped, lone);
}

#endif
