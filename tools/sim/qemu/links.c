/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The funnel and the replicator. */
#include "qemu/osdep.h"
#include "coresight.h"

enum { FUNNEL_CONTROL = 0x000, FUNNEL_PRIORITY = 0x004 };
enum { IDFILTER0 = 0x000, IDFILTER1 = 0x004 };
enum { OUTPUT_TPIU, OUTPUT_ETR };

/* The inputs take turns. A closed one holds its STM up. */
void funnel_run(CoreSight *cs, bool flushing)
{
    Funnel *f = &cs->funnel;

    for (unsigned idle = 0; idle < cs->stm_count;) {
        Stm *stm = &cs->stm[f->turn];

        if (f->control & BIT(f->turn) && stm_has_word(stm, flushing)) {
            AtbWord word;

            if (!flushing && !tmc_ready(&cs->etf)) {
                return;
            }
            word = stm_take_word(stm);
            tmc_put(&cs->etf, &word);
            etf_forward(&cs->etf, flushing);
            idle = 0;
        } else {
            idle++;
        }
        f->turn = f->turn + 1 < cs->stm_count ? f->turn + 1 : 0;
    }
}

static uint32_t funnel_read(Component *c, hwaddr offset)
{
    Funnel *f = container_of(c, Funnel, component);

    return offset == FUNNEL_CONTROL ? f->control :
           offset == FUNNEL_PRIORITY ? f->priority : 0;
}

static void funnel_write(Component *c, hwaddr offset, uint32_t value)
{
    Funnel *f = container_of(c, Funnel, component);

    if (offset == FUNNEL_CONTROL) {
        f->control = value & 0xfff;
    } else if (offset == FUNNEL_PRIORITY) {
        f->priority = value;
    }
}

void funnel_init(CoreSight *cs, hwaddr base)
{
    cs->funnel = (Funnel) {
        .component = {
            .part = 0x908, .devtype = 0x12, .devid = 0x38,
            .read = funnel_read, .write = funnel_write,
        },
        .control = 0x300,
    };
    component_map(&cs->funnel.component, cs, "funnel", base, &cs->clock);
}

/* Each filter bit discards sixteen trace IDs. */
static bool passes(CoreSight *cs, int output, uint8_t id)
{
    if (!cs->has_etr) {
        return output == OUTPUT_TPIU;
    }
    return !(cs->replicator.idfilter[output] & BIT(id / 16));
}

bool replicator_ready(CoreSight *cs, uint8_t id)
{
    return (!passes(cs, OUTPUT_TPIU, id) || pacer_ready(&cs->tpiu.pacer)) &&
           (!passes(cs, OUTPUT_ETR, id) || tmc_ready(&cs->etr));
}

void replicator_put(CoreSight *cs, const AtbWord *word)
{
    if (passes(cs, OUTPUT_TPIU, word->id)) {
        tpiu_put(&cs->tpiu, word);
    }
    if (passes(cs, OUTPUT_ETR, word->id)) {
        tmc_put(&cs->etr, word);
    }
}

static uint32_t replicator_read(Component *c, hwaddr offset)
{
    Replicator *r = container_of(c, Replicator, component);

    return offset <= IDFILTER1 ? r->idfilter[offset / 4] : 0;
}

static void replicator_write(Component *c, hwaddr offset, uint32_t value)
{
    Replicator *r = container_of(c, Replicator, component);

    if (offset <= IDFILTER1) {
        r->idfilter[offset / 4] = value & 0xff;
    }
}

void replicator_init(CoreSight *cs, hwaddr base)
{
    cs->replicator.component = (Component) {
        .part = 0x909, .devtype = 0x22, .devid = 2,
        .read = replicator_read, .write = replicator_write,
    };
    component_map(&cs->replicator.component, cs, "replicator", base,
                  &cs->clock);
}
