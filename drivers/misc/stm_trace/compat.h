/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernel versions. */
#ifndef STM_TRACE_COMPAT_H
#define STM_TRACE_COMPAT_H

/* The CoreSight core exports these two, but declares them in a private header. */
int coresight_trace_id_get_system_id(void);
void coresight_trace_id_put_system_id(int id);

#endif
