/* SPDX-License-Identifier: MIT */
#ifndef STRESS_H
#define STRESS_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include <stm_trace.h>

#include "../../board/programs/check.h"
#include "../../board/selfcheck.h"

#define WORKERS 3
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

/* A writer that was cut off in a call makes that call again, so none is left out. */
struct progress {
	__u32 begun;
	__u32 returned;
	__u32 retries;
};

/* In memory that outlasts the processes that write. */
struct shared {
	struct progress progress[WRITERS];
	long budget; /* of events at full speed; after those the writers dawdle */
	unsigned long written;
	unsigned long threads, forks, jumps;
};

extern volatile struct shared *shared;

/* workers.c */
void worker_start(unsigned int index, unsigned int seed);
void worker_kill(unsigned int index);

/* ledger.c: a recording's four moments, in order. The last prints what is owed. */
void ledger_before_start(void);
void ledger_after_start(void);
void ledger_before_stop(void);
void ledger_after_stop(void);
/* Passes the file to the judge, and removes it. */
void ledger_send(const char *recording);
/* Has the judge read what has left the pads. */
void ledger_send_probe(void);

/* disturb.c */
void disturb(bool may_be_lossy);
/* Ends what must not outlast a recording. */
void disturb_no_more(void);
void set_mode(enum stm_trace_mode mode);
void set_bound(bool bound);

static inline unsigned int pick(unsigned int choices)
{
	return random() % choices;
}

#endif
