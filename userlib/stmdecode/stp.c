// SPDX-License-Identifier: MIT
/*
 * The mix of packets in a trace is unpredictable, so the common ones are decoded by table
 * look-ups and masks, with no branch on their type.
 */
#include "stp.h"
#include "bytes.h"

/* Nibbles kept behind the cursor: fields are read from their end, and an ASYNC in hindsight. */
#define HISTORY 32
/* A length that no window holds, which sends a packet down the slow path. */
#define UNCOMMON 0x4000
#define INVALID_STAMP 18
#define ESCAPE 0xf0

/* STPv1 has no sync. A wrong reading soon meets a bad opcode or falls into step. */
#define V1_PLAUSIBLE_RUN 16
#define V1_CERTAIN_RUN 64

#ifdef __x86_64__
#define VECTOR_LOOP __attribute__((__target_clones__("avx2", "default")))
#else
#define VECTOR_LOOP
#endif

enum {
	STAMP_V1 = 1,
	STAMP_DELTA,
	STAMP_NATURAL,
	STAMP_GRAY
};
enum progress {
	DONE,
	STARVED,
	INVALID
};

#define TIMED STMDECODE_PACKET_TIMED
#define MARKED STMDECODE_PACKET_MARKED
#define MASTER STMDECODE_PACKET_HAS_MASTER
#define ADDRESSED (STMDECODE_PACKET_HAS_MASTER | STMDECODE_PACKET_HAS_CHANNEL)

static const struct opcode {
	const char *name;
	uint16_t code;
	uint8_t code_nibbles;
	uint8_t value_nibbles;
	uint8_t flags;
} opcodes[STMDECODE_PACKET_TYPES] = {
	[STMDECODE_NULL] = { "NULL", 0x0, 1, 0, 0 },
	[STMDECODE_M8] = { "M8", 0x1, 1, 2, MASTER },
	[STMDECODE_MERR] = { "MERR", 0x2, 1, 2, MASTER },
	[STMDECODE_C8] = { "C8", 0x3, 1, 2, ADDRESSED },
	[STMDECODE_D8] = { "D8", 0x4, 1, 2, ADDRESSED },
	[STMDECODE_D16] = { "D16", 0x5, 1, 4, ADDRESSED },
	[STMDECODE_D32] = { "D32", 0x6, 1, 8, ADDRESSED },
	[STMDECODE_D64] = { "D64", 0x7, 1, 16, ADDRESSED },
	[STMDECODE_D8MTS] = { "D8MTS", 0x8, 1, 2, ADDRESSED | MARKED | TIMED },
	[STMDECODE_D16MTS] = { "D16MTS", 0x9, 1, 4, ADDRESSED | MARKED | TIMED },
	[STMDECODE_D32MTS] = { "D32MTS", 0xa, 1, 8, ADDRESSED | MARKED | TIMED },
	[STMDECODE_D64MTS] = { "D64MTS", 0xb, 1, 16, ADDRESSED | MARKED | TIMED },
	[STMDECODE_D4] = { "D4", 0xc, 1, 1, ADDRESSED },
	[STMDECODE_D4MTS] = { "D4MTS", 0xd, 1, 1, ADDRESSED | MARKED | TIMED },
	[STMDECODE_FLAG_TS] = { "FLAG_TS", 0xe, 1, 0, ADDRESSED | TIMED },
	[STMDECODE_M16] = { "M16", 0xf1, 2, 4, MASTER },
	[STMDECODE_GERR] = { "GERR", 0xf2, 2, 2, 0 },
	[STMDECODE_C16] = { "C16", 0xf3, 2, 4, ADDRESSED },
	[STMDECODE_D8TS] = { "D8TS", 0xf4, 2, 2, ADDRESSED | TIMED },
	[STMDECODE_D16TS] = { "D16TS", 0xf5, 2, 4, ADDRESSED | TIMED },
	[STMDECODE_D32TS] = { "D32TS", 0xf6, 2, 8, ADDRESSED | TIMED },
	[STMDECODE_D64TS] = { "D64TS", 0xf7, 2, 16, ADDRESSED | TIMED },
	[STMDECODE_D8M] = { "D8M", 0xf8, 2, 2, ADDRESSED | MARKED },
	[STMDECODE_D16M] = { "D16M", 0xf9, 2, 4, ADDRESSED | MARKED },
	[STMDECODE_D32M] = { "D32M", 0xfa, 2, 8, ADDRESSED | MARKED },
	[STMDECODE_D64M] = { "D64M", 0xfb, 2, 16, ADDRESSED | MARKED },
	[STMDECODE_D4TS] = { "D4TS", 0xfc, 2, 1, ADDRESSED | TIMED },
	[STMDECODE_D4M] = { "D4M", 0xfd, 2, 1, ADDRESSED | MARKED },
	[STMDECODE_FLAG] = { "FLAG", 0xfe, 2, 0, ADDRESSED },
	[STMDECODE_VERSION] = { "VERSION", 0xf00, 3, 1, 0 },
	[STMDECODE_NULL_TS] = { "NULL_TS", 0xf01, 3, 0, TIMED },
	[STMDECODE_USER] = { "USER", 0xf02, 3, 1, 0 },
	[STMDECODE_USER_TS] = { "USER_TS", 0xf03, 3, 1, TIMED },
	[STMDECODE_TRIG] = { "TRIG", 0xf06, 3, 2, ADDRESSED },
	[STMDECODE_TRIG_TS] = { "TRIG_TS", 0xf07, 3, 2, ADDRESSED | TIMED },
	[STMDECODE_FREQ] = { "FREQ", 0xf08, 3, 8, 0 },
	[STMDECODE_FREQ_TS] = { "FREQ_TS", 0xf09, 3, 8, TIMED },
	[STMDECODE_XSYNC] = { "XSYNC", 0xf0a, 3, 2, 0 },
	[STMDECODE_XSYNC_TS] = { "XSYNC_TS", 0xf0b, 3, 2, TIMED },
	[STMDECODE_FREQ_40] = { "FREQ_40", 0xf0f0, 4, 10, 0 },
	[STMDECODE_FREQ_40_TS] = { "FREQ_40_TS", 0xf0f1, 4, 10, TIMED },
	[STMDECODE_CERR] = { "CERR", 0xf0f3, 4, 2, ADDRESSED },
	[STMDECODE_ASYNC] = { "ASYNC", 0, 0, 0, 0 },
	[STMDECODE_BREAK] = { "BREAK", 0, 0, 0, 0 },
};

#define LAST_V1_OPCODE 0xb

const char *stp_packet_name(unsigned int type)
{
	return type < ARRAY_SIZE(opcodes) ? opcodes[type].name : NULL;
}

static uint64_t nibble_mask(unsigned int nibbles)
{
	return nibbles < 16 ? (1ULL << 4 * nibbles) - 1 : ~0ULL;
}

/* Whether the first nibble of the value says how long it is. */
static bool sizes_itself(unsigned int type)
{
	return type == STMDECODE_VERSION || type == STMDECODE_USER || type == STMDECODE_USER_TS;
}

static void set_addressing(struct stp_layout *layout, unsigned int type)
{
	static const uint32_t replaced[STMDECODE_PACKET_TYPES] = {
		[STMDECODE_M8] = 0xffffff,
		[STMDECODE_M16] = 0xffffffff,
		[STMDECODE_C8] = 0xff,
		[STMDECODE_C16] = 0xffff,
		[STMDECODE_MERR] = 0xffff,
		[STMDECODE_GERR] = 0xffffffff,
		[STMDECODE_VERSION] = 0xffffffff,
	};

	layout->address_keep = ~replaced[type];
	if (type == STMDECODE_M8 || type == STMDECODE_M16)
		layout->address_scale = 1 << 16;
	else
		layout->address_scale = type == STMDECODE_C8 || type == STMDECODE_C16;
}

static struct stp_layout make_layout(const struct stp *stp, unsigned int type,
				     unsigned int code_nibbles, unsigned int nibbles)
{
	bool wanted = type > STMDECODE_C16 || !(stp->options & STP_CONTENT_ONLY);
	bool data = type >= STMDECODE_D4 && type <= STMDECODE_D64MTS;
	struct stp_layout layout = {
		.value_mask = nibble_mask(nibbles),
		.tag = { type, opcodes[type].flags, data ? (nibbles + 1) / 2 : 0, nibbles },
		.length = code_nibbles + nibbles,
		.stamp_offset = opcodes[type].flags & TIMED ? code_nibbles + nibbles : STP_NIBBLES,
		.counts = data << 16 | 1,
		.stride = wanted * sizeof(struct stmdecode_packet),
	};

	set_addressing(&layout, type);
	return layout;
}

/* A size nibble counts the digits that follow it, but D means 14, E means 16 and F is invalid. */
VECTOR_LOOP static void measure_stamps(struct stp *stp, size_t from)
{
	const uint8_t *restrict pairs = stp->pairs;
	uint8_t *restrict lengths = stp->stamp_lengths;
	size_t end = stp->end;

	if (stp->stamp_coding == STAMP_V1) {
		memset(lengths + from, 2, end - from);
		return;
	}
	for (size_t at = from; at < end; at++) {
		int8_t size = pairs[at] >> 4;

		lengths[at] = size + 1 + (size > 0xc) + (size > 0xd);
	}
}

static void set_stamp_coding(struct stp *stp, unsigned int coding, size_t from)
{
	bool resized =
		!stp->stamp_coding || (coding == STAMP_V1) != (stp->stamp_coding == STAMP_V1);

	stp->stamp_coding = coding;
	if (!resized)
		return;
	measure_stamps(stp, from);
	for (unsigned int length = 1; length < INVALID_STAMP; length++)
		stp->stamp_masks[length] = nibble_mask(coding == STAMP_V1 ? length : length - 1);
}

void stp_init(struct stp *stp, unsigned int options)
{
	memset(stp, 0, sizeof(*stp));
	stp->options = options;
	stp->at = HISTORY;
	stp->end = HISTORY;
	stp->origin = -(uint64_t)HISTORY;
	stp->synced = options & STP_V1;
	/* A timestamp that has yet to arrive must not measure 0. */
	memset(stp->stamp_lengths, 1, STP_NIBBLES);
	set_stamp_coding(stp, options & STP_V1 ? STAMP_V1 : STAMP_NATURAL, HISTORY);

	for (unsigned int pair = 0; pair < 256; pair++)
		stp->layouts[pair].length = stp->escaped[pair % 16].length = UNCOMMON;
	for (unsigned int type = 0; type < ARRAY_SIZE(opcodes); type++) {
		const struct opcode *op = &opcodes[type];
		struct stp_layout layout =
			make_layout(stp, type, op->code_nibbles, op->value_nibbles);

		if (options & STP_V1 && op->code > LAST_V1_OPCODE)
			continue;
		if (op->code_nibbles == 3 && !sizes_itself(type))
			stp->escaped[op->code % 16] = layout;
		if (op->code_nibbles == 2)
			stp->layouts[op->code] = layout;
		for (unsigned int next = 0; op->code_nibbles == 1 && next < 16; next++)
			stp->layouts[op->code << 4 | next] = layout;
	}
	for (unsigned int pair = 0; pair < 256; pair++)
		stp->stamp_offsets[pair] = stp->layouts[pair].stamp_offset;
	stp_guess_init(stp);
}

VECTOR_LOOP static void spread(uint8_t *restrict pairs, const uint8_t *restrict input, size_t size)
{
	/* The pair before the first new byte has only now become whole. */
	pairs[-1] = (pairs[-1] & 0xf0) | (input[0] & 0xf);
	for (size_t i = 0; i + 1 < size; i++) {
		pairs[2 * i] = input[i] << 4 | input[i] >> 4;
		pairs[2 * i + 1] = (input[i] & 0xf0) | (input[i + 1] & 0xf);
	}
	pairs[2 * size - 2] = input[size - 1] << 4 | input[size - 1] >> 4;
	pairs[2 * size - 1] = input[size - 1] & 0xf0;
}

size_t stp_push(struct stp *stp, const void *bytes, size_t size)
{
	/* The next window arrives from memory while this one is decoded. */
	for (size_t at = STP_WINDOW; at < MIN(size, 2 * STP_WINDOW); at += CACHE_LINE)
		__builtin_prefetch((const char *)bytes + at);
	if (stp->end / 2 + size > STP_WINDOW) {
		size_t spent = (stp->at - HISTORY) & ~(size_t)1;

		stp->at -= spent;
		stp->end -= spent;
		stp->origin += spent;
		memmove(stp->pairs, stp->pairs + spent, stp->end);
		memmove(stp->stamp_lengths, stp->stamp_lengths + spent, stp->end);
	}
	size = MIN(size, STP_WINDOW - stp->end / 2);
	if (size)
		spread(stp->pairs + stp->end, bytes, size);
	stp->end += 2 * size;
	measure_stamps(stp, stp->end - 2 * size);
	if (stp_can_guess())
		stp_guess(stp);
	return size;
}

static unsigned int nibble_at(const struct stp *stp, size_t at)
{
	return stp->pairs[at] >> 4;
}

/* The 16 nibbles that end before @end: every other one of the pairs there. */
static inline uint64_t nibbles_before(const struct stp *stp, size_t end)
{
	uint16_t __attribute__((__vector_size__(16))) both;
	uint8_t __attribute__((__vector_size__(8))) first;

	memcpy(&both, stp->pairs + end - 16, sizeof(both));
	first = __builtin_convertvector(both >> (__BYTE_ORDER == __BIG_ENDIAN) * 8,
					__typeof__(first));
	return be64toh((uint64_t)first);
}

/* The same, taken as a field that @mask covers and whose lowest nibble came first. */
static inline uint64_t reverse_field(uint64_t nibbles, uint64_t mask)
{
	const uint64_t low = 0x0f0f0f0f0f0f0f0f;

	return __builtin_bswap64((nibbles & low) << 4 | (nibbles >> 4 & low)) >>
	       __builtin_clzll(mask | 1);
}

static inline uint64_t from_gray(uint64_t code)
{
	for (unsigned int shift = 1; shift < 64; shift *= 2)
		code ^= code >> shift;
	return code;
}

/* The state that changes with each packet, apart so that it stays in registers. */
struct cursor {
	size_t at, end;
	uint32_t address;
	uint64_t stamp;
	struct stmdecode_packet *out;
	uint32_t counts; /* a window is too small to overflow them */
};

/* Decodes the packet at the cursor, unless it is uncommon or not all there. @length is its stamp's. */
static __always_inline bool take(const struct stp *stp, struct cursor *c,
				 const struct stp_layout *layout, size_t length,
				 unsigned int coding, bool little_endian)
{
	size_t value_end = c->at + layout->length;
	uint64_t value, stamp, mask;

	if (unlikely(value_end + length > c->end || length == INVALID_STAMP))
		return false;
	c->at = value_end + length;

	value = nibbles_before(stp, value_end);
	stamp = nibbles_before(stp, c->at);
	mask = stp->stamp_masks[length];
	if (little_endian) {
		value = reverse_field(value, layout->value_mask);
		stamp = reverse_field(stamp, mask);
	}
	value &= layout->value_mask;
	if (coding == STAMP_DELTA)
		c->stamp += stamp & mask;
	else
		c->stamp ^= (c->stamp ^ stamp) & mask;
	c->address = (c->address & layout->address_keep) | (uint32_t)value * layout->address_scale;

	c->out->value = value;
	c->out->timestamp = coding == STAMP_GRAY ? from_gray(c->stamp) : c->stamp;
	c->out->channel = c->address;
	c->out->master = c->address >> 16;
	memcpy(&c->out->type, layout->tag, sizeof(layout->tag));
	c->out = (struct stmdecode_packet *)((char *)c->out + layout->stride);
	c->counts += layout->counts;
	return true;
}

/* Returns @value. While guesses prove right, the processor goes on without waiting for it. */
static __always_inline size_t sooner(size_t value, size_t guess __maybe_unused)
{
#ifdef __x86_64__
	bool right = value == guess;

	/* The compiler must neither learn that the two are equal, nor do without the branch. */
	asm("" : "+r"(guess));
	if (likely(right)) {
		asm volatile("" : "+r"(guess));
		return guess;
	}
#endif
	return value;
}

static __always_inline void take_common(struct stp *stp, struct cursor *cursor,
					const struct stmdecode_packet *limit, unsigned int coding,
					bool little_endian)
{
	struct cursor c = *cursor;

	while (c.out < limit) {
		const uint8_t *lengths = stp->stamp_lengths + c.at;
		size_t pair = stp->pairs[c.at], guess = c.at + stp->guesses[c.at];
		const struct stp_layout *escaped;

		/* Keeps the compiler from adding the cursor in later, between two loads. */
		asm("" : "+r"(lengths));
		if (likely(take(stp, &c, &stp->layouts[pair], lengths[stp->stamp_offsets[pair]],
				coding, little_endian))) {
			c.at = sooner(c.at, guess);
			continue;
		}
		escaped = &stp->escaped[nibble_at(stp, c.at + 2)];
		if (pair != ESCAPE ||
		    !take(stp, &c, escaped, lengths[escaped->stamp_offset], coding, little_endian))
			break;
	}
	*cursor = c;
}

static enum progress take_with_layout(struct stp *stp, struct cursor *c, struct stp_layout layout)
{
	size_t stamp_length = stp->stamp_lengths[c->at + layout.stamp_offset];

	if (take(stp, c, &layout, stamp_length, stp->stamp_coding, stp->little_endian))
		return DONE;
	return c->at + layout.length < stp->end && stamp_length == INVALID_STAMP ? INVALID :
										   STARVED;
}

static enum progress take_version(struct stp *stp, struct cursor *c)
{
	const unsigned int extended = 0x8, little_endian = 0x80;
	unsigned int version = nibble_at(stp, c->at + 3), coding = version & ~extended;
	unsigned int nibbles = version & extended ? 3 : 1;

	if (coding > STAMP_GRAY)
		return INVALID;
	if (c->at + 3 + nibbles > stp->end)
		return STARVED;
	stp->little_endian = false;
	take_with_layout(stp, c, make_layout(stp, STMDECODE_VERSION, 3, nibbles));
	stp->little_endian = version & extended && stp->pairs[c->at - 2] & little_endian;
	set_stamp_coding(stp, MAX(coding, STAMP_V1), c->at);
	return DONE;
}

static enum progress take_uncommon(struct stp *stp, struct cursor *c)
{
	size_t left = stp->end - c->at;

	if (!left)
		return STARVED;
	if (stp->layouts[stp->pairs[c->at]].length != UNCOMMON)
		return take_with_layout(stp, c, stp->layouts[stp->pairs[c->at]]);
	/* An ASYNC counts as invalid too, and is found again by the search for one. */
	if (stp->options & STP_V1 || stp->pairs[c->at] == 0xff)
		return INVALID;
	/* Every packet that is left has at least 4 nibbles. */
	if (left < 4)
		return STARVED;

	for (unsigned int type = 0; type < ARRAY_SIZE(opcodes); type++) {
		const struct opcode *op = &opcodes[type];
		unsigned int nibbles = op->code_nibbles;

		if (nibbles < 3 ||
		    (nibbles_before(stp, c->at + nibbles) & nibble_mask(nibbles)) != op->code)
			continue;
		if (type == STMDECODE_VERSION)
			return take_version(stp, c);
		if (type == STMDECODE_USER || type == STMDECODE_USER_TS)
			return take_with_layout(
				stp, c, make_layout(stp, type, 4, nibble_at(stp, c->at + 3) + 1));
		return take_with_layout(stp, c, make_layout(stp, type, nibbles, op->value_nibbles));
	}
	return INVALID;
}

static void lose_sync(struct stp *stp, size_t at, enum stmdecode_break reason)
{
	stp->synced = false;
	stp->skipped_data = false;
	stp->skip_reason = reason;
	stp->skip_start = stp->origin + at;
	stp->run = 0;
}

/* A packet that was misread may have swallowed the start of an ASYNC. */
static void count_ones_before(struct stp *stp, size_t at)
{
	while (stp->run < STP_ASYNC_ONES && nibble_at(stp, at - stp->run - 1) == 0xf)
		stp->run++;
}

struct stmdecode_packet stp_break(const struct stp *stp, enum stmdecode_break reason,
				  uint64_t bytes)
{
	return (struct stmdecode_packet){
		.type = STMDECODE_BREAK,
		.channel = reason,
		.value = bytes,
		.timestamp = (stp->origin + stp->end) / 2,
	};
}

static struct stmdecode_packet describe_skip(const struct stp *stp, uint64_t end)
{
	struct stmdecode_packet skip = stp_break(stp, stp->skip_reason, 0);

	skip.timestamp = stp->skip_start / 2;
	if (end > stp->skip_start)
		skip.value = (end + 1) / 2 - skip.timestamp;
	return skip;
}

static enum progress find_async(struct stp *stp, struct cursor *c)
{
	for (; c->at < stp->end; c->at++) {
		unsigned int nibble = nibble_at(stp, c->at);
		uint64_t start;

		if (nibble == 0xf) {
			stp->run++;
			continue;
		}
		if (nibble || stp->run < STP_ASYNC_ONES) {
			stp->skipped_data |= nibble || stp->run;
			stp->run = 0;
			continue;
		}
		start = stp->origin + c->at - STP_ASYNC_ONES;
		if (stp->skipped_data || start < stp->skip_start) {
			*c->out++ = describe_skip(stp, start);
			stp->skipped_data = false;
			stp->skip_start = start;
			return DONE;
		}
		stp->synced = true;
		return take_with_layout(stp, c, make_layout(stp, STMDECODE_ASYNC, 1, 0));
	}
	return STARVED;
}

static enum progress find_v1_packet(struct stp *stp, struct cursor *c)
{
	while (c->at < stp->end) {
		const struct stp_layout *layout = &stp->layouts[stp->pairs[c->at]];
		struct cursor trial = *c;

		/* Data is of no use until some packet has said what channel it is on. */
		if (layout->address_scale ?
			    stp->run >= V1_PLAUSIBLE_RUN :
			    stp->run >= V1_CERTAIN_RUN && (stp->packets || c->counts)) {
			*c->out++ = describe_skip(stp, stp->origin + c->at);
			stp->synced = true;
			return DONE;
		}
		stp->skipped_data |= nibble_at(stp, c->at);
		if (layout->length == UNCOMMON) {
			stp->run = 0;
			c->at++;
			continue;
		}
		if (!take(stp, &trial, layout, stp->stamp_lengths[c->at + layout->stamp_offset],
			  STAMP_V1, false))
			break;
		stp->run += layout->tag[0] != STMDECODE_NULL;
		c->at = trial.at;
		if (stp->run > V1_PLAUSIBLE_RUN / 2)
			c->address = trial.address;
	}
	return STARVED;
}

size_t stp_pull(struct stp *stp, struct stmdecode_packet *packets, size_t room)
{
	struct cursor c = { stp->at, stp->end, stp->address, stp->stamp, packets, 0 };
	const struct stmdecode_packet *limit = packets + room;
	enum progress progress = DONE;

	while (c.out < limit && progress != STARVED) {
		if (!stp->synced) {
			progress = stp->options & STP_V1 ? find_v1_packet(stp, &c) :
							   find_async(stp, &c);
			continue;
		}
		if (stp->little_endian || stp->stamp_coding == STAMP_DELTA)
			take_common(stp, &c, limit, stp->stamp_coding, stp->little_endian);
		else if (stp->stamp_coding == STAMP_GRAY)
			take_common(stp, &c, limit, STAMP_GRAY, false);
		else
			take_common(stp, &c, limit, STAMP_NATURAL, false);

		progress = c.out < limit ? take_uncommon(stp, &c) : DONE;
		if (progress == INVALID) {
			lose_sync(stp, c.at, STMDECODE_BREAK_BAD_PACKET);
			count_ones_before(stp, c.at);
		}
	}
	stp->at = c.at;
	stp->address = c.address;
	stp->stamp = c.stamp;
	stp->packets += c.counts & 0xffff;
	stp->data_packets += c.counts >> 16;
	return c.out - packets;
}

bool stp_cut(struct stp *stp, struct stmdecode_packet *unread)
{
	bool any = stp->synced ? stp->at < stp->end : stp->skipped_data || stp->run;

	if (stp->synced)
		lose_sync(stp, stp->at, STMDECODE_BREAK_CUT_PACKET);
	*unread = describe_skip(stp, stp->origin + stp->end);
	stp->at = stp->end;
	lose_sync(stp, stp->at, STMDECODE_BREAK_UNSYNCED);
	return any;
}
