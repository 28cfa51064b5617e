/* SPDX-License-Identifier: MIT */

/* Functions of the dwords a and b, or of x and y, which are the same bits as floats.
 * The host's form is given where OpenCL C's is not also C.
 */

#pragma once

#define EU_CASES(SAME, CASE)                                                         \
   SAME(a + b)                                                                       \
   SAME(a - b + 77)                                                                  \
   SAME((a * b))                                                                     \
   SAME(a / (b | 1))                                                                 \
   SAME((a & ~b) | (b ^ 0x55))                                                       \
   SAME(a << b % 32)                                                                 \
   SAME((int)a >> b % 32)                                                            \
   SAME((int)a < (int)b ? a : ~b)                                                    \
   SAME(a >= b)                                                                      \
   SAME((short)a *(int)(signed char)(b >> 8))                                        \
   SAME((unsigned short)(a >> 16) > (unsigned short)b)                               \
   SAME((unsigned long)a *b >> 29)                                                   \
   SAME((long)(int)a *(int)b >> 32)                                                  \
   SAME((WIDE(a, b) + WIDE(b, a)) >> 17)                                             \
   SAME((WIDE(a, b) - (long)(int)b) >> 32)                                           \
   SAME(WIDE(a, b) << b % 64 >> 20)                                                  \
   SAME((long)WIDE(a, b) >> b % 64)                                                  \
   SAME(WIDE(a, b) * WIDE(b, 77) >> 31)                                              \
   SAME((WIDE(a, b) ^ ~WIDE(b, a)) / 3 >> 9)                                         \
   SAME(WIDE(a, b) < WIDE(b, a))                                                     \
   SAME((long)WIDE(a, b) >= (long)WIDE(b, a))                                        \
   SAME((a & 1 ? WIDE(a, b) : 0x123456789abcdef0) >> 24)                             \
   SAME(BITS((float)(long)WIDE(a, b)))                                               \
   CASE(add_sat(a, b), a + b < a ? UINT32_MAX : a + b)                               \
   CASE(sub_sat((int)a, (int)b), CLAMP((long)(int)a - (int)b, INT32_MIN, INT32_MAX)) \
   CASE(min((int)a, (int)b), MIN2((int)a, (int)b))                                   \
   CASE(max(a, b), MAX2(a, b))                                                       \
   CASE(clz(a), 32 - util_last_bit(a))                                               \
   CASE(popcount(a), util_bitcount(a))                                               \
   CASE(rotate(a, b), a << b % 32 | a >> -b % 32)                                    \
   SAME(x < y)                                                                       \
   SAME(x != y)                                                                      \
   CASE(BITS(x - y), BITS(x - y))                                                    \
   CASE(BITS((x * y)), BITS((x * y)))                                                \
   CASE(BITS(fmin(x, y)), BITS(x == y ? uif(a | b) : fminf(x, y)))                   \
   CASE(BITS(fmax(x, -y)), BITS(x == -y ? uif(a & fui(-y)) : fmaxf(x, -y)))          \
   CASE(BITS(floor(x)), BITS(floorf(x)))                                             \
   CASE(BITS(rint(x)), BITS(rintf(x)))                                               \
   CASE(BITS(native_recip(x)), BITS(1 / x))                                          \
   CASE(BITS(native_sqrt(x)), BITS(sqrtf(x)))                                        \
   SAME(BITS((float)a))                                                              \
   SAME(BITS((float)(int)b))                                                         \
   CASE((int)x, isnan(x) ? 0 : (int)CLAMP((double)x, INT32_MIN, INT32_MAX))          \
   CASE((uint)x, isnan(x) ? 0 : (uint32_t)CLAMP((double)x, 0, UINT32_MAX))

#define WIDE(high, low) ((unsigned long)(high) << 32 | (low))

/* Results are compared with every NaN made one. */
#define BITS(value) (isnan(value) ? 0x7fc00000 : as_uint(value))

/* For the kernel hand_over. */
#define WITH_RELEASE 1
#define WITH_ACQUIRE 2

/* For pass_round: which of its barriers it has. */
#define BEFORE_READING   1
#define BEFORE_REWRITING 2
#define BEFORE_COUNTING  4
#define AFTER_COUNTING   8
#define FENCING_GLOBAL   16
#define ALL_BARRIERS     31

#define EU_CASE_SLOTS 48
#define GROUP_SIZE    64
