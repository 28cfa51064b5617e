/* SPDX-License-Identifier: MIT */

/* The ops that run on the host's vectors, in one or two halves of eight lanes.
 * Each reads all its sources before it writes. EU_ALU names this build's table.
 */

#include "eu.h"
#include "lanes.h"

#define INLINE static ALWAYS_INLINE

#define FOR_HALVES(half) _Pragma("GCC unroll 2") for (unsigned half = 0; half < halves; half++)

#define LANE_NUMBERS ((lanes){0, 1, 2, 3, 4, 5, 6, 7})

INLINE lanes
splat(uint32_t value)
{
   return (lanes){0} + value;
}

INLINE stored_lanes *
lanes_at(struct eu_thread *thread, unsigned place)
{
   return (stored_lanes *)&thread->file[place];
}

INLINE lanes
fetch(struct eu_thread *thread, const struct eu_source *source, unsigned half)
{
   return lanes_at(thread, source->vector)[half] |
          splat(*dword_at(thread, source->scalar) | source->constant);
}

INLINE lanes
bits_to_lanes(uint32_t bits, unsigned half)
{
   const lanes own = splat(1u << 8 * half) << LANE_NUMBERS;
   return U((splat(bits) & own) == own);
}

INLINE void
store(struct eu_thread *thread, const struct eu_op *op, unsigned halves, const lanes *results)
{
   stored_lanes *dst = lanes_at(thread, op->dst);
   const uint32_t mask = op_mask(thread, op);
   FOR_HALVES(half)
   dst[half] = lanes_choose(bits_to_lanes(mask, half), results[half], dst[half]);
}

/* Makes the handlers of an op from its function run_NAME(thread, op, halves). */
#define HANDLERS(name)                                                                    \
   static const struct eu_op *name##_8(struct eu_thread *thread, const struct eu_op *op)  \
   {                                                                                      \
      run_##name(thread, op, 1);                                                          \
      return run_next(thread, op);                                                        \
   }                                                                                      \
   static const struct eu_op *name##_16(struct eu_thread *thread, const struct eu_op *op) \
   {                                                                                      \
      run_##name(thread, op, 2);                                                          \
      return run_next(thread, op);                                                        \
   }

#define COMPUTE(name, expression, finish)                                                    \
   INLINE void run_##name(struct eu_thread *thread, const struct eu_op *op, unsigned halves) \
   {                                                                                         \
      lanes results[2];                                                                      \
      FOR_HALVES(half)                                                                       \
      {                                                                                      \
         const lanes a = fetch(thread, &op->src[0], half);                                   \
         UNUSED const lanes b = fetch(thread, &op->src[1], half);                            \
         UNUSED const lanes c = fetch(thread, &op->src[2], half);                            \
         results[half] = U(expression);                                                      \
      }                                                                                      \
      finish(thread, op, halves, results);                                                   \
   }

#define LANEWISE(name, expression) COMPUTE(name, expression, store)

INLINE lanes
multiply_high(lanes a, lanes b)
{
   const lanes low = (a & 0xffff) * (b & 0xffff);
   const lanes middle = (a >> 16) * (b & 0xffff) + (low >> 16);
   const lanes other = (a & 0xffff) * (b >> 16) + (middle & 0xffff);
   return (a >> 16) * (b >> 16) + (middle >> 16) + (other >> 16);
}

LANEWISE(mov, a)
LANEWISE(and, (a & b))
LANEWISE(or, a | b)
LANEWISE(xor, a ^ b)
LANEWISE(shl, a << (b & 31))
LANEWISE(shr, a >> (b & 31))
LANEWISE(asr, S(a) >> S(b & 31))
LANEWISE(add, a + b)
LANEWISE(sub, a - b)
LANEWISE(add3, a + b + c)
LANEWISE(add_sub, a + b - c)
LANEWISE(mul, (a * b))
LANEWISE(mad, a + b * c)
LANEWISE(abs, lanes_choose(S(a) < 0, -a, a))
LANEWISE(min, lanes_choose(S(a) < S(b), a, b))
LANEWISE(max, lanes_choose(S(a) < S(b), b, a))
LANEWISE(umin, lanes_choose(a < b, a, b))
LANEWISE(umax, lanes_choose(a < b, b, a))
LANEWISE(umul_high, multiply_high(a, b))
LANEWISE(mul_high, multiply_high(a, b) - (U(S(a) >> 31) & b) - (U(S(b) >> 31) & a))
LANEWISE(extract, S(a << b) >> S(c))
LANEWISE(uextract, a << b >> c)

/* The parameter is the truth table. Of its two entries from there, a picks one. */
INLINE lanes
pick_entry(const struct eu_op *op, unsigned first, lanes a)
{
   return (~a & -(op->parameter >> first & 1u)) | (a & -(op->parameter >> first >> 1 & 1u));
}

INLINE lanes
pick_by_two(const struct eu_op *op, unsigned first, lanes a, lanes b)
{
   return (~b & pick_entry(op, first, a)) | (b & pick_entry(op, first + 2, a));
}

LANEWISE(bfn, (~c & pick_by_two(op, 0, a, b)) | (c & pick_by_two(op, 4, a, b)))

INLINE lanes
is_nan(lanes x)
{
   return U(S(x & INT32_MAX) > 0x7f800000);
}

/* Orders floats as integers, with -0 below +0. */
INLINE signed_lanes
rank(lanes x)
{
   return S(x ^ U(S(x) >> 31) >> 1);
}

/* The minimum or maximum: a NaN loses to any number. */
INLINE lanes
prefer(signed_lanes a_is_better, lanes a, lanes b)
{
   return lanes_choose(is_nan(b) | (U(a_is_better) & ~is_nan(a)), a, b);
}

/* Conversions truncate and saturate, and make 0 of NaN. */
INLINE lanes
float_to_signed(float_lanes x)
{
   const lanes fits = U(x >= -0x1p31f) & U(x < 0x1p31f);
   return U(__builtin_convertvector(F(U(x) & fits), signed_lanes)) | (U(x >= 0x1p31f) & INT32_MAX) |
          (U(x < -0x1p31f) & 1u << 31);
}

INLINE lanes
float_to_unsigned(float_lanes x)
{
   return lanes_choose(x >= 0x1p31f, float_to_signed(x - 0x1p31f) | 1u << 31,
                       float_to_signed(x) & U(x > 0));
}

INLINE float_lanes
to_float(lanes x)
{
   return __builtin_convertvector(S(x), float_lanes);
}

LANEWISE(fadd, F(a) + F(b))
LANEWISE(fsub, F(a) - F(b))
LANEWISE(fmul, F(a) * F(b))
LANEWISE(fmad, lanes_fma(F(b), F(c), F(a)))
LANEWISE(fmin, prefer(rank(a) < rank(b), a, b))
LANEWISE(fmax, prefer(rank(a) > rank(b), a, b))
LANEWISE(fsat, lanes_choose(F(a) > 1, (float_lanes){0} + 1, a &U(F(a) > 0)))
LANEWISE(rcp, 1 / F(a))
LANEWISE(sqrt, lanes_sqrt(F(a)))
LANEWISE(floor, lanes_floor(F(a)))
LANEWISE(ceil, lanes_ceil(F(a)))
LANEWISE(round, lanes_round(F(a)))
LANEWISE(trunc, lanes_trunc(F(a)))
LANEWISE(i2f, to_float(a))
LANEWISE(u2f, to_float(a >> 16) * 0x1p16f + to_float(a & 0xffff))
LANEWISE(f2i, float_to_signed(F(a)))
LANEWISE(f2u, float_to_unsigned(F(a)))
LANEWISE(h2f, lanes_from_half(a))
LANEWISE(f2h, lanes_to_half(F(a)))

INLINE void
store_with_flag(struct eu_thread *thread, const struct eu_op *op, unsigned halves,
                const lanes *results)
{
   uint32_t bits = 0;
   FOR_HALVES(half)
   bits |= lanes_to_bits(results[half]) << 8 * half;

   any_u16 *flag = word_at(thread, op->flag);
   const uint32_t mask = op_mask(thread, op) << op->shift;
   const uint16_t updated = (*flag & ~mask) | (bits << op->shift & mask);
   store(thread, op, halves, results);
   *flag = updated;
}

#define COMPARISON(name, expression) \
   COMPUTE(name, U(expression) ^ op->src[2].constant, store_with_flag)

COMPARISON(eq, a == b)
COMPARISON(gt, S(a) > S(b))
COMPARISON(ugt, a > b)
COMPARISON(feq, F(a) == F(b))
COMPARISON(fgt, F(a) > F(b))
COMPARISON(fge, F(a) >= F(b))

LANEWISE(select, lanes_choose(bits_to_lanes(*word_at(thread, op->flag) >> op->shift, half), a, b))

INLINE lanes
table(const struct eu_op *op, unsigned half)
{
   return lanes_from_bytes(&op->table[(size_t)8 * half]);
}

/* The table holds a byte a lane, to which a is added. */
LANEWISE(constants, table(op, half) + a)

/* The table holds each lane's offset in bytes within the span of its half. An element that is
 * narrower than a dword comes with garbage above it.
 */
INLINE lanes
gather(const stored_lanes *span, lanes offsets)
{
   const lanes dwords = lanes_choose(S(offsets) > 31, lanes_permute(span[1], offsets >> 2),
                                     lanes_permute(span[0], offsets >> 2));
   return dwords >> (offsets & 3) * 8;
}

#define MOVEMENT(name, expression)                                                           \
   INLINE void run_##name(struct eu_thread *thread, const struct eu_op *op, unsigned halves) \
   {                                                                                         \
      lanes results[2];                                                                      \
      FOR_HALVES(half)                                                                       \
      results[half] = (expression);                                                          \
      store(thread, op, halves, results);                                                    \
   }

MOVEMENT(gather, gather(lanes_at(thread, op->src[half].vector), table(op, half)))

/* From packed words. */
MOVEMENT(widen, lanes_from_words(((stored_word_lanes *)&thread->file[op->src[0].vector])[half]))

/* At the addresses in a plus the table's offsets. Lanes that are off hold any
 * address, so all wrap around the GRF.
 */
INLINE lanes
read_indirect(struct eu_thread *thread, lanes addresses)
{
   return EACH_LANE(lanes, *dword_at(thread, addresses[i]));
}

LANEWISE(indirect, read_indirect(thread, (a + b + table(op, half)) % FILE_GRF_B))

/* To dwords with a stride. The table holds the lane of each dword of the span, or 31. */
INLINE void
run_spread(struct eu_thread *thread, const struct eu_op *op, UNUSED unsigned unused)
{
   const unsigned halves = 2;
   const lanes value = fetch(thread, &op->src[0], 0), mask = splat(op_mask(thread, op));
   stored_lanes *dst = lanes_at(thread, op->dst);
   FOR_HALVES(half)
   {
      const lanes lane = table(op, half);
      dst[half] = lanes_choose(S(mask >> lane << 31) >> 31, lanes_permute(value, lane), dst[half]);
   }
}

/* To the bits c of each dword, shifted by b. */
LANEWISE(deposit, (a << b & c) | (lanes_at(thread, op->dst)[half] & ~c))

/* To packed words. */
INLINE void
store_words(struct eu_thread *thread, const struct eu_op *op, unsigned halves, const lanes *results)
{
   stored_word_lanes *dst = (stored_word_lanes *)&thread->file[op->dst];
   const word_lanes mask = (word_lanes){0} + (uint16_t)op_mask(thread, op);
   FOR_HALVES(half)
   {
      const word_lanes own = (word_lanes){1, 2, 4, 8, 16, 32, 64, 128} << 8 * half;
      const word_lanes enabled = (word_lanes)((mask & own) == own);
      dst[half] = (lanes_to_words(results[half]) & enabled) | (dst[half] & ~enabled);
   }
}

COMPUTE(narrow, a, store_words)

/* To the table's offsets, in elements of as many bytes as the parameter says. */
INLINE void
store_elements(struct eu_thread *thread, const struct eu_op *op, UNUSED unsigned halves,
               const lanes *results)
{
   foreach_lane(lane, op_mask(thread, op)) {
      const uint32_t value = results[lane / 8][lane % 8];
      const unsigned place = op->dst + op->table[lane];
      if (op->parameter == 4)
         *dword_at(thread, place) = value;
      else if (op->parameter == 2)
         *word_at(thread, place) = value;
      else
         thread->file[place] = value;
   }
}

COMPUTE(scatter, a, store_elements)

#define ALL_OPS(X) EU_LANEWISE_OPS(X) EU_COMPARISON_OPS(X) EU_MOVEMENT_OPS(X)

ALL_OPS(HANDLERS)

#define TABLE_ROW(name) [OP_##name] = {name##_8, name##_16},

const struct eu_alu EU_ALU = {{ALL_OPS(TABLE_ROW)}};
