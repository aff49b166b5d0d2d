/* SPDX-License-Identifier: GPL-2.0 */
/* A Trace Memory Controller in software FIFO mode. */
#ifndef STM_TRACE_SINK_TMC_H
#define STM_TRACE_SINK_TMC_H

#include <linux/coresight.h>

#define STM_TMC_FRAME_SIZE 16

struct stm_tmc {
	struct coresight_device *csdev;
	u32 size; /* of the FIFO */
	void *memory; /* an ETR's FIFO, which only the ETR touches */
	dma_addr_t address;
};

/* @size applies to an ETR. */
int stm_tmc_init(struct stm_tmc *tmc, struct coresight_device *csdev, u32 size);
void stm_tmc_destroy(struct stm_tmc *tmc);

/* For the rest, the caller holds the TMC's power and its claim tag. */
int stm_tmc_enable(struct stm_tmc *tmc);
/* Discards what it holds. It then takes all trace and drops it, so nothing waits for it. */
void stm_tmc_disable(struct stm_tmc *tmc);
size_t stm_tmc_read(struct stm_tmc *tmc, __le32 *words, size_t count);
/* A flush completes only as the FIFO is read. */
void stm_tmc_flush(struct stm_tmc *tmc, bool then_stop);
bool stm_tmc_is_stopped_and_empty(struct stm_tmc *tmc);
bool stm_tmc_had_bus_error(struct stm_tmc *tmc);

#endif
