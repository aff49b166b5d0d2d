/* SPDX-License-Identifier: MIT */
/*
 * Raw bytes would hardly ever make a record, so an input is a script for a made-up board: a byte
 * that chooses the hardware, then steps. A step is an action, a channel, and the action's bytes.
 */
#ifndef TESTS_FUZZ_SCRIPT_H
#define TESTS_FUZZ_SCRIPT_H

#include "fuzz.h"

/* After STM_TRACE_DEVICE_*. */
#define SCRIPT_NARROW 0x08
#define SCRIPT_V1 0x10
#define SCRIPT_WRAPPING_CLOCK 0x20
#define SCRIPT_WRAPPED 0x40

#define FUNCTION_CHANNEL 7
#define WITNESS_CHANNEL (USER_CHANNEL + 1)
#define SCRIPT_CHANNELS 16

enum action {
	/* What any process can do to its own channel. */
	DO_RECORD, /* the type, the payload */
	DO_EVENT, /* the site's ID, the payload */
	DO_STORE, /* a shape as store_shaped() takes it, the value */
	DO_SITE, /* the kind, the name */
	DO_WAIT, /* ns */
	DO_REPEAT, /* the step before, 2^N times */
	UNPRIVILEGED_ACTIONS,
	DO_NOTE = UNPRIVILEGED_ACTIONS, /* the type, the payload: metadata */
	DO_THREAD, /* its flags */
	DO_OVERFLOW,
	DO_CLOCK, /* its offset, its error */
	DO_PHASE, /* the phase, the flags */
	DO_RESTART,
	DO_NIBBLES, /* straight into the stream */
	DO_FLAG,
	ACTIONS
};

/* The low two bits of the first byte give the size, and the next two MARKED and TIMED. */
void store_shaped(struct board *b, unsigned int port, struct input_bytes *bytes);

/* With @unprivileged, the steps are confined to USER_CHANNEL, and it is called after each. */
struct buffer script_capture(struct input_bytes script, void (*unprivileged)(struct board *b));

/* Calls @use on scripts that have every kind of record between them. */
void script_seeds(void (*use)(struct input_bytes script));

#endif
