/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/*
 * Events that check themselves: all of an event follows from its writer's number
 * and its place in that writer's sequence. Used by programs, modules and the judge.
 */
#ifndef SELFCHECK_H
#define SELFCHECK_H

#include <linux/types.h>

/* A writer is a kind plus an index. Threads are named "w" and their writer number. */
#define WRITER_THREAD 0x0000
#define WRITER_SIGNAL 0x1000 /* a handler on the thread with the same index */
#define WRITER_KTHREAD 0x2000
#define WRITER_OWNED 0x3000 /* on a channel that is named as a thread would be */
#define WRITER_SOFTIRQ 0x4000 /* these three: on the CPU with that index */
#define WRITER_HARDIRQ 0x5000
#define WRITER_NMI 0x6000
#define WRITER_TEXT 0x7000 /* a thread that uses write() */
#define WRITER_VALUES 0x8000 /* a thread that writes only values, as fast as can be */
#define WRITERS 0x9000
#define WRITER_KIND(writer) ((writer)&0xf000)

#define SELFCHECK_MAX_BUFFER 720
/* Takes the writer, the sequence number and their hash. */
#define SELFCHECK_LOG "check %u %u %x"

enum {
	CHECK_VALUE,
	CHECK_LOG,
	CHECK_BUFFER,
	CHECK_TEXT,
	CHECK_COUNTER,
	CHECK_SLICE,
	CHECK_KINDS
};

static inline __u32 selfcheck_hash(__u32 writer, __u32 sequence)
{
	__u32 hash = (writer * 0x9e3779b1 + sequence) * 0x85ebca6b;

	return (hash ^ hash >> 15) * 0xc2b2ae35;
}

static inline __u64 selfcheck_value(__u32 writer, __u32 sequence)
{
	return (__u64)writer << 48 | (__u64)sequence << 16 | selfcheck_hash(writer, sequence) >> 16;
}

static inline const char *selfcheck_word(__u32 hash)
{
	return &"the-quick-brown-fox-jumps"[hash % 26];
}

/* Mostly short; now and then long enough for the kernel to borrow a channel. */
static inline unsigned int selfcheck_buffer(__u8 *bytes, __u32 writer, __u32 sequence)
{
	__u32 hash = selfcheck_hash(writer, sequence);
	unsigned int i, length = 8 + (hash >> 8) % 41 + (hash >> 24 < 4 ? 660 : 0);

	__builtin_memcpy(bytes, &writer, 4);
	__builtin_memcpy(bytes + 4, &sequence, 4);
	for (i = 8; i < length; i++)
		bytes[i] = hash + i * 37;
	return length;
}

#ifdef STM_TRACE_DEFAULT
static inline void selfcheck_write(struct stm_trace_channel *channel, __u32 writer, __u32 sequence)
{
	__u32 hash = selfcheck_hash(writer, sequence);
	__u8 bytes[SELFCHECK_MAX_BUFFER];

	switch (sequence % CHECK_KINDS) {
	case CHECK_VALUE:
		stm_trace_channel_u64(channel, selfcheck_value(writer, sequence));
		break;
	case CHECK_LOG:
		stm_trace_channel_log(channel, SELFCHECK_LOG, writer, sequence, hash);
		break;
	case CHECK_BUFFER:
		stm_trace_channel_buffer(channel, bytes + hash % 8,
					 selfcheck_buffer(bytes + hash % 8, writer, sequence));
		break;
	case CHECK_TEXT:
		stm_trace_channel_log(channel, "check %u %u <%s> %llx", writer, sequence,
				      selfcheck_word(hash),
				      (unsigned long long)selfcheck_value(writer, sequence));
		break;
	case CHECK_COUNTER:
		stm_trace_channel_counter(channel, "checked", selfcheck_value(writer, sequence));
		break;
	default:
		stm_trace_channel_begin(channel, "checked slice");
		stm_trace_channel_log(channel, "check %u %u", writer, sequence);
		stm_trace_channel_end(channel);
	}
}

static inline void selfcheck_done(struct stm_trace_channel *channel, __u32 writer, __u32 count)
{
	stm_trace_channel_log(channel, "done %u %u", writer, count);
}
#endif

#endif
