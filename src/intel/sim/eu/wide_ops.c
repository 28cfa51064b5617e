/* SPDX-License-Identifier: MIT */

#include "wide_ops.h"

#include <math.h>

#include "base/floats.h"
#include "eu.h"

#define SIGN_BIT BITFIELD64_BIT(63)

static ALWAYS_INLINE uint64_t
wide_lane(struct eu_thread *thread, const struct eu_source *source, unsigned lane)
{
   return *(any_u64 *)&thread->file[source->vector + lane * source->scalar];
}

/* Each reads all its sources before it writes. */
#define DEFINE(name, read, result_type, step_B, expression)                          \
   const struct eu_op *wide_##name(struct eu_thread *thread, const struct eu_op *op) \
   {                                                                                 \
      uint64_t results[OP_LANES];                                                    \
      const uint32_t mask = op_mask(thread, op);                                     \
      foreach_lane(lane, mask) {                                                     \
         const uint64_t a = read(thread, &op->src[0], lane);                         \
         UNUSED const uint64_t b = read(thread, &op->src[1], lane);                  \
         UNUSED const uint64_t c = read(thread, &op->src[2], lane);                  \
         results[lane] = (expression);                                               \
      }                                                                              \
      uint8_t *dst = &thread->file[op->dst];                                         \
      const size_t step = (step_B);                                                  \
      foreach_lane(lane, mask)                                                       \
         *(result_type *)(dst + lane * step) = results[lane];                        \
      return run_next(thread, op);                                                   \
   }

#define WIDENING(name, expression)  DEFINE(name, source_lane, any_u64, op->parameter, expression)
#define WIDE(name, expression)      DEFINE(name, wide_lane, any_u64, op->parameter, expression)
#define NARROWING(name, expression) DEFINE(name, wide_lane, any_u32, 4, expression)

#define S(bits) ((int64_t)(bits))
#define D(bits) ((union di){.ui = (bits)}.d)
#define U(real) ((union di){.d = (real)}.ui)

/* Conversions truncate and saturate, and make 0 of NaN. */
static int64_t
to_signed(double x)
{
   return isnan(x) ? 0 : x >= 0x1p63 ? INT64_MAX : x < -0x1p63 ? INT64_MIN : (int64_t)x;
}

static uint64_t
to_unsigned(double x)
{
   return x >= 0x1p64 ? UINT64_MAX : x > 0 ? (uint64_t)x : 0;
}

#define ORDER(a, b) fui((a) < (b) ? -1.0f : (a) > (b) ? 1.0f : (a) == (b) ? 0.0f : NAN)

WIDENING(pair, a | b << 32)
WIDENING(sign_extend, (int64_t)(int32_t)a)
WIDENING(f2d, U(uif(a)))

WIDE(mov, a)
WIDE(not, ~a)
WIDE(and, (a & b))
WIDE(or, a | b)
WIDE(xor, a ^ b)
WIDE(shl, a << b % 64)
WIDE(shr, a >> b % 64)
WIDE(asr, S(a) >> b % 64)
WIDE(add, a + b)
WIDE(neg, -a)
WIDE(abs, S(a) < 0 ? -a : a)
WIDE(mul, (a * b))
WIDE(min, MIN2(S(a), S(b)))
WIDE(max, MAX2(S(a), S(b)))
WIDE(umin, MIN2(a, b))
WIDE(umax, MAX2(a, b))
WIDE(select, *word_at(thread, op->flag) >> (op->shift + lane) & 1 ? a : b)
WIDE(fneg, a ^ SIGN_BIT)
WIDE(fabs, a & ~SIGN_BIT)
WIDE(fadd, U(D(a) + D(b)))
WIDE(fmul, U(D(a) * D(b)))
WIDE(fmad, U(fma(D(b), D(c), D(a))))
WIDE(fmin, float_extreme(true, 64, a, b))
WIDE(fmax, float_extreme(false, 64, a, b))
WIDE(fsat, D(a) > 1 ? U(1) : D(a) > 0 ? a : 0)
WIDE(floor, U(floor(D(a))))
WIDE(ceil, U(ceil(D(a))))
WIDE(round, U(roundeven(D(a))))
WIDE(trunc, U(trunc(D(a))))
WIDE(fract, U(D(a) - floor(D(a))))
WIDE(i2d, U((double)S(a)))
WIDE(u2d, U((double)a))
WIDE(d2i, to_signed(D(a)))
WIDE(d2u, to_unsigned(D(a)))

NARROWING(low, a)
NARROWING(d2f, fui((float)D(a)))
NARROWING(i2f, fui((float)S(a)))
NARROWING(u2f, fui((float)a))
NARROWING(d2i32, CLAMP(to_signed(D(a)), INT32_MIN, INT32_MAX))
NARROWING(d2u32, MIN2(to_unsigned(D(a)), UINT32_MAX))
NARROWING(order, ORDER(S(a), S(b)))
NARROWING(uorder, ORDER(a, b))
NARROWING(forder, ORDER(D(a), D(b)))
