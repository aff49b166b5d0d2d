// SPDX-License-Identifier: MIT
#include "detect.h"
#include "frames.h"
#include "stp.h"

#define PIECE 4096
/* Readings other than the likeliest are tried on this much. */
#define ODD_READING_BYTES (256 << 10)

/* STPv1 shows only by parsing well for long enough. */
#define V1_SAMPLE_BYTES (64 << 10)
#define V1_DATA_PER_BREAK 200
#define V1_DATA_IN_MID_STREAM 64

/* Looks for ASYNC and the opcode of VERSION, which no data can imitate. */
struct sync_matcher {
	unsigned int ones;
	unsigned int matched;
};

static bool match_nibble(struct sync_matcher *m, unsigned int nibble)
{
	static const uint8_t after_ones[] = { 0x0, 0xf, 0x0, 0x0 };

	if (m->matched || m->ones >= STP_ASYNC_ONES)
		m->matched = nibble == after_ones[m->matched] ? m->matched + 1 : 0;
	m->ones = nibble == 0xf ? m->ones + 1 : 0;
	if (m->matched < sizeof(after_ones))
		return false;
	m->matched = 0;
	return true;
}

static bool match_sync(struct sync_matcher *m, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (bytes[i] < 0xf0 && !m->matched && m->ones < STP_ASYNC_ONES - 1)
			m->ones = 0;
		else if (match_nibble(m, bytes[i] & 0xf) || match_nibble(m, bytes[i] >> 4))
			return true;
	}
	return false;
}

size_t shift_bits(struct bit_shifter *shifter, uint8_t *out, const uint8_t *bytes, size_t size)
{
	size_t count = 0;

	for (size_t i = 0; i < size; i++) {
		out[count] = (shifter->last | bytes[i] << 8) >> shifter->bits;
		count += shifter->primed;
		shifter->primed = true;
		shifter->last = bytes[i];
	}
	return count;
}

struct trial {
	struct sync_matcher matchers[FRAME_IDS];
	unsigned int wanted_id; /* 0: any */
	unsigned int found_id;
	uint8_t id;
};

static void try_bytes(void *context, uint8_t id, const uint8_t *bytes, size_t size)
{
	struct trial *trial = context;

	if (!trial->found_id && id <= FRAME_LAST_SOURCE_ID &&
	    (!trial->wanted_id || id == trial->wanted_id) &&
	    match_sync(&trial->matchers[id], bytes, size))
		trial->found_id = id;
}

static void try_frames(void *context, const uint8_t *frames, size_t count)
{
	struct trial *trial = context;

	for (size_t i = 0; i < count; i++)
		trial->id = frame_split(frames + i * FRAME_SIZE, trial->id, try_bytes, trial);
}

/* Returns the ID of the first source that sends a sync, or 0. */
static unsigned int find_stm(const uint8_t *bytes, size_t size, unsigned int skipped_bits,
			     unsigned int wanted_id, uint8_t first_id)
{
	static const struct deframer_ops ops = { .frames = try_frames };
	struct trial trial = { .wanted_id = wanted_id, .id = first_id };
	struct bit_shifter shifter = { .bits = skipped_bits % 8 };
	struct deframer deframer;
	uint8_t shifted[PIECE];

	deframer_init(&deframer, 0, &ops, &trial);
	for (size_t at = skipped_bits / 8; at < size && !trial.found_id; at += PIECE) {
		size_t piece = MIN(size - at, PIECE);

		if (shifter.bits)
			deframer_feed(&deframer, shifted,
				      shift_bits(&shifter, shifted, bytes + at, piece));
		else
			deframer_feed(&deframer, bytes + at, piece);
	}
	return trial.found_id;
}

int detect_frame_offset(const uint8_t *bytes, size_t size, unsigned int id)
{
	/* What the ones of an ASYNC look like in a frame. */
	if (!memmem(bytes, size, "\xfe\xff\xfe", 3))
		return -1;
	for (int offset = 0; offset < FRAME_SIZE; offset++)
		if (find_stm(bytes, size, 8 * offset, id, id))
			return offset;
	return -1;
}

/* A port's sync word is 31 ones and a zero. Returns the bit where the first begins, or 0. */
static size_t find_port_sync(const uint8_t *bytes, size_t size, unsigned int bit)
{
	for (size_t at = 0; at + 5 <= size; at++)
		if ((uint32_t)(load_le(bytes + at, 5) >> bit) == load_le(FRAME_SYNC, 4))
			return 8 * at + bit;
	return 0;
}

static bool try_alignment(const uint8_t *bytes, size_t size, size_t skipped_bits,
			  struct reading *reading)
{
	unsigned int id = find_stm(bytes, size, skipped_bits, reading->trace_id, 0);

	if (id)
		*reading = (struct reading){ STMDECODE_FRAMES, id, skipped_bits, false };
	return id;
}

static bool detect_frames(const uint8_t *bytes, size_t size, struct reading *reading)
{
	size_t sample = MIN(size, ODD_READING_BYTES);

	/* Memory begins with a frame; a port's dump falls into step at a sync word. */
	for (unsigned int bit = 0; bit < 8; bit++) {
		size_t sync = find_port_sync(bytes, sample, bit);

		if ((sync || !bit) &&
		    try_alignment(bytes, bit ? sample : size, sync % (8 * FRAME_SIZE), reading))
			return true;
	}
	for (unsigned int offset = 0; offset < FRAME_SIZE; offset++)
		if (try_alignment(bytes, sample, 8 * offset, reading))
			return true;
	return false;
}

struct v1_evidence {
	size_t data, addresses, breaks;
	bool opens_with_address; /* as a stream does at its true start */
};

static struct v1_evidence try_v1(const uint8_t *bytes, size_t size)
{
	struct v1_evidence evidence = { 0 };
	struct stmdecode_packet packet;
	unsigned int opening = 0;
	size_t count = 0;
	struct stp stp;

	stp_init(&stp, STP_V1);
	for (size_t at = 0; at < size;) {
		at += stp_push(&stp, bytes + at, size - at);
		while (stp_pull(&stp, &packet, 1)) {
			if (packet.type != STMDECODE_NULL && count++ < 2)
				opening = opening << 8 | packet.type;
			evidence.data += packet.size > 0;
			evidence.addresses += packet.type == STMDECODE_C8;
			evidence.breaks += packet.type == STMDECODE_BREAK;
		}
	}
	evidence.breaks += !stp.synced;
	evidence.opens_with_address = opening == (STMDECODE_M8 << 8 | STMDECODE_C8);
	return evidence;
}

static bool detect_v1(const uint8_t *bytes, size_t size, struct reading *reading)
{
	struct v1_evidence e = try_v1(bytes, MIN(size, V1_SAMPLE_BYTES));
	/* A wrong start costs one break. */
	size_t excused = !e.opens_with_address;

	if (reading->encoding != STMDECODE_STPV1 &&
	    (!e.addresses || e.data < (excused ? V1_DATA_IN_MID_STREAM : 1) ||
	     e.breaks > excused + e.data / V1_DATA_PER_BREAK))
		return false;
	*reading =
		(struct reading){ STMDECODE_STPV1, .in_mid_packet = excused && !reading->encoding };
	return true;
}

bool detect_reading(const uint8_t *bytes, size_t size, bool patient, struct reading *reading)
{
	bool open = !reading->encoding && !reading->trace_id;

	if (reading->encoding == STMDECODE_STPV2 ||
	    (open && match_sync(&(struct sync_matcher){ 0 }, bytes, size))) {
		*reading = (struct reading){ .encoding = STMDECODE_STPV2 };
		return true;
	}
	if (reading->encoding == STMDECODE_STPV1)
		return detect_v1(bytes, size, reading);
	return detect_frames(bytes, size, reading) ||
	       (open && (!patient || size >= V1_SAMPLE_BYTES) && detect_v1(bytes, size, reading));
}
