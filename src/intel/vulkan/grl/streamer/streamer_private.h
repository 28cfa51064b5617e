/* SPDX-License-Identifier: MIT */

#pragma once

#include "grl_streamer.h"

/* Registers' offsets, as in anv's genX_query.c; the last as in mi_builder.h. */
#define GRL_CS_TIMESTAMP         0x2358
#define GRL_CS_PREDICATE_SOURCE0 0x2400
#define GRL_CS_PREDICATE_SOURCE1 0x2408
#define GRL_CS_PREDICATE_RESULT  0x2418

/* The commands of one generation. Each is written at once. */
struct grl_cs_packer {
   /* What the streamer holds back. */
   void (*immediates)(struct grl_cs *cs);
   void (*math)(struct grl_cs *cs);

   void (*copy)(struct grl_cs *cs, struct grl_cs_value to, struct grl_cs_value from);
   void (*atomic)(struct grl_cs *cs, enum grl_cs_atomic op, bool returns, uint64_t address,
                  struct grl_cs_value operand, uint32_t size_B);
   void (*fence)(struct grl_cs *cs);
   void (*semaphore)(struct grl_cs *cs, uint64_t address, enum grl_cs_operator comparison,
                     uint32_t value);
   void (*predicate)(struct grl_cs *cs);
   void (*mark)(struct grl_cs *cs, uint32_t mark);

   /* Returns where the jump's address lies in the batch. */
   uint32_t *(*jump)(struct grl_cs *cs, bool predicated, uint64_t address);
   /* Returns the command to jump to. */
   uint32_t *(*label)(struct grl_cs *cs);

   /* Whether a load may pass an earlier store: see MI_BUILDER_RAW_MEM_FENCING in mi_builder.h. */
   bool reorders_loads;
};

extern const struct grl_cs_packer gfx125_grl_cs_packer, gfx20_grl_cs_packer, gfx30_grl_cs_packer;

/* Never NULL. */
uint32_t *grl_cs_emit(struct grl_cs *cs, unsigned dwords);

/* Writes what is held back. */
void grl_cs_flush(struct grl_cs *cs);

void grl_cs_step(struct grl_cs *cs, enum grl_cs_operator op, unsigned result, unsigned a,
                 unsigned b);

/* Whether that half of a GPR is known to hold the value. */
static inline bool
grl_cs_holds(const struct grl_cs *cs, unsigned half, uint32_t value)
{
   return (cs->known_halves >> half & 1) && cs->halves[half] == value;
}

static inline bool
grl_cs_is_gpr(struct grl_cs_value value)
{
   return value.kind == GRL_CS_REGISTER && value.bits >= GRL_CS_GPR_BASE;
}

/* Counts the halves of all GPRs: twice the GPR's number, plus 1 for a high half. */
static inline unsigned
grl_cs_half_index(struct grl_cs_value gpr)
{
   return (gpr.bits - GRL_CS_GPR_BASE) / 4;
}

static inline unsigned
grl_cs_gpr_index(struct grl_cs_value gpr)
{
   return grl_cs_half_index(gpr) / 2;
}
