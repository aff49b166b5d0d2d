/* SPDX-License-Identifier: GPL-2.0 */
/* TMCs borrowed from Linux's driver. */
#ifndef STM_TRACE_SINK_LOAN_H
#define STM_TRACE_SINK_LOAN_H

#include "stream.h"

/* The next path that ends at the TMC @name feeds @stream. @size applies to an ETR. */
int stm_loan_attach(struct stm_stream *stream, const char *name, u32 size);
void stm_loan_end_stream(struct stm_stream *stream);
void stm_loan_detach(struct stm_stream *stream);
void stm_loans_return(void);

#endif
