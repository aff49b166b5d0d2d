// SPDX-License-Identifier: GPL-2.0
/*
 * Diverts three kernel functions, as a live patch would. A missed fault would be
 * an oops, so these are ftrace callbacks and not kprobes: they also run inside a
 * kprobe's handler and with kprobes switched off, and being permanent they keep
 * ftrace itself from being switched off.
 */
#include <linux/ftrace.h>
#include <linux/module.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <linux/wait_bit.h>

#include "mmio.h"

static struct ftrace_ops stm_mmio_ops;
/* Diverted calls, which may sleep and so outlast their hook. */
static atomic_t stm_mmio_calls;
/* The task that is waiting to see its own fault arrive. */
static struct task_struct *stm_mmio_prober;

/* A real return, unlike a jump to the caller, keeps the function graph tracer's stack right. */
static bool stm_mmio_fixed_up(struct pt_regs *regs)
{
	return true;
}

static void stm_mmio_end_call(void)
{
	if (atomic_dec_and_test(&stm_mmio_calls))
		wake_up_var(&stm_mmio_calls);
}

static void __iomem *stm_mmio_diverted_ioremap(phys_addr_t phys, size_t size, pgprot_t prot)
{
	void __iomem *address = stm_mmio_ioremap(phys, size, prot, _RET_IP_);

	stm_mmio_end_call();
	return address;
}

static void stm_mmio_diverted_vunmap(const void *address)
{
	stm_mmio_vunmap(address, _RET_IP_);
	stm_mmio_end_call();
}

static void stm_mmio_divert(struct ftrace_regs *fregs, void *function)
{
	if (stm_mmio_is_own_call())
		return;
	atomic_inc(&stm_mmio_calls);
	ftrace_regs_set_instruction_pointer(fregs, (unsigned long)function);
}

/* The call to ftrace follows a saving of the link register, and perhaps a landing pad. */
static __always_inline bool stm_mmio_is_entry_of(unsigned long ip, const void *function)
{
	return ip - (unsigned long)function <= 2 * AARCH64_INSN_SIZE;
}

/* One callback for all three, since removing each would take a grace period. */
static void stm_mmio_hook(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			  struct ftrace_regs *fregs)
{
	unsigned long argument = ftrace_regs_get_argument(fregs, 0);

	if (stm_mmio_is_entry_of(ip, __ioremap_prot)) {
		stm_mmio_divert(fregs, stm_mmio_diverted_ioremap);
	} else if (stm_mmio_is_entry_of(ip, vunmap)) {
		/* Every iounmap() comes here. RAM is left alone, since reclaim may unmap it. */
		if (stm_mmio_is_io(argument))
			stm_mmio_divert(fregs, stm_mmio_diverted_vunmap);
	} else if (stm_mmio_handle_fault((struct pt_regs *)argument)) {
		ftrace_regs_set_instruction_pointer(fregs, (unsigned long)stm_mmio_fixed_up);
	} else if (READ_ONCE(stm_mmio_prober) == current) {
		WRITE_ONCE(stm_mmio_prober, NULL);
	}
}

static int stm_mmio_register(char *message)
{
	static char functions[][32] = { "fixup_exception", "vunmap", __stringify(__ioremap_prot) };
	unsigned int i;
	int error;

	/* Afresh, since freeing the last recording's filter left its pointers dangling. */
	stm_mmio_ops = (struct ftrace_ops){
		.func = stm_mmio_hook,
		.flags = FTRACE_OPS_FL_PERMANENT | FTRACE_OPS_FL_IPMODIFY,
	};
	if (!IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_ARGS))
		stm_mmio_ops.flags |= FTRACE_OPS_FL_SAVE_REGS;
	for (i = 0; i < ARRAY_SIZE(functions); i++) {
		error = ftrace_set_filter(&stm_mmio_ops, functions[i], strlen(functions[i]), 0);
		if (error)
			return stm_trace_refuse(message, error, "ftrace cannot hook %s()",
						functions[i]);
	}
	error = register_ftrace_function(&stm_mmio_ops);
	if (error == -EBUSY)
		return stm_trace_refuse(
			message, error,
			"kernel.ftrace_enabled is 0, or a live patch is in the way");
	return error;
}

/* Link-time optimisation can leave a function in place, but inline the call that matters. */
static bool stm_mmio_faults_arrive(void)
{
	char byte;

	WRITE_ONCE(stm_mmio_prober, current);
	copy_from_kernel_nofault(&byte, NULL, sizeof(byte));
	return !xchg(&stm_mmio_prober, NULL);
}

/* After a failure too, the caller removes them. */
int stm_mmio_hooks_install(char *message)
{
	int error = stm_mmio_register(message);

	if (error)
		return error;
	if (!stm_mmio_faults_arrive())
		return stm_trace_refuse(message, -EOPNOTSUPP,
					"this kernel's faults bypass fixup_exception()");
	/* For calls that were already past their hook. */
	synchronize_rcu_tasks();
	return 0;
}

void stm_mmio_hooks_remove(void)
{
	if (stm_mmio_ops.flags & FTRACE_OPS_FL_ENABLED)
		unregister_ftrace_function(&stm_mmio_ops);
	ftrace_free_filter(&stm_mmio_ops);
	wait_var_event(&stm_mmio_calls, !atomic_read(&stm_mmio_calls));
}
