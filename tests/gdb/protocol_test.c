// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <stdint.h>
#include <cmocka.h>
#include "fake_target.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define TEST(name) static void name(void **state __attribute__((unused)))

struct exchange {
	const char *packet, *reply;
};

static const struct exchange whole_run[] = {
	{ "qOffsets", "TextSeg=ffff800080200000" },
	{ "qTStatus", "T0;tnotrun:0;tframes:0;tcreated:0;circular:0;disconn:0;username:;notes:" },
	{ "qTfV", "1:0:1:74696d655f6e73" },
	{ "m13fe,8", "abab" },
	{ "QTinit", "OK" },
	/* The first is ftrace's entry, which GDB took for another copy of the function. */
	{ "QTDP:1:0000000000001000:E:0:0", "OK" },
	{ "QTDP:1:0000000000001008:E:0:0:X3,220127-", "OK" },
	{ "QTDP:-1:1008:R02M-1,5000,4M1,ffffffffffffff00,2-", "OK" },
	{ "QTDP:-1:1008:X00000006,2220220a2f27", "OK" },
	{ "QTDPsrc:1:1008:cmd:0:d:636f6c6c6563742f7338302070", "OK" },
	{ "QTDP:2:2040:E:0:5", "OK" },
	{ "QTDV:2:0:1:637075", "OK" },
	{ "QTNotes:user:6d65;notes:;", "OK" },
	{ "QTStart", "OK" },
	{ "QTFrame:0", "E.the hits can be read only after tstop" },
	{ "QTDisable:1:1000", "OK" },
	{ "QTStop", "OK" },
	{ "QTFrame:0", "F0T1" },
	{ "qTStatus",
	  "T0;tstop::0;tframes:2;tcreated:0;circular:0;disconn:0;username:6d65;notes:" },
	{ "m5002,8", "0000" },
	{ "m5004,1", "E0e" },
	{ "qTV:2", "V3" },
	{ "qTV:9", "U" },
	{ "qXfer:traceframe-info:read::11,ff",
	  "l<memory start=\"0x5000\" length=\"4\"/><memory start=\"0xffffffffffffff00\" length=\"2\"/><memory start=\"0x20\" length=\"1\"/><tvar id=\"2\"/></traceframe-info>" },
	{ "m1008,2", "abab" },
	{ "QTFrame:tdp:1", "F-1" },
	{ "QTFrame:outside:1000:2000", "F1T2" },
	{ "QTFrame:ffffffff", "F-1" },
	{ "QTFrame:range:1001:1008", "F0T1" },
	{ "QTFrame:pc:2040", "F1T2" },
	{ "qTBuffer:0,2", "0100" },
	{ "qTBuffer:10000,2", "l" },
	{ "qTfP", "T1:0000000000001000:E:0:0" },
	{ "qTsP", "T1:0000000000001008:E:0:0" },
	{ "qTsP", "A1:1008:R02M-1,5000,4M1,ffffffffffffff00,2" },
	{ "qTsP", "A1:1008:X00000006,2220220a2f27" },
	/* GDB cannot read "collect/s80 p" back from a file. */
	{ "qTsP", "Z1:1008:cmd:0:d:636f6c6c656374202020202070" },
	{ "D", "OK" },
};

static const struct exchange refusals[] = {
	{ "vMustReplyEmpty", "" },
	{ "QTDP:1:1000:E:3:0",
	  "E.while-stepping is not supported: a probe cannot step the kernel" },
	{ "QTStart", "E.the tracepoints must be defined again" },
	{ "QTinit", "OK" },
	{ "QTDP:-1:1000:R01", "E.actions must follow their tracepoint" },
	{ "QTinit", "OK" },
	{ "QTDP:1:1000:E:0:0:X9,27", "E.malformed packet" },
	{ "QTinit", "OK" },
	{ "QTDP:1:11112222333344445:E:0:0", "E.malformed packet" },
	{ "QTinit", "OK" },
	{ "QTDP:1:1000:E:0:0:X2,0127", "OK" },
	{ "QTStart", "E.unsupported opcode (floating point, printf or unknown)" },
	{ "QTDPsrc:1:1000:at:0:1:41\ntp X", "E.malformed packet" },
	{ "M1000,1:00", "E01" },
};

static void put_packet(FILE *to, const char *before, const char *payload)
{
	uint8_t sum = 0;

	for (const char *at = payload; *at; at++)
		sum += *at;
	fprintf(to, "%s$%s#%02x", before, payload, sum);
}

static void expect_answer(const char *input, const char *expected)
{
	char *answer = fake_connection(input, strlen(input));

	assert_string_equal(answer, expected);
	free(answer);
}

static void converse(const struct exchange *rows, size_t count)
{
	char *input, *expected;
	size_t input_size, expected_size;
	FILE *packets = open_memstream(&input, &input_size);
	FILE *replies = open_memstream(&expected, &expected_size);

	for (size_t i = 0; i < count; i++) {
		put_packet(packets, "+", rows[i].packet);
		put_packet(replies, "+", rows[i].reply);
	}
	fclose(packets);
	fclose(replies);
	expect_answer(input, expected);
	free(input);
	free(expected);
}

TEST(a_whole_run)
{
	converse(whole_run, COUNT(whole_run));
}

TEST(refusals_have_words)
{
	converse(refusals, COUNT(refusals));
}

TEST(framing)
{
	static char long_packet[0x8000 + 5] = "$";

	expect_answer("noise$?#00$?#3f-", "-+$S05#b8$S05#b8");
	expect_answer("$cut short$?#3F", "+$S05#b8");
	expect_answer("$QStartNoAckMode#b0+$?#3f-", "+$OK#9a$S05#b8");
	expect_answer("$D#44$?#3f", "+$OK#9a");
	strcpy(memset(long_packet + 1, '0', 0x8000) + 0x8000, "#00");
	expect_answer(long_packet, "+$E.the packet is too long#8a");
}

/* The run's packets, with some changed, cut or left out. The server must go on answering. */
TEST(damaged_conversations)
{
	static const char letters[] = "0123456789ffff::,,-XMRS;\n\xff";

	srand(1);
	for (int round = 0; round < 1000; round++) {
		char *input, *answer;
		size_t size;
		FILE *packets = open_memstream(&input, &size);

		for (size_t i = 0; i + 1 < COUNT(whole_run); i++) {
			char *packet = strdup(whole_run[i].packet);

			if (rand() % 8 == 0)
				packet[rand() % strlen(packet)] = letters[rand() % sizeof(letters)];
			if (rand() % 30)
				put_packet(packets, "", packet);
			free(packet);
		}
		put_packet(packets, "", "?");
		fclose(packets);
		answer = fake_connection(input, size);
		assert_string_equal(strrchr(answer, '$'), "$S05#b8");
		free(answer);
		free(input);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_whole_run),
		cmocka_unit_test(refusals_have_words),
		cmocka_unit_test(framing),
		cmocka_unit_test(damaged_conversations),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
