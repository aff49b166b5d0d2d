// SPDX-License-Identifier: GPL-2.0
/* Something to trace. Writing N to the parameter "place" places N orders on each CPU at once. */
#include <linux/io.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/workqueue.h>

/* The simulated boards' real-time clock. */
#define DEVICE_ADDRESS 0x9010000

struct customer {
	const char *name;
	int cpu;
};

struct order {
	int number;
	struct customer *customer; /* NULL in every fifth */
	u64 check[6];
};

static void __iomem *order_device;
static unsigned int order_count;
static unsigned int orders_placed;
module_param(orders_placed, uint, 0400);

static __attribute__((noipa)) int place_order(struct order *order, int price)
{
	orders_placed++;
	return order->number * price;
}

static void place_orders(struct work_struct *work)
{
	struct customer customer = { "Ada Lovelace", raw_smp_processor_id() };

	for (int i = 0; i < order_count; i++) {
		struct order order = { i, i % 5 == 4 ? NULL : &customer };

		for (int j = 0; j < ARRAY_SIZE(order.check); j++)
			order.check[j] = 0x0101010101010101 * (u8)(i + j + 64 * customer.cpu);
		place_order(&order, 100 + i);
	}
}

static int set_place(const char *text, const struct kernel_param *parameter)
{
	int error = kstrtouint(text, 0, &order_count), cpu;
	static struct work_struct works[NR_CPUS];

	if (error)
		return error;
	for_each_online_cpu(cpu) {
		INIT_WORK(&works[cpu], place_orders);
		schedule_work_on(cpu, &works[cpu]);
	}
	for_each_online_cpu(cpu)
		flush_work(&works[cpu]);
	return 0;
}
module_param_call(place, set_place, NULL, NULL, 0200);

static int __init orders_init(void)
{
	order_device = ioremap(DEVICE_ADDRESS, PAGE_SIZE);
	return order_device ? 0 : -ENOMEM;
}
module_init(orders_init);

static void __exit orders_exit(void)
{
	iounmap(order_device);
}
module_exit(orders_exit);

MODULE_DESCRIPTION("A workload for GDB tracepoints");
MODULE_LICENSE("GPL");
