/* SPDX-License-Identifier: MIT */
/* A target for the server's protocol with no device: for tests, and for fuzzing. */
#ifndef FAKE_TARGET_H
#define FAKE_TARGET_H

#include <stddef.h>
#include <stdint.h>

/* Each run has one hit of each location, in which all that is read is zero. */
#define FAKE_PEEK_BYTE 0xab

/* Gives a new connection these bytes. Returns all that it answered, to be freed. */
char *fake_connection(const void *bytes, size_t size);

#endif
