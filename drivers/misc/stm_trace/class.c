// SPDX-License-Identifier: GPL-2.0
/*
 * Serves Linux's stm class in place of coresight-stm, on the lowest ports.
 *
 * The class does not survive unregistration under an open file, and does not say
 * whether it has one. Its files pin this module, so we stay registered until that
 * goes, through any unbind, and each callback checks for hardware.
 */
#include <linux/clk.h>
#include <linux/coresight-stm.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/stm.h>

#include "coresight_regs.h"
#include "device.h"

#define STM_CLASS_MASTER 1
#define STM_CLASS_DEFAULT_PORTS 1024U

static int class_ports = -1;
module_param(class_ports, int, 0444);
MODULE_PARM_DESC(class_ports, "ports for Linux's stm class (default: a quarter, 1024 at most)");

struct stm_trace_class {
	struct stm_data data;
	struct stm_trace_device *stm;
	char name[STM_TRACE_NAME_SIZE];
	unsigned long *guaranteed;
	bool registered;

	struct mutex lock; /* guards the rest */
	struct stm_trace_hw *hw;
	unsigned long *linked;
	bool mapped;
	struct clk_bulk_data *kept_clocks;
	int kept_count;
};

static struct stm_trace_class *to_class(struct stm_data *data)
{
	return container_of(data, struct stm_trace_class, data);
}

/* Whole pages, because the class maps them into processes. */
u32 stm_trace_class_ports(u32 ports, u32 port_size)
{
	u32 wanted = class_ports < 0 ? min(ports / 4, STM_CLASS_DEFAULT_PORTS) : class_ports;

	return round_down(min(wanted, ports), PAGE_SIZE / port_size);
}

static ssize_t stm_class_packet(struct stm_data *data, unsigned int master, unsigned int port,
				unsigned int packet, unsigned int flags, unsigned int size,
				const unsigned char *payload)
{
	struct stm_trace_class *class = to_class(data);
	u32 offset = flags & STP_PACKET_TIMESTAMPED ? 0 : STM_PORT_UNTIMED;
	const struct stm_trace_hw *hw;

	if (port >= data->sw_nchannels)
		return -EINVAL;
	if (packet == STP_PACKET_FLAG || packet == STP_PACKET_TRIG) {
		offset |= packet == STP_PACKET_FLAG ? STM_PORT_FLAG : STM_PORT_TRIGGER;
		size = 0;
	} else if (packet == STP_PACKET_DATA && size) {
		offset |= flags & STP_PACKET_MARKED ? 0 : STM_PORT_UNMARKED;
		size = rounddown_pow_of_two(min(size, class->stm->info.store_width));
	} else {
		return -ENOTSUPP; /* the value that the class's protocols expect */
	}
	/* As with coresight-stm, a port is lossy until it is set otherwise. */
	if (!test_bit(port, class->guaranteed))
		offset |= STM_PORT_INVARIANT;

	preempt_disable_notrace();
	hw = READ_ONCE(class->stm->powered);
	if (hw)
		stm_trace_put(hw->window + port * STM_PORT_SIZE + offset,
			      size ? stm_trace_load(payload, size) : 0, size ?: 1);
	preempt_enable_notrace();
	return hw ? size : -EACCES;
}

static phys_addr_t stm_class_mmio_addr(struct stm_data *data, unsigned int master,
				       unsigned int port, unsigned int count)
{
	struct stm_trace_class *class = to_class(data);
	phys_addr_t address = class->stm->window_phys + port * STM_PORT_SIZE;

	if (!PAGE_ALIGNED(address) || !PAGE_ALIGNED(count * STM_PORT_SIZE) || !READ_ONCE(class->hw))
		return 0;
	WRITE_ONCE(class->mapped, true);
	return address;
}

static int stm_class_link(struct stm_data *data, unsigned int master, unsigned int port)
{
	struct stm_trace_class *class = to_class(data);
	int error;

	mutex_lock(&class->lock);
	error = class->hw ? class->hw->ops->connect(class->hw) : -ENODEV;
	if (!error)
		__set_bit(port, class->linked);
	mutex_unlock(&class->lock);
	return error;
}

/* The class calls this at every close, even of a file that never linked. */
static void stm_class_unlink(struct stm_data *data, unsigned int master, unsigned int port)
{
	struct stm_trace_class *class = to_class(data);

	mutex_lock(&class->lock);
	if (master == STM_CLASS_MASTER && __test_and_clear_bit(port, class->linked) && class->hw)
		class->hw->ops->disconnect(class->hw);
	mutex_unlock(&class->lock);
}

static long stm_class_set_options(struct stm_data *data, unsigned int master, unsigned int port,
				  unsigned int count, unsigned long options)
{
	if (port >= data->sw_nchannels ||
	    (options != STM_OPTION_GUARANTEED && options != STM_OPTION_INVARIANT))
		return -EINVAL;
	assign_bit(port, to_class(data)->guaranteed, options == STM_OPTION_GUARANTEED);
	return 0;
}

void stm_trace_class_destroy(struct stm_trace_device *stm)
{
	struct stm_trace_class *class = stm->class;

	if (!class)
		return;
	if (class->registered)
		stm_unregister_device(&class->data);
	if (class->kept_count) {
		clk_bulk_disable_unprepare(class->kept_count, class->kept_clocks);
		clk_bulk_put_all(class->kept_count, class->kept_clocks);
	}
	bitmap_free(class->guaranteed);
	bitmap_free(class->linked);
	kfree(class);
	stm->class = NULL;
}

static int stm_trace_class_create(struct stm_trace_hw *hw)
{
	struct stm_trace_class *class = kzalloc(sizeof(*class), GFP_KERNEL);

	if (!class)
		return -ENOMEM;
	hw->stm->class = class;
	class->stm = hw->stm;
	mutex_init(&class->lock);
	strscpy(class->name, hw->info.source, sizeof(class->name));
	class->data = (struct stm_data){
		.name = class->name,
		/* The hardware chooses the master. */
		.sw_start = STM_CLASS_MASTER,
		.sw_end = STM_CLASS_MASTER,
		.hw_override = true,
		.sw_nchannels = hw->info.class_ports,
		.sw_mmiosz = STM_PORT_SIZE,
		.packet = stm_class_packet,
		.mmio_addr = stm_class_mmio_addr,
		.link = stm_class_link,
		.unlink = stm_class_unlink,
		.set_options = stm_class_set_options,
	};
	class->guaranteed = bitmap_zalloc(hw->info.class_ports, GFP_KERNEL);
	class->linked = bitmap_zalloc(hw->info.class_ports, GFP_KERNEL);
	if (class->guaranteed && class->linked)
		return 0;
	stm_trace_class_destroy(hw->stm);
	return -ENOMEM;
}

static void stm_trace_class_set_hw(struct stm_trace_class *class, struct stm_trace_hw *hw)
{
	mutex_lock(&class->lock);
	WRITE_ONCE(class->hw, hw);
	bitmap_zero(class->linked, class->data.sw_nchannels);
	mutex_unlock(&class->lock);
}

int stm_trace_class_attach(struct stm_trace_hw *hw)
{
	int error;

	if (!hw->info.class_ports)
		return 0;
	error = hw->stm->class ? 0 : stm_trace_class_create(hw);
	if (error)
		return error;
	stm_trace_class_set_hw(hw->stm->class, hw);
	if (!hw->stm->class->registered)
		error = stm_register_device(hw->dev, &hw->stm->class->data, THIS_MODULE);
	hw->stm->class->registered = !error;
	return error;
}

/*
 * The class never revokes a mapping, and a store to an STM without a clock is a
 * bus error. So the clocks, too, stay until the module goes.
 */
static void stm_trace_class_keep_clocks(struct stm_trace_class *class, struct device *dev)
{
	int count;

	if (class->kept_count || !READ_ONCE(class->mapped))
		return;
	count = clk_bulk_get_all(dev, &class->kept_clocks);
	if (count > 0 && !clk_bulk_prepare_enable(count, class->kept_clocks))
		class->kept_count = count;
	else if (count > 0)
		clk_bulk_put_all(count, class->kept_clocks);
}

void stm_trace_class_detach(struct stm_trace_hw *hw)
{
	struct stm_trace_class *class = hw->stm->class;

	if (!class || !class->hw)
		return;
	stm_trace_class_set_hw(class, NULL);
	stm_trace_class_keep_clocks(class, hw->dev);
}
