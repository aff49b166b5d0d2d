// SPDX-License-Identifier: MIT
/* The formats of trace events, which libtraceevent passes on to the host's printf. */
#include "harness.h"

#include <stdio.h>
#include <stm_trace/kernel.h>

#define FIELDS "a=0xfffffffffffffffd s=abc"

static void add_format(struct board *b, const char *fields, const char *printing)
{
	struct buffer payload = { 0 };

	append(&payload, "\10sys", sizeof("\10sys"));
	add_line(&payload,
		 "name: e\nID: 1\nformat:\n"
		 "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
		 "%s\nprint fmt: %s\n",
		 fields, printing);
	board_note(b, STM_TRACE_EVENT_FORMAT, payload.bytes, payload.size);
	buffer_clear(&payload);
}

/* @text is NULL if the event must come with its fields alone. */
static void expect_text(const char *printing, const char *text)
{
	const uint32_t hit[] = { 1, 7, -3, 4 << 16 | 16, load_le("abc", 4), 20 };
	struct buffer file, expected = { 0 };
	struct board b = { 0 };
	struct run run = { 0 };

	board_start(&b);
	add_format(&b,
		   "\tfield:int a;\toffset:8;\tsize:4;\tsigned:1;\n"
		   "\tfield:__data_loc char[] s;\toffset:12;\tsize:4;\tsigned:0;\n",
		   printing);
	board_typed(&b, CPU_CHANNEL(0), STM_TRACE_EVENT_HIT, hit, sizeof(hit));
	file = board_file(&b, 0);
	run_over(&run, &file);
	add_line(&expected, "thread 7: event sys:e ");
	if (text)
		add_line(&expected, "'%s' ", text);
	add_line(&expected, FIELDS "\n");
	expect_lines(&run, lines_of(&expected));
	run_clear(&run);
	board_clear(&b);
	buffer_clear(&file);
	buffer_clear(&expected);
}

TEST(the_kernels_conversions_are_printed)
{
	expect_text("\"%d|%-5d|%05d|%#x 100%%\", REC->a, REC->a, REC->a, REC->a",
		    "-3|-3   |-0003|0xfffffffd 100%");
	expect_text("\"%hhu %hx %llu %zu\", REC->a, REC->a, 1, 2", "253 fffd 1 2");
	expect_text("\"%5s|%.2s\", __get_str(s), __get_str(s)", "  abc|ab");
}

/* It would print ">c<", and then the wrong argument. */
TEST(conversions_that_libtraceevent_lacks_give_no_wrong_text)
{
	expect_text("\"%c %d\", 65, 1", NULL);
	expect_text("\"%+d\", 1", NULL);
	expect_text("\"%td\", 1", NULL);
}

TEST(no_other_conversion_reaches_printf)
{
	static const char *const printings[] = {
		"\"%ls\", __get_str(s)",     "\"%lls\", __get_str(s)", "\"%zs\", __get_str(s)",
		"\"%Ls\", __get_str(s)",     "\"%S\", __get_str(s)",   "\"\\%%ls\", __get_str(s)",
		"\"%lc\", REC->a",	     "\"%n\", REC->a",	       "\"%hhn\", REC->a",
		"\"%9$s\", __get_str(s)",    "\"%f\", REC->a",	       "\"%*d\", REC->a, 1",
		"\"%.*s\", 1, __get_str(s)", "\"%1000d\", REC->a",     "\"%.1000d\", REC->a",
		"\"%lhd\", REC->a",	     "\"%5%d\", REC->a",       "\"%1-1d\", REC->a",
	};

	for (size_t i = 0; i < ARRAY_SIZE(printings); i++)
		expect_text(printings[i], NULL);
}

static void add_strings(struct board *b, const char *lines)
{
	board_note(b, STM_TRACE_EVENT_STRINGS, lines, strlen(lines));
}

static void write_pointer(struct board *b, uint64_t address)
{
	const uint32_t hit[] = { 1, 7, address, address >> 32, 16 };

	board_typed(b, CPU_CHANNEL(0), STM_TRACE_EVENT_HIT, hit, sizeof(hit));
}

/* libtraceevent reads before a short string, and beyond its table once that has grown. */
TEST(the_kernels_strings_may_be_short_cut_or_late)
{
	struct board b = { .flags = STM_TRACE_DEVICE_INBAND };
	struct run run = { 0 };
	char late[32];

	board_start(&b);
	add_format(&b, "\tfield:char * p;\toffset:8;\tsize:8;\tsigned:0;\n", "\"<%s>\", REC->p");
	add_strings(&b, "0x1 : \"k\"\n0x2 : \"\"\n0x3 : \"kk\n0x4 : \"long\\n\"\n0x5 : \"");
	for (int address = 1; address <= 5; address++)
		write_pointer(&b, address);
	run_begin(&run);
	encode_sync(&b.stp);
	run_feed(&run, b.stp.out.bytes, b.stp.out.size - 1);
	stmdecode_flush(run.decoder, UINT_MAX);
	expect_lines(&run,
		     "thread 7: event sys:e '<k>' p=0x1\nthread 7: event sys:e '<>' p=0x2\n"
		     "thread 7: event sys:e '<3>' p=0x3\nthread 7: event sys:e '<long>' p=0x4\n"
		     "thread 7: event sys:e '<5>' p=0x5\n");

	b.stp.out.bytes[0] = b.stp.out.bytes[b.stp.out.size - 1];
	b.stp.out.size = 1;
	for (int address = 0x10; address < 0x400; address++) {
		sprintf(late, "%#x : \"late\"\n", address);
		add_strings(&b, late);
	}
	write_pointer(&b, 4);
	run_feed(&run, b.stp.out.bytes, b.stp.out.size);
	run_finish(&run);
	expect_lines(&run, "thread 7: event sys:e '<long>' p=0x4\n");
	run_clear(&run);
	board_clear(&b);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_kernels_conversions_are_printed),
		cmocka_unit_test(conversions_that_libtraceevent_lacks_give_no_wrong_text),
		cmocka_unit_test(no_other_conversion_reaches_printf),
		cmocka_unit_test(the_kernels_strings_may_be_short_cut_or_late),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
