// SPDX-License-Identifier: MIT
/* stmtrace's own records: names, nesting, gaps and forgeries. */
#include "harness.h"

#define A USER_CHANNEL
#define B (USER_CHANNEL + 1)
#define THREADS 5
#define INBAND STM_TRACE_DEVICE_INBAND

static void expect_dump(struct board *b, const char *expected)
{
	struct run run = { 0 };

	run_over(&run, &b->stp.out);
	expect_lines(&run, expected);
	run_clear(&run);
	board_clear(b);
}

static struct board started(uint8_t flags)
{
	struct board b = { .flags = flags };

	board_start(&b);
	board_thread(&b, A, "a", 0);
	return b;
}

static void write_value(struct board *b, unsigned int channel, uint32_t value)
{
	board_store(b, 2 * channel + 1, 4, MARKED | TIMED, value);
}

struct load {
	struct board board;
	struct buffer expected;
	uint32_t log, counter;
};

/* A buffer is written in pieces, between which other writers and its own handlers run. */
static void write_random_event(struct load *l, unsigned int thread, unsigned int busy)
{
	unsigned int channel = USER_CHANNEL + thread, kind = random_below(4), at = 0;
	size_t size = kind ? 8 : random_below(41);
	struct board *b = &l->board;
	uint64_t words[5];

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = random_bits();
	for (; !kind && at + 4 < size; at += 4) {
		b->cpu = random_below(BOARD_CPUS);
		board_payload(b, channel, (char *)words + at, 4);
		if (busy < 3 && !random_below(4))
			write_random_event(l, random_below(THREADS), busy + 1);
	}
	board_wait(b, NS_PER_TICK * random_below(500));
	add_line(&l->expected, "t%u 100/%u: ", thread, 100 + channel);
	if (kind == 0) {
		board_record(b, channel, STM_TRACE_TRAILER(STM_TRACE_BUFFER, size),
			     (char *)words + at, size - at);
		add_line(&l->expected, size ? "buffer " : "buffer");
		for (size_t i = 0; i < size; i++)
			add_line(&l->expected, "%02x", ((uint8_t *)words)[i]);
	} else if (kind == 1) {
		board_event(b, channel, l->log, words, size);
		add_line(&l->expected, "log '%d and %x'", (int)words[0],
			 (unsigned int)(words[0] >> 32));
	} else if (kind == 2) {
		board_event(b, channel, l->counter, words, size);
		add_line(&l->expected, "counter level %#jx", (uintmax_t)words[0]);
	} else {
		write_value(b, channel, words[0]);
		add_line(&l->expected, "value %#x", (unsigned int)words[0]);
	}
	add_line(&l->expected, " @%ju\n", (uintmax_t)b->ns);
}

static struct load random_load(unsigned int seed, uint8_t flags, size_t events)
{
	struct load l = { .board = { .flags = flags,
				     .narrow = seed & 1,
				     .port_offset = seed & 2 ? 1025 : 0,
				     .stp = { .gray = seed & 4, .sync_period = 512 } } };

	random_state = seed;
	board_start(&l.board);
	l.log = board_site(&l.board, STM_TRACE_SITE_LOG, "%d and %x");
	l.counter = board_site(&l.board, STM_TRACE_SITE_COUNTER, "level");
	for (unsigned int i = 0; i < THREADS; i++)
		board_thread(&l.board, USER_CHANNEL + i, (char[]){ 't', '0' + i, 0 }, 0);
	while (events--) {
		write_random_event(&l, random_below(THREADS), 0);
		if (!random_below(1000))
			board_clock(&l.board, 0, 50);
	}
	board_stop(&l.board);
	return l;
}

static struct buffer capture_of(const struct board *b, size_t from)
{
	struct buffer kept = { b->stp.out.bytes + from, b->stp.out.size - from, 0 };

	return b->flags & INBAND ? frame(&kept, (struct framing){ 0x10, true, true }) :
				   board_file(b, from);
}

static void load_clear(struct load *l, struct buffer *capture)
{
	buffer_clear(capture);
	buffer_clear(&l->expected);
	board_clear(&l->board);
}

TEST(random_nested_writers_in_random_pieces_decode_to_what_was_written)
{
	for (unsigned int seed = 0; seed < 32; seed++) {
		struct load l = random_load(seed, seed & 8 ? INBAND : 0, seed % 5 ? 500 : 20000);
		struct run run = { .shows_time = true, .previews = seed & 16 };
		struct buffer capture = capture_of(&l.board, 0);

		run_over(&run, &capture);
		expect_lines(&run, lines_of(&l.expected));
		run_clear(&run);
		load_clear(&l, &capture);
	}
}

/* Returns the share of the events that a capture without its first tenth gives, all of them right. */
static double expect_tail(unsigned int seed, uint8_t flags, size_t events, bool previews)
{
	struct run run = { .shows_time = true, .hides_loss = true, .previews = previews };
	struct load l = random_load(seed, flags, events);
	struct buffer capture = capture_of(&l.board, l.board.stp.out.size / 10);
	const char *actual, *expected = lines_of(&l.expected);
	double share;

	run_over(&run, &capture);
	share = (double)run.lines.size / l.expected.size;
	assert_true(run.losses);
	/* Of the first events, those whose start was cut off are missing. */
	for (actual = lines_of(&run.lines); *actual; actual = strchr(actual, '\n') + 1) {
		size_t size = strcspn(actual, "\n") + 1;

		while (*expected && strncmp(expected, actual, size))
			expected = strchr(expected, '\n') + 1;
		if (!*expected)
			fail_msg("never written: %.*s", (int)size, actual);
	}
	run_clear(&run);
	load_clear(&l, &capture);
	return share;
}

TEST(a_capture_without_its_start_has_names_and_times)
{
	for (unsigned int seed = 0; seed < 16; seed++)
		assert_true(expect_tail(seed, seed & 8 ? INBAND : 0, 5000, seed % 3) > 0.88);
}

TEST(a_preview_finds_names_beyond_what_the_decoder_can_hold)
{
	assert_true(expect_tail(1, INBAND, 300000, true) > 0.89);
}

TEST(stpv1_from_the_middle_of_one_busy_channel_waits_for_its_number)
{
	struct board b = { .flags = INBAND, .stp.v1 = true, .narrow = true };

	board_start(&b);
	board_thread(&b, A, "a", 0);
	for (int i = 0; i < 20000; i++)
		write_value(&b, A, random_bits());
	b.cpu = 1;
	board_clock(&b, 0, 50);
	write_value(&b, A, 7);
	board_stop(&b);
	b.stp.out.size -= 5001;
	memmove(b.stp.out.bytes, b.stp.out.bytes + 5001, b.stp.out.size);
	expect_dump(&b, "loss unsynced\na 100/108: value 0x7\n");
}

TEST(damaged_captures_neither_crash_nor_depend_on_their_pieces)
{
	for (unsigned int seed = 0; seed < 300; seed++) {
		struct load l = random_load(seed, seed & 8 ? INBAND : 0, 300);
		struct buffer capture = capture_of(&l.board, 0);
		struct run first = { .shows_time = true }, second = first;

		for (unsigned int flips = 1 + random_below(20); flips; flips--)
			capture.bytes[100 + random_below(capture.size - 100)] ^= 1
										 << random_below(8);
		capture.size -= random_below(2) * random_below(capture.size - 100);
		run_over(&first, &capture);
		run_over(&second, &capture);
		expect_lines(&second, lines_of(&first.lines));
		run_clear(&first);
		run_clear(&second);
		load_clear(&l, &capture);
	}
}

TEST(an_overflow_breaks_only_lossy_channels)
{
	struct board b = started(INBAND);

	board_thread(&b, B, "b", STM_TRACE_CHANNEL_LOSSY);
	board_payload(&b, A, "safe", 4);
	board_payload(&b, B, "lost", 4);
	encode_overflow(&b.stp, BOARD_MASTER);
	encode_overflow(&b.stp, BOARD_MASTER + 1);
	board_record(&b, A, STM_TRACE_TRAILER(STM_TRACE_BUFFER, 4), NULL, 0);
	board_record(&b, B, STM_TRACE_TRAILER(STM_TRACE_BUFFER, 8), "rest", 4);
	board_typed(&b, B, STM_TRACE_BUFFER, "next", 4);
	expect_dump(&b, "loss overflow <b 100/109>\n"
			"a 100/108: buffer 73616665\n"
			"b 100/109: loss broken_record\n"
			"b 100/109: buffer 6e657874\n");
}

TEST(no_end_closes_a_begin_from_before_a_gap)
{
	struct board b = started(INBAND | STM_TRACE_DEVICE_LOSSY);
	uint32_t site = board_site(&b, STM_TRACE_SITE_BEGIN, "work");

	board_event(&b, A, site, NULL, 0);
	encode_opcode(&b.stp, "F200");
	b.stp.master = -1;
	board_event(&b, A, site, NULL, 0);
	board_typed(&b, A, STM_TRACE_END, NULL, 0);
	board_typed(&b, A, STM_TRACE_END, NULL, 0);
	expect_dump(&b, "a 100/108: begin work\n"
			"loss overflow <kernel/0> <kernel/1> <a 100/108>\n"
			"a 100/108: begin work\na 100/108: end work\na 100/108: end\n");
}

TEST(time_tells_owners_apart_where_a_reset_was_lost)
{
	struct board b = started(INBAND | STM_TRACE_DEVICE_FORCED_LOSSY);
	struct run run = { .hides_loss = true };

	encode_overflow(&b.stp, BOARD_MASTER);
	write_value(&b, A, 1);
	board_wait(&b, 10000);
	board_describe(&b,
		       (struct stm_trace_owner){
			       .channel = A, .kind = STM_TRACE_OWNER_THREAD, .pid = 7, .tid = 7 },
		       "heir");
	encode_overflow(&b.stp, BOARD_MASTER);
	board_wait(&b, 10000);
	board_typed(&b, A, STM_TRACE_BUFFER, "12345678", 8);
	run_over(&run, &b.stp.out);
	expect_lines(&run, "a 100/108: value 0x1\nheir 7/7: buffer 3132333435363738\n");
	run_clear(&run);
	board_clear(&b);
}

TEST(records_cut_by_the_start_an_exit_or_the_stop_are_losses)
{
	struct board b = started(INBAND);

	board_record(&b, A, STM_TRACE_TRAILER(STM_TRACE_BUFFER, 8), "tail", 4);
	board_payload(&b, A, "head", 4);
	board_reset(&b, A, 0, 0);
	board_thread(&b, A, "next", 0);
	board_payload(&b, A, "head", 4);
	board_stop(&b);
	expect_dump(&b, "a 100/108: loss cut_by_start\na 100/108: loss unfinished\n"
			"next 100/108: loss cut_by_stop\n");
}

TEST(kernel_slices_pair_by_context_across_cpus)
{
	struct stm_trace_thread thread = { 30, 31, "kworker" };
	uint32_t irq = STM_TRACE_CPU_CONTEXT(2, 0);
	struct board b = started(INBAND);

	board_typed(&b, CPU_CHANNEL(0), STM_TRACE_THREAD, &thread, sizeof(thread));
	board_event(&b, CPU_CHANNEL(0), board_site(&b, STM_TRACE_SITE_BEGIN, "sleepy"), &thread.tid,
		    4);
	board_event(&b, CPU_CHANNEL(0), board_site(&b, STM_TRACE_SITE_BEGIN, "irq"), &irq, 4);
	b.cpu = 1;
	board_typed(&b, CPU_CHANNEL(1), STM_TRACE_END, &thread.tid, 4);
	board_typed(&b, CPU_CHANNEL(0), STM_TRACE_END, &irq, 4);
	board_site(&b, STM_TRACE_SITE_CONSOLE, "boot");
	board_record(&b, CPU_CHANNEL(1), STM_TRACE_TRAILER(STM_TRACE_NAMED_TEXT, 2 + 8),
		     "hi\0\0\3\0\0\0\x1f\0\0", 12);
	expect_dump(&b, "kworker 30/31: begin sleepy\nhardirq/0: begin irq\n"
			"kworker 30/31: end sleepy\nhardirq/0: end irq\n"
			"kworker 30/31: text [boot] 'hi'\n");
}

TEST(a_process_cannot_forge_metadata_or_another_writer)
{
	struct stm_trace_hello hello = { STM_TRACE_HELLO_MAGIC,	  0, 2 * A, 99, A,
					 STM_TRACE_RECORD_VERSION };
	struct stm_trace_device_state device = { 99, STM_TRACE_PHASE_START, INBAND, 0, 0, 64 };
	struct stm_trace_owner owner = {
		.id = 4, .channel = A, .kind = STM_TRACE_OWNER_THREAD, .name = "root"
	};
	struct board b = started(INBAND);
	struct run run = { 0 };
	const char *line;

	board_typed(&b, A, STM_TRACE_HELLO, &hello, sizeof(hello));
	board_typed(&b, A, STM_TRACE_DEVICE, &device, sizeof(device));
	board_typed(&b, A, STM_TRACE_OWNER, &owner, sizeof(owner));
	board_reset(&b, A, 2, 0);
	board_typed(&b, A, STM_TRACE_TEXT, "text\1\0\0", 8);
	board_typed(&b, A, STM_TRACE_END, "\1\0\0", 4);
	write_value(&b, A, 1);
	run_over(&run, &b.stp.out);
	line = lines_of(&run.lines);
	for (int i = 0; i < 6; i++, line = strchr(line, '\n') + 1)
		assert_memory_equal(line, "a 100/108: raw", strlen("a 100/108: raw"));
	assert_string_equal(line, "a 100/108: value 0x1\n");
	run_clear(&run);
	board_clear(&b);
}

TEST(what_cannot_be_interpreted_is_shown_raw)
{
	struct board b = started(INBAND);

	board_event(&b, A, 77, "abcd", 4);
	board_event(&b, A, board_site(&b, STM_TRACE_SITE_LOG, "%s"), "\x09\0ab", 4);
	expect_dump(&b,
		    "a 100/108: raw 'unknown call site' 61626364 trailer=0x8010004d\n"
		    "a 100/108: raw %s 'the payload does not fit' 09006162 trailer=0x80100001\n");
}

TEST(a_dump_may_hold_several_recordings)
{
	struct board b = started(INBAND);

	board_event(&b, A, board_site(&b, STM_TRACE_SITE_INSTANT, "first"), NULL, 0);
	board_stop(&b);
	board_start(&b);
	board_thread(&b, A, "second", 0);
	board_event(&b, A, board_site(&b, STM_TRACE_SITE_INSTANT, "no stop follows"), NULL, 0);
	board_start(&b);
	board_thread(&b, A, "third", 0);
	board_event(&b, A, board_site(&b, STM_TRACE_SITE_INSTANT, "last"), NULL, 0);
	expect_dump(&b, "a 100/108: instant first\nsecond 100/108: instant no stop follows\n"
			"third 100/108: instant last\n");
}

TEST(other_masters_low_ports_and_hardware_events_stay_apart)
{
	struct board b = started(INBAND);

	board_note(&b, STM_TRACE_HW_EVENT_NAME, "\5\0\0\0dma", 7);
	board_store(&b, 3, 4, MARKED | TIMED, 1);
	encode_address(&b.stp, 9, 2 * A + 1);
	encode_data(&b.stp, 4, MARKED, 2, 0);
	encode_address(&b.stp, BOARD_HW_MASTER, 0);
	encode_data(&b.stp, 1, MARKED | TIMED, 5, b.ticks);
	encode_data(&b.stp, 4, TIMED, 0x21, b.ticks);
	expect_dump(&b,
		    "port 3: value 0x1\nmaster 9 port 17: value 0x2\nhardware: hw_event dma 0x5\n"
		    "hardware: hw_event 0\nhardware: hw_event dma 0x5\n");
}

TEST(a_loss_in_the_metadata_is_placed_by_its_time_and_told_once)
{
	struct stm_trace_loss loss = {
		.cause = STM_TRACE_LOSS_NO_CHANNEL, .pid = 5, .tid = 6, .name = "late"
	};
	struct board b = started(0);
	struct run run = { 0 };
	struct buffer file;

	write_value(&b, A, 1);
	loss.boot_ns = b.ns + 500;
	board_note(&b, STM_TRACE_LOSS, &loss, sizeof(loss));
	board_note(&b, STM_TRACE_LOSS, &loss, sizeof(loss));
	board_wait(&b, 1000);
	write_value(&b, A, 2);
	board_stop(&b);
	file = board_file(&b, 0);
	run_over(&run, &file);
	expect_lines(&run,
		     "a 100/108: value 0x1\nlate 5/6: loss no_channel\na 100/108: value 0x2\n");
	run_clear(&run);
	buffer_clear(&file);
	board_clear(&b);
}

TEST(a_pause_delivers_events_once_their_names_are_known)
{
	struct board b = started(INBAND);
	struct run run = { 0 };
	size_t at = b.stp.out.size + 1;

	encode_opcode(&b.stp, b.stp.in_mid_byte ? "000" : "00");
	encode_sync(&b.stp);
	board_hellos(&b);
	board_state(&b, STM_TRACE_PHASE_RUNNING);
	board_baseline(&b);
	write_value(&b, A, 1);
	encode_opcode(&b.stp, b.stp.in_mid_byte ? "0" : "");
	run_begin(&run);
	run_feed(&run, b.stp.out.bytes + at, b.stp.out.size - at);
	assert_true(stmdecode_flush(run.decoder, 0));
	expect_lines(&run, "");

	at = b.stp.out.size;
	board_repeat_metadata(&b);
	run_feed(&run, b.stp.out.bytes + at, b.stp.out.size - at);
	assert_false(stmdecode_flush(run.decoder, 0));
	expect_lines(&run, "a 100/108: value 0x1\n");
	run_clear(&run);
	board_clear(&b);
}

/* A third master writes on a CPU's channel, and much else follows before it may say hello. */
static void expect_newcomer(bool says_hello, const char *expected)
{
	struct board b = started(INBAND);
	struct run run = { 0 };

	b.cpu = BOARD_CPUS;
	write_value(&b, CPU_CHANNEL(1), 1);
	b.cpu = 0;
	for (int i = 0; i < 100; i++) {
		board_baseline(&b);
		for (int j = 0; j < 200; j++)
			board_reset(&b, B, 0, 0);
	}
	b.cpu = BOARD_CPUS;
	if (says_hello)
		board_hello(&b, 1);
	b.cpu = 0;
	write_value(&b, A, 2);
	board_stop(&b);
	run_over(&run, &b.stp.out);
	expect_lines(&run, expected);
	run_clear(&run);
	board_clear(&b);
}

TEST(a_cpu_that_comes_online_is_ours_even_before_its_hello)
{
	expect_newcomer(true, "kernel/1: value 0x1\na 100/108: value 0x2\n");
	expect_newcomer(false, "master 66 port 13: value 0x1\na 100/108: value 0x2\n");
}

static void keep_writer(void *writer, const struct stmdecode_event *event)
{
	*(struct stmdecode_writer *)writer = *event->writer;
}

/* Whole names are compared, so what follows their NUL must not be left to chance. */
TEST(a_writer_that_is_described_again_is_not_revised)
{
	static const char name[sizeof(((struct stmdecode_writer *)0)->stream)] = "motor";
	struct stm_trace_owner owner = { .channel = B, .kind = STM_TRACE_OWNER_KERNEL };
	struct stmdecode_writer writer;
	struct stmdecode *d = stmdecode_new(
		&(struct stmdecode_options){ .event = keep_writer, .context = &writer });
	struct board b = started(INBAND);

	board_reset(&b, B, board_describe(&b, owner, name), 0);
	board_repeat_metadata(&b);
	write_value(&b, B, 1);
	assert_false(stmdecode_feed(d, b.stp.out.bytes, b.stp.out.size) || stmdecode_finish(d));
	assert_memory_equal(writer.stream, name, sizeof(name));
	assert_int_equal(writer.revision, 1);
	stmdecode_free(d);
	board_clear(&b);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_nested_writers_in_random_pieces_decode_to_what_was_written),
		cmocka_unit_test(a_capture_without_its_start_has_names_and_times),
		cmocka_unit_test(a_preview_finds_names_beyond_what_the_decoder_can_hold),
		cmocka_unit_test(stpv1_from_the_middle_of_one_busy_channel_waits_for_its_number),
		cmocka_unit_test(damaged_captures_neither_crash_nor_depend_on_their_pieces),
		cmocka_unit_test(an_overflow_breaks_only_lossy_channels),
		cmocka_unit_test(no_end_closes_a_begin_from_before_a_gap),
		cmocka_unit_test(time_tells_owners_apart_where_a_reset_was_lost),
		cmocka_unit_test(records_cut_by_the_start_an_exit_or_the_stop_are_losses),
		cmocka_unit_test(kernel_slices_pair_by_context_across_cpus),
		cmocka_unit_test(a_process_cannot_forge_metadata_or_another_writer),
		cmocka_unit_test(what_cannot_be_interpreted_is_shown_raw),
		cmocka_unit_test(a_dump_may_hold_several_recordings),
		cmocka_unit_test(other_masters_low_ports_and_hardware_events_stay_apart),
		cmocka_unit_test(a_loss_in_the_metadata_is_placed_by_its_time_and_told_once),
		cmocka_unit_test(a_cpu_that_comes_online_is_ours_even_before_its_hello),
		cmocka_unit_test(a_pause_delivers_events_once_their_names_are_known),
		cmocka_unit_test(a_writer_that_is_described_again_is_not_revised),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
