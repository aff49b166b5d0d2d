/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Arm's STM-500 and 32-bit STM. */
#include "qemu/osdep.h"
#include "qemu/error-report.h"
#include "hw/core/cpu.h"
#include "coresight.h"

enum {
    DMAIDR = 0xcfc,
    HEER = 0xd00,
    HETER = 0xd20,
    HEBSR = 0xd60,
    HEMCR = 0xd64,
    HEEXTMUXR = 0xd68,
    HEMASTR = 0xdf4,
    HEFEAT1R = 0xdf8,
    HEIDR = 0xdfc,
    SPER = 0xe00,
    SPTER = 0xe20,
    SPSCR = 0xe60,
    SPMSCR = 0xe64,
    SPOVERRIDER = 0xe68,
    SPMOVERRIDER = 0xe6c,
    SPTRIGCSR = 0xe70,
    TCSR = 0xe80,
    TSSTIMR = 0xe84,
    TSFREQR = 0xe8c,
    SYNCR = 0xe90,
    AUXCR = 0xe94,
    FEAT1R = 0xea0,
    FEAT2R = 0xea4,
    FEAT3R = 0xea8,
};

#define TCSR_EN             BIT(0)
#define TCSR_TSEN           BIT(1)
#define TCSR_SYNCEN         BIT(2)
#define TCSR_COMPEN         BIT(5)
#define TCSR_TRACEID        (0x7f << 16)
#define TCSR_BUSY           BIT(23)
#define SYNCR_MODE          BIT(12)
#define AUXCR_FIFOAF        BIT(0)
#define AUXCR_ASYNCPE       BIT(1)
#define OVERRIDE_CTL        3
#define OVERRIDE_GUARANTEED 1
#define OVERRIDE_INVARIANT  2
#define OVERRIDE_TS         BIT(2)
#define HEMCR_EN            BIT(0)
#define HEMCR_COMPEN        BIT(1)
#define HEMCR_ERRDETECT     BIT(2)

/* SPTRIGCSR has these four bits at 0, and HEMCR at 4. */
#define TRIGGER_ONE_SHOT    BIT(0)
#define TRIGGER_STATUS      BIT(1)
#define TRIGGER_CLEAR       BIT(2)
#define TRIGGER_ATB         BIT(3)
#define HEMCR_TRIGGER_SHIFT 4
#define SPTRIGCSR_ATB_DIRECT BIT(4)

/* The address of a store within its port. */
#define PORT_BYTES          256
#define PORT_INVARIANT      BIT(7)
#define PORT_TYPE           0x60
#define PORT_TYPE_DATA      0x00
#define PORT_TYPE_OTHER     0x60
#define PORT_UNMARKED       BIT(4)  /* for the other type: trigger, not flag */
#define PORT_UNTIMED        BIT(3)

#define MASTER_OTHER        0x60
#define MASTER_EVENTS       0x80
#define OMIT_TIMESTAMP_EVERY 16

/* Wired by cluster, as on Juno, so that the ID is not the CPU's number. */
static const uint8_t cpu_masters[MAX_CPUS] = {
    0x44, 0x45, 0x40, 0x41, 0x42, 0x43, 0x46, 0x47
};

static bool stm_is_32bit(const Stm *s)
{
    return s->component.cs->stm32;
}

static bool stm_tracing(const Stm *s)
{
    return s->tcsr & TCSR_EN && s->clock.on && !s->component.cs->debug_denied;
}

/* Input: stores and events become samples. */

static void queue_error(Stm *s)
{
    if (s->error_pending) {
        s->error_pending = false;
        fifo_push(&s->fifo, &s->error);
    }
}

static void note_loss(Stm *s, uint8_t master)
{
    if (!s->error_pending) {
        s->error = (Sample) { .kind = SAMPLE_MASTER_ERROR, .master = master };
        s->error_pending = true;
    } else if (s->error.master != master) {
        s->error.kind = SAMPLE_GLOBAL_ERROR;
    }
}

static bool grant_timestamp(Stm *s, bool wanted)
{
    wanted |= s->force_timestamp;
    s->force_timestamp = false;
    if (!wanted || !(s->tcsr & TCSR_TSEN)) {
        return false;
    }
    return fifo_level(&s->fifo) < s->fifo.depth * 3 / 4 ||
           ++s->crowded_timestamps % OMIT_TIMESTAMP_EVERY;
}

static void compress(Sample *sample)
{
    while (sample->nibbles > 1 && !(sample->value >> sample->nibbles * 2)) {
        sample->nibbles /= 2;
    }
}

/* Returns false if there was no room for it. */
static bool offer(Stm *s, Sample sample, bool guaranteed)
{
    CoreSight *cs = s->component.cs;

    if (fifo_level(&s->fifo) || cs->etf.word_count) {
        coresight_drain(cs);
    }
    if (!guaranteed && fifo_full(&s->fifo)) {
        return false;
    }
    queue_error(s);
    sample.timestamped = grant_timestamp(s, sample.timestamped);
    if (sample.timestamped) {
        sample.time = coresight_timestamp(cs);
    }
    fifo_push(&s->fifo, &sample);
    return true;
}

static void fire_trigger(Stm *s, uint32_t *control, unsigned shift)
{
    uint32_t bits = *control >> shift;

    if (bits & TRIGGER_ONE_SHOT) {
        if (bits & TRIGGER_STATUS) {
            return;
        }
        *control |= TRIGGER_STATUS << shift;
    }
    s->trigger_pending |= !!(bits & TRIGGER_ATB);
}

static void stm_store(Stm *s, uint8_t master, uint16_t channel,
                      unsigned address, uint64_t value, unsigned size)
{
    unsigned override = s->spoverrider & OVERRIDE_CTL;
    bool guaranteed = override == OVERRIDE_GUARANTEED ||
        (override != OVERRIDE_INVARIANT && !(address & PORT_INVARIANT));
    Sample sample = {
        .master = master,
        .channel = channel,
        .timestamped = !(address & PORT_UNTIMED) ||
                       s->spoverrider & OVERRIDE_TS,
    };

    if (!stm_tracing(s) || !(s->sper & BIT(channel % 32))) {
        return;
    }
    switch (address & PORT_TYPE) {
    case PORT_TYPE_DATA:
        sample.kind = SAMPLE_DATA;
        sample.marked = !(address & PORT_UNMARKED);
        sample.value = value;
        sample.nibbles = 2 * size;
        if (s->tcsr & TCSR_COMPEN) {
            compress(&sample);
        }
        break;
    case PORT_TYPE_OTHER:
        sample.kind = address & PORT_UNMARKED ? SAMPLE_TRIGGER : SAMPLE_FLAG;
        break;
    default:
        return;
    }
    if (!offer(s, sample, guaranteed)) {
        note_loss(s, master);
    }
    if (sample.kind == SAMPLE_TRIGGER && s->sptrigcsr & SPTRIGCSR_ATB_DIRECT) {
        s->trigger_pending = true;
    }
    if (s->spter & BIT(channel % 32)) {
        fire_trigger(s, &s->sptrigcsr, 0);
    }
    fifo_finish_store(&s->fifo, guaranteed);
}

static void port_write(void *opaque, hwaddr offset, uint64_t value,
                       unsigned size)
{
    Stm *s = opaque;
    CoreSight *cs = s->component.cs;
    uint16_t channel = cs->first_channel + offset / PORT_BYTES;
    uint8_t master = cs->single_master || !current_cpu ?
                     0x40 : cpu_masters[current_cpu->cpu_index];

    if (size == 8 && stm_is_32bit(s)) {
        stm_store(s, master, channel, offset, (uint32_t)value, 4);
        stm_store(s, master, channel, offset + 4, value >> 32, 4);
    } else {
        stm_store(s, master, channel, offset, value, size);
    }
}

void stm_foreign_store(Stm *s, uint16_t channel, uint32_t value)
{
    Sample sample = {
        .master = MASTER_OTHER, .channel = channel,
        .value = value, .nibbles = 8, .marked = true, .timestamped = true,
    };

    if (stm_tracing(s) && !offer(s, sample, false)) {
        note_loss(s, MASTER_OTHER);
    }
    coresight_drain(s->component.cs);
}

/* One event travels as its number, and several at once as a bitmap. */
void stm_raise_events(Stm *s, unsigned bank, uint32_t events)
{
    Sample sample = { .master = MASTER_EVENTS, .timestamped = true };

    events &= s->heer[bank];
    if (!events || !stm_tracing(s) || !(s->hemcr & HEMCR_EN)) {
        return;
    }
    if (is_power_of_2(events)) {
        sample.marked = true;
        sample.value = 32 * bank + ctz32(events);
        sample.nibbles = 2;
    } else {
        sample.channel = bank;
        sample.value = events;
        sample.nibbles = 8;
    }
    if (s->hemcr & HEMCR_COMPEN) {
        compress(&sample);
    }
    if (!offer(s, sample, false) && s->hemcr & HEMCR_ERRDETECT) {
        note_loss(s, MASTER_EVENTS);
    }
    if (events & s->heter[bank]) {
        fire_trigger(s, &s->hemcr, HEMCR_TRIGGER_SHIFT);
    }
    coresight_drain(s->component.cs);
}

void stm_raise_event(Stm *s, unsigned event)
{
    if (event < 64) {
        stm_raise_events(s, event / 32, BIT(event % 32));
    }
}

/* Output: samples become words on the trace bus. */

static unsigned word_bytes(const Stm *s)
{
    return stm_is_32bit(s) ? 4 : 8;
}

static uint32_t sync_period(const Stm *s)
{
    uint32_t count = s->syncr & 0xfff;

    return count && s->syncr & SYNCR_MODE ? 1u << (count >> 7) : count;
}

/* A sync yields to data, unless ASYNCPE is set and it is asked for again. */
static bool sync_is_next(const Stm *s)
{
    if (!s->sync_requests) {
        return s->must_sync;
    }
    return s->must_sync || !fifo_level(&s->fifo) ||
           (s->auxcr & AUXCR_ASYNCPE && s->sync_requests > 1);
}

static bool encode_next(Stm *s)
{
    unsigned before = s->encoder.out.count / 2;

    if (sync_is_next(s)) {
        s->must_sync = false;
        s->sync_requests = 0;
        stpv2_sync(&s->encoder);
        if (s->tcsr & TCSR_TSEN) {
            stpv2_frequency(&s->encoder, s->tsfreqr);
        }
        return true;
    }
    if (!fifo_level(&s->fifo)) {
        return false;
    }
    stpv2_sample(&s->encoder, fifo_pop(&s->fifo));
    if (!fifo_full(&s->fifo)) {
        queue_error(s);
    }
    s->bytes_since_sync += s->encoder.out.count / 2 - before;
    if (sync_period(s) && s->bytes_since_sync >= sync_period(s)) {
        s->bytes_since_sync = 0;
        s->sync_requests++;
    }
    return true;
}

bool stm_has_word(Stm *s, bool flushing)
{
    Nibbles *out = &s->encoder.out;

    if (!s->clock.on) {
        return false;
    }
    while (out->count < 2 * word_bytes(s)) {
        if (!encode_next(s)) {
            /* Part of a word waits for more, however long that takes. */
            if (flushing || s->auxcr & AUXCR_FIFOAF || !(s->tcsr & TCSR_EN)) {
                nibbles_pad(out);
                return out->count || s->trigger_pending;
            }
            return s->trigger_pending;
        }
    }
    return true;
}

AtbWord stm_take_word(Stm *s)
{
    Nibbles *out = &s->encoder.out;
    AtbWord word = { .id = extract32(s->tcsr, 16, 7) };

    if (s->trigger_pending) {
        s->trigger_pending = false;
        return (AtbWord) { { word.id }, .length = 1, .id = ATB_ID_TRIGGER };
    }
    word.length = MIN(out->count / 2, word_bytes(s));
    memcpy(word.bytes, out->bytes, sizeof(word.bytes));
    nibbles_consume(out, word.length);
    return word;
}

/* Registers. */

static bool stm_busy(const Stm *s)
{
    return s->tcsr & TCSR_EN || fifo_level(&s->fifo) || s->encoder.out.count ||
           s->component.cs->busy_stuck;
}

/* Those that read back what was written. */
static uint32_t *stored_register(Stm *s, hwaddr offset)
{
    switch (offset) {
    case HEER:
        return &s->heer[s->hebsr & 1];
    case HETER:
        return &s->heter[s->hebsr & 1];
    case HEBSR:
        return stm_is_32bit(s) ? NULL : &s->hebsr;
    case HEMCR:
        return &s->hemcr;
    case HEEXTMUXR:
        return stm_is_32bit(s) ? NULL : &s->heextmuxr;
    case SPER:
        return &s->sper;
    case SPTER:
        return &s->spter;
    case SPSCR:
        return &s->spscr;
    case SPMSCR:
        return &s->spmscr;
    case SPOVERRIDER:
        return &s->spoverrider;
    case SPMOVERRIDER:
        return &s->spmoverrider;
    case SPTRIGCSR:
        return &s->sptrigcsr;
    case TSFREQR:
        return &s->tsfreqr;
    case SYNCR:
        return &s->syncr;
    case AUXCR:
        return &s->auxcr;
    }
    return NULL;
}

static uint32_t stm_read(Component *c, hwaddr offset)
{
    Stm *s = container_of(c, Stm, component);
    uint32_t *stored = stored_register(s, offset);

    switch (offset) {
    case TCSR:
        return s->tcsr | TCSR_SYNCEN | (stm_busy(s) ? TCSR_BUSY : 0);
    case DMAIDR:
        return 2;
    case HEMASTR:
        return MASTER_EVENTS;
    case HEFEAT1R:
        return stm_is_32bit(s) ? 0x00100035 : 0x30200035;
    case HEIDR:
        return stm_is_32bit(s) ? 0x01 : 0x11;
    case FEAT1R:
        return 0x006587d1;
    case FEAT2R:
        return stm_is_32bit(s) ? 0x000104f2 : 0x000114f2;
    case FEAT3R:
        return 0x7f;
    }
    return stored ? *stored : 0;
}

/* The status bit ignores writes, and a separate bit clears it. */
static uint32_t trigger_control(uint32_t old, uint32_t value, unsigned shift)
{
    uint32_t status = TRIGGER_STATUS << shift, clear = TRIGGER_CLEAR << shift;

    return (value & ~(status | clear)) | (value & clear ? 0 : old & status);
}

static void stm_write(Component *c, hwaddr offset, uint32_t value)
{
    Stm *s = container_of(c, Stm, component);
    uint32_t *stored = stored_register(s, offset);
    bool was_tracing = stm_tracing(s);

    switch (offset) {
    case TCSR:
        s->tcsr = value & (TCSR_EN | TCSR_TSEN | TCSR_COMPEN | TCSR_TRACEID);
        if (stm_tracing(s) && !was_tracing) {
            s->must_sync = true;
            s->bytes_since_sync = 0;
        }
        break;
    case TSSTIMR:
        s->force_timestamp |= value & 1;
        break;
    case TSFREQR:
    case SYNCR:
        s->sync_requests += was_tracing;
        break;
    case HEMCR:
        value = trigger_control(s->hemcr, value, HEMCR_TRIGGER_SHIFT);
        break;
    case SPTRIGCSR:
        value = trigger_control(s->sptrigcsr, value, 0);
        break;
    case SPSCR:
    case SPMSCR:
    case SPMOVERRIDER:
        if (value & 3) {
            warn_report_once("STM port and master selection is not modelled");
        }
        break;
    }
    if (stored) {
        *stored = value;
    }
}

void stm_init(Stm *s, CoreSight *cs, hwaddr base, hwaddr ports, int clock_line)
{
    static const BlockOps port_ops = { NULL, port_write, 1, 8 };

    s->component = (Component) {
        .part = cs->stm32 ? 0x962 : 0x963,
        .revision = cs->stm32 ? 0 : 1,
        .devarch = cs->stm32 ? 0 : 0x47710a63,
        .devid = cs->ports,
        .devtype = 0x63,
        .authstatus = cs->debug_denied ? 0xaa : 0xaf,
        .read = stm_read,
        .write = stm_write,
    };
    s->encoder.gray = cs->gray;
    fifo_init(&s->fifo, cs->fifo_depth, coresight_drain, cs);
    clock_gate_init(&s->clock, clock_line, coresight_drain, cs);
    component_map(&s->component, cs, "STM", base, &s->clock);
    block_map("STM stimulus area", ports + cs->first_channel * PORT_BYTES,
              cs->mapped_ports * PORT_BYTES, &s->clock, &port_ops, s);
}
