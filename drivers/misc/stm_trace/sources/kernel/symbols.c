// SPDX-License-Identifier: GPL-2.0
/*
 * Function names for the decoder. User space reads what is already loaded from
 * /proc/kallsyms; this adds the modules that load while nobody there is looking.
 */
#include <linux/kallsyms.h>

#include <stm_trace/symbols.h>

#include "../source.h"

static DEFINE_MUTEX(symbols_lock);
static struct stm_trace_symbol_table symbols_table;
static bool symbols_watching;

static void symbols_begin(const char *module, u64 since_ns)
{
	lockdep_assert_held(&symbols_lock);
	strscpy_pad(symbols_table.head.module, module, sizeof(symbols_table.head.module));
	symbols_table.head.since_ns = since_ns;
}

static void symbols_flush(void)
{
	if (symbols_table.used)
		stm_trace_add_metadata(STM_TRACE_SYMBOLS, &symbols_table,
				       STM_TRACE_TABLE_BYTES(&symbols_table));
	symbols_table.used = 0;
}

static void symbols_add(unsigned long address, unsigned long size, const char *name)
{
	u32 length = strnlen(name, KSYM_NAME_LEN);

	/* Bit 0 marks a Thumb function. */
	while (!stm_trace_symbol_add(&symbols_table, address & ~1UL, size, name, length))
		symbols_flush();
}

static void symbols_describe_module(struct module *module)
{
#ifdef CONFIG_MODULES
	/* The table changes only when the module has finished loading. */
	const struct mod_kallsyms *all = rcu_dereference_protected(module->kallsyms, true);
	const Elf_Sym *symbol;

	symbols_begin(module->name, ktime_get_boottime_ns());
	for (symbol = all->symtab; symbol < all->symtab + all->num_symtab; symbol++)
		if (ELF_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF)
			symbols_add(symbol->st_value, symbol->st_size,
				    all->strtab + symbol->st_name);
	symbols_flush();
#endif
}

static int symbols_module_event(struct notifier_block *block, unsigned long state, void *module)
{
	mutex_lock(&symbols_lock);
	if (symbols_watching && state == MODULE_STATE_COMING)
		symbols_describe_module(module);
	mutex_unlock(&symbols_lock);
	return NOTIFY_DONE;
}

static struct notifier_block symbols_notifier = {
	.notifier_call = symbols_module_event,
	/* Before the notifiers that run the module's code. */
	.priority = INT_MAX,
};

static int symbols_add_function(KALLSYMS_PARAMETERS(last, name, address))
{
	unsigned long size, offset;

	/* Of several names for one address, the kernel prints the first. */
	if (address != *(unsigned long *)last && core_kernel_text(address) &&
	    kallsyms_lookup_size_offset(address, &size, &offset))
		symbols_add(address, size, name);
	*(unsigned long *)last = address;
	return 0;
}

static int symbols_describe_kernel(char *message)
{
	unsigned long last = 0;

	if (!IS_BUILTIN(CONFIG_STM_TRACE_SYMBOLS))
		return stm_trace_refuse(message, -EOPNOTSUPP,
					"a module cannot list the kernel's symbols");
	symbols_begin("", 0);
	kallsyms_on_each_symbol(symbols_add_function, &last);
	symbols_flush();
	return 0;
}

static int symbols_command(struct stm_trace_source *source, u32 command, void *data, u32 size,
			   char *message)
{
	int error = stm_trace_check_lockdown(message);

	if (error)
		return error;
	mutex_lock(&symbols_lock);
	if (command == STM_TRACE_SYMBOLS_WATCH && !size)
		symbols_watching = true;
	else if (command == STM_TRACE_SYMBOLS_ADD && size > sizeof(struct stm_trace_symbols))
		stm_trace_add_metadata(STM_TRACE_SYMBOLS, data, size);
	else if (command == STM_TRACE_SYMBOLS_KERNEL && !size)
		error = symbols_describe_kernel(message);
	else
		error = -EINVAL;
	mutex_unlock(&symbols_lock);
	return error;
}

static void symbols_stop(struct stm_trace_source *source)
{
	mutex_lock(&symbols_lock);
	symbols_watching = false;
	mutex_unlock(&symbols_lock);
}

static struct stm_trace_source symbols_source = {
	.name = STM_TRACE_SYMBOLS_SOURCE,
	.command = symbols_command,
	.stop = symbols_stop,
};
module_stm_trace_watching_source(symbols_source, symbols_notifier);

MODULE_DESCRIPTION("Kernel symbols for stm_trace's recordings");
MODULE_LICENSE("GPL");
