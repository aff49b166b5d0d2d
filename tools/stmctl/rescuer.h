/* SPDX-License-Identifier: MIT */
/* A second process, which saves what the sink holds if the recorder is killed. */
#ifndef STMCTL_RESCUER_H
#define STMCTL_RESCUER_H

#include "recorder.h"

/* After recorder_commit(). Returns 0 for none: a stream is saved as it comes. */
pid_t rescuer_start(struct recorder *recorder);
/* Before the recorder writes anything more. */
void rescuer_dismiss(struct recorder *recorder, pid_t rescuer);

#endif
