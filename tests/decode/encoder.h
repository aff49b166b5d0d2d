/* SPDX-License-Identifier: MIT */
/* Makes captures for tests and benchmarks. It shares no table with the decoder. */
#ifndef TESTS_ENCODER_H
#define TESTS_ENCODER_H

#include "map.h"

#include <stm_trace/file.h>
#include <stm_trace/record.h>

#define MARKED 1
#define TIMED 2

extern uint64_t random_state;
uint64_t random_bits(void);
unsigned int random_below(unsigned int limit);
void append(struct buffer *buffer, const void *bytes, size_t size);

struct encoder {
	struct buffer out;
	bool in_mid_byte;
	bool v1, gray, little_endian;
	uint32_t frequency; /* to announce at each sync */
	size_t sync_period; /* in bytes; 0: none */
	size_t last_sync;
	int master, channel;
	uint64_t stamp;
	bool stamp_known;
};

void encode_opcode(struct encoder *e, const char *hex);
void encode_value(struct encoder *e, uint64_t value, unsigned int nibbles);
void encode_stamp(struct encoder *e, uint64_t ticks);
void encode_sync(struct encoder *e);
void encode_address(struct encoder *e, int master, int channel);
void encode_data(struct encoder *e, unsigned int size, unsigned int flags, uint64_t value,
		 uint64_t ticks);
void encode_overflow(struct encoder *e, int master);

struct framing {
	uint8_t id;
	bool other_sources;
	bool port; /* with full and half syncs */
};

struct buffer frame(const struct buffer *stp, struct framing framing);

/* What the driver sends, on a board with a master for each CPU. */
#define BOARD_CPUS 2
#define BOARD_MASTER 64 /* of CPU 0 */
#define BOARD_HW_MASTER 128
#define DRIVER_CHANNEL 4
#define CPU_CHANNEL(cpu) (5 + (cpu))
#define USER_CHANNEL 8

struct board {
	struct encoder stp;
	struct buffer metadata;
	uint32_t recording;
	uint8_t flags;
	bool narrow; /* a 32-bit STM */
	unsigned int port_offset;
	unsigned int channels; /* 0: as many as the hardware has */
	uint64_t ns;
	uint64_t ticks, tick_mask;
	uint32_t last_owner, last_site;
	int cpu;
};

#define NS_PER_TICK 20

void board_wait(struct board *b, uint64_t ns);
void board_store(struct board *b, unsigned int port, unsigned int size, unsigned int flags,
		 uint64_t value);
void board_payload(struct board *b, unsigned int channel, const void *payload, size_t size);
void board_record(struct board *b, unsigned int channel, uint32_t trailer, const void *payload,
		  size_t size);
void board_typed(struct board *b, unsigned int channel, unsigned int type, const void *payload,
		 size_t size);
void board_event(struct board *b, unsigned int channel, uint32_t site, const void *payload,
		 size_t size);
/* Goes into the file or into the stream, as the device's flags say. */
void board_note(struct board *b, unsigned int type, const void *payload, size_t size);
void board_repeat_metadata(struct board *b);
/* Sent by the master of b->cpu. */
void board_hello(struct board *b, int cpu);
void board_hellos(struct board *b);
void board_state(struct board *b, enum stm_trace_phase phase);
void board_clock(struct board *b, int64_t offset_ns, uint32_t error_ns);
void board_baseline(struct board *b);
uint32_t board_site(struct board *b, enum stm_trace_site_kind kind, const char *name);
uint32_t board_describe(struct board *b, struct stm_trace_owner owner, const char *name);
void board_reset(struct board *b, unsigned int channel, uint32_t owner, uint8_t flags);
/* A thread of process 100, "app", with ID 100 + @channel. */
void board_thread(struct board *b, unsigned int channel, const char *name, uint8_t flags);
void board_start(struct board *b);
void board_stop(struct board *b);

void append_chunk(struct buffer *file, uint32_t type, const void *bytes, size_t size);
struct buffer file_header(enum stm_trace_encoding encoding, uint8_t id);
/* A recording in frames of ID 0x10. It has wrapped if @from, a byte of the trace, is not 0. */
struct buffer board_file(const struct board *b, size_t from);
void board_clear(struct board *b);

#endif
