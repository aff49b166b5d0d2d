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

static void deframe(const uint8_t *bytes, size_t size, unsigned int skipped_bits,
		    struct deframer *deframer, const unsigned int *done)
{
	struct bit_shifter shifter = { .bits = skipped_bits % 8 };
	uint8_t shifted[PIECE];

	for (size_t at = skipped_bits / 8; at < size && !*done; at += PIECE) {
		size_t piece = MIN(size - at, PIECE);

		if (shifter.bits)
			deframer_feed(deframer, shifted,
				      shift_bits(&shifter, shifted, bytes + at, piece));
		else
			deframer_feed(deframer, bytes + at, piece);
	}
}

static void count_packets(void *stp, const uint8_t *bytes, size_t size)
{
	struct stmdecode_packet packets[64];

	for (size_t at = 0; at < size;) {
		at += stp_push(stp, bytes + at, size - at);
		while (stp_pull(stp, packets, ARRAY_SIZE(packets)))
			;
	}
}

/* Frames that are misread by an even number of bytes may show a sync, but few packets. */
struct contest {
	const uint8_t *bytes;
	unsigned int wanted_id; /* 0: any */
	uint8_t first_id;
	uint64_t best_score;
	struct reading best;
};

static void try_alignment(struct contest *contest, size_t size, unsigned int skipped_bits)
{
	static const struct deframer_ops search = { .frames = try_frames },
					 count = { .data = count_packets };
	struct trial trial = { .wanted_id = contest->wanted_id, .id = contest->first_id };
	struct deframer deframer;
	struct stp stp;

	deframer_init(&deframer, 0, &search, &trial);
	deframe(contest->bytes, size, skipped_bits, &deframer, &trial.found_id);
	if (!trial.found_id)
		return;
	stp_init(&stp, 0);
	deframer_init(&deframer, trial.found_id, &count, &stp);
	deframer.id = contest->first_id;
	deframe(contest->bytes, MIN(size, ODD_READING_BYTES), skipped_bits, &deframer,
		&(unsigned int){ 0 });
	if (stp.packets + 1 > contest->best_score) {
		contest->best_score = stp.packets + 1;
		contest->best =
			(struct reading){ STMDECODE_FRAMES, trial.found_id, skipped_bits, false };
	}
}

int detect_frame_offset(const uint8_t *bytes, size_t size, unsigned int id)
{
	struct contest contest = { .bytes = bytes, .wanted_id = id, .first_id = id };

	/* What the ones of an ASYNC look like in a frame. */
	if (!memmem(bytes, size, "\xfe\xff\xfe", 3))
		return -1;
	for (unsigned int offset = 0; offset < FRAME_SIZE; offset++)
		try_alignment(&contest, size, 8 * offset);
	return contest.best_score ? (int)contest.best.skipped_bits / 8 : -1;
}

/* A port's sync word is 31 ones and a zero. Returns the bit where the first begins, or 0. */
static size_t find_port_sync(const uint8_t *bytes, size_t size, unsigned int bit)
{
	for (size_t at = 0; at + 5 <= size; at++)
		if ((uint32_t)(load_le(bytes + at, 5) >> bit) == load_le(FRAME_SYNC, 4))
			return 8 * at + bit;
	return 0;
}

static bool detect_frames(const uint8_t *bytes, size_t size, struct reading *reading)
{
	struct contest contest = { .bytes = bytes, .wanted_id = reading->trace_id };
	size_t sample = MIN(size, ODD_READING_BYTES);

	/* Memory begins with a frame; a port's dump falls into step at a sync word. */
	for (unsigned int bit = 0; bit < 8; bit++) {
		size_t sync = find_port_sync(bytes, sample, bit);

		if (sync || !bit)
			try_alignment(&contest, bit ? sample : size, sync % (8 * FRAME_SIZE));
	}
	for (unsigned int offset = 0; offset < FRAME_SIZE; offset++)
		try_alignment(&contest, sample, 8 * offset);
	if (contest.best_score)
		*reading = contest.best;
	return contest.best_score;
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
		bool parses = stp.synced || stp.run > V1_DATA_PER_BREAK;

		/* One busy channel may go on for long without being named. */
		if (at >= V1_SAMPLE_BYTES &&
		    (!parses || (evidence.addresses && evidence.data >= V1_DATA_IN_MID_STREAM)))
			break;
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
	struct v1_evidence e = try_v1(bytes, size);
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
