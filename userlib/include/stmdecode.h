/* SPDX-License-Identifier: MIT */
/*
 * libstmdecode turns a capture of a System Trace Module into packets and events. It takes its
 * input in pieces of any size, and what it delivers does not depend on where they are cut.
 * Damage is no error: it is delivered as a break or a loss, and decoding goes on.
 *
 * A decoder is for one capture and one thread at a time. Callbacks must not call it, except for
 * stmdecode_summary().
 */
#ifndef STMDECODE_H
#define STMDECODE_H

#include <stdbool.h>
#include <stmdecode/event.h>
#include <stmdecode/packet.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

enum stmdecode_encoding {
	STMDECODE_DETECT,
	STMDECODE_FRAMES, /* STPv2 in CoreSight formatter frames */
	STMDECODE_STPV2,
	STMDECODE_STPV1,
};

/* How to read the channels that stmtrace did not write. */
enum stmdecode_protocol {
	STMDECODE_PROTOCOL_DETECT,
	STMDECODE_PROTOCOL_NONE, /* each packet is a value */
	STMDECODE_PROTOCOL_BASIC,
	STMDECODE_PROTOCOL_SYST,
	STMDECODE_PROTOCOL_OST,
};

struct stmdecode;
struct stmdecode_collateral;

/* Zero is the default of each member. The layers that no callback needs do not run. */
struct stmdecode_options {
	void (*event)(void *context, const struct stmdecode_event *event);
	void (*packets)(void *context, const struct stmdecode_packet *packets, size_t count);
	/* The sink's bytes: aligned frames of all sources without sync words, or bare STP. */
	void (*trace)(void *context, const uint8_t *bytes, size_t size);
	void *context;

	enum stmdecode_encoding encoding;
	unsigned int trace_id; /* the STM's, among frames */
	enum stmdecode_protocol protocol;
	uint64_t frequency; /* of timestamps in Hz, for captures without stmtrace's clock records */
	const struct stmdecode_collateral *collateral; /* must outlive the decoder */
	bool without_log_text; /* spares the formatting of stmtrace's logs */
};

/* What is known so far. */
struct stmdecode_summary {
	enum stmdecode_encoding encoding;
	unsigned int trace_id;
	bool compressed;
	bool recording_file;
	const char *info; /* a recording's lines of "key=value"; never NULL */
	uint64_t source_bytes[128]; /* among frames, by trace ID */
	uint64_t stp_bytes;
	uint64_t packets;
	uint64_t data_packets; /* D4 to D64 */
	/* These need the event callback. */
	uint64_t frequency; /* of timestamps in Hz; 0: unknown */
	uint64_t recordings; /* of stmtrace's driver */
};

/* Returns NULL when out of memory. */
struct stmdecode *stmdecode_new(const struct stmdecode_options *options);
void stmdecode_free(struct stmdecode *decoder);

/*
 * Optional, for input that can be read twice. A capture that begins in mid-recording may have
 * its names and clocks further in than the decoder can hold. Pass it from its start for as long
 * as this returns true, then again from its start to stmdecode_feed(). No callback is called.
 */
bool stmdecode_preview(struct stmdecode *decoder, const void *bytes, size_t size);

/* These two return 0, or -1 if the input cannot be read at all, as do all later calls. */
int stmdecode_feed(struct stmdecode *decoder, const void *bytes, size_t size);
int stmdecode_finish(struct stmdecode *decoder);
const char *stmdecode_error(const struct stmdecode *decoder);

/*
 * For live input that has paused: delivers events without waiting for what follows them.
 * Returns true if some still wait for names or clocks. Then call it again a little later, with
 * the time for which it has been returning true; after a few seconds it delivers them anyway.
 */
bool stmdecode_flush(struct stmdecode *decoder, unsigned int waited_ms);

/* Valid until the decoder's next call. */
const struct stmdecode_summary *stmdecode_summary(struct stmdecode *decoder);

/* These return NULL for a value that has no name. */
const char *stmdecode_event_name(enum stmdecode_event_type type);
const char *stmdecode_packet_name(enum stmdecode_packet_type type);

/* Describes a packet of type STMDECODE_BREAK in a sentence. Returns as snprintf() does. */
int stmdecode_describe_break(char *text, size_t size, const struct stmdecode_packet *packet);

/* The catalogs of MIPI SyS-T clients. Returns NULL when out of memory. */
struct stmdecode_collateral *stmdecode_collateral_new(void);
/* Adds an XML file's clients. Returns NULL, or what is wrong with it, valid until the next call. */
const char *stmdecode_collateral_load(struct stmdecode_collateral *collateral, const char *path);
void stmdecode_collateral_free(struct stmdecode_collateral *collateral);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* STMDECODE_H */
