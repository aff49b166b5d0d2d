/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A CoreSight trace subsystem:
 *
 *   STM 0 -+- funnel - ETF - replicator -+- TPIU - pads
 *   STM 1 -+                             +- ETR - memory
 *
 * Without the ETR there is no replicator either.
 */
#ifndef STMSIM_CORESIGHT_H
#define STMSIM_CORESIGHT_H

#include "hw/qdev-core.h"
#include "block.h"
#include "formatter.h"
#include "probe.h"
#include "stpv2.h"

#define MAX_STMS 2
#define ATB_ID_TRIGGER 0x7d

typedef struct CoreSight CoreSight;
typedef struct Component Component;

/* One transfer on the trace bus. */
typedef struct AtbWord {
    uint8_t bytes[8];
    uint8_t length;
    uint8_t id;
} AtbWord;

/* What every 4 KiB block of registers has: identity, lock and claim tags. */
struct Component {
    CoreSight *cs;
    uint16_t part;
    uint8_t revision;
    uint8_t devtype;
    uint8_t authstatus;
    uint32_t devid;
    uint32_t devarch;
    uint32_t (*read)(Component *c, hwaddr offset);
    void (*write)(Component *c, hwaddr offset, uint32_t value);

    bool unlocked;
    uint8_t claimed;
};

typedef struct Stm {
    Component component;
    ClockGate clock;
    SampleFifo fifo;
    Stpv2 encoder;

    uint32_t tcsr, tsfreqr, syncr, auxcr;
    uint32_t sper, spter, spscr, spmscr, spoverrider, spmoverrider, sptrigcsr;
    uint32_t heer[2], heter[2], hebsr, hemcr, heextmuxr;

    Sample error;           /* waits for room in the FIFO */
    bool error_pending;
    bool trigger_pending;   /* for the trace bus */
    bool force_timestamp;
    bool must_sync;
    unsigned sync_requests;
    uint32_t bytes_since_sync;
    unsigned crowded_timestamps;
} Stm;

typedef struct Funnel {
    Component component;
    uint32_t control, priority;
    unsigned turn;
} Funnel;

typedef struct Replicator {
    Component component;
    uint32_t idfilter[2];
} Replicator;

typedef struct Tmc {
    Component component;
    Formatter formatter;
    Pacer pacer;
    uint8_t *ram;           /* NULL in an ETR */
    uint32_t rsz, mode, ffcr, trg, bufwm, axictl, pscr;
    uint64_t dba;

    bool enabled, stopped, flushing, wrapped, triggered, memory_error;
    uint64_t read_offset, write_offset, level;  /* in bytes */
    int64_t bytes_after_trigger;
    GByteArray *waiting;    /* frames that a software FIFO has no room for */

    AtbWord *words;         /* the hardware FIFO */
    unsigned first_word, word_count;
} Tmc;

typedef struct Tpiu {
    Component component;
    Formatter formatter;
    Pacer pacer;
    Probe probe;
    uint32_t port_size, ffcr, fscr;
    unsigned frames_until_sync;
    bool stopped;
} Tpiu;

struct CoreSight {
    DeviceState parent_obj;

    /* Properties, described in docs/simulator.md. */
    uint32_t stm_count, ports, mapped_ports, first_channel, fifo_depth;
    uint32_t etf_bytes, timestamp_hz, timestamp_bits;
    uint32_t other_hz, other_channel;
    uint64_t timestamp_origin, sink_rate;
    bool stm32, gray, single_master, has_etr, busy_stuck, debug_denied;

    ClockGate clock;        /* of all but the STMs */
    Stm stm[MAX_STMS];
    Funnel funnel;
    Tmc etf, etr;
    Replicator replicator;
    Tpiu tpiu;
    QEMUTimer *other_timer;
    uint32_t other_count;
};

/* coresight.c */
void component_map(Component *c, CoreSight *cs, const char *name, hwaddr base,
                   const ClockGate *clock);
Pacer *coresight_drain(void *cs);
uint64_t coresight_timestamp(const CoreSight *cs);

/*
 * Each stage says whether it is ready for a word, and takes one. A flush
 * passes upstream, and its words come down at once, ready or not.
 */

/* stm.c */
void stm_init(Stm *s, CoreSight *cs, hwaddr base, hwaddr ports, int clock_line);
bool stm_has_word(Stm *s, bool flushing);
AtbWord stm_take_word(Stm *s);
void stm_raise_event(Stm *s, unsigned event);
void stm_raise_events(Stm *s, unsigned bank, uint32_t events);
void stm_foreign_store(Stm *s, uint16_t channel, uint32_t value);

/* links.c */
void funnel_init(CoreSight *cs, hwaddr base);
void funnel_run(CoreSight *cs, bool flushing);
void replicator_init(CoreSight *cs, hwaddr base);
bool replicator_ready(CoreSight *cs, uint8_t id);
void replicator_put(CoreSight *cs, const AtbWord *word);

/* tmc.c */
void etf_init(CoreSight *cs, hwaddr base);
void etr_init(CoreSight *cs, hwaddr base);
bool tmc_ready(Tmc *t);
void tmc_put(Tmc *t, const AtbWord *word);
void etf_forward(Tmc *t, bool flushing);
void etf_flush_through(Tmc *t);

/* tpiu.c */
bool tpiu_init(CoreSight *cs, hwaddr base, Error **errp);
void tpiu_put(Tpiu *t, const AtbWord *word);

#endif
