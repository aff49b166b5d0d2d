/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Every difference between kernel versions, from 6.1 on. The Makefile puts this
 * before each source. Most stand-ins are macros with the newest kernel's names, so
 * that they also override what a stable kernel has had backported.
 */
#ifndef STM_TRACE_COMPAT_H
#define STM_TRACE_COMPAT_H

#include <linux/io.h>
#include <linux/version.h>

#define KERNEL_BEFORE(major, minor) (LINUX_VERSION_CODE < KERNEL_VERSION(major, minor, 0))

#if KERNEL_BEFORE(6, 1)
#error "stm_trace needs Linux 6.1 or later"
#endif

/* Memory */

#if KERNEL_BEFORE(6, 3)
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/uio.h>

static inline void *stm_compat_kvmemdup(const void *from, size_t size, gfp_t gfp)
{
	void *copy = kvmalloc(size, gfp);

	return copy ? memcpy(copy, from, size) : NULL;
}

static inline int stm_compat_import_ubuf(int direction, void __user *buffer, size_t size,
					 struct iov_iter *iter)
{
	size = min_t(size_t, size, MAX_RW_COUNT);
	if (!access_ok(buffer, size))
		return -EFAULT;
	iov_iter_ubuf(iter, direction, buffer, size);
	return 0;
}

#define kvmemdup stm_compat_kvmemdup
#define import_ubuf stm_compat_import_ubuf
#define vm_flags_set(vma, flags) ((vma)->vm_flags |= (flags))
#define vm_flags_clear(vma, flags) ((vma)->vm_flags &= ~(flags))
#endif

/* Work */

#if KERNEL_BEFORE(6, 17)
#define system_dfl_wq system_unbound_wq
#endif

/* Timers, for the example driver and the tests */

#if KERNEL_BEFORE(6, 13)
#include <linux/hrtimer.h>

#define hrtimer_setup(timer, callback, clock, mode) \
	(hrtimer_init(timer, clock, mode), (timer)->function = (callback))
#define hrtimer_setup_on_stack(timer, callback, clock, mode) \
	(hrtimer_init_on_stack(timer, clock, mode), (timer)->function = (callback))
#endif

/* Drivers: the first line adapts a remove callback, and the second names the result. */

#if KERNEL_BEFORE(6, 11)
#define DEFINE_PLATFORM_REMOVE(function)                           \
	static int function##_compat(struct platform_device *pdev) \
	{                                                          \
		function(pdev);                                    \
		return 0;                                          \
	}
#define PLATFORM_REMOVE(function) function##_compat
#else
#define DEFINE_PLATFORM_REMOVE(function)
#define PLATFORM_REMOVE(function) function
#endif

/* Tracing */

/* Whether a tracepoint may call its probes with preemption on. */
#define TRACEPOINTS_ARE_PREEMPTIBLE (!KERNEL_BEFORE(7, 0))

/* The parameters of a callback for kallsyms_on_each_symbol(). */
#if KERNEL_BEFORE(6, 4)
#define KALLSYMS_PARAMETERS(data, name, address) \
	void *data, const char *name, struct module *module, unsigned long address
#else
#define KALLSYMS_PARAMETERS(data, name, address) void *data, const char *name, unsigned long address
#endif

#if KERNEL_BEFORE(6, 2)
#include <linux/ftrace.h>

/* For a callback with FTRACE_OPS_FL_SAVE_REGS. */
#define ftrace_regs_get_argument(fregs, n) regs_get_kernel_argument(ftrace_get_regs(fregs), n)
#define ftrace_regs_set_instruction_pointer(fregs, ip) \
	instruction_pointer_set(ftrace_get_regs(fregs), ip)
#endif

/* arm64 */

#ifdef CONFIG_ARM64
#if KERNEL_BEFORE(6, 8)
#include <asm/esr.h>

#define esr_fsc_is_translation_fault(esr) (((esr)&ESR_ELx_FSC_TYPE) == ESR_ELx_FSC_FAULT)
#endif

/* The function behind every ioremap(). Stable kernels renamed it too, and lost this macro. */
#ifdef _PAGE_IOREMAP
#define __ioremap_prot ioremap_prot
#endif

/* Its last argument. */
#if defined(_PAGE_IOREMAP) && KERNEL_BEFORE(6, 15)
#define IOREMAP_PROT(prot) pgprot_val(prot)
#else
#define IOREMAP_PROT(prot) (prot)
#endif
#endif /* CONFIG_ARM64 */

/* CoreSight: connections */

#if KERNEL_BEFORE(6, 5)
#include <linux/coresight.h>

#define coresight_output_count(csdev) ((csdev)->pdata->nr_outport)
#define coresight_output(csdev, i) READ_ONCE((csdev)->pdata->conns[i].child_dev)

static inline struct coresight_device *stm_compat_find_output(struct coresight_platform_data *pdata,
							      enum coresight_dev_type type,
							      union coresight_dev_subtype subtype)
{
	struct coresight_device *output;
	int i;

	for (i = 0; i < pdata->nr_outport; i++) {
		output = pdata->conns[i].child_dev;
		if (output && output->type == type &&
		    !memcmp(&output->subtype, &subtype, sizeof(subtype)))
			return output;
	}
	return NULL;
}

#define coresight_find_output_type stm_compat_find_output
#else
#define coresight_output_count(csdev) ((csdev)->pdata->nr_outconns)
#define coresight_output(csdev, i) READ_ONCE((csdev)->pdata->out_conns[i]->dest_dev)
#endif

/* CoreSight: modes */

#if KERNEL_BEFORE(6, 5)
/* The values are in a private header. */
#define CS_MODE_DISABLED 0
#define CS_MODE_SYSFS 1
#define CS_MODE_TYPE u32
#else
#define CS_MODE_TYPE enum cs_mode
#endif

#if KERNEL_BEFORE(6, 9)
#include <linux/coresight.h>

static inline int stm_compat_match_running_stm(struct device *dev, const void *unused)
{
	struct coresight_device *csdev = to_coresight_device(dev);

	return csdev->enable && csdev->type == CORESIGHT_DEV_TYPE_SOURCE &&
	       csdev->subtype.source_subtype == CORESIGHT_DEV_SUBTYPE_SOURCE_SOFTWARE;
}

/* Before 6.3 the core keeps one path for all STMs, and crashes as the second of two stops. */
static inline bool stm_compat_may_start(struct coresight_device *csdev)
{
	struct device *other;

	if (!KERNEL_BEFORE(6, 3))
		return true;
	other = bus_find_device(csdev->dev.bus, NULL, NULL, stm_compat_match_running_stm);
	if (other)
		dev_err(&csdev->dev, "%s is running, and this kernel runs one STM at a time\n",
			dev_name(other));
	put_device(other);
	return !other;
}

/* The core keeps a flag in place of the mode, and sets it itself. */
#define coresight_get_mode(csdev) (READ_ONCE((csdev)->enable) ? CS_MODE_SYSFS : CS_MODE_DISABLED)
#define coresight_take_mode(csdev, mode) stm_compat_may_start(csdev)
#define coresight_set_mode(csdev, mode) ((void)0)
#define coresight_enable_sysfs coresight_enable
#define coresight_disable_sysfs coresight_disable
#define sysfs_sink_activated activated
#endif

/* CoreSight: the parameters of a source's and of a sink's enable callback */

#if KERNEL_BEFORE(6, 12)
#define CS_SOURCE_PARAMETERS(csdev, mode) \
	struct coresight_device *csdev, struct perf_event *event, CS_MODE_TYPE mode
#elif KERNEL_BEFORE(6, 15)
#define CS_SOURCE_PARAMETERS(csdev, mode)                                            \
	struct coresight_device *csdev, struct perf_event *event, CS_MODE_TYPE mode, \
		struct coresight_trace_id_map *id_map
#else
#define CS_SOURCE_PARAMETERS(csdev, mode)                                            \
	struct coresight_device *csdev, struct perf_event *event, CS_MODE_TYPE mode, \
		struct coresight_path *path
#endif

#if KERNEL_BEFORE(6, 19)
#define CS_SINK_PARAMETERS(csdev, mode, path) \
	struct coresight_device *csdev, CS_MODE_TYPE mode, void *path
#else
#define CS_SINK_PARAMETERS(csdev, mode, path) \
	struct coresight_device *csdev, CS_MODE_TYPE mode, struct coresight_path *path
#endif

/* CoreSight: trace IDs */

#if KERNEL_BEFORE(6, 3)
#include <linux/idr.h>

/* There is no allocator, and CPUs take IDs from 0x10 up. Only one file may use this. */
static inline struct ida *stm_compat_trace_ids(void)
{
	static DEFINE_IDA(ids);

	return &ids;
}

#define coresight_trace_id_get_system_id() \
	ida_alloc_range(stm_compat_trace_ids(), 1, 0xf, GFP_KERNEL)
#define coresight_trace_id_put_system_id(id) ida_free(stm_compat_trace_ids(), id)
#else
/* The CoreSight core exports these two, but declares them in a private header. */
int coresight_trace_id_get_system_id(void);
void coresight_trace_id_put_system_id(int id);
#endif

/* The callback that gives a source's ID, and its initializer in the operations that have it. */
#if KERNEL_BEFORE(6, 3)
#define CS_TRACE_ID_PARAMETERS(csdev) struct coresight_device *csdev
#define CS_SOURCE_OPS_TRACE_ID(function) .trace_id = function,
#else
#define CS_TRACE_ID_PARAMETERS(csdev) \
	struct coresight_device *csdev, CS_MODE_TYPE mode, struct coresight_device *sink
#define CS_SOURCE_OPS_TRACE_ID(function)
#endif

#if KERNEL_BEFORE(6, 15)
#define CS_OPS_TRACE_ID(function)
#else
#define CS_OPS_TRACE_ID(function) .trace_id = function,
#endif

/* CoreSight: the first argument of coresight_alloc_device_name() */

#if KERNEL_BEFORE(7, 1)
#define DEFINE_CS_NAMES(names, prefix) \
	static struct coresight_dev_list names[] = { { .pfx = prefix } }
/* The core grows this list, and never frees it. */
#define cs_names_free(names) kfree((names)->fwnode_list)
#else
#define DEFINE_CS_NAMES(names, prefix) static const char names[] = prefix
#define cs_names_free(names) ((void)0)
#endif

#endif
