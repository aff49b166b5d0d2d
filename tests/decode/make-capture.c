// SPDX-License-Identifier: MIT
/*
 * Writes a capture to standard output.
 *
 *	make-capture story [dump|v1]    a short recording with every kind of event
 *	make-capture listing            bare STPv2 from lines of "TYPE HEX" on standard input
 *	make-capture load|basic|syst|values|mix bare|frames CHANNELS MEGABYTES SEED
 *	                                bulk input, as docs/decoding-speed.md describes it
 */
#include "encoder.h"

#include <stdio.h>
#include <stdlib.h>

#define TRACE_ID 0x10
#define SLAB (1 << 20)
#define SYNC_PERIOD 4096

static struct board b;
static bool framed;
static uint64_t written;

static void emit(struct buffer *bytes)
{
	if (fwrite(bytes->bytes, 1, bytes->size, stdout) != bytes->size)
		exit(1);
	written += bytes->size;
	buffer_clear(bytes);
}

static void emit_stream(void)
{
	struct buffer frames;

	encode_opcode(&b.stp, b.stp.in_mid_byte ? "0" : "");
	b.stp.last_sync -= b.stp.out.size;
	if (framed) {
		frames = frame(&b.stp.out, (struct framing){ .id = TRACE_ID });
		buffer_clear(&b.stp.out);
		b.stp.out = frames;
	}
	emit(&b.stp.out);
}

static void log_string(unsigned int channel, uint32_t site, const char *string)
{
	struct buffer payload = { 0 };

	append(&payload, &(uint16_t){ strlen(string) }, 2);
	append(&payload, string, strlen(string));
	board_event(&b, channel, site, payload.bytes, payload.size);
	buffer_clear(&payload);
}

/* Frame N of 100 lasts N + 10 microseconds, of which "draw" takes 10. */
static void tell_frames(unsigned int channel)
{
	uint32_t outer = board_site(&b, STM_TRACE_SITE_BEGIN, "frame");
	uint32_t inner = board_site(&b, STM_TRACE_SITE_BEGIN, "draw");

	for (int n = 1; n <= 100; n++) {
		board_event(&b, channel, outer, NULL, 0);
		board_wait(&b, n * 1000);
		board_event(&b, channel, inner, NULL, 0);
		board_wait(&b, 10000);
		board_typed(&b, channel, STM_TRACE_END, NULL, 0);
		board_typed(&b, channel, STM_TRACE_END, NULL, 0);
	}
}

static void tell_story(void)
{
	const unsigned int ui = USER_CHANNEL, rude = USER_CHANNEL + 1;
	struct stm_trace_thread thread = { 100, 100 + ui, "ui" };
	uint32_t depth, says, console[3];

	board_start(&b);
	board_thread(&b, ui, "ui", 0);
	board_thread(&b, rude, "ru\"de\e[2J", STM_TRACE_CHANNEL_LOSSY);
	board_note(&b, STM_TRACE_THREAD, &thread, sizeof(thread));
	depth = board_site(&b, STM_TRACE_SITE_COUNTER, "depth");
	says = board_site(&b, STM_TRACE_SITE_LOG, "says %s\n");
	tell_frames(ui);

	board_event(&b, ui, depth, &(int64_t){ -3 }, 8);
	board_wait(&b, 1000);
	board_event(&b, ui, depth, &(int64_t){ 7 }, 8);
	log_string(ui, says, "h\xc3\xa9llo");
	board_event(&b, CPU_CHANNEL(0), board_site(&b, STM_TRACE_SITE_LOG, "irq %d"), &(int){ 9 },
		    4);
	board_store(&b, 2 * ui + 1, 8, MARKED | TIMED, UINT64_MAX);
	board_store(&b, 2 * ui + 1, 1, 0, 5);
	board_typed(&b, ui, STM_TRACE_BUFFER, "\1\2\3\4\5", 5);
	console[0] = load_le("up!\n", 4);
	console[1] = board_site(&b, STM_TRACE_SITE_CONSOLE, "boot");
	console[2] = thread.tid;
	board_typed(&b, CPU_CHANNEL(0), STM_TRACE_NAMED_TEXT, console, sizeof(console));

	b.cpu = 1;
	board_event(&b, rude, board_site(&b, STM_TRACE_SITE_BEGIN, "never ends"), NULL, 0);
	board_wait(&b, 2000);
	log_string(rude, says, "\e]0;x\a\r\\ \xc2\x9b \xff \xe2\x80\xae.");
	encode_overflow(&b.stp, BOARD_MASTER + 1);
	board_wait(&b, 5000);
	board_event(&b, rude, board_site(&b, STM_TRACE_SITE_BEGIN, "a;b\nc"), NULL, 0);
	board_wait(&b, 3000);
	board_typed(&b, rude, STM_TRACE_END, NULL, 0);
	board_event(&b, rude, board_site(&b, STM_TRACE_SITE_INSTANT, "done"), NULL, 0);
	board_stop(&b);
}

static void assemble_listing(void)
{
	char type[16];
	uint64_t value;

	encode_sync(&b.stp);
	for (char line[80]; fgets(line, sizeof(line), stdin);) {
		if (sscanf(line, "%15s %jx", type, &value) == 2)
			encode_data(&b.stp, atoi(type + 1) / 8,
				    (strchr(type, 'M') ? MARKED : 0) |
					    (strchr(type, 'T') ? TIMED : 0),
				    value, ++b.ticks);
		else
			encode_opcode(&b.stp, "FE");
	}
}

static void write_random_packet(unsigned int channels)
{
	unsigned int kind = random_below(20);

	b.ticks += random_below(1 << random_below(12));
	if (!random_below(3))
		encode_address(&b.stp, BOARD_MASTER + !random_below(8), random_below(channels));
	if (kind < 16) {
		encode_data(&b.stp, 1 << kind % 4, kind / 4, random_bits(), b.ticks);
		return;
	}
	encode_opcode(&b.stp, (const char *[]){ "FE", "C7", "E", "F0755" }[kind - 16]);
	if (kind >= 18)
		encode_stamp(&b.stp, b.ticks);
}

enum {
	TWO_INTS = 1,
	WITH_STRING,
	WITH_DOUBLE,
	SLICE,
	MARK = SLICE + 8,
	LEVEL
};

static void start_load(unsigned int channels)
{
	b.flags = STM_TRACE_DEVICE_INBAND;
	board_start(&b);
	board_site(&b, STM_TRACE_SITE_LOG, "request %d took %u steps");
	board_site(&b, STM_TRACE_SITE_LOG, "opened %s");
	board_site(&b, STM_TRACE_SITE_LOG, "load %.2f at %#lx");
	for (int i = 0; i < MARK - SLICE; i++)
		board_site(&b, STM_TRACE_SITE_BEGIN,
			   (char[]){ 's', 't', 'a', 'g', 'e', '0' + i, 0 });
	board_site(&b, STM_TRACE_SITE_INSTANT, "wakeup");
	board_site(&b, STM_TRACE_SITE_COUNTER, "queue length");
	for (unsigned int i = 0; i < channels; i++)
		board_thread(&b, USER_CHANNEL + i, "worker", 0);
}

/* Of 20 events, 6 are logs, 6 begins or ends, 4 values, 2 counters, 1 an instant and 1 a buffer. */
static void write_random_event(unsigned int channels)
{
	static const char path[] = "/usr/share/zoneinfo/Europe/Amsterdam";
	static uint8_t depths[UINT16_MAX];
	unsigned int channel = USER_CHANNEL + random_below(channels), kind = random_below(20);
	uint64_t words[4] = { random_bits() >> random_below(64), random_bits(), random_bits(),
			      random_bits() };

	b.cpu = channel % BOARD_CPUS;
	board_wait(&b, NS_PER_TICK * random_below(100));
	if (kind < 4) {
		board_event(&b, channel, TWO_INTS, (int[]){ words[0], random_below(1000) }, 8);
	} else if (kind == 4) {
		log_string(channel, WITH_STRING, path + random_below(sizeof(path)));
	} else if (kind == 5) {
		memcpy(words, &(double){ random_below(100000) / 1e3 }, 8);
		board_event(&b, channel, WITH_DOUBLE, words, 16);
	} else if (kind < 12 && random_below(4) >= depths[channel]) {
		depths[channel]++;
		board_event(&b, channel, SLICE + random_below(MARK - SLICE), NULL, 0);
	} else if (kind < 12) {
		depths[channel]--;
		board_typed(&b, channel, STM_TRACE_END, NULL, 0);
	} else if (kind < 16) {
		board_store(&b, 2 * channel + 1, 1 << kind % 4, TIMED, words[0]);
	} else if (kind < 19) {
		board_event(&b, channel, kind < 18 ? LEVEL : MARK, words, kind < 18 ? 8 : 0);
	} else {
		board_typed(&b, channel, STM_TRACE_BUFFER, words, 1 + random_below(sizeof(words)));
	}
}

/* Sends 8 to 79 bytes of text in the widest packets that fit, and ends the message. */
static void write_line(unsigned int first_flags)
{
	static const char text[] =
		"the quick brown fox jumps over the lazy dog, and then over it again and again..";
	size_t size = 8 + random_below(sizeof(text) - 8);

	for (size_t at = 0, width = 8; at < size; at += width) {
		while (width > size - at)
			width /= 2;
		encode_data(&b.stp, width, at ? 0 : first_flags, load_le(text + at, width),
			    b.ticks);
	}
	encode_opcode(&b.stp, "FE");
}

static void pick_channel(unsigned int channels)
{
	b.ticks += random_below(1000);
	encode_address(&b.stp, BOARD_MASTER, random_below(channels));
}

static void write_basic_message(unsigned int channels)
{
	pick_channel(channels);
	write_line(TIMED);
}

static void write_syst_message(unsigned int channels)
{
	const uint32_t string_with_guid = 0x01800042;

	pick_channel(channels);
	encode_data(&b.stp, 4, TIMED, string_with_guid, b.ticks);
	encode_data(&b.stp, 8, 0, 0x14409c8a43544e49 + b.stp.channel, 0);
	encode_data(&b.stp, 8, 0, 0xe4966da3362f5aa6, 0);
	write_line(0);
}

static void write_values(unsigned int channels)
{
	pick_channel(channels);
	for (int i = random_below(8); i >= 0; i--)
		encode_data(&b.stp, 4, b.stp.channel % 4, (uint32_t)random_bits(), ++b.ticks);
}

static const struct bulk {
	const char *name;
	void (*write_some)(unsigned int channels);
	uint32_t frequency;
} bulks[] = {
	{ "load", write_random_event, 0 },
	{ "basic", write_basic_message, 0 },
	{ "syst", write_syst_message, NS_PER_SECOND / NS_PER_TICK },
	{ "values", write_values, NS_PER_SECOND / NS_PER_TICK },
	{ "mix", write_random_packet, 0 },
};

static const struct bulk *find_bulk(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(bulks); i++)
		if (!strcmp(bulks[i].name, name))
			return &bulks[i];
	return NULL;
}

static void write_bulk(const struct bulk *bulk, unsigned int channels, double megabytes)
{
	bool load = bulk->write_some == write_random_event;

	b.stp.frequency = bulk->frequency;
	b.stp.sync_period = SYNC_PERIOD;
	if (load)
		start_load(channels);
	else
		encode_sync(&b.stp);
	while (written + b.stp.out.size < megabytes * 1e6) {
		bulk->write_some(channels);
		if (b.stp.out.size < SLAB)
			continue;
		emit_stream();
		if (load)
			board_clock(&b, 0, 50);
	}
	if (load)
		board_stop(&b);
}

int main(int argc, char **argv)
{
	if (argc == 6 && find_bulk(argv[1])) {
		framed = !strcmp(argv[2], "frames");
		random_state = atoi(argv[5]);
		write_bulk(find_bulk(argv[1]), atoi(argv[3]), atof(argv[4]));
	} else if (argc == 2 && !strcmp(argv[1], "listing")) {
		assemble_listing();
	} else if (argc == 2 && !strcmp(argv[1], "story")) {
		struct buffer file;

		tell_story();
		file = board_file(&b, 0);
		emit(&file);
		return 0;
	} else if (argc == 3 && !strcmp(argv[1], "story")) {
		b.flags = STM_TRACE_DEVICE_INBAND;
		b.stp.v1 = !strcmp(argv[2], "v1");
		tell_story();
	} else {
		fprintf(stderr, "make-capture: see the top of its source for the arguments\n");
		return 2;
	}
	emit_stream();
	return 0;
}
