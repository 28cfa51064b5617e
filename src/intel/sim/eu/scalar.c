/* SPDX-License-Identifier: MIT */

/* The ops that take a lane at a time. */

#include <math.h>

#include "eu.h"
#include "util/u_math.h"

#define SCALAR(name, expression)                                                           \
   static const struct eu_op *run_##name(struct eu_thread *thread, const struct eu_op *op) \
   {                                                                                       \
      uint32_t results[OP_LANES];                                                          \
      const uint32_t mask = op_mask(thread, op);                                           \
      foreach_lane(lane, mask) {                                                           \
         const uint32_t a = source_lane(thread, &op->src[0], lane);                        \
         UNUSED const uint32_t b = source_lane(thread, &op->src[1], lane);                 \
         UNUSED const uint32_t c = source_lane(thread, &op->src[2], lane);                 \
         results[lane] = (expression);                                                     \
      }                                                                                    \
      foreach_lane(lane, mask)                                                             \
         dword_at(thread, op->dst)[lane] = results[lane];                                  \
      return run_next(thread, op);                                                         \
   }

static uint32_t
leading_zeros_or(uint32_t value, uint32_t if_zero)
{
   return value ? (uint32_t)__builtin_clz(value) : if_zero;
}

/* A field that would run past bit 31 ends there. */
static uint32_t
extract_field(uint32_t width, uint32_t offset, uint32_t value, bool is_signed)
{
   width = MIN2(width % 32, 32 - offset % 32);
   if (!width)
      return 0;
   const uint32_t at_top = value << (32 - width - offset % 32);
   return is_signed ? (uint32_t)((int32_t)at_top >> (32 - width)) : at_top >> (32 - width);
}

static int64_t
exact_source(uint32_t value, unsigned parameter)
{
   const int64_t exact = parameter & SAT_SIGNED_SOURCE ? (int64_t)(int32_t)value : (int64_t)value;
   return parameter & SAT_NEGATE_SOURCE ? -exact : exact;
}

static uint32_t
add_saturated(uint32_t a, uint32_t b, unsigned parameter)
{
   const int64_t sum = exact_source(a, parameter) + exact_source(b, parameter >> 1);
   return parameter & SAT_SIGNED_RESULT ? CLAMP(sum, INT32_MIN, INT32_MAX)
                                        : CLAMP(sum, 0, UINT32_MAX);
}

SCALAR(cbit, util_bitcount(a))
SCALAR(lzd, leading_zeros_or(a, 32))
SCALAR(fbl, ffs((int)a) - 1)
SCALAR(fbh, leading_zeros_or((int32_t)a < 0 ? ~a : a, UINT32_MAX))
SCALAR(ufbh, leading_zeros_or(a, UINT32_MAX))
SCALAR(bfrev, util_bitreverse(a))
SCALAR(bfe, extract_field(a, b, c, true))
SCALAR(ubfe, extract_field(a, b, c, false))
SCALAR(bfi1, ((1u << a % 32) - 1) << b % 32)
SCALAR(bfi2, a ? (b << (ffs((int)a) - 1) & a) | (c & ~a) : c)
SCALAR(rol, a << b % 32 | a >> -b % 32)
SCALAR(ror, a >> b % 32 | a << -b % 32)
SCALAR(add_sat, add_saturated(a, b, op->parameter))
SCALAR(log, fui(log2f(uif(a))))
SCALAR(exp, fui(exp2f(uif(a))))
SCALAR(rsq, fui((float)(1 / sqrt((double)uif(a)))))
SCALAR(sin, fui(sinf(uif(a))))
SCALAR(cos, fui(cosf(uif(a))))

const struct eu_op *
eu_op_check_indirect(struct eu_thread *thread, const struct eu_op *op)
{
   foreach_lane(lane, op_mask(thread, op)) {
      const uint16_t place =
         source_lane(thread, &op->src[0], lane) + op->src[1].constant + op->table[lane];
      if (place >= thread->grf_B) {
         thread->op = op;
         eu_fault(thread, SIM_FAULT_INVALID, "it reads byte %u of its %u bytes of registers", place,
                  thread->grf_B);
      }
   }
   return run_next(thread, op);
}

#define TABLE_ROW(name) [OP_##name] = run_##name,

eu_handler *const eu_scalar_handlers[OP_KIND_COUNT] = {EU_SCALAR_OPS(TABLE_ROW)};
