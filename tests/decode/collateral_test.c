// SPDX-License-Identifier: MIT
/* SyS-T messages that need their client's catalogs. */
#include "harness.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define GUID "\x00\x11\x22\x33\x44\x55\x66\x77\x88\x99\xaa\xbb\xcc\xdd\xee\xff"
#define CLIENT(tables)                                                                           \
	"<s:Client><Guids><g ID='{00112233-4455-6677-8899-AABBCCDDEEFF}'>app</g></Guids>" tables \
	"</s:Client>"
#define ENDING(length) " origin=app unit=0 protocol=sys-t length=" #length

/* A header, with the severity INFO and the GUID. */
#define MESSAGE(type, subtype, bytes) \
	put_message(0x00800040 | (type) | (subtype) << 24, GUID bytes, sizeof(GUID bytes) - 1)
#define BUILD 0
#define STRING 2
#define CATALOG 3
#define RAW 6
#define LOCATED 0x100

static struct encoder e;
static struct stmdecode_collateral *collateral;

static const char *load(const char *xml)
{
	int fd = memfd_create("collateral", 0);
	const char *error;
	char path[32];

	dprintf(fd, "<Collateral>%s</Collateral>", xml);
	sprintf(path, "/proc/self/fd/%d", fd);
	collateral = collateral ?: stmdecode_collateral_new();
	error = stmdecode_collateral_load(collateral, path);
	close(fd);
	return error;
}

static void put_message(uint32_t header, const char *bytes, size_t size)
{
	if (!e.out.size)
		encode_sync(&e);
	encode_address(&e, 1, 0);
	encode_data(&e, 4, TIMED, header, 1);
	while (size--)
		encode_data(&e, 1, 0, *bytes++, 1);
	encode_opcode(&e, "FE");
}

/* Of the last message. */
static void expect(const char *expected)
{
	struct run run = { .options.collateral = collateral };
	const char *line;

	run_over(&run, &e.out);
	run.lines.size--;
	line = strrchr(lines_of(&run.lines), '\n') ?: lines_of(&run.lines);
	assert_string_equal(strstr(line, ": ") + 2, expected);
	run_clear(&run);
}

static int forget(void **state __maybe_unused)
{
	stmdecode_collateral_free(collateral);
	collateral = NULL;
	buffer_clear(&e.out);
	e = (struct encoder){ 0 };
	return 0;
}

TEST(a_catalog_gives_the_format_and_the_place)
{
	assert_null(load(CLIENT("<SourceFiles><f ID='1'>a.c</f></SourceFiles>\n"
				"<Catalog32><f ID='0x7' File='1' Line='9'>%d %s</f></Catalog32>\n"
				"<Catalog64><f ID='7' File='2' Line='3'>%lx</f></Catalog64>")));
	MESSAGE(CATALOG, 1, "\7\0\0\0\xfe\xff\xff\xffhi\0");
	expect("log '-2 hi' kind=CATALOG:ID32P32 severity=INFO catalog_id=0x7 origin=app unit=0 location=a.c:9 protocol=sys-t length=0x1f");
	MESSAGE(CATALOG, 6, "\7\0\0\0\0\0\0\0\1\0\0\0\2\0\0\0");
	expect("log '200000001' kind=CATALOG:ID64P64 severity=INFO catalog_id=0x7 origin=app unit=0 location=2:3 protocol=sys-t length=0x24");
}

TEST(what_a_catalog_cannot_explain_keeps_its_bytes)
{
	assert_null(load(CLIENT("<Catalog32><f ID='7'>%d</f></Catalog32>")));
	MESSAGE(CATALOG, 1, "\7\0\0\0\1");
	expect("buffer %d 01 kind=CATALOG:ID32P32 severity=INFO catalog_id=0x7" ENDING(
		0x19) " status=the payload does not fit");
	MESSAGE(CATALOG, 1, "\10\0\0\0\1");
	expect("buffer 01 kind=CATALOG:ID32P32 severity=INFO catalog_id=0x8" ENDING(
		0x19) " status=not in the collateral");
	MESSAGE(CATALOG, 1, "\7");
	expect("buffer 07 kind=CATALOG:ID32P32 severity=INFO" ENDING(0x15) " status=too short");
}

TEST(the_build_chooses_among_clients_with_one_guid)
{
	assert_null(load(CLIENT("<Catalog32><f ID='7'>old</f></Catalog32>")));
	assert_null(load(
		CLIENT("<Builds><b ID='2'/></Builds><Catalog32><f ID='7'>new</f></Catalog32>")));
	MESSAGE(CATALOG, 1, "\7\0\0\0");
	expect("log 'old' kind=CATALOG:ID32P32 severity=INFO catalog_id=0x7" ENDING(0x18));
	MESSAGE(BUILD, 2, "\2\0\0\0\0\0\0\0v2\0");
	expect("text '0x0000000000000002 v2' kind=BUILD:LONG severity=INFO" ENDING(0x1f));
	MESSAGE(CATALOG, 1, "\7\0\0\0");
	expect("log 'new' kind=CATALOG:ID32P32 severity=INFO catalog_id=0x7" ENDING(0x18));
}

TEST(a_short_message_takes_the_catalog_of_the_one_before)
{
	assert_null(load(CLIENT(
		"<Write><p ID='2'>dump</p></Write>\n"
		"<Short32><f ID='0x20' Mask='0xf0'>no</f><f ID='0x10' Mask='0xf0'>%x</f></Short32>")));
	MESSAGE(RAW, 2, "\1");
	expect("buffer 01 kind=RAW:dump severity=INFO" ENDING(0x15));
	encode_data(&e, 4, MARKED | TIMED, 0xa1b1, 1);
	expect("log 'a0b' kind=SHORT32 protocol=sys-t length=0x4");
}

TEST(a_module_is_named_and_a_format_may_travel)
{
	assert_null(load(
		"<Client><Modules><m ID='5'>radio</m></Modules>\n"
		"<Guids><g ID='0000000000000005-0000000000000000' Mask='00000000000000ff-0000000000000000'/></Guids></Client>"));
	put_message(0x0b053040 | STRING | LOCATED, "\2\x34\x12\0\0%u%n\0\7\0\0\0\0\0\0", 18);
	expect("log '7' kind=STRING:PRINTF32 severity=INFO origin=radio module=0x5 unit=0x3 address=0x1234 protocol=sys-t length=0x16");
}

TEST(faults_in_collateral_are_named)
{
	assert_string_equal(load(CLIENT("\n<Short32><f ID='1x'/></Short32>")),
			    "line 2: not a number: 1x");
	assert_string_equal(load("<Client><Guids><g ID='{00}'/></Guids></Client>"),
			    "line 1: not a GUID: {00}");
	assert_string_equal(load("<Other/>"),
			    "line 1: not SyS-T collateral: it has no Client element");
	assert_string_equal(load("<Client>"), "line 1: mismatched tag");
	assert_string_equal(stmdecode_collateral_load(collateral, "/"), "line 1: Is a directory");
	assert_string_equal(stmdecode_collateral_load(collateral, ""), "No such file or directory");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(a_catalog_gives_the_format_and_the_place, forget),
		cmocka_unit_test_teardown(what_a_catalog_cannot_explain_keeps_its_bytes, forget),
		cmocka_unit_test_teardown(the_build_chooses_among_clients_with_one_guid, forget),
		cmocka_unit_test_teardown(a_short_message_takes_the_catalog_of_the_one_before,
					  forget),
		cmocka_unit_test_teardown(a_module_is_named_and_a_format_may_travel, forget),
		cmocka_unit_test_teardown(faults_in_collateral_are_named, forget),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
