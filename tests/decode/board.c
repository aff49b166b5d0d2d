// SPDX-License-Identifier: MIT
/* Writes what the driver would, on a little-endian host. */
#include "encoder.h"

#include <stdio.h>

#define CHANNELS 3072
#define V1_CHANNELS 128
#define TRACE_CHUNK 65536
#define FILE_TRACE_ID 0x10

void board_wait(struct board *b, uint64_t ns)
{
	b->ns += ns;
	b->ticks += ns / NS_PER_TICK;
}

void board_store(struct board *b, unsigned int port, unsigned int size, unsigned int flags,
		 uint64_t value)
{
	encode_address(&b->stp, BOARD_MASTER + b->cpu, b->port_offset + port);
	encode_data(&b->stp, size, flags, value, b->ticks & (b->tick_mask ?: UINT64_MAX));
}

void board_payload(struct board *b, unsigned int channel, const void *payload, size_t size)
{
	for (size_t at = 0, width; at < size; at += width) {
		width = size - at > 4 && !b->narrow ? 8 : 4;
		board_store(b, 2 * channel, width, 0,
			    load_le((const char *)payload + at, MIN(width, size - at)));
	}
}

void board_record(struct board *b, unsigned int channel, uint32_t trailer, const void *payload,
		  size_t size)
{
	/* An odd last word shares the trailer's store. */
	size_t last = !b->narrow && STM_TRACE_PADDED(size) % 8 ? STM_TRACE_PADDED(size) - 4 : size;

	board_payload(b, channel, payload, last);
	if (last < size)
		board_store(b, 2 * channel, 8, MARKED | TIMED,
			    (uint64_t)trailer << 32 |
				    load_le((const char *)payload + last, size - last));
	else
		board_store(b, 2 * channel, 4, MARKED | TIMED, trailer);
}

void board_typed(struct board *b, unsigned int channel, unsigned int type, const void *payload,
		 size_t size)
{
	board_record(b, channel, STM_TRACE_TRAILER(type, size), payload, size);
}

void board_event(struct board *b, unsigned int channel, uint32_t site, const void *payload,
		 size_t size)
{
	board_record(b, channel, STM_TRACE_SITE_TRAILER(site, size), payload, size);
}

void board_note(struct board *b, unsigned int type, const void *payload, size_t size)
{
	uint32_t trailer = STM_TRACE_TRAILER(type, size);

	append(&b->metadata, &trailer, sizeof(trailer));
	append(&b->metadata, payload, size);
	append(&b->metadata, "\0\0\0", -size % 4);
	if (b->flags & STM_TRACE_DEVICE_INBAND)
		board_typed(b, DRIVER_CHANNEL, type, payload, size);
}

void board_repeat_metadata(struct board *b)
{
	for (size_t at = 0; b->flags & STM_TRACE_DEVICE_INBAND && at < b->metadata.size;) {
		uint32_t trailer = load_le(b->metadata.bytes + at, 4);

		board_record(b, DRIVER_CHANNEL, trailer, b->metadata.bytes + at + 4,
			     STM_TRACE_BYTES(trailer));
		at += 4 + STM_TRACE_PADDED(STM_TRACE_BYTES(trailer));
	}
}

void board_hello(struct board *b, int cpu)
{
	struct stm_trace_hello hello = {
		.magic = STM_TRACE_HELLO_MAGIC,
		.cpu = cpu,
		.port = 2 * CPU_CHANNEL(cpu),
		.recording = b->recording,
		.driver_channel = DRIVER_CHANNEL,
		.version = STM_TRACE_RECORD_VERSION,
	};

	board_typed(b, CPU_CHANNEL(cpu), STM_TRACE_HELLO, &hello, sizeof(hello));
}

void board_hellos(struct board *b)
{
	for (b->cpu = BOARD_CPUS; b->cpu--;)
		board_hello(b, b->cpu);
	b->cpu = 0;
}

void board_state(struct board *b, enum stm_trace_phase phase)
{
	struct stm_trace_device_state state = {
		b->recording,	 phase,		 b->flags,
		BOARD_HW_MASTER, DRIVER_CHANNEL, b->channels ?: b->stp.v1 ? V1_CHANNELS : CHANNELS,
	};

	board_typed(b, DRIVER_CHANNEL, STM_TRACE_DEVICE, &state, sizeof(state));
}

void board_clock(struct board *b, int64_t offset_ns, uint32_t error_ns)
{
	struct stm_trace_clock clock = { b->ns + offset_ns, error_ns };

	board_typed(b, DRIVER_CHANNEL, STM_TRACE_CLOCK_MARK, NULL, 0);
	board_typed(b, DRIVER_CHANNEL, STM_TRACE_CLOCK, &clock, STM_TRACE_CLOCK_BYTES);
}

void board_baseline(struct board *b)
{
	board_clock(b, 0, 50);
	board_wait(b, 1000000);
	board_clock(b, 0, 50);
}

uint32_t board_site(struct board *b, enum stm_trace_site_kind kind, const char *name)
{
	struct stm_trace_sites sites = { ++b->last_site, 1, 8, 16, 0 };
	uint32_t line = 10 * b->last_site;
	struct buffer payload = { 0 };

	append(&payload, &sites, sizeof(sites));
	append(&payload, &(uint8_t){ kind }, 1);
	append(&payload, &line, sizeof(line));
	append(&payload, name, strlen(name) + 1);
	append(&payload, "app.c", sizeof("app.c"));
	board_note(b, STM_TRACE_SITES, payload.bytes, payload.size);
	buffer_clear(&payload);
	return b->last_site;
}

uint32_t board_describe(struct board *b, struct stm_trace_owner owner, const char *name)
{
	owner.id = ++b->last_owner;
	owner.since_ns = b->ns;
	snprintf(owner.name, sizeof(owner.name), "%s", name);
	board_note(b, STM_TRACE_OWNER, &owner, sizeof(owner));
	return owner.id;
}

void board_reset(struct board *b, unsigned int channel, uint32_t owner, uint8_t flags)
{
	struct stm_trace_reset reset = { STM_TRACE_RECORD_VERSION, flags, channel, owner };

	board_typed(b, channel, STM_TRACE_RESET, &reset, sizeof(reset));
}

static void enter(struct board *b, struct stm_trace_owner owner, const char *name)
{
	board_reset(b, owner.channel, board_describe(b, owner, name), owner.flags);
}

void board_thread(struct board *b, unsigned int channel, const char *name, uint8_t flags)
{
	enter(b,
	      (struct stm_trace_owner){ .channel = channel,
					.kind = STM_TRACE_OWNER_THREAD,
					.flags = flags,
					.pid = 100,
					.tid = 100 + channel,
					.process = "app" },
	      name);
}

void board_start(struct board *b)
{
	b->recording++;
	b->metadata.size = 0;
	b->last_owner = 0;
	b->last_site = 0;
	b->ns = b->ns ?: NS_PER_SECOND;
	b->ticks = b->ticks ?: 123456789;
	encode_sync(&b->stp);
	board_hellos(b);
	board_state(b, STM_TRACE_PHASE_START);
	board_baseline(b);
	enter(b,
	      (struct stm_trace_owner){ .channel = DRIVER_CHANNEL,
					.kind = STM_TRACE_OWNER_DRIVER,
					.flags = STM_TRACE_CHANNEL_GUARANTEED },
	      "");
	for (int cpu = 0; cpu < BOARD_CPUS; cpu++)
		enter(b,
		      (struct stm_trace_owner){ .channel = CPU_CHANNEL(cpu),
						.kind = STM_TRACE_OWNER_CPU,
						.tid = cpu },
		      "");
}

void board_stop(struct board *b)
{
	board_hellos(b);
	board_repeat_metadata(b);
	board_baseline(b);
	board_state(b, STM_TRACE_PHASE_STOP);
}

void append_chunk(struct buffer *file, uint32_t type, const void *bytes, size_t size)
{
	append(file, &(struct stm_trace_chunk){ type, size }, sizeof(struct stm_trace_chunk));
	append(file, bytes, size);
}

struct buffer file_header(enum stm_trace_encoding encoding, uint8_t id)
{
	struct stm_trace_file_header header = { STM_TRACE_FILE_MAGIC, STM_TRACE_FILE_VERSION,
						encoding, id, 0 };
	struct buffer file = { 0 };

	append(&file, &header, sizeof(header));
	return file;
}

struct buffer board_file(const struct board *b, size_t from)
{
	static const char info[] = "machine=test\ncommand=app\n";
	struct buffer kept = { b->stp.out.bytes + from, b->stp.out.size - from, 0 };
	struct buffer frames = frame(&kept, (struct framing){ .id = FILE_TRACE_ID });
	struct buffer file = file_header(STM_TRACE_ENCODING_FRAMES, FILE_TRACE_ID);
	struct stm_trace_gap gap = { .cause = STM_TRACE_GAP_WRAPPED };

	append_chunk(&file, STM_TRACE_CHUNK_INFO, info, strlen(info));
	append_chunk(&file, STM_TRACE_CHUNK_METADATA, b->metadata.bytes, b->metadata.size);
	if (from)
		append_chunk(&file, STM_TRACE_CHUNK_GAP, &gap, sizeof(gap));
	for (size_t at = 0; at < frames.size; at += TRACE_CHUNK)
		append_chunk(&file, STM_TRACE_CHUNK_TRACE, frames.bytes + at,
			     MIN(frames.size - at, TRACE_CHUNK));
	append_chunk(&file, STM_TRACE_CHUNK_END, NULL, 0);
	buffer_clear(&frames);
	return file;
}

void board_clear(struct board *b)
{
	buffer_clear(&b->stp.out);
	buffer_clear(&b->metadata);
}
