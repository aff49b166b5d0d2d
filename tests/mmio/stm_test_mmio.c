// SPDX-License-Identifier: GPL-2.0
/*
 * A driver to be traced, which knows nothing of stmtrace. Write "ACTION [A [B]]"
 * to its parameter "run". What it reads goes to the kernel's log, after "got ".
 */
#include <linux/io.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/timekeeping.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

static void __iomem *base;
static unsigned long turns;

static void map(unsigned long address, unsigned long size)
{
	base = ioremap(address, size);
}

static void map_wc(unsigned long address, unsigned long size)
{
	base = ioremap_wc(address, size);
}

static void unmap(unsigned long a, unsigned long b)
{
	iounmap(base);
}

static noinline __noclone void stm_test_poke(unsigned long offset, unsigned long value)
{
	writel_relaxed(value, base + offset);
}

static noinline __noclone void stm_test_peek(unsigned long offset, unsigned long b)
{
	readl_relaxed(base + offset);
}

/* Runs @text with two data registers, a pointer and an index, and logs what is left in them. */
#define FORM(text)                                                                    \
	do {                                                                          \
		u64 a = 0x8192a3b4c5d6e7f8 + __LINE__, b = ~a * 3;                    \
		void __iomem *p = base + 0x40;                                        \
		asm volatile(text : "+r"(a), "+r"(b), "+r"(p) : "r"(-2L) : "memory"); \
		pr_info("got %llx %llx %lx\n", a, b, (long)(p - base));               \
	} while (0)

static void forms(unsigned long unused_a, unsigned long unused_b)
{
	FORM("stp %0, %1, [%2, #-16]");
	FORM("stp %w0, %w1, [%2], #8");
	FORM("stnp %1, %0, [%2, #8]");
	FORM("str %0, [%2, #24]!");
	FORM("strb %w0, [%2, #1]");
	FORM("strh %w1, [%2, %w3, sxtw #1]");
	FORM("stur wzr, [%2, #-12]");
	FORM("ldrb %w0, [%2, #1]; ldrsb %w1, [%2, #1]");
	FORM("ldrsb %0, [%2, %3]; ldrh %w1, [%2, #-4]!");
	FORM("ldrsh %w0, [%2], #2; ldrsh %1, [%2]");
	FORM("ldrsw %0, [%2, #20]; ldr %w1, [%2, %3, lsl #2]");
	FORM("ldr %0, [%2, #24]; ldr wzr, [%2]");
	FORM("ldp %0, %1, [%2, #-16]!");
	FORM("ldp %w0, %w1, [%2], #-8");
	FORM("ldpsw %0, %1, [%2, #16]");
	FORM("mov %0, %2; ldnp %0, %1, [%0]");
	FORM("stlr %0, [%2]; ldarh %w1, [%2]");
	FORM("stlrb %w0, [%2]; ldar %w1, [%2]");
}

static void helpers(unsigned long a, unsigned long b)
{
	static const char text[64] __aligned(8) = "Each access reaches the device exactly once";
	u8 back[64] __aligned(8);

	memset_io(base + 0x80, 0x5a, sizeof(back));
	memcpy_toio(base + 0x83, text, 23);
	__iowrite64_copy(base + 0xa0, text, 2);
	__iowrite32_copy(base + 0xb0, text, 3);
	writesw(base + 0xbc, text, 3);
	readsl(base + 0x84, back, 2);
	memcpy_fromio(back + 8, base + 0x81, sizeof(back) - 8);
	pr_info("got %64phN\n", back);
}

/* For a write-combining mapping, which drivers treat as memory. */
static void unaligned(unsigned long offset, unsigned long b)
{
	u8 text[37] = "askew, and across two pages", back[sizeof(text)];
	size_t size = sizeof(text);

	OPTIMIZER_HIDE_VAR(size);
	memcpy((__force void *)base + offset, text, size);
	memcpy(back, (__force void *)base + offset, size);
	pr_info("got %s\n", back);
}

static void exclusive(unsigned long offset, unsigned long b)
{
	pr_info("got %x\n", atomic_inc_return((__force atomic_t *)(base + offset)));
}

/* Faults that are not the tracer's must still reach the kernel's own fix-up. */
static void nofault(unsigned long offset, unsigned long b)
{
	u32 value;

	pr_info("got %ld\n", copy_from_kernel_nofault(&value, (__force void *)base + offset, 4));
}

/* Through an index register, and giving up in mid-turn. */
static noinline void stm_test_poll(unsigned long count, unsigned long b)
{
	for (;;) {
		stm_test_poke(0x10, 3);
		if (!count--)
			break;
		stm_test_peek(0x14, 0);
	}
}

static void hammer_one(struct work_struct *work)
{
	unsigned int cpu = raw_smp_processor_id();
	unsigned long i;

	for (i = 0; i < turns; i++) {
		writel(i, base + 4 * cpu);
		readl(base + 4 * cpu);
		cond_resched();
	}
}

static void hammer(unsigned long count, unsigned long b)
{
	static struct work_struct works[NR_CPUS];
	unsigned int cpu;

	turns = count;
	for_each_online_cpu(cpu) {
		INIT_WORK(&works[cpu], hammer_one);
		queue_work_on(cpu, system_long_wq, &works[cpu]);
	}
	for_each_online_cpu(cpu)
		flush_work(&works[cpu]);
}

static int poke_from_probe(struct kprobe *probe, struct pt_regs *regs)
{
	stm_test_poke(0, 0xbeef);
	return 0;
}

static void in_kprobe(unsigned long a, unsigned long b)
{
	struct kprobe probe = { .addr = (void *)stm_test_peek, .pre_handler = poke_from_probe };

	if (WARN_ON(register_kprobe(&probe)))
		return;
	stm_test_peek(0, 0);
	unregister_kprobe(&probe);
}

/* Under --icount, a nanosecond is an instruction. */
static void time_calls(unsigned long count, unsigned long write)
{
	void (*call)(unsigned long, unsigned long) = write ? stm_test_poke : stm_test_peek;
	unsigned long i;
	u64 start;

	local_irq_disable();
	call(0, 0);
	start = ktime_get_ns();
	for (i = 0; i < count; i++)
		call(0, i);
	start = ktime_get_ns() - start;
	local_irq_enable();
	pr_info("got %llu\n", DIV_ROUND_CLOSEST(start, count));
}

static const struct action {
	const char *name;
	void (*run)(unsigned long a, unsigned long b);
} actions[] = {
	{ "map", map },
	{ "map-wc", map_wc },
	{ "unmap", unmap },
	{ "poke", stm_test_poke },
	{ "peek", stm_test_peek },
	{ "poll", stm_test_poll },
	{ "forms", forms },
	{ "helpers", helpers },
	{ "unaligned", unaligned },
	{ "exclusive", exclusive },
	{ "nofault", nofault },
	{ "hammer", hammer },
	{ "in-kprobe", in_kprobe },
	{ "time", time_calls },
};

static int run(const char *text, const struct kernel_param *parameter)
{
	long a = 0, b = 0;
	char name[16];
	unsigned int i;

	if (sscanf(text, "%15s %li %li", name, &a, &b) < 1)
		return -EINVAL;
	for (i = 0; i < ARRAY_SIZE(actions); i++) {
		if (!strcmp(name, actions[i].name)) {
			actions[i].run(a, b);
			return base ? 0 : -ENOMEM;
		}
	}
	return -EINVAL;
}
module_param_call(run, run, NULL, NULL, 0200);

MODULE_DESCRIPTION("A driver for the MMIO tracer's tests");
MODULE_LICENSE("GPL");
