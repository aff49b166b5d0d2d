/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR MIT) */
/*
 * A recording: a header, then chunks, little-endian and unpadded. It is written
 * front to back and can be read from a pipe: metadata precedes the trace that
 * needs it. Readers skip chunks of a type that they do not know.
 */
#ifndef STM_TRACE_FILE_H
#define STM_TRACE_FILE_H

#include <linux/types.h>

#define STM_TRACE_FILE_MAGIC "\x89STM\r\n\x1a\n"
#define STM_TRACE_FILE_VERSION 1

enum stm_trace_encoding {
	STM_TRACE_ENCODING_FRAMES = 1, /* STPv2 in CoreSight formatter frames */
	STM_TRACE_ENCODING_STPV2,
	STM_TRACE_ENCODING_STPV1,
};

struct stm_trace_file_header {
	char magic[8];
	__u16 version;
	__u8 encoding;
	__u8 trace_id; /* the STM's, among frames */
	__u32 reserved;
};

enum stm_trace_chunk_type {
	/* Lines of "key=value" that describe the recording: kernel, machine, sink, command. */
	STM_TRACE_CHUNK_INFO = 1,
	/* Whole metadata records, each as its trailer and then its padded payload. */
	STM_TRACE_CHUNK_METADATA,
	/* The next bytes from the sink. */
	STM_TRACE_CHUNK_TRACE,
	/* struct stm_trace_gap: the next trace does not follow on from the last. */
	STM_TRACE_CHUNK_GAP,
	/* Empty. Without it, the recording was cut short. */
	STM_TRACE_CHUNK_END,

	/* 0x20 and up belong to the kernel sources. */
	STM_TRACE_FIRST_SOURCE_CHUNK = 0x20,
};

#define STM_TRACE_MAX_CHUNK (32U << 20)

struct stm_trace_chunk {
	__u32 type;
	__u32 size; /* of what follows */
};

enum stm_trace_gap_cause {
	STM_TRACE_GAP_WRAPPED = 1, /* the sink overwrote its oldest data */
	STM_TRACE_GAP_SLOW_READER, /* the recorder did not keep up */
	STM_TRACE_GAP_RING, /* a flight recording keeps only its newest data */
};

struct stm_trace_gap {
	__u64 bytes; /* 0: unknown */
	__u32 cause;
	__u32 reserved;
};

#endif /* STM_TRACE_FILE_H */
