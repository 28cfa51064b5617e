/* SPDX-License-Identifier: MIT */

/* Moves data between the host, registers and memory, in as few commands as it can. */

#include "streamer_private.h"

#include "util/macros.h"

void
grl_cs_flush(struct grl_cs *cs)
{
   if (cs->immediate_count)
      cs->packer->immediates(cs);
   if (cs->step_count)
      cs->packer->math(cs);
   cs->immediate_count = cs->step_count = cs->gprs_in_steps = 0;
}

static void
forget(struct grl_cs *cs, struct grl_cs_value written)
{
   if (grl_cs_is_gpr(written))
      cs->known_halves &= ~BITFIELD_RANGE(grl_cs_half_index(written), written.size_B / 4);
}

void
grl_cs_step(struct grl_cs *cs, enum grl_cs_operator op, unsigned result, unsigned a, unsigned b)
{
   if (cs->step_count == ARRAY_SIZE(cs->steps))
      grl_cs_flush(cs);
   cs->steps[cs->step_count++] = (struct grl_cs_step){op, result, a, b};
   cs->gprs_in_steps |= BITFIELD_BIT(result) | BITFIELD_BIT(a) | BITFIELD_BIT(b);
   if (op != GRL_CS_STORE)
      forget(cs, grl_cs_gpr(result));
}

/* The immediate overtakes the waiting ALU steps, unless they use its register. */
static void
load_immediate(struct grl_cs *cs, struct grl_cs_value to, uint32_t value)
{
   if (grl_cs_is_gpr(to)) {
      const unsigned half = grl_cs_half_index(to);
      if (grl_cs_holds(cs, half, value))
         return;
      if (cs->gprs_in_steps & BITFIELD_BIT(half / 2))
         grl_cs_flush(cs);
      cs->known_halves |= BITFIELD_BIT(half);
      cs->halves[half] = value;
   }
   if (cs->immediate_count == ARRAY_SIZE(cs->immediates))
      grl_cs_flush(cs);
   cs->immediates[cs->immediate_count++] = (struct grl_cs_immediate){to.bits, value};
}

static struct grl_cs_value
half_of(struct grl_cs_value value, unsigned half)
{
   if (value.kind == GRL_CS_HOST)
      return grl_cs_host((uint32_t)(value.bits >> 32 * half));
   if (4 * half >= value.size_B)
      return grl_cs_host(0);
   return (struct grl_cs_value){value.kind, 4, {value.bits + 4ull * half}};
}

static void
order_load(struct grl_cs *cs)
{
   if (cs->packer->reorders_loads)
      grl_cs_fence(cs);
}

static void
copy(struct grl_cs *cs, struct grl_cs_value to, struct grl_cs_value from)
{
   if (from.kind == GRL_CS_MEMORY)
      order_load(cs);
   grl_cs_flush(cs);
   cs->packer->copy(cs, to, from);
   forget(cs, to);

   /* A store of an immediate waits for its own completion, as mi_store() assumes too. */
   cs->needs_fence |= to.kind == GRL_CS_MEMORY && from.kind != GRL_CS_HOST;
}

void
grl_cs_move(struct grl_cs *cs, struct grl_cs_value to, struct grl_cs_value from)
{
   if (to.size_B == 8 && from.size_B == 8 && grl_cs_is_gpr(to) && grl_cs_is_gpr(from)) {
      if (to.bits != from.bits)
         grl_cs_step(cs, GRL_CS_ADD, grl_cs_gpr_index(to), grl_cs_gpr_index(from), GRL_CS_ZERO);
      return;
   }
   if (to.kind == GRL_CS_MEMORY && to.size_B == 8 && to.bits % 8 == 0 && from.kind == GRL_CS_HOST) {
      copy(cs, to, from);
      return;
   }

   for (unsigned half = 0; half < to.size_B / 4; half++) {
      const struct grl_cs_value to_half = half_of(to, half), from_half = half_of(from, half);
      if (to.kind == GRL_CS_REGISTER && from_half.kind == GRL_CS_HOST)
         load_immediate(cs, to_half, from_half.bits);
      else if (to_half.kind != from_half.kind || to_half.bits != from_half.bits)
         copy(cs, to_half, from_half);
   }
}

static struct grl_cs_value
memory(uint64_t address, uint32_t size_B)
{
   return (struct grl_cs_value){GRL_CS_MEMORY, size_B, {address}};
}

void
grl_cs_load(struct grl_cs *cs, struct grl_cs_value to, struct grl_cs_value address, uint32_t size_B)
{
   if (address.kind == GRL_CS_HOST) {
      grl_cs_move(cs, to, memory(address.bits, size_B));
   } else {
      order_load(cs);
      grl_cs_step(cs, GRL_CS_LOAD, grl_cs_gpr_index(to), grl_cs_gpr_index(address), GRL_CS_ZERO);
      grl_cs_flush(cs);
   }
}

void
grl_cs_store(struct grl_cs *cs, struct grl_cs_value address, struct grl_cs_value from,
             uint32_t size_B)
{
   if (address.kind == GRL_CS_HOST) {
      grl_cs_move(cs, memory(address.bits, size_B), from);
   } else {
      grl_cs_step(cs, GRL_CS_STORE, grl_cs_gpr_index(from), grl_cs_gpr_index(address), GRL_CS_ZERO);
      grl_cs_flush(cs);
   }
}

void
grl_cs_copy(struct grl_cs *cs, struct grl_cs_value to, struct grl_cs_value from, uint32_t size_B)
{
   order_load(cs);
   grl_cs_flush(cs);

   /* No half is overwritten before it is read. */
   for (uint32_t done_B = 0; done_B < size_B; done_B += 4) {
      const uint32_t offset_B = to.bits > from.bits ? size_B - 4 - done_B : done_B;
      cs->packer->copy(cs, memory(to.bits + offset_B, 4), memory(from.bits + offset_B, 4));
   }
   cs->needs_fence = true;
}

void
grl_cs_store_timestamp(struct grl_cs *cs, uint64_t address)
{
   grl_cs_move(cs, memory(address, 8), grl_cs_register(GRL_CS_TIMESTAMP, 8));
}

void
grl_cs_atomic(struct grl_cs *cs, enum grl_cs_atomic op, struct grl_cs_value result,
              uint64_t address, struct grl_cs_value operand, uint32_t size_B)
{
   grl_cs_fence(cs);
   grl_cs_flush(cs);
   cs->packer->atomic(cs, op, result.kind != GRL_CS_NONE, address, operand, size_B);
   forget(cs, result);
   cs->needs_fence = true;
}

void
grl_cs_fence(struct grl_cs *cs)
{
   if (cs->needs_fence) {
      grl_cs_flush(cs);
      cs->packer->fence(cs);
      cs->needs_fence = false;
   }
}
