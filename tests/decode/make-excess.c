// SPDX-License-Identifier: MIT
/* make-excess KIND writes a capture that passes one of the decoder's limits. */
#include "encoder.h"

#include <stdio.h>
#include <stdlib.h>
#include <stm_trace/kernel.h>
#include <stm_trace/symbols.h>

#define MIB (1 << 20)

static struct board b;

static void emit(struct buffer *bytes, size_t times)
{
	while (times--)
		fwrite(bytes->bytes, 1, bytes->size, stdout);
	buffer_clear(bytes);
}

static void start(uint8_t flags)
{
	b.flags = flags;
	board_start(&b);
	board_thread(&b, USER_CHANNEL, "app", 0);
}

/* Ends each capture, to show that decoding has gone on. */
static void finish(void)
{
	struct buffer file;

	board_store(&b, 2 * USER_CHANNEL + 1, 1, TIMED, 42);
	board_stop(&b);
	file = b.flags ? b.stp.out : board_file(&b, 0);
	emit(&file, 1);
}

/* Unmarked packets, in a piece that is sent again and again. */
static void pour(unsigned int port, size_t bytes)
{
	const size_t piece = 4096;

	board_store(&b, port, 8, 0, 0);
	encode_opcode(&b.stp, b.stp.in_mid_byte ? "0" : "");
	emit(&b.stp.out, 1);
	for (size_t i = 0; i < piece; i += 8)
		board_store(&b, port, 8, 0, 0);
	emit(&b.stp.out, bytes / piece);
}

/* On one channel and out of order, and then that channel is asked about again and again. */
static void too_many_threads(void)
{
	start(0);
	for (int i = 0; i < 250000; i++) {
		b.ns = NS_PER_SECOND + (i ^ 0xff);
		board_describe(&b,
			       (struct stm_trace_owner){ .channel = USER_CHANNEL + 1,
							 .kind = STM_TRACE_OWNER_THREAD },
			       "brief");
	}
	b.ns += NS_PER_SECOND;
	for (int i = 0; i < 100000; i++)
		board_typed(&b, USER_CHANNEL + 1, STM_TRACE_THREAD, NULL, 0);
}

static void unfinished_records(void)
{
	start(STM_TRACE_DEVICE_INBAND);
	for (int i = 1; i <= 4; i++)
		pour(2 * (USER_CHANNEL + i), 12 * MIB);
}

static void long_message(void)
{
	start(STM_TRACE_DEVICE_INBAND);
	board_store(&b, 0, 8, TIMED, 0);
	pour(0, MIB);
	encode_opcode(&b.stp, "FE");
}

static void too_many_ports(void)
{
	start(STM_TRACE_DEVICE_INBAND);
	for (int i = 0; i < 4 << 16; i++) {
		encode_address(&b.stp, i >> 16, i & 0xffff);
		encode_data(&b.stp, 1, MARKED, 1, 0);
	}
}

static void deep_slices(void)
{
	uint32_t site;

	start(0);
	site = board_site(&b, STM_TRACE_SITE_BEGIN, "deeper");
	for (int i = 0; i < 1024 * 20 + 1; i++)
		board_event(&b, USER_CHANNEL, site, NULL, 0);
	board_typed(&b, USER_CHANNEL, STM_TRACE_END, NULL, 0);
	board_typed(&b, USER_CHANNEL, STM_TRACE_END, NULL, 0);
}

/* Hardly any two have the same stack. */
static void many_stacks(void)
{
	start(STM_TRACE_DEVICE_INBAND);
	board_site(&b, STM_TRACE_SITE_BEGIN, "left");
	board_site(&b, STM_TRACE_SITE_BEGIN, "right");
	for (int i = 0; i < 4000000; i++)
		board_event(&b, USER_CHANNEL, 1 + random_below(2), NULL, 0);
}

/* They last from 1 to 1,000 microseconds, each as often. */
static void many_durations(void)
{
	start(STM_TRACE_DEVICE_INBAND);
	board_site(&b, STM_TRACE_SITE_BEGIN, "step");
	for (int i = 0; i < 2200000; i++) {
		board_event(&b, USER_CHANNEL, 1, NULL, 0);
		board_wait(&b, 1000 * (1 + i % 1000));
		board_typed(&b, USER_CHANNEL, STM_TRACE_END, NULL, 0);
	}
}

static uint32_t repeated_format(const char *piece, size_t times)
{
	struct buffer format = { 0 };
	uint32_t site;

	while (times--)
		append(&format, piece, strlen(piece));
	append(&format, "", 1);
	site = board_site(&b, STM_TRACE_SITE_LOG, (const char *)format.bytes);
	buffer_clear(&format);
	return site;
}

static void wide_logs(void)
{
	start(0);
	board_event(&b, USER_CHANNEL, repeated_format("%2000000000d", 1), &(int){ 1 }, 4);
	board_event(&b, USER_CHANNEL, repeated_format("%1$*1$.*1$d", 1000), &(int){ INT32_MAX }, 4);
}

/* Each would be a long walk that prints nothing. */
static void idle_conversions(void)
{
	uint32_t site;

	start(0);
	site = repeated_format("%1$.0d", 500000);
	for (int i = 0; i < 10000; i++)
		board_event(&b, USER_CHANNEL, site, &(int){ 0 }, 4);
}

static void aliases(void)
{
	struct buffer table = { 0 };

	start(0);
	append(&table, &(struct stm_trace_symbols){ .base = 0x1000 },
	       sizeof(struct stm_trace_symbols));
	for (int i = 0; i < 500000; i++) {
		append(&table, &(struct stm_trace_symbol){ 0, MIB },
		       sizeof(struct stm_trace_symbol));
		append(&table, i ? "b" : "a", 2);
	}
	board_note(&b, STM_TRACE_SYMBOLS, table.bytes, table.size);
	buffer_clear(&table);
	for (uint32_t i = 0; i < 50000; i++)
		board_typed(&b, CPU_CHANNEL(0), STM_TRACE_STACKED_CALL,
			    (uint32_t[]){ 0, 0x1000 + 4 * i }, 8);
}

/* Their times are far off and out of order. An overflow elsewhere hides each from the scout. */
static void waiting_losses(void)
{
	start(STM_TRACE_DEVICE_INBAND);
	for (uint32_t i = 0; i < 1 << 16; i++) {
		struct stm_trace_loss loss = { .serial = i, .count = 1 + (i ^ 0x5555) };

		loss.boot_ns = (1ULL << 50) + loss.count;
		for (size_t at = 0; at < sizeof(loss); at += 8)
			board_store(&b, 2 * CPU_CHANNEL(0), 8, 0, load_le((char *)&loss + at, 8));
		encode_overflow(&b.stp, 0);
		board_store(&b, 2 * CPU_CHANNEL(0), 4, MARKED | TIMED,
			    STM_TRACE_TRAILER(STM_TRACE_LOSS, sizeof(loss)));
		board_store(&b, 2 * USER_CHANNEL + 1, 1, TIMED, 0);
	}
}

/* Under a fixed multiplicative hash, these threads' IDs would all share a few slots. */
static void colliding_threads(void)
{
	start(0);
	for (uint32_t tid = 1, count = 0; count < 100000; tid++) {
		if ((tid * 0x9e3779b97f4a7c15ULL >> 32) % (1 << 18) >= 1024)
			continue;
		for (int i = 0; i < 10; i++)
			board_typed(&b, CPU_CHANNEL(0), STM_TRACE_TRIGGER, &tid, sizeof(tid));
		count++;
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*write)(void);
	} kinds[] = {
		{ "threads", too_many_threads },     { "unfinished", unfinished_records },
		{ "message", long_message },	     { "ports", too_many_ports },
		{ "slices", deep_slices },	     { "widths", wide_logs },
		{ "conversions", idle_conversions }, { "aliases", aliases },
		{ "stacks", many_stacks },	     { "durations", many_durations },
		{ "losses", waiting_losses },	     { "collisions", colliding_threads },
	};

	for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(kinds); i++) {
		if (!strcmp(argv[1], kinds[i].name)) {
			kinds[i].write();
			finish();
			return 0;
		}
	}
	fprintf(stderr, "make-excess: see the end of its source for the kinds\n");
	return 2;
}
