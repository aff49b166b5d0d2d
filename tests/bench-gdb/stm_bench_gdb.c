// SPDX-License-Identifier: GPL-2.0
/* Reading a parameter gives the instructions of one call of bench_write(), under --icount. */
#include <linux/delay.h>
#include <linux/fs.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/timekeeping.h>

#define BATCHES 5
#define TURNS 100

static struct file *bench_file;
/* Where in bench_write() every probe goes. */
static unsigned int offset;
module_param(offset, uint, 0600);

static __attribute__((noipa)) size_t bench_write(struct file *file, size_t count)
{
	return count + 1;
}

/* The best batch, so that interrupts do not count. */
static int get_cost(char *text, const struct kernel_param *parameter)
{
	unsigned long best = ULONG_MAX;

	/* 32-bit Arm turns a new probe into a jump a little later. */
	msleep(200);
	for (int batch = 0; batch < BATCHES; batch++) {
		u64 start = ktime_get_ns();

		for (int i = 0; i < TURNS; i++)
			bench_write(bench_file, 4321);
		best = min_t(u64, best, ktime_get_ns() - start);
	}
	return sprintf(text, "%lu\n", DIV_ROUND_CLOSEST(best, TURNS));
}
module_param_call(cost, NULL, get_cost, NULL, 0400);

static int do_nothing(struct kprobe *probe, struct pt_regs *regs)
{
	return 0;
}

static int get_empty_cost(char *text, const struct kernel_param *parameter)
{
	struct kprobe probe = { .addr = (void *)bench_write + offset, .pre_handler = do_nothing };
	int result = register_kprobe(&probe);

	if (result)
		return result;
	result = get_cost(text, parameter);
	unregister_kprobe(&probe);
	return result;
}
module_param_call(empty_cost, NULL, get_empty_cost, NULL, 0400);

/* The offsets that a kprobe event needs, as shell variables. */
static int get_offsets(char *text, const struct kernel_param *parameter)
{
	return sprintf(text, "dentry=%zu name=%zu inode=%zu number=%zu flags=%zu\n",
		       offsetof(struct file, f_path.dentry), offsetof(struct dentry, d_iname),
		       offsetof(struct file, f_inode), offsetof(struct inode, i_ino),
		       offsetof(struct file, f_flags));
}
module_param_call(offsets, NULL, get_offsets, NULL, 0400);

static int __init bench_init(void)
{
	bench_file = filp_open("/bin/busybox", O_RDONLY, 0);
	return PTR_ERR_OR_ZERO(bench_file);
}
module_init(bench_init);

static void __exit bench_exit(void)
{
	filp_close(bench_file, NULL);
}
module_exit(bench_exit);

MODULE_DESCRIPTION("Counts the instructions of a probe's hit");
MODULE_LICENSE("GPL");
