/* SPDX-License-Identifier: GPL-2.0 */
#ifndef STM_TRACE_CORESIGHT_H
#define STM_TRACE_CORESIGHT_H

#include "hardware.h"

struct stm_coresight {
	struct stm_trace_hw hw;
	void __iomem *regs;
	struct clk *atclk;
	struct clk *pclk; /* under ACPI; the AMBA bus looks after its own */
	u32 mux_bits;
	bool has_override;
};

static inline struct stm_coresight *to_coresight(struct stm_trace_hw *hw)
{
	return container_of(hw, struct stm_coresight, hw);
}

/* Describes the part in @cs->hw, from its registers. */
void stm_coresight_identify(struct stm_coresight *cs, resource_size_t window_size);

#endif
