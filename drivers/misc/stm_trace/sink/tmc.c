// SPDX-License-Identifier: GPL-2.0
#include <linux/dma-mapping.h>
#include <linux/iopoll.h>
#include <linux/pm_runtime.h>

#include "tmc.h"

#define TMC_RSZ 0x004
#define TMC_STS 0x00c
#define TMC_STS_READY BIT(2)
#define TMC_STS_MEMORY_ERROR BIT(5)
#define TMC_RRD 0x010
#define TMC_RRD_NOTHING 0xffffffff
#define TMC_RRP 0x014
#define TMC_RWP 0x018
#define TMC_CTL 0x020
#define TMC_CTL_CAPTURE BIT(0)
#define TMC_MODE 0x028
#define TMC_MODE_SOFTWARE_FIFO 1
#define TMC_BUFWM 0x034
#define TMC_RRPHI 0x038
#define TMC_RWPHI 0x03c
#define TMC_AXICTL 0x110
#define TMC_AXICTL_PROTECTION GENMASK(1, 0)
#define TMC_AXICTL_NON_SECURE BIT(1)
#define TMC_AXICTL_SCATTER_GATHER BIT(7)
#define TMC_DBALO 0x118
#define TMC_DBAHI 0x11c
#define TMC_FFCR 0x304
#define TMC_FFCR_FORMAT BIT(0)
#define TMC_FFCR_FLUSH BIT(6)
#define TMC_FFCR_STOP_ON_FLUSH BIT(12)
#define TMC_LAR 0xfb0

#define TMC_READY_TIMEOUT_US 100000

static u32 tmc_get(struct stm_tmc *tmc, u32 offset)
{
	return csdev_access_relaxed_read32(&tmc->csdev->access, offset);
}

static void tmc_put(struct stm_tmc *tmc, u32 offset, u32 value)
{
	csdev_access_relaxed_write32(&tmc->csdev->access, value, offset);
}

/* Each time, because Linux's driver locks the TMC whenever it fails to claim it. */
static void tmc_unlock(struct stm_tmc *tmc)
{
	tmc_put(tmc, TMC_LAR, CORESIGHT_UNLOCK);
}

static int tmc_wait_ready(struct stm_tmc *tmc)
{
	u32 status;

	return read_poll_timeout(tmc_get, status, status & TMC_STS_READY, 20, TMC_READY_TIMEOUT_US,
				 false, tmc, TMC_STS);
}

static int tmc_init_etr(struct stm_tmc *tmc, u32 size)
{
	const union coresight_dev_subtype catu = {
		.helper_subtype = CORESIGHT_DEV_SUBTYPE_HELPER_CATU,
	};
	struct coresight_device *csdev = tmc->csdev;

	/* Linux would set the CATU up for a buffer of its own. */
	if (coresight_find_output_type(csdev->pdata, CORESIGHT_DEV_TYPE_HELPER, catu))
		return -EOPNOTSUPP;
	tmc->size = PAGE_ALIGN(size);
	tmc->memory = dma_alloc_coherent(csdev->dev.parent, tmc->size, &tmc->address,
					 GFP_KERNEL | __GFP_NOWARN);
	return tmc->memory ? 0 : -ENOMEM;
}

int stm_tmc_init(struct stm_tmc *tmc, struct coresight_device *csdev, u32 size)
{
	int error;

	*tmc = (struct stm_tmc){ .csdev = csdev };
	if (csdev->subtype.sink_subtype == CORESIGHT_DEV_SUBTYPE_SINK_SYSMEM)
		return tmc_init_etr(tmc, size);

	error = pm_runtime_resume_and_get(csdev->dev.parent);
	if (error)
		return error;
	tmc->size = tmc_get(tmc, TMC_RSZ) * sizeof(u32);
	pm_runtime_put(csdev->dev.parent);
	return 0;
}

void stm_tmc_destroy(struct stm_tmc *tmc)
{
	if (tmc->memory)
		dma_free_coherent(tmc->csdev->dev.parent, tmc->size, tmc->memory, tmc->address);
}

static void tmc_point_at_memory(struct stm_tmc *tmc)
{
	struct csdev_access *access = &tmc->csdev->access;
	u32 bus = tmc_get(tmc, TMC_AXICTL) & ~(TMC_AXICTL_PROTECTION | TMC_AXICTL_SCATTER_GATHER);

	tmc_put(tmc, TMC_AXICTL, bus | TMC_AXICTL_NON_SECURE);
	tmc_put(tmc, TMC_RSZ, tmc->size / sizeof(u32));
	csdev_access_relaxed_write_pair(access, tmc->address, TMC_DBALO, TMC_DBAHI);
	/* An SoC-600 ETR does not reset its pointers. */
	csdev_access_relaxed_write_pair(access, tmc->address, TMC_RRP, TMC_RRPHI);
	csdev_access_relaxed_write_pair(access, tmc->address, TMC_RWP, TMC_RWPHI);
}

int stm_tmc_enable(struct stm_tmc *tmc)
{
	int error = tmc_wait_ready(tmc);

	if (error)
		return error;
	tmc_unlock(tmc);
	if (tmc->memory)
		tmc_point_at_memory(tmc);
	tmc_put(tmc, TMC_MODE, TMC_MODE_SOFTWARE_FIFO);
	tmc_put(tmc, TMC_BUFWM, 0);
	tmc_put(tmc, TMC_FFCR, TMC_FFCR_FORMAT);
	tmc_put(tmc, TMC_CTL, TMC_CTL_CAPTURE);
	return 0;
}

void stm_tmc_disable(struct stm_tmc *tmc)
{
	tmc_unlock(tmc);
	tmc_put(tmc, TMC_CTL, 0);
	if (tmc_wait_ready(tmc))
		dev_err(&tmc->csdev->dev, "still busy after it was disabled\n");
}

size_t stm_tmc_read(struct stm_tmc *tmc, __le32 *words, size_t count)
{
	size_t i;

	tmc_unlock(tmc);
	for (i = 0; i < count; i++) {
		u32 word = tmc_get(tmc, TMC_RRD);

		if (word == TMC_RRD_NOTHING)
			break;
		words[i] = cpu_to_le32(word);
	}
	return i;
}

void stm_tmc_flush(struct stm_tmc *tmc, bool then_stop)
{
	u32 control = TMC_FFCR_FORMAT | (then_stop ? TMC_FFCR_STOP_ON_FLUSH : 0);

	tmc_unlock(tmc);
	if (then_stop)
		tmc_put(tmc, TMC_FFCR, control);
	else if (tmc_get(tmc, TMC_FFCR) & TMC_FFCR_FLUSH)
		return;
	tmc_put(tmc, TMC_FFCR, control | TMC_FFCR_FLUSH);
}

bool stm_tmc_is_stopped_and_empty(struct stm_tmc *tmc)
{
	return tmc_get(tmc, TMC_STS) & TMC_STS_READY;
}

bool stm_tmc_had_bus_error(struct stm_tmc *tmc)
{
	return tmc->memory && tmc_get(tmc, TMC_STS) & TMC_STS_MEMORY_ERROR;
}
