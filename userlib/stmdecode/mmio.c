// SPDX-License-Identifier: MIT
/* The records of the source "mmio": a driver's register accesses and mappings. */
#include "events.h"
#include "symbols.h"

#include <stdio.h>
#include <stm_trace/mmio.h>

#define MAX_FIELDS 10

struct range {
	uint64_t address, size;
	char device[STM_TRACE_MMIO_DEVICE_SIZE];
};

struct ranges {
	size_t count;
	struct range all[STM_TRACE_MMIO_MAX_RANGES];
};

struct draft {
	struct stmdecode_event event;
	struct stmdecode_mmio mmio;
	struct stmdecode_field fields[MAX_FIELDS];
};

static const char *const access_names[] = {
	[STMDECODE_MMIO_READ] = "read",	      [STMDECODE_MMIO_WRITE] = "write",
	[STMDECODE_MMIO_UNKNOWN] = "unknown", [STMDECODE_MMIO_MAP] = "map",
	[STMDECODE_MMIO_UNMAP] = "unmap",     [STMDECODE_MMIO_RESUME] = "resume",
};

/* Through the pads, each is told again and again. */
static void take_range(struct ranges *ranges, const uint8_t *payload)
{
	struct range range = {
		.address = LOAD_MEMBER(payload, stm_trace_mmio_range, address),
		.size = LOAD_MEMBER(payload, stm_trace_mmio_range, size),
	};

	memcpy(range.device, payload + offsetof(struct stm_trace_mmio_range, device),
	       sizeof(range.device) - 1);
	for (size_t i = 0; i < ranges->count; i++)
		if (!memcmp(&ranges->all[i], &range, sizeof(range)))
			return;
	if (*range.device && ranges->count < ARRAY_SIZE(ranges->all))
		ranges->all[ranges->count++] = range;
}

static void name_device(const struct ranges *ranges, struct draft *draft)
{
	for (const struct range *range = ranges->all; range < ranges->all + ranges->count;
	     range++) {
		if (draft->mmio.address - range->address < range->size) {
			draft->event.name = range->device;
			draft->mmio.offset = draft->mmio.address - range->address;
			return;
		}
	}
}

static void add_field(struct draft *draft, const char *name, enum stmdecode_field_kind kind,
		      uint64_t value, const char *string)
{
	draft->fields[draft->event.field_count++] =
		(struct stmdecode_field){ name, kind, value, string };
}

static void name_caller(struct stmdecode *d, struct draft *draft)
{
	struct stmdecode_mmio *mmio = &draft->mmio;
	const struct symbol *symbol = symbols_find(d, mmio->pc);

	add_field(draft, "pc", STMDECODE_FIELD_HEX, mmio->pc, NULL);
	if (!symbol)
		return;
	mmio->function = symbol->name;
	mmio->function_offset = mmio->pc - symbol->address;
	add_field(draft, "function", STMDECODE_FIELD_STRING, 0, mmio->function);
	add_field(draft, "function_offset", STMDECODE_FIELD_HEX, mmio->function_offset, NULL);
	if (*symbol->module)
		add_field(draft, "module", STMDECODE_FIELD_STRING, 0, symbol->module);
}

static void read_access(struct draft *draft, const uint8_t *payload)
{
	uint64_t value = LOAD_MEMBER(payload, stm_trace_mmio_access, value);

	if (draft->mmio.access == STMDECODE_MMIO_UNKNOWN) {
		draft->mmio.opcode = value;
		add_field(draft, "opcode", STMDECODE_FIELD_HEX, draft->mmio.opcode, NULL);
		return;
	}
	draft->mmio.size = STM_TRACE_MMIO_WIDTH(LOAD_MEMBER(payload, stm_trace_mmio_access, place));
	event_set_value(&draft->event, value, draft->mmio.size);
}

static void read_mapping(struct draft *draft, const uint8_t *payload)
{
	struct stmdecode_mmio *mmio = &draft->mmio;

	mmio->size = LOAD_MEMBER(payload, stm_trace_mmio_mapping, size);
	mmio->virtual_address = LOAD_MEMBER(payload, stm_trace_mmio_mapping, virtual_address);
	add_field(draft, "size", STMDECODE_FIELD_UNSIGNED, mmio->size, NULL);
	add_field(draft, "virtual", STMDECODE_FIELD_HEX, mmio->virtual_address, NULL);
}

static void deliver_gap(struct stmdecode *d, const struct record *record,
			const struct stmdecode_mmio *mmio)
{
	static const struct stmdecode_loss loss = { .cause = "source" };
	struct stmdecode_event event;
	char text[160];

	event_on(d, &event, STMDECODE_LOSS, record->packet, record->channel);
	event.writer = NULL;
	event.name = STM_TRACE_MMIO_SOURCE;
	event.loss = &loss;
	event_set_text(
		&event, text,
		snprintf(
			text, sizeof(text),
			"instruction %08x cannot be emulated, so mapping %u is untraced until it resumes",
			mmio->opcode, mmio->mapping));
	event_deliver(d, &event);
}

static void take_event(struct stmdecode *d, const struct ranges *ranges,
		       const struct record *record, enum stmdecode_mmio_access access)
{
	/* Both kinds of record begin alike. */
	uint64_t place = LOAD_MEMBER(record->payload, stm_trace_mmio_access, place);
	struct draft draft;

	draft.mmio = (struct stmdecode_mmio){
		.access = access,
		.mapping = STM_TRACE_MMIO_ID(place),
		.address = STM_TRACE_MMIO_ADDRESS(place),
		.pc = LOAD_MEMBER(record->payload, stm_trace_mmio_access, pc),
	};
	event_on(d, &draft.event, STMDECODE_MMIO, record->packet, record->channel);
	event_in_context(d, &draft.event, load_le(record->payload + record->size - 4, 4));
	draft.event.mmio = &draft.mmio;
	draft.event.fields = draft.fields;
	name_device(ranges, &draft);

	add_field(&draft, "access", STMDECODE_FIELD_STRING, 0, access_names[access]);
	add_field(&draft, "address", STMDECODE_FIELD_HEX, draft.mmio.address, NULL);
	if (access < STMDECODE_MMIO_MAP)
		read_access(&draft, record->payload);
	else
		read_mapping(&draft, record->payload);
	add_field(&draft, "mapping", STMDECODE_FIELD_UNSIGNED, draft.mmio.mapping, NULL);
	if (draft.mmio.pc)
		name_caller(d, &draft);
	event_deliver(d, &draft.event);
	if (access == STMDECODE_MMIO_UNKNOWN)
		deliver_gap(d, record, &draft.mmio);
}

_Static_assert(STM_TRACE_MMIO_RESUME - STM_TRACE_MMIO_READ == STMDECODE_MMIO_RESUME,
	       "records and events are in the same order");

static bool take_record(struct stmdecode *d, void *state, const struct record *record)
{
	uint32_t type = STM_TRACE_TYPE(record->trailer);
	size_t size = type < STM_TRACE_MMIO_MAP ? sizeof(struct stm_trace_mmio_access) :
						  sizeof(struct stm_trace_mmio_mapping);

	if (type == STM_TRACE_MMIO_RANGE && record->size == sizeof(struct stm_trace_mmio_range))
		take_range(state, record->payload);
	else if (type != STM_TRACE_MMIO_RANGE && record->packet && record->size == size + 4)
		take_event(d, state, record, type - STM_TRACE_MMIO_READ);
	else
		return false;
	return true;
}

const struct source mmio_source = {
	.name = STM_TRACE_MMIO_SOURCE,
	.first_record_type = STM_TRACE_MMIO_READ,
	.last_record_type = STM_TRACE_MMIO_RANGE,
	.state_size = sizeof(struct ranges),
	.take_record = take_record,
};
