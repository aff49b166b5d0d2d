/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Calls at their dearest, in a program or a module. The includer supplies now_ns() and show(). */
#ifndef WORST_H
#define WORST_H

static char long_text[4096];
static char bytes[65536];

#define CALL(name, ...)                                        \
	static __attribute__((noipa)) void call_##name(long i) \
	{                                                      \
		(void)i;                                       \
		__VA_ARGS__;                                   \
	}

CALL(none, (void)0)
CALL(u64, stm_trace_u64(i))
CALL(log, stm_trace_log("x=%ld y=%ld", i, -i))
CALL(long_string, stm_trace_log("%s", long_text))
CALL(pointer, stm_trace_log("%p", long_text + i))
CALL(begin, stm_trace_begin("slice"))
CALL(end, stm_trace_end())
CALL(counter, stm_trace_counter("count", i))
CALL(buffer_512, stm_trace_buffer(bytes + i % 8, 512 - i % 8))
CALL(buffer_64k, stm_trace_buffer(bytes, sizeof(bytes)))

static const struct {
	const char *name;
	void (*call)(long i);
} calls[] = {
	{ "none", call_none },
	{ "u64", call_u64 },
	{ "log-2", call_log },
	{ "log-longest-string", call_long_string },
	{ "log-pointer", call_pointer },
	{ "begin", call_begin },
	{ "end", call_end },
	{ "counter", call_counter },
	{ "buffer-512", call_buffer_512 },
	{ "buffer-65536", call_buffer_64k },
};

#define CALLS (sizeof(calls) / sizeof(*calls))

static long time_call(unsigned int which, long i)
{
	long long start = now_ns();

	calls[which].call(i);
	return now_ns() - start;
}

/* The better of two tries of each call, so that interrupts do not count. */
static inline void show_worst(void)
{
	long idle = 0, first, worst, once, again, i;
	unsigned int which;

	memset(long_text, 'x', sizeof(long_text) - 1);
	memset(bytes, 'x', sizeof(bytes));
	for (which = 0; which < CALLS; which++) {
		first = time_call(which, 0);
		for (worst = 0, i = 1; i < 32; i++) {
			once = time_call(which, i);
			again = time_call(which, i);
			once = again < once ? again : once;
			worst = once > worst ? once : worst;
		}
		if (which)
			show(calls[which].name, first - idle, worst - idle);
		else
			idle = worst - 16; /* the clock steps by 16, so round against us */
	}
}

#endif
