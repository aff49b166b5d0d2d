/* SPDX-License-Identifier: GPL-2.0 */
/* The CoreSight STM's registers and stimulus ports. */
#ifndef STM_TRACE_CORESIGHT_REGS_H
#define STM_TRACE_CORESIGHT_REGS_H

#include <linux/bits.h>

/* A store's offset in its port chooses the packet. The attribute bits are active low. */
#define STM_PORT_SIZE 256
#define STM_MAX_PORTS 65536U
#define STM_PORT_DATA 0x00
#define STM_PORT_FLAG 0x60
#define STM_PORT_TRIGGER 0x70
#define STM_PORT_UNTIMED BIT(3)
#define STM_PORT_UNMARKED BIT(4)
#define STM_PORT_INVARIANT BIT(7)

#define STM_HEER 0xd00
#define STM_HETER 0xd20
#define STM_HEBSR 0xd60
#define STM_HEMCR 0xd64
#define STM_HEMCR_EN BIT(0)
#define STM_HEMCR_ERRDETECT BIT(2)
#define STM_HEMCR_ATBTRIGEN BIT(7)
#define STM_HEEXTMUXR 0xd68
#define STM_HEMASTR 0xdf4
#define STM_HEMASTR_MASTER GENMASK(15, 0)
#define STM_HEFEAT1R 0xdf8
#define STM_HEFEAT1R_NUMHE GENMASK(23, 15)
#define STM_HEFEAT1R_MUX GENMASK(30, 28)
#define STM_HEFEAT1R_MUX_8_BITS 3

#define STM_SPER 0xe00
#define STM_SPTER 0xe20
#define STM_SPSCR 0xe60
#define STM_SPMSCR 0xe64
#define STM_SPOVERRIDER 0xe68
#define STM_SPOVERRIDER_INVARIANT 2
#define STM_SPMOVERRIDER 0xe6c
#define STM_SPTRIGCSR 0xe70
#define STM_SPTRIGCSR_ATBTRIGEN_TE BIT(3)
#define STM_SPTRIGCSR_ATBTRIGEN_DIR BIT(4)

#define STM_TCSR 0xe80
#define STM_TCSR_EN BIT(0)
#define STM_TCSR_TSEN BIT(1)
#define STM_TCSR_TRACEID GENMASK(22, 16)
#define STM_TCSR_BUSY BIT(23)
#define STM_TSFREQR 0xe8c
#define STM_SYNCR 0xe90
#define STM_SYNCR_COUNT GENMASK(11, 0)
#define STM_SYNCR_STEP 8 /* the STM-500 lacks the count's low bits */
#define STM_SYNCR_EXPONENT GENMASK(11, 7)
#define STM_SYNCR_MODE BIT(12)
#define STM_SYNCR_MAX_PERIOD BIT(27)
#define STM_AUXCR 0xe94
#define STM_AUXCR_ASYNCPE BIT(1)

#define STM_FEAT1R 0xea0
#define STM_FEAT2R 0xea4
#define STM_FEAT2R_SPOVERRIDE BIT(6)
#define STM_FEAT2R_DSIZE GENMASK(15, 12)
#define STM_FEAT3R 0xea8

#define STM_LAR 0xfb0
#define STM_LAR_KEY 0xc5acce55
#define STM_AUTHSTATUS 0xfb8
#define STM_AUTHSTATUS_NSNID GENMASK(3, 2)
#define STM_AUTHSTATUS_DENIED 2
#define STM_DEVID 0xfc8
#define STM_DEVID_PORTS GENMASK(16, 0)

#endif
