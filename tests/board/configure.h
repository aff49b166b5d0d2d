/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* Configures, starts and stops, alike in a program and in a module. */
#ifndef TEST_CONFIGURE_H
#define TEST_CONFIGURE_H

/* Called while recording to the pads. Returns 0, or the line that failed. */
static inline int configure_and_trace(void)
{
	struct stm_trace_config config = { .set = STM_TRACE_SET_CLOCK, .clock_hz = 40000000 };
	struct stm_trace_info info;
	int error;

	if (stm_trace_get_info(&info) || stm_trace_enable() != -EBUSY)
		return __LINE__;
	error = stm_trace_set_config(&config);
	if (info.family == STM_TRACE_FAMILY_UX500 ?
		    error || config.clock_hz != 33333333 :
		    error != -EOPNOTSUPP || config.refused != STM_TRACE_SET_CLOCK)
		return __LINE__;

	config.set = STM_TRACE_SET_MODE;
	config.mode = STM_TRACE_MODE_LOSSY;
	if (stm_trace_set_config(&config) || stm_trace_get_config(&config) ||
	    config.mode != STM_TRACE_MODE_LOSSY)
		return __LINE__;
	config.set = STM_TRACE_SET_MODE;
	config.mode = STM_TRACE_MODE_GUARANTEED;
	if (stm_trace_set_config(&config))
		return __LINE__;

	stm_trace_log("before");
	if (stm_trace_disable() || stm_trace_disable())
		return __LINE__;
	stm_trace_log("while off");
	if (stm_trace_enable())
		return __LINE__;
	stm_trace_log("after");
	return 0;
}

#endif
