// SPDX-License-Identifier: MIT
#include "script.h"

#include <stm_trace/agent.h>
#include <stm_trace/console.h>
#include <stm_trace/kernel.h>
#include <stm_trace/mmio.h>
#include <stm_trace/symbols.h>

#define KERNEL CPU_CHANNEL(0)
#define TEXT_BASE 0xffff800080010000
#define FUNCTION(n) ((uint32_t)TEXT_BASE + 0x100 * (n))
#define TID 77

#define seed_words(...) seed_array(uint32_t, __VA_ARGS__)
#define seed_struct(tag, ...) seed_array(struct tag, { __VA_ARGS__ })

static void step(enum action action, uint8_t channel, uint8_t first)
{
	seed_separator();
	seed_array(uint8_t, action, channel, first);
}

static void repeat(uint8_t order)
{
	seed_separator();
	seed_array(uint8_t, DO_REPEAT, order);
}

static void logs(void)
{
	step(DO_SITE, 0, STM_TRACE_SITE_LOG);
	seed_text("%d %-5u %#llx %.*s %c %p %hhd%%\n");
	step(DO_EVENT, USER_CHANNEL, 1);
	seed_words(-1, 2, 3, 0, 1);
	seed_text("\2\0hi");
	seed_words('x', 0x1000, 0, 7);
	step(DO_SITE, 0, STM_TRACE_SITE_LOG);
	seed_text("%2$08.3f %1$#Lg %3$ls %2$a %m");
	step(DO_EVENT, USER_CHANNEL, 2);
	seed_array(uint64_t, 0, 0x3fff8ULL << 44, 0x4004ULL << 48);
	seed_text("\4\0w\0\0\0\2\0\0\0");
	step(DO_SITE, 0, STM_TRACE_SITE_LOG);
	seed_text("%d of %u");
	step(DO_EVENT, USER_CHANNEL, 3);
	seed_words(1, 2);
	step(DO_NOTE, 0, STM_TRACE_SITES);
	seed_struct(stm_trace_sites, 9, 1, 4, 8, STM_TRACE_SITES_KERNEL);
	seed_text("\1\7\0\0\0%pS %#lo %6s\0driver.c\0");
	step(DO_EVENT, KERNEL, 9);
	seed_text("\3\0f+4\10\0\0\0\xff\xff");
}

static void timeline(void)
{
	for (uint8_t kind = STM_TRACE_SITE_BEGIN; kind <= STM_TRACE_SITE_CONSOLE; kind++) {
		step(DO_SITE, 0, kind);
		seed_text("name");
	}
	step(DO_EVENT, USER_CHANNEL, 1);
	repeat(2);
	step(DO_EVENT, KERNEL, 1);
	seed_words(TID);
	step(DO_WAIT, 0, 9);
	step(DO_EVENT, USER_CHANNEL, 2);
	step(DO_EVENT, USER_CHANNEL, 3);
	seed_number(-5, 8);
	step(DO_RECORD, USER_CHANNEL, STM_TRACE_END);
	step(DO_RECORD, KERNEL, STM_TRACE_END);
	seed_words(TID);
	step(DO_RECORD, KERNEL, STM_TRACE_NAMED_TEXT);
	seed_words(0x0a216968, 4, STM_TRACE_CPU_CONTEXT(2, 1));
	step(DO_RECORD, USER_CHANNEL, STM_TRACE_BUFFER);
	seed_text("bytes");
	step(DO_STORE, USER_CHANNEL, 1);
	seed_text("\x0a\1\2\3\4\0\5");
}

static void life_cycle(void)
{
	step(DO_THREAD, 10, STM_TRACE_CHANNEL_LOSSY);
	step(DO_STORE, 10, 0);
	seed_text("\2half");
	step(DO_OVERFLOW, 0, 0);
	step(DO_RECORD, 10, STM_TRACE_VALUE64);
	seed_number(1, 8);
	step(DO_NOTE, 0, STM_TRACE_LOSS);
	seed_struct(stm_trace_loss, 3, NS_PER_SECOND, STM_TRACE_LOSS_SOURCE, 1, 2, 1, "irq");
	step(DO_NOTE, 0, STM_TRACE_HW_EVENT_NAME);
	seed_text("\1\0\0\0wire");
	step(DO_NIBBLES, 0, 3);
	seed_text("\x18\x08\x01\x0f\xfd");
	step(DO_PHASE, 0, STM_TRACE_PHASE_SUSPEND);
	step(DO_PHASE, 0, STM_TRACE_PHASE_RESUME);
	step(DO_CLOCK, 0, 10);
	step(DO_FLAG, 1, 3);
	step(DO_RESTART, 0, 1);
}

/* What any process might try. */
static void forgeries(void)
{
	step(DO_RECORD, USER_CHANNEL, STM_TRACE_RESET);
	seed_struct(stm_trace_reset, STM_TRACE_RECORD_VERSION, 0, USER_CHANNEL, 6);
	step(DO_RECORD, USER_CHANNEL, STM_TRACE_HELLO);
	seed_struct(stm_trace_hello, STM_TRACE_HELLO_MAGIC, 0, 2 * USER_CHANNEL, 2, USER_CHANNEL,
		    1);
	step(DO_RECORD, USER_CHANNEL, STM_TRACE_DEVICE);
	seed_struct(stm_trace_device_state, 2, STM_TRACE_PHASE_START, 0, 0, 4, SCRIPT_CHANNELS);
	step(DO_RECORD, USER_CHANNEL, STM_TRACE_CLOCK_MARK);
	step(DO_RECORD, USER_CHANNEL, STM_TRACE_CLOCK);
	seed_words(5, 0, 1);
	step(DO_RECORD, USER_CHANNEL, STM_TRACE_OWNER);
	seed_struct(stm_trace_owner, 0, 6, WITNESS_CHANNEL, STM_TRACE_OWNER_THREAD, 0, 1, 1, "a",
		    "b");
}

static void symbols(void)
{
	step(DO_NOTE, 0, STM_TRACE_SYMBOLS);
	seed_struct(stm_trace_symbols, TEXT_BASE, 0, "");
	seed_text("\0\0\0\0\0\1\0\0first\0\0\1\0\0\0\1\0\0perf_trace_x\0");
	step(DO_NOTE, 0, STM_TRACE_THREAD);
	seed_struct(stm_trace_thread, TID, TID, "worker");
}

static void scheduling(void)
{
	symbols();
	step(DO_RECORD, KERNEL, STM_TRACE_SWITCH);
	seed_words(FUNCTION(1), FUNCTION(0), STM_TRACE_TASK(TID, 120), STM_TRACE_TASK(0, 120), 1);
	step(DO_RECORD, KERNEL, STM_TRACE_WAKING);
	seed_words(STM_TRACE_TASK(TID, 120), 1, 0);
	step(DO_RECORD, KERNEL, STM_TRACE_INTERRUPT);
	seed_words(0x637472, TID, STM_TRACE_INTERRUPT_WORD(STM_TRACE_IRQ_ENTRY, 9));
	step(DO_RECORD, KERNEL, STM_TRACE_MESSAGE);
	seed_struct(stm_trace_message, 4, STM_TRACE_MESSAGE_EARLIER);
	seed_text("<6>[    1.500000][   T77] one\n<6>[    1.500000][   T77] two\n");
	repeat(0);
}

static void functions(void)
{
	symbols();
	step(DO_RECORD, FUNCTION_CHANNEL, STM_TRACE_RUNNING);
	seed_words(TID);
	step(DO_STORE, FUNCTION_CHANNEL, 1);
	seed_number(0x0b, 1);
	seed_words(FUNCTION(1), FUNCTION(0));
	step(DO_RECORD, FUNCTION_CHANNEL, STM_TRACE_STACKED_CALL);
	seed_words(FUNCTION(2), FUNCTION(1), FUNCTION(0));
	step(DO_RECORD, KERNEL, STM_TRACE_GRAPH_ENTER);
	seed_words(FUNCTION(1), FUNCTION(0), TID);
	step(DO_RECORD, KERNEL, STM_TRACE_GRAPH_RETURN);
	seed_words(FUNCTION(0), TID);
}

static void registers(void)
{
	symbols();
	step(DO_NOTE, 0, STM_TRACE_MMIO_RANGE);
	seed_struct(stm_trace_mmio_range, 0x9000, 0x1000, "rtc");
	step(DO_RECORD, KERNEL, STM_TRACE_MMIO_MAP);
	seed_struct(stm_trace_mmio_mapping, STM_TRACE_MMIO_PLACE(1, 0, 0x9000), 0, 0x1000, 0x5000);
	seed_words(TID);
	step(DO_RECORD, KERNEL, STM_TRACE_MMIO_READ);
	seed_struct(stm_trace_mmio_access, STM_TRACE_MMIO_PLACE(1, 2, 0x9004), TEXT_BASE + 8, 3);
	seed_words(TID);
}

static void tracepoints(void)
{
	static const uint8_t code[] = {
		9, 0, AGENT_OP_REG, 0, 1, AGENT_OP_TRACE_QUICK, 4, AGENT_OP_TRACEV,
		0, 7, AGENT_OP_END
	};
	static const char text[] = "tsv 7:0:0:6e\nmodule m -s .text 0x10\n";
	uint32_t head = sizeof(struct stm_trace_gdb_run) + sizeof(struct stm_trace_gdb_variable) +
			sizeof(struct stm_trace_gdb_location);

	step(DO_NOTE, 0, STM_TRACE_GDB_RUN);
	seed_struct(stm_trace_gdb_run, 0, 1, strlen(text), 8, 1, 1, 0);
	seed_struct(stm_trace_gdb_variable, 0, 7, STM_TRACE_GDB_USER);
	seed_struct(stm_trace_gdb_location, TEXT_BASE, 0, 0, 1, 0, head, sizeof(code), "first+0");
	seed_bytes(code, sizeof(code));
	seed_text(text);
	step(DO_RECORD, KERNEL, STM_TRACE_GDB_HIT);
	seed_words(1 << 8, TID, 0x5000, 0, 42, 0, 0xabcd);
}

static void trace_event(const char *printing)
{
	step(DO_NOTE, 0, STM_TRACE_EVENT_STRINGS);
	seed_text("0x10 : \"kept\"\n");
	step(DO_NOTE, 0, STM_TRACE_EVENT_FORMAT);
	seed_text("\10sys\0name: e\nID: 5\nformat:\n"
		  "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
		  "\tfield:int a;\toffset:8;\tsize:4;\tsigned:1;\n"
		  "\tfield:__data_loc char[] s;\toffset:12;\tsize:4;\tsigned:0;\n"
		  "\tfield:void * p;\toffset:16;\tsize:8;\tsigned:0;\n"
		  "\tfield:u8 m[8];\toffset:24;\tsize:8;\tsigned:0;\n\nprint fmt: ");
	seed_bytes(printing, strlen(printing));
	step(DO_RECORD, KERNEL, STM_TRACE_EVENT_HIT);
	seed_words(5, TID, -3, 4 << 16 | 32, 0x10, 0, 1, 2, 0x636261, FUNCTION(0), 36);
}

static void plain_event(void)
{
	trace_event(
		"\"a=%5d %s %ps %s %lx\", REC->a, __get_str(s), REC->p, REC->p, REC->m[1] / 2\n");
}

static void fancy_event(void)
{
	trace_event(
		"\"%s %s %pI4 %c\", __print_flags(REC->a, \"|\", { 1, \"A\" }),\n"
		"__print_symbolic((int)REC->a >> 1, { 2, \"B\" }), REC->m, REC->a ? 'x' : 'y'\n");
}

void script_seeds(void (*use)(struct input_bytes script))
{
	static void (*const scripts[])(void) = {
		logs,	   timeline,  life_cycle,  forgeries,	scheduling,
		functions, registers, tracepoints, plain_event, fancy_event,
	};
	static const uint8_t boards[] = {
		0, STM_TRACE_DEVICE_INBAND, STM_TRACE_DEVICE_INBAND | SCRIPT_NARROW | SCRIPT_WRAPPED
	};

	for (size_t i = 0; i < ARRAY_SIZE(scripts) * ARRAY_SIZE(boards); i++) {
		struct buffer script;

		seed_number(boards[i % ARRAY_SIZE(boards)], 1);
		scripts[i / ARRAY_SIZE(boards)]();
		script = seed_take();
		use((struct input_bytes){ script.bytes, script.size });
		buffer_clear(&script);
	}
}
