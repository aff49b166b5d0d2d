/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The Trace Memory Controller: an ETF with its own RAM, or an ETR without. */
#include "qemu/osdep.h"
#include "exec/address-spaces.h"
#include "coresight.h"

enum {
    RSZ = 0x004,
    STS = 0x00c,
    RRD = 0x010,
    RRP = 0x014,
    RWP = 0x018,
    TRG = 0x01c,
    CTL = 0x020,
    MODE = 0x028,
    LBUFLEVEL = 0x02c,
    CBUFLEVEL = 0x030,
    BUFWM = 0x034,
    RRPHI = 0x038,
    RWPHI = 0x03c,
    AXICTL = 0x110,
    DBALO = 0x118,
    DBAHI = 0x11c,
    FFSR = 0x300,
    FFCR = 0x304,
    PSCR = 0x308,
};

enum { MODE_CIRCULAR, MODE_SOFTWARE_FIFO, MODE_HARDWARE_FIFO };

#define STS_FULL            BIT(0)
#define STS_TRIGGERED       BIT(1)
#define STS_READY           BIT(2)
#define STS_FORMATTER_EMPTY BIT(3)
#define STS_EMPTY           BIT(4)
#define STS_MEMORY_ERROR    BIT(5)
#define FFSR_FLUSHING       BIT(0)
#define FFSR_STOPPED        BIT(1)
#define FFCR_FLUSH          BIT(6)
#define FFCR_STOP_ON_FLUSH  BIT(12)
#define FFCR_STOP_ON_TRIGGER BIT(13)
#define DEVID_ETR           (1 << 6)
#define DEVID_ETF           (2 << 6)
#define DEVID_64BIT_MEMORY  (3 << 8)
#define DEVID_NO_SCATTER    BIT(24)
#define RRD_NOTHING         0xffffffff

static uint64_t buffer_bytes(const Tmc *t)
{
    return QEMU_ALIGN_DOWN(t->rsz * 4ull, FRAME_BYTES);
}

static unsigned word_capacity(const Tmc *t)
{
    return buffer_bytes(t) / (t->component.cs->stm32 ? 4 : 8);
}

static bool running(const Tmc *t)
{
    return t->enabled && !t->stopped;
}

static bool is_link(const Tmc *t)
{
    return t->ram && t->mode == MODE_HARDWARE_FIFO;
}

/* The buffer. */

static void transfer(Tmc *t, uint64_t *offset, void *bytes, unsigned length,
                     bool write)
{
    if (t->ram) {
        memcpy(write ? t->ram + *offset : bytes,
               write ? bytes : t->ram + *offset, length);
    } else if (address_space_rw(&address_space_memory, t->dba + *offset,
                                (MemTxAttrs) { .memory = true },
                                bytes, length, write) != MEMTX_OK) {
        t->memory_error = t->stopped = true;
    }
    *offset += length;
    if (*offset >= buffer_bytes(t)) {
        *offset = 0;
        t->wrapped |= write;
    }
}

static bool has_room(const Tmc *t)
{
    return t->level + FRAME_BYTES <= buffer_bytes(t);
}

static void store_frame(Tmc *t, uint8_t *frame)
{
    bool overwrites = !has_room(t);

    transfer(t, &t->write_offset, frame, FRAME_BYTES, true);
    if (overwrites) {
        t->read_offset = t->write_offset;
    } else {
        t->level += FRAME_BYTES;
    }
}

static void tmc_emit(Formatter *f)
{
    Tmc *t = container_of(f, Tmc, formatter);

    pacer_spend(&t->pacer, 8 * FRAME_BYTES);
    if (t->mode == MODE_SOFTWARE_FIFO && !has_room(t)) {
        g_byte_array_append(t->waiting, f->frame, FRAME_BYTES);
    } else {
        store_frame(t, f->frame);
    }
}

static uint32_t read_data(Tmc *t)
{
    uint8_t word[4] = {};

    if (!t->component.unlocked || !t->level ||
        (running(t) && t->mode != MODE_SOFTWARE_FIFO)) {
        return RRD_NOTHING;
    }
    transfer(t, &t->read_offset, word, sizeof(word), false);
    t->level -= sizeof(word);
    if (t->waiting->len && has_room(t)) {
        store_frame(t, t->waiting->data);
        g_byte_array_remove_range(t->waiting, 0, FRAME_BYTES);
    }
    return ldl_le_p(word);
}

/* The trace bus. A TMC that is not running takes everything and drops it. */

bool tmc_ready(Tmc *t)
{
    if (!running(t)) {
        return true;
    }
    if (is_link(t)) {
        return t->word_count < word_capacity(t);
    }
    return !t->waiting->len && pacer_ready(&t->pacer);
}

static void follow_trigger(Tmc *t, const AtbWord *word)
{
    if (t->triggered) {
        t->bytes_after_trigger += word->length;
    }
    t->triggered |= word->id == ATB_ID_TRIGGER;
    if (t->triggered && t->ffcr & FFCR_STOP_ON_TRIGGER &&
        t->bytes_after_trigger >= t->trg * 4ll) {
        formatter_finish(&t->formatter);
        t->stopped = true;
    }
}

void tmc_put(Tmc *t, const AtbWord *word)
{
    if (!running(t)) {
        return;
    }
    if (is_link(t)) {
        t->words[(t->first_word + t->word_count++) % word_capacity(t)] = *word;
        return;
    }
    formatter_put(&t->formatter, word->id, word->bytes, word->length);
    if (t->mode == MODE_CIRCULAR) {
        follow_trigger(t, word);
    }
}

void etf_forward(Tmc *t, bool flushing)
{
    CoreSight *cs = t->component.cs;

    while (t->word_count &&
           (flushing || replicator_ready(cs, t->words[t->first_word].id))) {
        replicator_put(cs, &t->words[t->first_word]);
        t->word_count--;
        t->first_word = t->word_count ?
                        (t->first_word + 1) % word_capacity(t) : 0;
    }
}

/* A flush asked for by a sink beyond the ETF. */
void etf_flush_through(Tmc *t)
{
    if (running(t) && is_link(t)) {
        etf_forward(t, true);
        funnel_run(t->component.cs, true);
    }
}

/* Registers. */

static void flush(Tmc *t)
{
    CoreSight *cs = t->component.cs;

    if (t->ram) {
        etf_forward(t, true);
        funnel_run(cs, true);
    } else {
        etf_flush_through(&cs->etf);
    }
    formatter_finish(&t->formatter);
    t->stopped |= !!(t->ffcr & FFCR_STOP_ON_FLUSH);
    t->flushing = t->waiting->len;
}

static void set_enabled(Tmc *t, bool enabled)
{
    if (enabled == t->enabled) {
        return;
    }
    t->enabled = enabled;
    t->word_count = t->first_word = 0;
    g_byte_array_set_size(t->waiting, 0);
    formatter_reset(&t->formatter);
    if (enabled) {
        t->read_offset = t->write_offset = t->level = 0;
        t->bytes_after_trigger = 0;
        t->wrapped = t->triggered = false;
        t->memory_error = t->stopped = !buffer_bytes(t);
    }
}

static uint32_t level_in_words(const Tmc *t)
{
    return is_link(t) ? t->word_count * (t->component.cs->stm32 ? 1 : 2) :
                        t->level / 4;
}

static uint32_t status(const Tmc *t)
{
    uint32_t level = level_in_words(t);
    bool draining = t->mode != MODE_CIRCULAR && level;
    bool full = t->mode == MODE_CIRCULAR ?
                t->wrapped : (uint64_t)level + t->bufwm >= t->rsz;

    return (full ? STS_FULL : 0) |
           (t->triggered ? STS_TRIGGERED : 0) |
           (!t->enabled || (t->stopped && !draining) ? STS_READY : 0) |
           (!running(t) && !t->waiting->len ? STS_FORMATTER_EMPTY : 0) |
           (!level ? STS_EMPTY : 0) |
           (t->memory_error ? STS_MEMORY_ERROR : 0);
}

static uint32_t tmc_read(Component *c, hwaddr offset)
{
    Tmc *t = container_of(c, Tmc, component);

    t->flushing &= t->waiting->len > 0;
    switch (offset) {
    case RSZ:
        return t->rsz;
    case STS:
        return status(t);
    case RRD:
        return read_data(t);
    case RRP:
    case RRPHI:
        return (t->dba + t->read_offset) >> (offset == RRP ? 0 : 32);
    case RWP:
    case RWPHI:
        return (t->dba + t->write_offset) >> (offset == RWP ? 0 : 32);
    case TRG:
        return t->trg;
    case CTL:
        return t->enabled;
    case MODE:
        return t->mode;
    case LBUFLEVEL:
    case CBUFLEVEL:
        return level_in_words(t);
    case BUFWM:
        return t->bufwm;
    case AXICTL:
        return t->axictl;
    case DBALO:
        return t->dba;
    case DBAHI:
        return t->dba >> 32;
    case FFSR:
        return (t->flushing ? FFSR_FLUSHING : 0) |
               (running(t) ? 0 : FFSR_STOPPED);
    case FFCR:
        return t->ffcr | (t->flushing ? FFCR_FLUSH : 0);
    case PSCR:
        return t->pscr;
    }
    return 0;
}

/* These take a write only while capture is disabled. */
static void write_setup(Tmc *t, hwaddr offset, uint32_t value)
{
    if (offset == MODE) {
        t->mode = value & 3;
    } else if (offset == BUFWM) {
        t->bufwm = value;
    } else if (t->ram) {
        return;
    } else if (offset == RSZ) {
        t->rsz = value;
    } else if (offset == AXICTL) {
        t->axictl = value;
    } else if (offset == DBALO || offset == DBAHI) {
        t->dba = deposit64(t->dba, offset == DBALO ? 0 : 32, 32, value);
    }
}

static void tmc_write(Component *c, hwaddr offset, uint32_t value)
{
    Tmc *t = container_of(c, Tmc, component);

    switch (offset) {
    case CTL:
        set_enabled(t, value & 1);
        break;
    case FFCR:
        t->ffcr = value & ~FFCR_FLUSH;
        if (value & FFCR_FLUSH && running(t)) {
            flush(t);
        }
        break;
    case TRG:
        t->trg = value;
        break;
    case PSCR:
        t->pscr = value;
        break;
    default:
        if (!t->enabled) {
            write_setup(t, offset, value);
        }
    }
}

static void tmc_init(Tmc *t, CoreSight *cs, const char *name, hwaddr base)
{
    t->component.part = 0x961;
    t->component.read = tmc_read;
    t->component.write = tmc_write;
    t->formatter.emit = tmc_emit;
    t->pacer.rate = cs->sink_rate;
    t->waiting = g_byte_array_new();
    component_map(&t->component, cs, name, base, &cs->clock);
}

void etf_init(CoreSight *cs, hwaddr base)
{
    Tmc *t = &cs->etf;

    t->component.devtype = 0x32;
    t->component.devid = DEVID_ETF | DEVID_64BIT_MEMORY;
    t->rsz = QEMU_ALIGN_DOWN(cs->etf_bytes, FRAME_BYTES) / 4;
    t->ram = g_malloc0(buffer_bytes(t));
    tmc_init(t, cs, "ETF", base);
    t->words = g_new(AtbWord, word_capacity(t));
}

void etr_init(CoreSight *cs, hwaddr base)
{
    Tmc *t = &cs->etr;

    t->component.devtype = 0x21;
    t->component.devid = DEVID_ETR | DEVID_64BIT_MEMORY | DEVID_NO_SCATTER;
    t->component.authstatus = 0x03;
    tmc_init(t, cs, "ETR", base);
}
