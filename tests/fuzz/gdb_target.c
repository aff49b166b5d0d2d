// SPDX-License-Identifier: MIT
/* GDB's remote protocol. Each step is a packet, or after a "!", bytes that are sent as they are. */
#include "fuzz.h"
#include "../gdb/fake_target.h"

#include <stdio.h>
#include <stdlib.h>

static void add_packet(struct buffer *sent, struct input_bytes payload)
{
	uint8_t sum = 0;
	char tail[4];

	for (size_t i = 0; i < payload.size; i++)
		sum += payload.at[i];
	append(sent, "$", 1);
	append(sent, payload.at, payload.size);
	append(sent, tail, sprintf(tail, "#%02x", sum));
}

/* It must be acknowledgements and whole packets. */
static void check_answer(const char *at)
{
	for (at += strspn(at, "+-"); *at; at += strspn(at, "+-")) {
		uint8_t sum = 0;
		char tail[4];

		require(*at == '$');
		for (at++; *at != '#'; sum += *at++)
			require(*at && *at != '$' && *at != '*');
		sprintf(tail, "#%02x", sum);
		require(!strncmp(at, tail, strlen(tail)));
		at += strlen(tail);
	}
}

void fuzz_one(struct input_bytes input)
{
	struct buffer sent = { 0 };
	struct input_bytes step;
	char *answer;

	while (take_step(&input, &step)) {
		if (step.size && *step.at == '!')
			append(&sent, step.at + 1, step.size - 1);
		else
			add_packet(&sent, step);
	}
	answer = fake_connection(sent.bytes ?: input.at, sent.size);
	check_answer(answer);
	free(answer);
	buffer_clear(&sent);
}

static void seed_packets(const char *words)
{
	for (size_t size; *words; words += size + !!words[size]) {
		size = strcspn(words, " ");
		seed_bytes(words, size);
		seed_separator();
	}
}

void fuzz_seeds(void)
{
	static const char *const endings[] = {
		"QTStop QTFrame:0 g p20 m5002,8 qTV:2 qXfer:traceframe-info:read::0,ff qTStatus",
		"QTStop QTFrame:tdp:1 QTFrame:outside:1000:2000 QTFrame:range:0:9000 QTFrame:pc:2040",
		"QTStop qTBuffer:0,200 qTP:1:1008 qTfP qTsP qTsP qTsP qTsP qTsP qTfV qTsV qTsV D",
		"QTDisable:1:1008 QTEnable:1:1008 qTStatus qTV:7 QTStop QTStart QTinit k",
	};

	seed_packets(
		"qSupported:multiprocess+ !+$?#3f- QStartNoAckMode Hg0 ? qOffsets qAttached qC");
	seed_packets("qXfer:features:read:target.xml:0,fff qfThreadInfo g m13fe,8 qTStatus c");
	seed_packets("qRcmd,68656c70 qRcmd,6d6f64756c65206d795f647269766572 qSymbol:: M10,1:00");
	seed_save();
	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		seed_packets("QTinit QTDV:2:0:1:637075 QTDV:7:5:0:6e QTDP:1:1000:E:0:0");
		seed_packets("QTDP:1:1008:E:0:0:X3,220127- QTDP:-1:1008:R02M-1,5000,4M1,ff00,2-");
		seed_packets("QTDP:-1:1008:X0000000c,2220220a2f2c00072e000727 QTDP:2:2040:D:0:5");
		seed_packets("QTDPsrc:1:1008:cmd:0:d:636f6c6c6563742f7338302070 QTro:1000,2000");
		seed_packets(
			"QTNotes:user:6d65;notes:;tstop:41; QTBuffer:size:-1 QTDisconnected:0");
		seed_packets("QTBuffer:circular:0 QTStart");
		seed_packets(endings[i]);
		seed_save();
	}
}
