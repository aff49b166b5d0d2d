/* SPDX-License-Identifier: MIT */
/* The names of registers and their fields, from CMSIS-SVD files. */
#ifndef STMVIEW_SVD_H
#define STMVIEW_SVD_H

#include <stdbool.h>
#include <stdint.h>

struct svd_access {
	uint64_t address, value;
	unsigned int size;
	bool write;
};

/* Text that does not fit ends in "...". */
struct svd_names {
	char registers[256]; /* "UART0.CR", with "+1" for an access that begins inside it */
	char fields[4096]; /* "EN=1 MODE=2(Fast)": those that the access covers in whole */
};

/* Adds a file's registers. Where two have one address, the earlier counts. Exits on a fault. */
void svd_load(const char *path);
/* Returns whether the access touches a known register. */
bool svd_name(const struct svd_access *access, struct svd_names *names);

#endif
