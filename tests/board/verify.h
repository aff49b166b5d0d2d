/* SPDX-License-Identifier: MIT */
/* Checks one decoded event of selfcheck.h. Each function returns NULL, or what is wrong. */
#ifndef VERIFY_H
#define VERIFY_H

#include <stdbool.h>

#include <stmdecode/event.h>

#include "selfcheck.h"

struct verified {
	__u32 writer;
	__u32 sequence;
	bool done; /* the writer's last word; @sequence is then its count of events */
};

const char *verify_content(const struct stmdecode_event *event, struct verified *found);
/* Whether it is shown under the thread, channel or CPU of @writer. */
const char *verify_writer(const struct stmdecode_event *event, __u32 writer);

#endif
