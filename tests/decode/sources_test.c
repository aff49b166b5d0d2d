// SPDX-License-Identifier: MIT
/* A small source, linked in place of the real table. */
#include "events.h"
#include "harness.h"
#include "sources.h"

#define TYPE 0x7e
#define CHANNEL 7

struct meter {
	char unit[8];
};

static void take_chunk(struct stmdecode *d __maybe_unused, void *state,
		       uint32_t type __maybe_unused, const uint8_t *bytes, size_t size)
{
	struct meter *meter = state;

	memcpy(meter->unit, bytes, MIN(size, sizeof(meter->unit) - 1));
}

static void take_raw(struct stmdecode *d, void *state, struct channel *channel,
		     const struct stmdecode_packet *packet)
{
	struct meter *meter = state;
	struct stmdecode_event event;

	event_on(d, &event, STMDECODE_COUNTER, packet, channel);
	event_set_value(&event, packet->value, 0);
	event.name = meter->unit;
	event_deliver(d, &event);
}

static bool take_record(struct stmdecode *d, void *state __maybe_unused,
			const struct record *record)
{
	struct stmdecode_event event;

	if (!record->channel || !record->size)
		return false;
	event_on(d, &event, STMDECODE_TEXT, record->packet, record->channel);
	event_set_text(&event, record->payload, record->size);
	event_deliver(d, &event);
	return true;
}

static const struct source meter_source = {
	.name = "meter",
	.first_record_type = TYPE,
	.last_record_type = TYPE,
	.first_chunk_type = TYPE,
	.last_chunk_type = TYPE,
	.state_size = sizeof(struct meter),
	.take_record = take_record,
	.take_raw = take_raw,
	.take_chunk = take_chunk,
};

const struct source *const source_table[] = { &meter_source, NULL };

TEST(a_source_is_given_its_chunks_records_and_raw_port_and_nothing_of_a_process)
{
	struct stm_trace_owner owner = { .channel = CHANNEL,
					 .kind = STM_TRACE_OWNER_SOURCE,
					 .tid = 1 };
	struct buffer file = file_header(STM_TRACE_ENCODING_STPV2, 0);
	struct run run = { .previews = true };
	struct board b = { 0 };

	board_start(&b);
	board_reset(&b, CHANNEL, board_describe(&b, owner, "meter"), 0);
	board_thread(&b, USER_CHANNEL, "a", 0);
	board_store(&b, 2 * CHANNEL + 1, 4, MARKED | TIMED, 12);
	board_typed(&b, CPU_CHANNEL(0), TYPE, "hot", 3);
	board_typed(&b, CHANNEL, TYPE, NULL, 0);
	board_typed(&b, USER_CHANNEL, TYPE, "x", 1);
	append_chunk(&file, TYPE, "volts", 5);
	append_chunk(&file, TYPE + 1, "nobody's", 8);
	append_chunk(&file, STM_TRACE_CHUNK_METADATA, b.metadata.bytes, b.metadata.size);
	append_chunk(&file, STM_TRACE_CHUNK_TRACE, b.stp.out.bytes, b.stp.out.size);
	append_chunk(&file, STM_TRACE_CHUNK_END, NULL, 0);

	run_over(&run, &file);
	expect_lines(&run, "meter/1: counter volts 0xc\nkernel/0: text 'hot'\n"
			   "meter/1: raw 'unknown type or length' trailer=0x7e000000\n"
			   "a 100/108: raw 'unknown type or length' 78 trailer=0x7e000001\n");
	run_clear(&run);
	buffer_clear(&file);
	board_clear(&b);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_source_is_given_its_chunks_records_and_raw_port_and_nothing_of_a_process),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
