/* SPDX-License-Identifier: MIT */
/* The links of the chain from the firmware's description to a decoded event. */
#ifndef STMCTL_DOCTOR_H
#define STMCTL_DOCTOR_H

#include "recorder.h"

void doctor_ok(const char *link, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The first line of the text is the fault, and the rest is advice. Returns -1. */
int doctor_broken(const char *link, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Checks all that makes the node @path work: the hardware, its driver and the node itself. */
int doctor_check_binding(const char *path);
/* Records events, and checks that they come back with running timestamps. */
int doctor_check_round_trip(struct recorder *recorder);

#endif
