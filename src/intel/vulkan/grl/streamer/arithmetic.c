/* SPDX-License-Identifier: MIT */

/* The ALU takes only whole GPRs, shifts only by powers of two, and can neither
 * multiply nor divide: see mi_ishl() and mi_imul_imm() in mi_builder.h.
 *
 * grlc/allocate.py knows how many spare GPRs each function here takes. The
 * result may be one of them, so it is written last.
 */

#include "streamer_private.h"

#include "util/bitscan.h"
#include "util/fast_idiv_by_const.h"
#include "util/u_math.h"

struct alu {
   struct grl_cs *cs;
   uint32_t spare_gprs;
};

/* From the top, where no register of the program soon overwrites a constant. */
static unsigned
take(struct alu *alu, uint32_t preferred)
{
   assert(alu->spare_gprs);
   const uint32_t choices = alu->spare_gprs & preferred;
   const unsigned gpr = util_logbase2(choices ? choices : alu->spare_gprs);
   alu->spare_gprs &= ~BITFIELD_BIT(gpr);
   return gpr;
}

static uint32_t
gprs_holding(const struct grl_cs *cs, unsigned half, uint32_t value)
{
   uint32_t gprs = 0;
   for (unsigned gpr = 0; gpr < GRL_CS_GPR_COUNT; gpr++)
      gprs |= (uint32_t)grl_cs_holds(cs, 2 * gpr + half, value) << gpr;
   return gprs;
}

/* The operand of a step that has this value. It must not be written. */
static unsigned
stage(struct alu *alu, struct grl_cs_value value)
{
   struct grl_cs *cs = alu->cs;
   uint32_t high = 0, holders = 0;

   if (value.kind == GRL_CS_HOST) {
      if (value.bits == 0 || value.bits == UINT64_MAX)
         return value.bits ? GRL_CS_ONES : GRL_CS_ZERO;
      high = value.bits >> 32;
      holders = gprs_holding(cs, 0, value.bits) & gprs_holding(cs, 1, high);
   } else if (grl_cs_is_gpr(value)) {
      const unsigned half = grl_cs_half_index(value);
      if (value.size_B == 8 || (half % 2 == 0 && grl_cs_holds(cs, half + 1, 0)))
         return half / 2;
   }

   if (holders) {
      const unsigned gpr = util_logbase2(holders);
      alu->spare_gprs &= ~BITFIELD_BIT(gpr);
      return gpr;
   }

   /* Best is one that keeps the MI_MATH whole and needs only its low half set. */
   const uint32_t idle = alu->spare_gprs & ~cs->gprs_in_steps;
   const uint32_t half_set = idle & gprs_holding(cs, 1, high);
   const unsigned gpr = take(alu, half_set ? half_set : idle);
   grl_cs_move(cs, grl_cs_gpr(gpr), value);
   return gpr;
}

static void
step_with(const struct alu *alu, enum grl_cs_operator op, unsigned result, unsigned a,
          uint64_t number)
{
   struct alu inner = *alu;
   grl_cs_step(alu->cs, op, result, a, stage(&inner, grl_cs_host(number)));
}

static unsigned
take_temporary(struct alu *alu)
{
   return take(alu, ~gprs_holding(alu->cs, 1, 0));
}

/* Uses `partial` between steps; that may be x. */
static void
shift_through(const struct alu *alu, enum grl_cs_operator op, unsigned result, unsigned x,
              unsigned count, unsigned partial)
{
   if (count == 0 && result != x)
      grl_cs_step(alu->cs, GRL_CS_ADD, result, x, GRL_CS_ZERO);

   while (count) {
      const unsigned amount = 1u << u_bit_scan(&count);
      const unsigned to = count ? partial : result;
      if (op == GRL_CS_SHL && amount == 1)
         grl_cs_step(alu->cs, GRL_CS_ADD, to, x, x);
      else
         step_with(alu, op, to, x, amount);
      x = to;
   }
}

static void
shift_by_number(struct alu *alu, enum grl_cs_operator op, unsigned result, unsigned x,
                unsigned count)
{
   const bool is_one_step = util_is_power_of_two_or_zero(count);
   shift_through(alu, op, result, x, count, is_one_step ? result : take_temporary(alu));
}

/* Each bit of the count, alone, is a count that the ALU accepts. */
static void
shift_by_register(struct alu *alu, enum grl_cs_operator op, unsigned result, unsigned x,
                  unsigned count)
{
   const unsigned partial = take_temporary(alu);
   for (unsigned bit = 1; bit < 64; bit *= 2) {
      struct alu inner = *alu;
      const unsigned amount = take(&inner, ~alu->cs->gprs_in_steps);
      grl_cs_move(alu->cs, grl_cs_gpr(amount), grl_cs_host(bit));
      grl_cs_step(alu->cs, GRL_CS_AND, amount, amount, count);
      grl_cs_step(alu->cs, op, bit == 32 ? result : partial, x, amount);
      x = partial;
   }
}

/* Horner's rule, from the factor's top bit. */
static void
multiply(struct alu *alu, unsigned result, unsigned x, uint64_t factor)
{
   if (factor == 0) {
      grl_cs_step(alu->cs, GRL_CS_ADD, result, GRL_CS_ZERO, GRL_CS_ZERO);
      return;
   }

   const unsigned partial = take_temporary(alu);
   unsigned sum = x, bit = util_logbase2_64(factor);
   for (factor &= ~BITFIELD64_BIT(bit); factor; factor &= ~BITFIELD64_BIT(bit)) {
      const unsigned next_bit = util_logbase2_64(factor);
      shift_through(alu, GRL_CS_SHL, partial, sum, bit - next_bit, partial);
      sum = factor == 1 ? result : partial;
      grl_cs_step(alu->cs, GRL_CS_ADD, sum, partial, x);
      bit = next_bit;
   }
   shift_through(alu, GRL_CS_SHL, result, sum, bit, partial);
}

/* Takes the top half of a product with the reciprocal, halving the sum at each bit. */
static void
divide(struct alu *alu, unsigned result, unsigned x, unsigned x_bits, uint64_t divisor)
{
   struct grl_cs *cs = alu->cs;

   if (divisor == 0 || divisor > BITFIELD64_MASK(x_bits)) {
      grl_cs_step(cs, GRL_CS_ADD, result, GRL_CS_ZERO, GRL_CS_ZERO);
      return;
   }
   if (util_is_power_of_two_nonzero64(divisor)) {
      shift_by_number(alu, GRL_CS_SHR, result, x, util_logbase2_64(divisor));
      return;
   }

   const struct util_fast_udiv_info plan = util_compute_fast_udiv_info(divisor, x_bits, x_bits);
   const unsigned term = take_temporary(alu), sum = take_temporary(alu);
   const unsigned common = take_temporary(alu);

   grl_cs_move(cs, grl_cs_gpr(sum), grl_cs_host(plan.increment ? plan.multiplier : 0));
   shift_through(alu, GRL_CS_SHR, term, x, plan.pre_shift, term);

   unsigned halvings = 0;
   for (unsigned bit = 0; bit < x_bits; bit++, halvings++) {
      if (!(plan.multiplier >> bit & 1))
         continue;
      shift_through(alu, GRL_CS_SHR, sum, sum, halvings, sum);
      halvings = 0;

      if (x_bits == 32) {
         grl_cs_step(cs, GRL_CS_ADD, sum, sum, term);
      } else {
         /* The sum may carry, so take its half at once: (a & b) + (a ^ b) / 2. */
         grl_cs_step(cs, GRL_CS_AND, common, sum, term);
         grl_cs_step(cs, GRL_CS_XOR, sum, sum, term);
         step_with(alu, GRL_CS_SHR, sum, sum, 1);
         grl_cs_step(cs, GRL_CS_ADD, sum, sum, common);
         halvings--;
      }
   }
   shift_through(alu, GRL_CS_SHR, sum, sum, halvings, sum);
   shift_through(alu, GRL_CS_SHR, result, sum, plan.post_shift, sum);
}

void
grl_cs_alu(struct grl_cs *cs, enum grl_cs_operator op, struct grl_cs_value result,
           struct grl_cs_value a, struct grl_cs_value b, uint32_t spare_gprs)
{
   struct alu alu = {cs, spare_gprs};
   const unsigned to = grl_cs_gpr_index(result), x = stage(&alu, a);
   const bool is_dword = a.size_B == 4 || (x < GRL_CS_GPR_COUNT && grl_cs_holds(cs, 2 * x + 1, 0));

   switch (op) {
   case GRL_CS_SHL:
   case GRL_CS_SHR:
      if (b.kind == GRL_CS_HOST)
         shift_by_number(&alu, op, to, x, b.bits % 64);
      else
         shift_by_register(&alu, op, to, x, stage(&alu, b));
      break;
   case GRL_CS_MUL:
      multiply(&alu, to, x, b.bits);
      break;
   case GRL_CS_DIV:
      divide(&alu, to, x, is_dword ? 32 : 64, b.bits);
      break;
   default:
      grl_cs_step(cs, op, to, x, stage(&alu, b));
      break;
   }
}
