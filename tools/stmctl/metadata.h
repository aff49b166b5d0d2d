/* SPDX-License-Identifier: MIT */
/* The chunks that make a recording describe itself. */
#ifndef STMCTL_METADATA_H
#define STMCTL_METADATA_H

#include "device.h"
#include "output.h"

/* The INFO chunk. @command may be NULL. */
int metadata_write_info(struct output *output, const struct device *device, const char *sink,
			uint64_t sink_size, char *const *command);
/* What the driver has gathered since @position, which moves on. */
int metadata_write_new(struct output *output, struct device *device, uint32_t *position);
/* The name of every thread that exists now. */
int metadata_write_threads(struct output *output);

#endif
