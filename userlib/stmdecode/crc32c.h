/* SPDX-License-Identifier: MIT */
#ifndef STMDECODE_CRC32C_H
#define STMDECODE_CRC32C_H

#include "bytes.h"

uint32_t crc32c(const uint8_t *bytes, size_t size);
/* What crc32c() does on a CPU that has no instruction for it. */
uint32_t crc32c_by_table(const uint8_t *bytes, size_t size);

#endif
